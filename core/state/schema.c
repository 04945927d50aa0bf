/* The layout of Rowsmith's own tables, which docs/own-tables.md describes. Users' databases keep
 * them, so any change needs a new version. */
#include "state/schema.h"

#define TEXT(column)                                                                               \
    {                                                                                              \
        .name = (column), .type = RS_TYPE_TEXT, .not_null = true                                   \
    }
#define TEXT_OR_NULL(column)                                                                       \
    {                                                                                              \
        .name = (column), .type = RS_TYPE_TEXT                                                     \
    }
#define INTEGER(column)                                                                            \
    {                                                                                              \
        .name = (column), .type = RS_TYPE_INTEGER, .not_null = true                                \
    }
#define NAMES(...) ((const char *const[]){__VA_ARGS__})
#define KEY(...)   .key = NAMES(__VA_ARGS__), .key_count = RS_COUNT(NAMES(__VA_ARGS__))
#define TABLE(name, list)                                                                          \
    .what = RS_DEFINE_TABLE, .table = (name), .columns = (list), .column_count = RS_COUNT(list)
#define INDEX(name, suffix) .what = RS_DEFINE_INDEX, .table = (name), .index = name suffix

static const rs_new_column format[] = {
    [FORMAT_TABLE] = TEXT("table_name"),
    [FORMAT_VERSION] = INTEGER("version"),
};

static const rs_new_column resume[] = {
    [RESUME_JOB] = TEXT("job"),
    [RESUME_TABLE] = TEXT("table_name"),
    [RESUME_SOURCE] = TEXT("source"),
    [RESUME_SHARD] = INTEGER("shard"),
    [RESUME_SHARDS] = INTEGER("shards"),
    [RESUME_WRITER] = INTEGER("writer"),
    [RESUME_WRITERS] = INTEGER("writers"),
    [RESUME_FIRST] = INTEGER("first_position"),
    [RESUME_LAST] = INTEGER("last_position"),
    [RESUME_ROWS_DIGEST] = TEXT("rows_digest"),
    [RESUME_JOB_DIGEST] = TEXT("job_digest"),
    [RESUME_TIMESTAMP] = TEXT("started"),
    [RESUME_ROWS] = INTEGER("row_count"),
    [RESUME_REJECTED] = INTEGER("rejected"),
    [RESUME_REJECTS_PATH] = TEXT_OR_NULL("rejects_path"),
    [RESUME_REJECTS_BYTES] = INTEGER("rejects_bytes"),
    [RESUME_JOURNAL_RUN] = INTEGER("journal_run"),
};

static const rs_new_column resume_missing[] = {
    [RESUME_JOB] = TEXT("job"),
    [RESUME_TABLE] = TEXT("table_name"),
    [RESUME_SOURCE] = TEXT("source"),
    [RESUME_SHARD] = INTEGER("shard"),
    [RESUME_SHARDS] = INTEGER("shards"),
    [MISSING_LAST] = INTEGER("last_position"),
    [MISSING_NUMBER] = INTEGER("page_number"),
    [MISSING_JOURNAL_RUN] = INTEGER("journal_run"),
    [MISSING_PAGE] = {.name = "page", .type = RS_TYPE_ATTACH},
};

static const rs_new_column resume_updated[] = {
    [RESUME_JOB] = TEXT("job"),          [RESUME_TABLE] = TEXT("table_name"),
    [RESUME_SOURCE] = TEXT("source"),    [RESUME_SHARD] = INTEGER("shard"),
    [RESUME_SHARDS] = INTEGER("shards"), [RESUME_SIDE_JOURNAL_RUN] = INTEGER("journal_run"),
    [UPDATED_ROWS] = INTEGER("updated"),
};

static const rs_new_column resume_file[] = {
    [RESUME_JOB] = TEXT("job"),
    [RESUME_TABLE] = TEXT("table_name"),
    [RESUME_SOURCE] = TEXT("source"),
    [RESUME_SHARD] = INTEGER("shard"),
    [RESUME_SHARDS] = INTEGER("shards"),
    [RESUME_SIDE_JOURNAL_RUN] = INTEGER("journal_run"),
    [UNFINISHED_NUMBER] = INTEGER("file_number"),
    [UNFINISHED_PATH] = TEXT("path"),
    [UNFINISHED_DIGEST] = TEXT("sha256"),
    [UNFINISHED_ROWS_BEFORE] = INTEGER("rows_before"),
};

static const rs_new_column file[] = {
    [FILE_JOB] = TEXT("job"),
    [FILE_TABLE] = TEXT("table_name"),
    [FILE_PATH] = TEXT("path"),
    [FILE_DIGEST] = TEXT("sha256"),
    [FILE_BYTES] = INTEGER("bytes"),
    [FILE_ROWS] = INTEGER("row_count"),
    [FILE_MODIFIED] = INTEGER("modified"),
    [FILE_LOADED] = TEXT("loaded"),
    [FILE_ID] = {.name = "id", .type = RS_TYPE_INTEGER, .automatic = true},
};

static const rs_new_column variable[] = {
    [VARIABLE_JOB] = TEXT("job"),
    [VARIABLE_TABLE] = TEXT("table_name"),
    [VARIABLE_NAME] = TEXT("name"),
    [VARIABLE_VALUE] = TEXT("value"),
    [VARIABLE_IS_TEXT] = INTEGER("is_text"),
    [VARIABLE_JOURNAL_RUN] = INTEGER("journal_run"),
};

static const rs_new_column one_way[] = {
    [ONE_WAY_LABEL] = TEXT("label"),
    [ONE_WAY_SOURCE_KEY] = TEXT("source_key"),
    [ONE_WAY_TARGET_KEY] = TEXT("target_key"),
    [ONE_WAY_TABLE] = TEXT("table_name"),
};

static const rs_new_column two_way[] = {
    [TWO_WAY_LABEL] = TEXT("label"),
    [TWO_WAY_A_KEY] = TEXT("a_key"),
    [TWO_WAY_B_KEY] = TEXT("b_key"),
    [TWO_WAY_A_TABLE] = TEXT_OR_NULL("a_table"),
    [TWO_WAY_B_TABLE] = TEXT_OR_NULL("b_table"),
};

static const rs_new_column lock[] = {
    [LOCK_LABEL] = TEXT("label"),
    [LOCK_SIDE] = TEXT("side"),
    [LOCK_KEY] = TEXT("locked_key"),
};

static const rs_new_column intent[] = {
    [RESUME_JOB] = TEXT("job"),
    [RESUME_TABLE] = TEXT("table_name"),
    [RESUME_SOURCE] = TEXT_OR_NULL("source"),
    [RESUME_SHARD] = INTEGER("shard"),
    [RESUME_SHARDS] = INTEGER("shards"),
    [INTENT_FILE] = TEXT("file"),
    [INTENT_LINE] = INTEGER("first_line"),
    [INTENT_ROWS] = INTEGER("row_count"),
};

static const rs_new_column decision[] = {
    [DECISION_NAME] = TEXT("name"),
};

static const rs_new_column journal[] = {
    [JOURNAL_ID] = {.name = "id", .type = RS_TYPE_INTEGER, .automatic = true},
    [JOURNAL_JOB] = TEXT("job"),
    [JOURNAL_TABLE] = TEXT("table_name"),
    [JOURNAL_RUN] = INTEGER("run"),
    [JOURNAL_KIND] = TEXT("kind"),
    [JOURNAL_SOURCE] = TEXT("source"),
    [JOURNAL_STARTED] = TEXT("started"),
    [JOURNAL_INSERTED] = INTEGER("inserted"),
    [JOURNAL_UPDATED] = INTEGER("updated"),
    [JOURNAL_DELETED] = INTEGER("deleted"),
    [JOURNAL_PAGE] = {.name = "page", .type = RS_TYPE_ATTACH},
};

static const rs_own_schema schemas[RS_OWN_COUNT] = {
    [RS_OWN_FORMAT] =
        {
            .version = 1,
            .table = {TABLE("rowsmith_format", format), KEY("table_name")},
        },
    [RS_OWN_RESUME] =
        {
            .part = RS_STATE_RESUME,
            .version = 1,
            .table = {TABLE("rowsmith_resume", resume)},
            .index = {INDEX("rowsmith_resume", "_job"), KEY("job", "table_name")},
        },
    [RS_OWN_RESUME_MISSING] =
        {
            .part = RS_STATE_RESUME_MISSING,
            .version = 1,
            .table = {TABLE("rowsmith_resume_missing", resume_missing)},
            .index = {INDEX("rowsmith_resume_missing", "_job"),
                      KEY("job", "table_name", "last_position", "page_number")},
        },
    [RS_OWN_ONE_WAY] =
        {
            .part = RS_STATE_ONE_WAY,
            .version = 1,
            .table = {TABLE("rowsmith_xref", one_way), KEY("label", "source_key", "table_name")},
            .index = {INDEX("rowsmith_xref", "_target"), KEY("table_name", "target_key")},
        },
    [RS_OWN_TWO_WAY] =
        {
            .part = RS_STATE_TWO_WAY,
            .version = 1,
            .table = {TABLE("rowsmith_xref_two_way", two_way), KEY("a_key", "label")},
            .index = {INDEX("rowsmith_xref_two_way", "_b"), KEY("b_key", "label"), .unique = true},
        },
    [RS_OWN_LOCK] =
        {
            .part = RS_STATE_LOCKS,
            .version = 1,
            .table = {TABLE("rowsmith_lock", lock), KEY("label", "side", "locked_key")},
        },
    [RS_OWN_DECISION] =
        {
            .part = RS_STATE_DECISIONS,
            .version = 1,
            .table = {TABLE("rowsmith_decision", decision), KEY("name")},
        },
    [RS_OWN_INTENT] =
        {
            .part = RS_STATE_INTENT,
            .version = 1,
            .table = {TABLE("rowsmith_intent", intent)},
        },
    [RS_OWN_FILE] =
        {
            .part = RS_STATE_FILES,
            .version = 1,
            .table = {TABLE("rowsmith_file", file), KEY("id")},
            .index = {INDEX("rowsmith_file", "_job"), KEY("job", "table_name")},
        },
    [RS_OWN_RESUME_FILE] =
        {
            .part = RS_STATE_RESUME_FILES,
            .version = 1,
            .table = {TABLE("rowsmith_resume_file", resume_file)},
        },
    [RS_OWN_RESUME_UPDATED] =
        {
            .part = RS_STATE_RESUME_UPDATED,
            .version = 1,
            .table = {TABLE("rowsmith_resume_updated", resume_updated)},
        },
    [RS_OWN_VARIABLE] =
        {
            .part = RS_STATE_VARIABLES,
            .version = 1,
            .table = {TABLE("rowsmith_variable", variable), KEY("job", "table_name", "name")},
        },
    [RS_OWN_JOURNAL] =
        {
            .part = RS_STATE_JOURNAL,
            .version = 1,
            .table = {TABLE("rowsmith_journal", journal), KEY("id")},
            .index = {INDEX("rowsmith_journal", "_run"), KEY("job", "table_name", "run")},
        },
};

const rs_own_schema *rs_own_schema_of(rs_own own)
{
    return &schemas[own];
}

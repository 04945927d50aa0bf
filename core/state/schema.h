/* The layout of Rowsmith's own tables. Each enum lists a table's columns in their order. */
#ifndef RS_STATE_SCHEMA_H
#define RS_STATE_SCHEMA_H

#include "state/state.h"
#include "store/define.h"

typedef enum {
    RS_OWN_FORMAT,
    RS_OWN_RESUME,
    RS_OWN_RESUME_MISSING,
    RS_OWN_ONE_WAY,
    RS_OWN_TWO_WAY,
    RS_OWN_LOCK,
    RS_OWN_DECISION,
    RS_OWN_INTENT,
    RS_OWN_FILE,
    RS_OWN_RESUME_FILE,
    RS_OWN_RESUME_UPDATED,
    RS_OWN_VARIABLE,
    RS_OWN_JOURNAL
} rs_own;

enum { RS_OWN_COUNT = RS_OWN_JOURNAL + 1 };

enum { FORMAT_TABLE, FORMAT_VERSION };

enum {
    RESUME_JOB,
    RESUME_TABLE,
    RESUME_SOURCE,
    RESUME_SHARD,
    RESUME_SHARDS,
    RESUME_WRITER,
    RESUME_WRITERS,
    RESUME_FIRST,
    RESUME_LAST,
    RESUME_ROWS_DIGEST,
    RESUME_JOB_DIGEST,
    RESUME_TIMESTAMP,
    RESUME_ROWS,
    RESUME_REJECTED,
    RESUME_REJECTS_PATH,
    RESUME_REJECTS_BYTES,
    RESUME_JOURNAL_RUN,
    RESUME_COLUMNS
};

/* After the columns that name the owner, which are as above. */
enum {
    MISSING_LAST = RESUME_SHARDS + 1,
    MISSING_NUMBER,
    MISSING_JOURNAL_RUN,
    MISSING_PAGE,
    MISSING_COLUMNS
};

/* Likewise after the owner. */
enum { RESUME_OWNER_COLUMNS = RESUME_SHARDS + 1, RESUME_SIDE_JOURNAL_RUN = RESUME_OWNER_COLUMNS };
enum { UPDATED_ROWS = RESUME_SIDE_JOURNAL_RUN + 1, UPDATED_COLUMNS };

enum {
    UNFINISHED_NUMBER = RESUME_SIDE_JOURNAL_RUN + 1,
    UNFINISHED_PATH,
    UNFINISHED_DIGEST,
    UNFINISHED_ROWS_BEFORE,
    UNFINISHED_COLUMNS
};

enum {
    FILE_JOB,
    FILE_TABLE,
    FILE_PATH,
    FILE_DIGEST,
    FILE_BYTES,
    FILE_ROWS,
    FILE_MODIFIED,
    FILE_LOADED,
    FILE_ID,
    FILE_COLUMNS
};

enum {
    VARIABLE_JOB,
    VARIABLE_TABLE,
    VARIABLE_NAME,
    VARIABLE_VALUE,
    VARIABLE_IS_TEXT,
    VARIABLE_JOURNAL_RUN,
    VARIABLE_COLUMNS
};

enum { ONE_WAY_LABEL, ONE_WAY_SOURCE_KEY, ONE_WAY_TARGET_KEY, ONE_WAY_TABLE };
enum { TWO_WAY_LABEL, TWO_WAY_A_KEY, TWO_WAY_B_KEY, TWO_WAY_A_TABLE, TWO_WAY_B_TABLE };
enum { LOCK_LABEL, LOCK_SIDE, LOCK_KEY };
enum { DECISION_NAME };

enum {
    JOURNAL_ID,
    JOURNAL_JOB,
    JOURNAL_TABLE,
    JOURNAL_RUN,
    JOURNAL_KIND,
    JOURNAL_SOURCE,
    JOURNAL_STARTED,
    JOURNAL_INSERTED,
    JOURNAL_UPDATED,
    JOURNAL_DELETED,
    JOURNAL_PAGE,
    JOURNAL_COLUMNS
};

/* The owner's columns come first, as in the resume table. */
enum { INTENT_FILE = RESUME_SHARDS + 1, INTENT_LINE, INTENT_ROWS, INTENT_COLUMNS };

typedef struct {
    unsigned part; /* The RS_STATE_ bit that asks for it. */
    int64_t version;
    rs_definition table;
    rs_definition index; /* Its `index` is NULL if the table has none. */
} rs_own_schema;

const rs_own_schema *rs_own_schema_of(rs_own own);

#endif

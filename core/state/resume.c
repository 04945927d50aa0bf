/* The records that let an interrupted run go on from its last committed batch. */
#include "state/resume.h"

#include "state/query.h"

static const rs_own_query load = {
    RS_OWN_RESUME, RS_SELECT, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS),
    .returns = RS_BITS_BELOW(RESUME_COLUMNS), .order = RS_BIT(RESUME_LAST)};
static const rs_own_query find_any = {
    RS_OWN_RESUME, RS_SELECT, .keys = RS_BITS_BELOW(RESUME_SOURCE), .returns = RS_BIT(RESUME_LAST)};
static const rs_own_query find_run = {RS_OWN_RESUME, RS_SELECT, .keys = RS_BIT(RESUME_JOURNAL_RUN),
                                      .returns = RS_BIT(RESUME_LAST)};
static const rs_own_query add = {RS_OWN_RESUME, RS_INSERT, .writes = RS_BITS_BELOW(RESUME_COLUMNS)};

static const rs_own_query load_pages = {RS_OWN_RESUME_MISSING, RS_SELECT,
                                        .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS),
                                        .returns = RS_BITS_BELOW(MISSING_COLUMNS),
                                        .order = RS_BIT(MISSING_LAST) | RS_BIT(MISSING_NUMBER)};
static const rs_own_query add_page = {RS_OWN_RESUME_MISSING, RS_INSERT,
                                      .writes = RS_BITS_BELOW(MISSING_COLUMNS)};
static const rs_own_query clear_pages = {RS_OWN_RESUME_MISSING, RS_DELETE,
                                         .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS)};

static const rs_own_query load_updated = {RS_OWN_RESUME_UPDATED, RS_SELECT,
                                          .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS),
                                          .returns = RS_BIT(UPDATED_ROWS)};
static const rs_own_query add_updated = {RS_OWN_RESUME_UPDATED, RS_INSERT,
                                         .writes = RS_BITS_BELOW(UPDATED_COLUMNS)};

static const rs_own_query list_by_owner[] = {
    {RS_OWN_RESUME, RS_SELECT, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS),
     .returns = RS_WHOLE_ROW},
    {RS_OWN_RESUME_MISSING, RS_SELECT, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS),
     .returns = RS_WHOLE_ROW},
    {RS_OWN_RESUME_FILE, RS_SELECT, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS),
     .returns = RS_WHOLE_ROW},
    {RS_OWN_RESUME_UPDATED, RS_SELECT, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS),
     .returns = RS_WHOLE_ROW},
};
static const rs_own_query clear_by_owner[] = {
    {RS_OWN_RESUME, RS_DELETE, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS)},
    {RS_OWN_RESUME_MISSING, RS_DELETE, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS)},
    {RS_OWN_RESUME_FILE, RS_DELETE, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS)},
    {RS_OWN_RESUME_UPDATED, RS_DELETE, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS)},
};
static const rs_own_query clear_by_run[] = {
    {RS_OWN_RESUME, RS_DELETE, .keys = RS_BIT(RESUME_JOURNAL_RUN)},
    {RS_OWN_RESUME_MISSING, RS_DELETE, .keys = RS_BIT(MISSING_JOURNAL_RUN)},
    {RS_OWN_RESUME_FILE, RS_DELETE, .keys = RS_BIT(RESUME_SIDE_JOURNAL_RUN)},
    {RS_OWN_RESUME_UPDATED, RS_DELETE, .keys = RS_BIT(RESUME_SIDE_JOURNAL_RUN)},
};

void rs_resume_name_owner(rs_value *row, const rs_resume_owner *owner)
{
    row[RESUME_JOB] = rs_value_string(owner->job);
    row[RESUME_TABLE] = rs_value_string(owner->table);
    row[RESUME_SOURCE] = rs_value_string(owner->source);
    row[RESUME_SHARD] = rs_value_integer(owner->shard);
    row[RESUME_SHARDS] = rs_value_integer(owner->shards);
}

typedef struct {
    rs_arena *arena;
    rs_resume_record *records;
    size_t count;
} loading;

static rs_status take_record(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    loading *all = context;
    const char *timestamp = rs_own_string(all->arena, &row[RESUME_TIMESTAMP]);
    all->records = rs_arena_append(all->arena, all->records, all->count, sizeof *all->records);
    all->records[all->count++] = (rs_resume_record){
        .writer = (unsigned)rs_own_number(&row[RESUME_WRITER]),
        .writers = (unsigned)rs_own_number(&row[RESUME_WRITERS]),
        .first = rs_own_number(&row[RESUME_FIRST]),
        .last = rs_own_number(&row[RESUME_LAST]),
        .rows_digest = rs_own_digest(&row[RESUME_ROWS_DIGEST]),
        .job_digest = rs_own_digest(&row[RESUME_JOB_DIGEST]),
        .timestamp = timestamp ? timestamp : "",
        .rows = rs_own_number(&row[RESUME_ROWS]),
        .rejected = rs_own_number(&row[RESUME_REJECTED]),
        .rejects_path = rs_own_string(all->arena, &row[RESUME_REJECTS_PATH]),
        .rejects_bytes = rs_own_number(&row[RESUME_REJECTS_BYTES]),
        .journal_run = (int64_t)rs_own_number(&row[RESUME_JOURNAL_RUN]),
    };
    return RS_OK;
}

rs_status rs_resume_load(const rs_resume_record **out, size_t *count, rs_state *state,
                         const rs_resume_owner *owner, rs_arena *arena, rs_error *err)
{
    rs_value key[RESUME_OWNER_COLUMNS];
    rs_resume_name_owner(key, owner);
    loading all = {.arena = arena};
    const rs_status status = rs_own_scan(state, &load, key, take_record, &all, err);
    *out = all.records;
    *count = all.count;
    return status;
}

static rs_status note_found(void *found, const rs_value *row, rs_error *err)
{
    (void)row, (void)err;
    *(bool *)found = true;
    return RS_OK;
}

rs_status rs_resume_any(bool *out, rs_state *state, const char *job, const char *table,
                        rs_error *err)
{
    const rs_value key[] = {rs_value_string(job), rs_value_string(table)};
    *out = false;
    return rs_own_scan(state, &find_any, key, note_found, out, err);
}

rs_status rs_resume_any_of_run(bool *out, rs_state *state, int64_t journal_run, rs_error *err)
{
    const rs_value key = rs_value_integer(journal_run);
    *out = false;
    return rs_own_scan(state, &find_run, &key, note_found, out, err);
}

rs_status rs_resume_add(rs_state *state, const rs_resume_owner *owner,
                        const rs_resume_record *record, rs_error *err)
{
    char rows_hex[RS_DIGEST_HEX], job_hex[RS_DIGEST_HEX];
    rs_digest_to_text(rows_hex, &record->rows_digest);
    rs_digest_to_text(job_hex, &record->job_digest);
    rs_value row[RESUME_COLUMNS] = {
        [RESUME_WRITER] = rs_value_integer(record->writer),
        [RESUME_WRITERS] = rs_value_integer(record->writers),
        [RESUME_FIRST] = rs_value_integer((int64_t)record->first),
        [RESUME_LAST] = rs_value_integer((int64_t)record->last),
        [RESUME_ROWS_DIGEST] = rs_value_text(rows_hex, sizeof rows_hex),
        [RESUME_JOB_DIGEST] = rs_value_text(job_hex, sizeof job_hex),
        [RESUME_TIMESTAMP] = rs_value_string(record->timestamp),
        [RESUME_ROWS] = rs_value_integer((int64_t)record->rows),
        [RESUME_REJECTED] = rs_value_integer((int64_t)record->rejected),
        [RESUME_REJECTS_PATH] = rs_value_string(record->rejects_path),
        [RESUME_REJECTS_BYTES] = rs_value_integer((int64_t)record->rejects_bytes),
        [RESUME_JOURNAL_RUN] = rs_value_integer(record->journal_run),
    };
    rs_resume_name_owner(row, owner);
    return rs_own_run(NULL, state, &add, row, NULL, err);
}

typedef struct {
    rs_resume_page_fn *visit;
    void *context;
} page_visitor;

static rs_status take_page(void *context, const rs_value *row, rs_error *err)
{
    const page_visitor *visitor = context;
    const rs_value *bytes = &row[MISSING_PAGE];
    const rs_resume_page page = {
        .last = rs_own_number(&row[MISSING_LAST]),
        .number = rs_own_number(&row[MISSING_NUMBER]),
        .journal_run = (int64_t)rs_own_number(&row[MISSING_JOURNAL_RUN]),
        .bytes = bytes->kind == RS_BLOB ? rs_value_bytes(bytes) : (rs_text){0},
    };
    return visitor->visit(visitor->context, &page, err);
}

rs_status rs_resume_scan_pages(rs_state *state, const rs_resume_owner *owner,
                               rs_resume_page_fn *visit, void *context, rs_error *err)
{
    rs_value key[RESUME_OWNER_COLUMNS];
    rs_resume_name_owner(key, owner);
    return rs_own_scan(state, &load_pages, key, take_page, &(page_visitor){visit, context}, err);
}

rs_status rs_resume_add_page(rs_state *state, const rs_resume_owner *owner,
                             const rs_resume_page *page, rs_error *err)
{
    rs_value row[MISSING_COLUMNS] = {
        [MISSING_LAST] = rs_value_integer((int64_t)page->last),
        [MISSING_NUMBER] = rs_value_integer((int64_t)page->number),
        [MISSING_JOURNAL_RUN] = rs_value_integer(page->journal_run),
        [MISSING_PAGE] = rs_value_blob(page->bytes.bytes, page->bytes.length),
    };
    rs_resume_name_owner(row, owner);
    return rs_own_run(NULL, state, &add_page, row, NULL, err);
}

static rs_status sum_updated(void *sum, const rs_value *row, rs_error *err)
{
    (void)err;
    *(uint64_t *)sum += rs_own_number(row);
    return RS_OK;
}

rs_status rs_resume_updated(uint64_t *rows, rs_state *state, const rs_resume_owner *owner,
                            rs_error *err)
{
    rs_value key[RESUME_OWNER_COLUMNS];
    rs_resume_name_owner(key, owner);
    *rows = 0;
    return rs_own_scan(state, &load_updated, key, sum_updated, rows, err);
}

rs_status rs_resume_add_updated(rs_state *state, const rs_resume_owner *owner, uint64_t rows,
                                int64_t journal_run, rs_error *err)
{
    rs_value row[UPDATED_COLUMNS] = {[RESUME_SIDE_JOURNAL_RUN] = rs_value_integer(journal_run),
                                     [UPDATED_ROWS] = rs_value_integer((int64_t)rows)};
    rs_resume_name_owner(row, owner);
    const rs_status status = rs_state_make(state, RS_STATE_RESUME_UPDATED, err);
    return status == RS_OK ? rs_own_run(NULL, state, &add_updated, row, NULL, err) : status;
}

rs_status rs_resume_clear_pages(rs_state *state, const rs_resume_owner *owner, rs_error *err)
{
    rs_value key[RESUME_OWNER_COLUMNS];
    rs_resume_name_owner(key, owner);
    return rs_own_run(NULL, state, &clear_pages, key, NULL, err);
}

rs_status rs_resume_as_deletes(rs_edits *deletes, rs_state *state, const rs_resume_owner *owner,
                               rs_arena *arena, rs_error *err)
{
    rs_value key[RESUME_OWNER_COLUMNS];
    rs_resume_name_owner(key, owner);
    *deletes = (rs_edits){0};
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < RS_COUNT(list_by_owner); i++) {
        const rs_table *own = NULL;
        rs_call call = {0};
        status = rs_own_table(&own, state, list_by_owner[i].table, err);
        if (status != RS_OK || !own)
            continue;
        status = rs_own_run(&call, state, &list_by_owner[i], key, arena, err);
        for (size_t row = 0; status == RS_OK && row < call.row_count; row++) {
            deletes->items =
                rs_arena_append(arena, deletes->items, deletes->count, sizeof(rs_edit));
            deletes->items[deletes->count++] =
                (rs_edit){.table = own, .before = call.rows + row * own->column_count};
        }
    }
    return status;
}

rs_status rs_resume_clear(rs_state *state, const rs_resume_owner *owner, rs_error *err)
{
    rs_value key[RESUME_OWNER_COLUMNS];
    rs_resume_name_owner(key, owner);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < RS_COUNT(clear_by_owner); i++)
        status = rs_own_run(NULL, state, &clear_by_owner[i], key, NULL, err);
    return status;
}

rs_status rs_resume_clear_run(rs_state *state, int64_t journal_run, rs_error *err)
{
    const rs_value key = rs_value_integer(journal_run);
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < RS_COUNT(clear_by_run); i++)
        status = rs_own_run(NULL, state, &clear_by_run[i], &key, NULL, err);
    return status;
}

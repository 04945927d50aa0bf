/* The files that a job has loaded, and those that an interrupted run had yet to finish. */
#include "state/files.h"

#include "state/query.h"

static const rs_own_query list_loaded = {
    RS_OWN_FILE, RS_SELECT, .keys = RS_BIT(FILE_JOB) | RS_BIT(FILE_TABLE),
    .returns = RS_BITS_BELOW(FILE_COLUMNS), .order = RS_BIT(FILE_ID)};
static const rs_own_query add_loaded = {RS_OWN_FILE, RS_INSERT, .writes = RS_BITS_BELOW(FILE_ID),
                                        .returns = RS_WHOLE_ROW};

static const rs_own_query list_unfinished = {
    RS_OWN_RESUME_FILE, RS_SELECT, .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS),
    .returns = RS_BITS_BELOW(UNFINISHED_COLUMNS), .order = RS_BIT(UNFINISHED_NUMBER)};
static const rs_own_query list_all_unfinished = {RS_OWN_RESUME_FILE, RS_SELECT,
                                                 .keys = RS_BITS_BELOW(RESUME_SOURCE),
                                                 .returns = RS_BITS_BELOW(UNFINISHED_COLUMNS)};
static const rs_own_query add_unfinished = {RS_OWN_RESUME_FILE, RS_INSERT,
                                            .writes = RS_BITS_BELOW(UNFINISHED_COLUMNS)};
static const rs_own_query clear_unfinished = {RS_OWN_RESUME_FILE, RS_DELETE,
                                              .keys = RS_BITS_BELOW(RESUME_OWNER_COLUMNS)};

typedef struct {
    rs_arena *arena;
    rs_unfinished_files list;
} listing;

static rs_loaded_file *add_file(listing *to, const rs_value *path, const rs_value *digest)
{
    rs_unfinished_files *list = &to->list;
    list->files = rs_arena_append(to->arena, list->files, list->count, sizeof *list->files);
    rs_loaded_file *file = &list->files[list->count++];
    file->path = path->kind == RS_TEXT ? rs_own_string(to->arena, path) : "";
    file->digest = rs_own_digest(digest);
    return file;
}

static rs_status take_loaded(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    rs_loaded_file *file = add_file(context, &row[FILE_PATH], &row[FILE_DIGEST]);
    file->bytes = rs_own_number(&row[FILE_BYTES]);
    file->rows = rs_own_number(&row[FILE_ROWS]);
    file->modified = (int64_t)rs_own_number(&row[FILE_MODIFIED]);
    return RS_OK;
}

rs_status rs_loaded_files(const rs_loaded_file **out, size_t *count, rs_state *state,
                          const char *job, const char *table, rs_arena *arena, rs_error *err)
{
    const rs_value key[] = {rs_value_string(job), rs_value_string(table)};
    listing all = {.arena = arena};
    const rs_status status = rs_own_scan(state, &list_loaded, key, take_loaded, &all, err);
    *out = all.list.files;
    *count = all.list.count;
    return status;
}

rs_status rs_loaded_file_add(rs_edit *edit, rs_state *state, const rs_resume_owner *owner,
                             const rs_loaded_file *file, const char *timestamp, rs_arena *arena,
                             rs_error *err)
{
    char hex[RS_DIGEST_HEX];
    rs_digest_to_text(hex, &file->digest);
    const rs_value row[FILE_ID] = {
        [FILE_JOB] = rs_value_string(owner->job),
        [FILE_TABLE] = rs_value_string(owner->table),
        [FILE_PATH] = rs_value_string(file->path),
        [FILE_DIGEST] = rs_value_text(hex, sizeof hex),
        [FILE_BYTES] = rs_value_integer((int64_t)file->bytes),
        [FILE_ROWS] = rs_value_integer((int64_t)file->rows),
        [FILE_MODIFIED] = rs_value_integer(file->modified),
        [FILE_LOADED] = rs_value_string(timestamp),
    };
    rs_call call = {0};
    *edit = (rs_edit){0};
    rs_status status = rs_state_make(state, RS_STATE_FILES, err);
    if (status == RS_OK)
        status = rs_own_table(&edit->table, state, RS_OWN_FILE, err);
    if (status == RS_OK)
        status = rs_own_run(&call, state, &add_loaded, row, arena, err);
    edit->after = call.rows;
    return status;
}

static rs_status take_unfinished(void *context, const rs_value *row, rs_error *err)
{
    (void)err;
    listing *all = context;
    add_file(all, &row[UNFINISHED_PATH], &row[UNFINISHED_DIGEST]);
    all->list.rows_before = rs_own_number(&row[UNFINISHED_ROWS_BEFORE]);
    return RS_OK;
}

rs_status rs_unfinished_files_load(rs_unfinished_files *out, rs_state *state,
                                   const rs_resume_owner *owner, rs_arena *arena, rs_error *err)
{
    rs_value key[RESUME_OWNER_COLUMNS];
    rs_resume_name_owner(key, owner);
    listing all = {.arena = arena};
    const rs_status status = rs_own_scan(state, &list_unfinished, key, take_unfinished, &all, err);
    *out = all.list;
    return status;
}

typedef struct {
    const char *own_source;
    rs_arena *arena;
    rs_unfinished_file_fn *visit;
    void *context;
} visitor;

static rs_status take_other(void *context, const rs_value *row, rs_error *err)
{
    const visitor *to = context;
    const char *source = rs_own_string(to->arena, &row[RESUME_SOURCE]);
    const rs_loaded_file file = {.path = rs_own_string(to->arena, &row[UNFINISHED_PATH]),
                                 .digest = rs_own_digest(&row[UNFINISHED_DIGEST])};
    return source && file.path && strcmp(source, to->own_source) != 0
               ? to->visit(to->context, source, &file, err)
               : RS_OK;
}

rs_status rs_unfinished_files_elsewhere(rs_state *state, const rs_resume_owner *owner,
                                        rs_unfinished_file_fn *visit, void *context,
                                        rs_arena *arena, rs_error *err)
{
    const rs_value key[] = {rs_value_string(owner->job), rs_value_string(owner->table)};
    return rs_own_scan(state, &list_all_unfinished, key, take_other,
                       &(visitor){owner->source, arena, visit, context}, err);
}

rs_status rs_unfinished_files_save(rs_state *state, const rs_resume_owner *owner,
                                   const rs_unfinished_files *list, int64_t journal_run,
                                   rs_error *err)
{
    char hex[RS_DIGEST_HEX];
    rs_value row[UNFINISHED_COLUMNS] = {
        [RESUME_SIDE_JOURNAL_RUN] = rs_value_integer(journal_run),
        [UNFINISHED_DIGEST] = rs_value_text(hex, sizeof hex),
        [UNFINISHED_ROWS_BEFORE] = rs_value_integer((int64_t)list->rows_before),
    };
    rs_resume_name_owner(row, owner);
    rs_status status = list->count ? rs_state_make(state, RS_STATE_RESUME_FILES, err) : RS_OK;
    if (status == RS_OK)
        status = rs_own_run(NULL, state, &clear_unfinished, row, NULL, err);
    for (size_t i = 0; status == RS_OK && i < list->count; i++) {
        row[UNFINISHED_NUMBER] = rs_value_integer((int64_t)i + 1);
        row[UNFINISHED_PATH] = rs_value_string(list->files[i].path);
        rs_digest_to_text(hex, &list->files[i].digest);
        status = rs_own_run(NULL, state, &add_unfinished, row, NULL, err);
    }
    return status;
}

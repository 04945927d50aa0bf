/* A live run holds a lock on one byte, numbered by its id, of a second file. The kernel releases
 * that however the process ends, so a run that is recorded as running and holds no lock was
 * interrupted. The lock is taken before the row commits and released after its last update, and a
 * reader tests it while its SELECT keeps writers out, so no run is mistaken as it starts or ends.
 */
#include "state/log_file.h"

#include "base/buffer.h"
#include "base/text.h"
#include "job/paths.h"
#include "value/json.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <time.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x52534C47, FORMAT = 1, BUSY_WAIT_MS = 10000 };

/* The counts are in the order of rs_outcome. */
#define COLUMNS                                                                                    \
    "id, job, shard, shards, started, seconds, state, exit_code, error, files, fields, "           \
    "new_fields, gone_fields, rejects_file, loaded_rejects, journal_id, read, inserted, updated, " \
    "unchanged, deleted, skipped, superseded, rejected, resumed, vanished"

enum {
    ID,
    JOB,
    SHARD,
    SHARDS,
    STARTED,
    SECONDS,
    STATE,
    EXIT_CODE,
    ERROR,
    FILES,
    FIELDS,
    NEW_FIELDS,
    GONE_FIELDS,
    REJECTS_FILE,
    LOADED_REJECTS,
    JOURNAL_ID,
    READ,
    COUNTS
};

static const char schema[] =
    "CREATE TABLE run (id INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL, shard INTEGER,"
    " shards INTEGER, started INTEGER NOT NULL, seconds REAL, state TEXT NOT NULL,"
    " exit_code INTEGER, error TEXT, files TEXT, fields TEXT, new_fields TEXT, gone_fields TEXT,"
    " rejects_file TEXT, loaded_rejects INTEGER, journal_id INTEGER, read INTEGER,"
    " inserted INTEGER, updated INTEGER, unchanged INTEGER, deleted INTEGER, skipped INTEGER,"
    " superseded INTEGER, rejected INTEGER, resumed INTEGER, vanished INTEGER);"
    "CREATE INDEX run_of_job ON run (job, id);";

static const char last_of_each_shard[] =
    "id IN (SELECT max(id) FROM run WHERE job = ?1 AND shards ="
    " (SELECT shards FROM run WHERE job = ?1 ORDER BY id DESC LIMIT 1) GROUP BY shard)";

static const char *const filters[] = {
    [RS_LOG_ALL] = "1",
    [RS_LOG_FEED] = "NOT loaded_rejects",
    [RS_LOG_FINISHED] = "NOT loaded_rejects AND state IN ('ok', 'rejects')",
    [RS_LOG_WITH_FIELDS] = "NOT loaded_rejects AND state IN ('ok', 'rejects') AND fields <> ''",
    [RS_LOG_SHARDS] = last_of_each_shard,
};

struct rs_log_file {
    rs_arena arena;
    const char *path, *lock_path;
    sqlite3 *db;
    bool has_table;
    int locks; /* -1 until it is needed. */
    sqlite3_stmt *selects[RS_COUNT(filters)];
};

const char *rs_job_state_name(rs_job_state state)
{
    static const char *const names[] = {
        [RS_JOB_FAILED] = "failed", [RS_JOB_INTERRUPTED] = "interrupted",
        [RS_JOB_LATE] = "late",     [RS_JOB_REJECTS] = "rejects",
        [RS_JOB_NEVER] = "never",   [RS_JOB_RUNNING] = "running",
        [RS_JOB_OK] = "ok",         [RS_JOB_UNLOGGED] = "unlogged",
    };
    return names[state];
}

static rs_status fail(const rs_log_file *file, rs_error *err)
{
    return rs_fail(err, RS_EIO, file->path, NULL, "%s", sqlite3_errmsg(file->db));
}

static rs_status execute(rs_log_file *file, const char *sql, rs_error *err)
{
    return sqlite3_exec(file->db, sql, NULL, NULL, NULL) == SQLITE_OK ? RS_OK : fail(file, err);
}

static rs_status prepare(sqlite3_stmt **out, rs_log_file *file, const char *sql, rs_error *err)
{
    return sqlite3_prepare_v2(file->db, sql, -1, out, NULL) == SQLITE_OK ? RS_OK : fail(file, err);
}

/* Run a statement that gives no rows, and release it. */
static rs_status finish(rs_log_file *file, sqlite3_stmt *statement, rs_error *err)
{
    const rs_status status = sqlite3_step(statement) == SQLITE_DONE ? RS_OK : fail(file, err);
    sqlite3_finalize(statement);
    return status;
}

static rs_status check_format(rs_log_file *file, rs_error *err)
{
    sqlite3_stmt *select = NULL;
    rs_status status = prepare(&select, file,
                               "SELECT (SELECT count(*) FROM sqlite_master), application_id,"
                               " user_version FROM pragma_application_id, pragma_user_version",
                               err);
    if (status == RS_OK && sqlite3_step(select) != SQLITE_ROW)
        status = fail(file, err);
    file->has_table = status == RS_OK && sqlite3_column_int(select, 0) > 0;
    if (file->has_table && sqlite3_column_int(select, 1) != APPLICATION_ID)
        status = rs_fail(err, RS_EJOB, file->path, "give <log> a file of its own",
                         "this database is not a run log");
    else if (file->has_table && sqlite3_column_int(select, 2) > FORMAT)
        status = rs_fail(err, RS_EJOB, file->path, "upgrade Rowsmith",
                         "a newer release of Rowsmith wrote this run log");
    sqlite3_finalize(select);
    return status;
}

static rs_status create_table(rs_log_file *file, rs_error *err)
{
    rs_status status = execute(file, "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE", err);
    if (status == RS_OK)
        status = check_format(file, err);
    if (status == RS_OK && !file->has_table)
        status = execute(file,
                         rs_arena_format(&file->arena,
                                         "%s PRAGMA application_id = %d; PRAGMA user_version = %d",
                                         schema, APPLICATION_ID, FORMAT),
                         err);
    file->has_table = true;
    return status == RS_OK ? execute(file, "COMMIT", err) : status;
}

static rs_status connect_to(rs_log_file *file, bool create, rs_error *err)
{
    if (!create && access(file->path, F_OK) != 0 && errno == ENOENT)
        return RS_OK;
    /* A reader asks to write too, so that it can roll back what a killed writer left. */
    const int flags = SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0);
    const char *name = rs_arena_format(&file->arena, "%s%s", *file->path == '/' ? "" : "./",
                                       file->path); /* Never a URI, or ":memory:". */
    if (sqlite3_open_v2(name, &file->db, flags, NULL) != SQLITE_OK)
        return fail(file, err);
    sqlite3_busy_timeout(file->db, BUSY_WAIT_MS);
    file->lock_path =
        rs_arena_format(&file->arena, "%s-lock", sqlite3_db_filename(file->db, "main"));
    return create ? create_table(file, err) : check_format(file, err);
}

rs_status rs_log_file_open(rs_log_file **out, const char *path, bool create, rs_error *err)
{
    rs_log_file *file = rs_alloc(1, sizeof *file);
    file->path = rs_arena_strdup(&file->arena, path);
    file->locks = -1;
    const rs_status status = connect_to(file, create, err);
    *out = status == RS_OK ? file : NULL;
    if (status != RS_OK)
        rs_log_file_close(file);
    return status;
}

void rs_log_file_close(rs_log_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < RS_COUNT(file->selects); i++)
        sqlite3_finalize(file->selects[i]);
    sqlite3_close(file->db);
    if (file->locks >= 0)
        close(file->locks);
    rs_arena_free(&file->arena);
    free(file);
}

rs_status rs_log_file_path(const char **out, const rs_element *log, rs_arena *arena, rs_error *err)
{
    char *path = rs_element_resolve(log, "path");
    *out = rs_arena_strdup(arena, path);
    free(path);
    if (!*out)
        return rs_fail(err, RS_EJOB, rs_element_where(log), "give the variable a default",
                       "a variable in the path of <log> has no value");
    return RS_OK;
}

const char *rs_log_file_key(const char *path, const rs_job *job, rs_arena *arena)
{
    const char *own = rs_job_path(job) ? rs_job_path(job) : "job";
    const char *folder = rs_path_real(arena, rs_path_folder(arena, path));
    const char *key = rs_arena_format(
        arena, "%s/%s", rs_path_real(arena, rs_path_folder(arena, own)), basename(own));
    const size_t length = strlen(folder);
    return strncmp(key, folder, length) == 0 && key[length] == '/' ? key + length + 1 : key;
}

static void bind_text(sqlite3_stmt *statement, int column, const char *text)
{
    sqlite3_bind_text(statement, column + 1, text, -1, SQLITE_STATIC);
}

static void bind_number(sqlite3_stmt *statement, int column, int64_t number)
{
    sqlite3_bind_int64(statement, column + 1, number);
}

/* The column holds a JSON array, which SQLite's json_each() can read. */
static void bind_files(sqlite3_stmt *statement, const rs_logged_run *run)
{
    rs_buffer json = {0};
    rs_buffer_byte(&json, '[');
    for (size_t i = 0; i < run->file_count; i++) {
        rs_buffer_text(&json, i ? ", {\"path\": " : "{\"path\": ");
        rs_buffer_json(&json, rs_text_of(run->files[i].path));
        rs_buffer_format(&json, ", \"rows\": %" PRIu64 ", \"loaded\": %s}", run->files[i].rows,
                         run->files[i].loaded ? "true" : "false");
    }
    rs_buffer_byte(&json, ']');
    sqlite3_bind_text(statement, FILES + 1, rs_buffer_string(&json), -1, SQLITE_TRANSIENT);
    rs_buffer_free(&json);
}

rs_status rs_log_file_update(rs_log_file *file, const rs_log_entry *entry, rs_error *err)
{
    sqlite3_stmt *replace = NULL;
    const rs_status status =
        prepare(&replace, file,
                "REPLACE INTO run (" COLUMNS ") VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?,"
                " nullif(?, -1), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                err);
    if (status != RS_OK)
        return status;
    const rs_logged_run *run = &entry->run;
    bind_number(replace, ID, entry->id);
    bind_text(replace, JOB, entry->job);
    bind_number(replace, SHARD, entry->shard);
    bind_number(replace, SHARDS, entry->shards);
    bind_number(replace, STARTED, run->started_unix);
    sqlite3_bind_double(replace, SECONDS + 1, run->seconds);
    bind_text(replace, STATE, rs_job_state_name(run->state));
    bind_number(replace, EXIT_CODE, run->exit_code);
    bind_text(replace, ERROR, run->error);
    bind_files(replace, run);
    bind_text(replace, FIELDS, entry->fields);
    bind_text(replace, NEW_FIELDS, run->new_fields);
    bind_text(replace, GONE_FIELDS, run->gone_fields);
    bind_text(replace, REJECTS_FILE, run->rejects_path);
    bind_number(replace, LOADED_REJECTS, run->loaded_rejects);
    bind_number(replace, JOURNAL_ID, run->journal_id);
    bind_number(replace, READ, (int64_t)run->read);
    for (int i = 0; i < RS_OUTCOME_COUNT; i++)
        bind_number(replace, COUNTS + i, (int64_t)run->counts[i]);
    return finish(file, replace, err);
}

static rs_status hold_lock(rs_log_file *file, int64_t id, rs_error *err)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = id, .l_len = 1};
    file->locks = open(file->lock_path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file->locks < 0 || fcntl(file->locks, F_OFD_SETLK, &lock) != 0)
        return rs_fail_errno(err, RS_EIO, file->lock_path, "lock");
    return RS_OK;
}

static bool is_alive(rs_log_file *file, int64_t id)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = id, .l_len = 1};
    if (file->locks < 0)
        file->locks = open(file->lock_path, O_RDONLY | O_CLOEXEC);
    return file->locks >= 0 && fcntl(file->locks, F_OFD_GETLK, &lock) == 0 &&
           lock.l_type != F_UNLCK;
}

static rs_status prune(rs_log_file *file, const char *job, int64_t keep, rs_error *err)
{
    sqlite3_stmt *delete = NULL;
    const rs_status status = prepare(&delete, file,
                                     "DELETE FROM run WHERE job = ?1 AND id <= (SELECT id FROM run"
                                     " WHERE job = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
                                     err);
    if (status != RS_OK)
        return status;
    bind_text(delete, 0, job);
    bind_number(delete, 1, keep);
    return finish(file, delete, err);
}

rs_status rs_log_file_add(rs_log_file *file, rs_log_entry *entry, int64_t keep, rs_error *err)
{
    assert(!entry->id && keep > 0 && file->locks < 0);
    rs_status status = execute(file, "BEGIN IMMEDIATE", err);
    if (status == RS_OK)
        status = rs_log_file_update(file, entry, err);
    entry->id = sqlite3_last_insert_rowid(file->db);
    if (status == RS_OK)
        status = hold_lock(file, entry->id, err);
    if (status == RS_OK)
        status = prune(file, entry->job, keep, err);
    return status == RS_OK ? execute(file, "COMMIT", err) : status;
}

static const char *text_at(sqlite3_stmt *row, int column, const char *otherwise, rs_arena *arena)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? rs_arena_strdup(arena, text) : otherwise;
}

static rs_job_state state_named(const char *name)
{
    for (rs_job_state state = RS_JOB_FAILED; state <= RS_JOB_OK; state++)
        if (strcmp(rs_job_state_name(state), name) == 0)
            return state;
    return RS_JOB_FAILED;
}

static const char *utc_text(time_t when, rs_arena *arena)
{
    char text[32] = "";
    struct tm parts;
    if (!gmtime_r(&when, &parts) || !strftime(text, sizeof text, "%F %T", &parts))
        return "";
    return rs_arena_strdup(arena, text);
}

static rs_file_count file_of(rs_text object, rs_arena *arena)
{
    rs_file_count file = {.path = ""};
    for (rs_json_entry member; rs_json_next(&member, &object);) {
        const rs_text value = member.value;
        const rs_value string = *value.bytes == '"' ? rs_json_string(value, arena) : (rs_value){0};
        if (string.kind == RS_TEXT && rs_text_equal(member.name, rs_text_of("\"path\"")))
            file.path = rs_arena_copy(arena, string.bytes, string.length);
        else if (rs_text_equal(member.name, rs_text_of("\"rows\"")))
            file.rows = strtoull(value.bytes, NULL, 10);
        else if (rs_text_equal(member.name, rs_text_of("\"loaded\"")))
            file.loaded = *value.bytes == 't';
    }
    return file;
}

static void read_files(rs_logged_run *run, const char *json, rs_arena *arena)
{
    rs_text rest = rs_text_of(json);
    if (*json != '[' || rs_json_parse_whole(&(rs_json_parser){0}, rest))
        return;
    rs_file_count *files = NULL;
    for (rs_json_entry item; rs_json_next(&item, &rest) && *item.value.bytes == '{';) {
        run->files = files = rs_arena_append(arena, files, run->file_count, sizeof *files);
        files[run->file_count++] = file_of(item.value, arena);
    }
}

static rs_log_entry entry_at(sqlite3_stmt *row, rs_arena *arena)
{
    const bool has_exit_code = sqlite3_column_type(row, EXIT_CODE) != SQLITE_NULL;
    rs_log_entry entry = {
        .id = sqlite3_column_int64(row, ID),
        .job = text_at(row, JOB, "", arena),
        .shard = (unsigned)sqlite3_column_int(row, SHARD),
        .shards = (unsigned)sqlite3_column_int(row, SHARDS),
        .fields = text_at(row, FIELDS, "", arena),
        .run = {.state = state_named(text_at(row, STATE, "", arena)),
                .started = utc_text(sqlite3_column_int64(row, STARTED), arena),
                .started_unix = sqlite3_column_int64(row, STARTED),
                .seconds = sqlite3_column_double(row, SECONDS),
                .exit_code = has_exit_code ? sqlite3_column_int(row, EXIT_CODE) : -1,
                .error = text_at(row, ERROR, NULL, arena),
                .read = (uint64_t)sqlite3_column_int64(row, READ),
                .new_fields = text_at(row, NEW_FIELDS, "", arena),
                .gone_fields = text_at(row, GONE_FIELDS, "", arena),
                .rejects_path = text_at(row, REJECTS_FILE, NULL, arena),
                .loaded_rejects = sqlite3_column_int(row, LOADED_REJECTS),
                .journal_id = (uint32_t)sqlite3_column_int64(row, JOURNAL_ID)},
    };
    for (int i = 0; i < RS_OUTCOME_COUNT; i++)
        entry.run.counts[i] = (uint64_t)sqlite3_column_int64(row, COUNTS + i);
    read_files(&entry.run, text_at(row, FILES, "", arena), arena);
    return entry;
}

static rs_status prepare_select(rs_log_file *file, rs_log_filter filter, rs_error *err)
{
    if (file->selects[filter])
        return RS_OK;
    const char *sql = rs_arena_format(
        &file->arena, "SELECT " COLUMNS " FROM run WHERE job = ?1 AND %s ORDER BY id DESC",
        filters[filter]);
    return prepare(&file->selects[filter], file, sql, err);
}

rs_status rs_log_file_read(const rs_log_entry **out, size_t *count, rs_log_file *file,
                           const char *job, rs_log_filter filter, size_t limit, rs_arena *arena,
                           rs_error *err)
{
    *out = NULL;
    *count = 0;
    rs_status status = file->has_table ? prepare_select(file, filter, err) : RS_OK;
    if (status != RS_OK || !file->has_table)
        return status;
    sqlite3_stmt *select = file->selects[filter];
    bind_text(select, 0, job);
    rs_log_entry *entries = NULL;
    int code = SQLITE_ROW;
    while (*count < limit && (code = sqlite3_step(select)) == SQLITE_ROW) {
        *out = entries = rs_arena_append(arena, entries, *count, sizeof *entries);
        rs_log_entry *entry = &entries[(*count)++];
        *entry = entry_at(select, arena);
        if (entry->run.state == RS_JOB_RUNNING && !is_alive(file, entry->id))
            entry->run.state = RS_JOB_INTERRUPTED;
    }
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        status = fail(file, err);
    sqlite3_reset(select);
    return status;
}

const rs_log_entry *rs_log_entry_of_shard(const rs_log_entry *entries, size_t count, unsigned shard,
                                          unsigned shards)
{
    for (size_t i = 0; i < count; i++)
        if (entries[i].shard == shard && entries[i].shards == shards)
            return &entries[i];
    return NULL;
}

const char *rs_log_error_text(rs_arena *arena, const rs_error *err)
{
    return rs_arena_format(arena, "%s%s%s", err->where, *err->where ? ": " : "", err->message);
}

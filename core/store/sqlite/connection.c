/* Open a SQLite file, wait for its locks, and describe its failures. */
#include "base/monitor.h"
#include "store/sqlite/driver.h"

#include "job/url.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUSY_NAP_US = 2500, STEPS_BETWEEN_CHECKS = 20000, WRITE_VERSION_AT = 18, WAL_VERSION = 2 };

static int on_busy(void *context, int earlier_calls)
{
    rs_lite *lite = context;
    (void)earlier_calls;
    if (rs_monitor_cancelled(lite->base.options.monitor) ||
        rs_wait_continue(&lite->base) >= RS_LOCK_PATIENCE_SECONDS) {
        lite->gave_up = true;
        return 0;
    }
    rs_wait_nap(BUSY_NAP_US);
    return 1;
}

static int on_progress(void *context)
{
    const rs_lite *lite = context;
    return !lite->ending && rs_monitor_cancelled(lite->base.options.monitor);
}

static rs_status fail_io(const rs_lite *lite, sqlite3 *db, int code, rs_error *err)
{
    const int cause = sqlite3_system_errno(db);
    const bool full = code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    const char *hint = full ? "free some disk space and try again" : "check the disk and try again";
    if (lite->copy)
        hint = "a preview keeps its private copy in TMPDIR; set that to a folder with room";
    if (code == SQLITE_FULL || cause == 0)
        return rs_fail(err, RS_EIO, lite->base.properties.name, hint, "%s", sqlite3_errstr(code));
    return rs_fail(err, RS_EIO, lite->base.properties.name, hint, "%s: %s", sqlite3_errstr(code),
                   strerror(cause));
}

static const char *advise_on(const char *words)
{
    if (!strstr(words, "too many columns"))
        return NULL;
    return "SQLite's limit is 2,000 columns, counting the row's key and its checksum; share the "
           "fields between two tables";
}

rs_status rs_lite_fail(rs_lite *lite, sqlite3 *db, int code, const char *where, rs_error *err)
{
    const char *name = lite->base.properties.name;
    const char *words = sqlite3_errmsg(db);
    rs_wait_end(&lite->base);
    lite->gave_up = false;
    code &= 0xff;
    switch (code) {
    case SQLITE_BUSY:
    case SQLITE_INTERRUPT:
        if (rs_monitor_check(lite->base.options.monitor, err) != RS_OK)
            return RS_ECANCELLED;
        return rs_wait_fail(&lite->base, err);
    case SQLITE_FULL:
    case SQLITE_IOERR:
        if (lite->copy)
            rs_lite_copy_spoil(lite->copy);
        return fail_io(lite, db, code, err);
    case SQLITE_NOTADB:
        return rs_fail(err, RS_EJOB, name, "check the path; an encrypted database cannot be read",
                       "this file is not a SQLite database");
    case SQLITE_CORRUPT:
        return rs_fail(err, RS_EIO, name, "run PRAGMA integrity_check on it, or restore a backup",
                       "%s", words);
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
        return rs_fail(err, RS_EIO, name, "check the permissions of the file and its folder", "%s",
                       words);
    case SQLITE_ERROR:
        return rs_fail(err, RS_EJOB, where ? where : name, advise_on(words), "%s", words);
    case SQLITE_CONSTRAINT:
        return rs_fail(err, RS_EDATA, name, NULL, "%s", words);
    default:
        return rs_fail(err, RS_EIO, name, NULL, "%s", words);
    }
}

rs_status rs_lite_check(rs_lite *lite, sqlite3 *db, int code, rs_error *err)
{
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
        return rs_lite_fail(lite, db, code, NULL, err);
    /* A statement that cannot get the lock to spill its cache succeeds anyway, and then each
     * later one would wait as long again. */
    if (lite->gave_up && !lite->ending)
        return rs_lite_fail(lite, db, SQLITE_BUSY, NULL, err);
    lite->gave_up = false;
    if (lite->base.wait.since != 0)
        rs_wait_end(&lite->base);
    return RS_OK;
}

rs_status rs_lite_exec(rs_lite *lite, const char *sql, rs_error *err)
{
    return rs_lite_check(lite, lite->db, sqlite3_exec(lite->db, sql, NULL, NULL, NULL), err);
}

rs_status rs_lite_number(int64_t *out, rs_lite *lite, sqlite3 *db, const char *sql, rs_error *err)
{
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_step(statement);
    *out = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    const rs_status status = rs_lite_check(lite, db, code, err);
    sqlite3_finalize(statement);
    return status;
}

static void take_row(rs_answer *answer, sqlite3_stmt *statement, rs_arena *arena)
{
    answer->width = (size_t)sqlite3_column_count(statement);
    answer->cells =
        rs_arena_append(arena, answer->cells, answer->count, answer->width * sizeof *answer->cells);
    const char **row = answer->cells + answer->count++ * answer->width;
    for (size_t i = 0; i < answer->width; i++)
        row[i] = rs_arena_strdup(arena, (const char *)sqlite3_column_text(statement, (int)i));
}

rs_status rs_lite_ask(rs_answer *out, rs_store *store, const char *sql, const char *argument,
                      rs_arena *arena, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    sqlite3_stmt *statement = NULL;
    *out = (rs_answer){0};
    int code = sqlite3_prepare_v2(lite->db, sql, -1, &statement, NULL);
    if (code == SQLITE_OK && argument)
        code = sqlite3_bind_text(statement, 1, argument, -1, SQLITE_STATIC);
    if (code == SQLITE_OK)
        while ((code = sqlite3_step(statement)) == SQLITE_ROW)
            take_row(out, statement, arena);
    const rs_status status = rs_lite_check(lite, lite->db, code, err);
    sqlite3_finalize(statement);
    return status;
}

static const char *folder_of(rs_lite *lite)
{
    return dirname(rs_arena_strdup(&lite->base.arena, lite->path));
}

/* Reading a database in WAL mode makes two files beside it. Where we could not make them or not
 * remove them again, and they are not there, the one file is all there is to read. */
static bool is_sealed(rs_lite *lite, sqlite3 *db)
{
    sqlite3_file *file = NULL;
    unsigned char version = 0;
    if (!sqlite3_db_readonly(db, "main") && access(folder_of(lite), W_OK) == 0)
        return false;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file->pMethods->xRead(file, &version, 1, WRITE_VERSION_AT) == SQLITE_OK &&
           version == WAL_VERSION &&
           access(rs_arena_format(&lite->base.arena, "%s-wal", lite->path), F_OK) != 0;
}

static int open_sealed(sqlite3 **out, const char *path)
{
    rs_buffer uri = {0};
    rs_buffer_text(&uri, "file:");
    for (const char *c = path; *c; c++)
        rs_buffer_format(&uri, strchr("%?#", *c) ? "%%%02x" : "%c", *c);
    rs_buffer_text(&uri, "?immutable=1");
    const int code =
        sqlite3_open_v2(rs_buffer_string(&uri), out,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    rs_buffer_free(&uri);
    return code;
}

rs_status rs_lite_connect(sqlite3 **out, rs_lite *lite, bool to_write, rs_error *err)
{
    /* Even a reader asks to write, so that it can tidy away a WAL file. If it may not, it reads. */
    const int create = to_write && lite->base.options.create ? SQLITE_OPEN_CREATE : 0;
    int code = sqlite3_open_v2(lite->path, out,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | create, NULL);
    if (code == SQLITE_OK && !to_write && is_sealed(lite, *out)) {
        sqlite3_close(*out);
        code = open_sealed(out, lite->path);
    }
    if (code == SQLITE_OK)
        code = sqlite3_busy_handler(*out, on_busy, lite);
    if (code == SQLITE_OK && !to_write)
        code = sqlite3_exec(*out, "PRAGMA query_only = ON", NULL, NULL, NULL);
    return rs_lite_check(lite, *out, code, err);
}

/* Set `path` to an absolute one, which SQLite cannot take for a URI or for ":memory:". */
static rs_status locate(bool *exists, rs_lite *lite, rs_error *err)
{
    rs_store *store = &lite->base;
    const char *name = store->properties.name;
    struct stat about;
    *exists = stat(name, &about) == 0;
    if (!*exists && errno != ENOENT)
        return rs_fail_errno(err, RS_EJOB, name, "open the database");
    if (!*name || (*exists ? !S_ISREG(about.st_mode) : !store->options.create))
        return rs_fail(err, RS_EJOB, store->options.where,
                       "check the path; `rowsmith prepare` creates a job's missing database",
                       "there is no database file \"%s\"", name);

    char *real = realpath(*exists ? name : dirname(rs_arena_strdup(&store->arena, name)), NULL);
    if (!real)
        return rs_fail_errno(err, RS_EJOB, name, "create the database");
    lite->path = *exists ? rs_arena_strdup(&store->arena, real)
                         : rs_arena_format(&store->arena, "%s/%s", real,
                                           basename(rs_arena_strdup(&store->arena, name)));
    free(real);
    return RS_OK;
}

rs_status rs_lite_limit_cache(rs_lite *lite, size_t most_bytes, rs_error *err)
{
    const size_t kib = rs_min(lite->base.options.cache_bytes, most_bytes) / 1024;
    char sql[64];
    snprintf(sql, sizeof sql, "PRAGMA cache_size = -%zu", kib);
    return kib ? rs_lite_exec(lite, sql, err) : RS_OK;
}

/* SQLite turns a real into text with 15 digits before 3.52, and by default with 17 from then on.
 * A key must be written as it was stored. Earlier versions ignore the option and lack its name. */
static void pin_real_digits(sqlite3 *db)
{
    enum { DBCONFIG_FP_DIGITS = 1023, DIGITS = 15 };
    sqlite3_db_config(db, DBCONFIG_FP_DIGITS, DIGITS, (int *)NULL);
}

static rs_status configure(rs_lite *lite, rs_error *err)
{
    pin_real_digits(lite->db);
    sqlite3_extended_result_codes(lite->db, 1);
    sqlite3_progress_handler(lite->db, STEPS_BETWEEN_CHECKS, on_progress, lite);
    sqlite3_create_function(lite->db, "rowsmith_test", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, lite,
                            rs_lite_test, NULL, NULL);
    rs_lite_enable_scans(lite);
    /* Reading the schema shows at once whether this is a database. */
    const rs_status status =
        rs_lite_exec(lite, "PRAGMA foreign_keys = ON; SELECT 1 FROM sqlite_schema LIMIT 1", err);
    return status == RS_OK ? rs_lite_limit_cache(lite, SIZE_MAX, err) : status;
}

rs_status rs_lite_open(rs_store *store, rs_error *err)
{
    rs_lite *lite = rs_lite_of(store);
    const rs_access wanted = store->options.access;
    bool exists = false;
    lite->folder = -1;
    store->properties =
        (rs_store_properties){.name = rs_url_file(store->options.url), .one_writer = true};
    rs_status status = locate(&exists, lite, err);
    if (status != RS_OK)
        return status;
    store->properties.identity = rs_arena_format(&store->arena, "sqlite:%s", lite->path);
    lite->folder = open(folder_of(lite), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (wanted == RS_ACCESS_PRIVATE || (wanted == RS_ACCESS_READ && !exists))
        status = rs_lite_copy_open(lite, exists, err);
    else
        status = rs_lite_connect(&lite->db, lite, wanted == RS_ACCESS_WRITE, err);
    return status == RS_OK ? configure(lite, err) : status;
}

void rs_lite_close(rs_store *store)
{
    rs_lite *lite = rs_lite_of(store);
    for (size_t i = 0; i < RS_SAVEPOINT_STEPS; i++)
        sqlite3_finalize(lite->savepoints[i]);
    sqlite3_finalize(lite->bulk);
    sqlite3_close_v2(lite->db);
    rs_lite_copy_close(lite);
    if (lite->folder >= 0)
        close(lite->folder);
    rs_arena_free(&lite->scratch);
    free(lite->rows);
}

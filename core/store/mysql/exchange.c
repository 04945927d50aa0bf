/* Send to the server and wait for its answers, showing lock waits and checking for cancellation. */
#include "base/monitor.h"
#include "base/text.h"
#include "store/mysql/driver.h"

#include <poll.h>
#include <sys/socket.h>

enum { POLL_MS = 100 };

/* How long the server may be silent before we ask why, and how long after we have cancelled. */
static const double curious_seconds = 0.5, abandon_seconds = 5;

/* libmariadb gives its wait callback only the socket to wait on. */
static _Thread_local rs_my *in_use;

MYSQL *rs_my_use(rs_my *my)
{
    in_use = my;
    return my->conn;
}

/* Whether `sql`, with the session's number after it, gives a row on a connection of its own. */
static bool ask_aside(rs_my *my, const char *sql)
{
    rs_store *other = NULL;
    rs_answer answer = {0};
    rs_error ignored;
    if (rs_my_open_another(&other, my, RS_ACCESS_READ, false, &ignored) == RS_OK)
        rs_my_ask(&answer, other,
                  rs_arena_format(&other->arena, "%s %lu", sql, mysql_thread_id(my->conn)), NULL,
                  &other->arena, &ignored);
    rs_store_close(other);
    rs_my_use(my);
    return answer.count > 0;
}

void rs_my_interrupt(rs_my *my)
{
    ask_aside(my, "KILL QUERY");
}

/* Only a user who has the privilege PROCESS can see a wait for a row. */
static bool is_blocked(rs_my *my)
{
    return ask_aside(my, "SELECT 1 FROM information_schema.innodb_trx"
                         " WHERE trx_state = 'LOCK WAIT' AND trx_mysql_thread_id =") ||
           ask_aside(my, "SELECT 1 FROM information_schema.processlist"
                         " WHERE state LIKE '% lock' AND id =");
}

typedef struct {
    double since, asked_at, cancelled_at;
} silence;

static void note_silence(rs_my *my, silence *quiet, int socket)
{
    const rs_store_options *options = &my->base.options;
    const double now = rs_clock_seconds();
    if (quiet->since == 0)
        quiet->since = quiet->asked_at = now;
    if (rs_monitor_cancelled(options->monitor)) {
        if (quiet->cancelled_at == 0)
            quiet->cancelled_at = now;
        if (now - quiet->cancelled_at > abandon_seconds)
            shutdown(socket, SHUT_RDWR);
        else if (!my->ending)
            rs_my_interrupt(my);
    } else if (my->base.wait.since != 0) {
        rs_wait_continue(&my->base);
    } else if ((options->monitor || options->on_wait) &&
               now - quiet->asked_at > curious_seconds + (quiet->asked_at - quiet->since)) {
        quiet->asked_at = now;
        if (is_blocked(my))
            my->base.wait.since = quiet->since;
    }
}

static int wait_for_server(my_socket socket, my_bool to_read, int timeout_ms)
{
    (void)timeout_ms;
    rs_my *my = in_use;
    silence quiet = {0};
    struct pollfd server = {.fd = socket, .events = to_read ? POLLIN : POLLOUT};
    while (poll(&server, 1, POLL_MS) <= 0)
        note_silence(my, &quiet, socket);
    if (quiet.since != 0)
        rs_wait_end(&my->base);
    return 1;
}

void rs_my_watch(rs_my *my)
{
    mysql_optionsv(my->conn, MARIADB_OPT_IO_WAIT, wait_for_server);
}

static void take_answer(rs_answer *out, MYSQL_RES *result, rs_arena *arena)
{
    *out = (rs_answer){.count = mysql_num_rows(result), .width = mysql_num_fields(result)};
    const char **cell = out->cells = rs_arena_array(arena, out->count * out->width, sizeof *cell);
    for (MYSQL_ROW row = NULL; (row = mysql_fetch_row(result));) {
        const unsigned long *lengths = mysql_fetch_lengths(result);
        for (size_t i = 0; i < out->width; i++)
            *cell++ = row[i] ? rs_arena_copy(arena, row[i], lengths[i]) : NULL;
    }
}

/* False if a statement failed, in which case the server has run none after it. */
static bool run(rs_answer *out, rs_my *my, const char *sql, rs_arena *arena)
{
    int outcome = mysql_real_query(rs_my_use(my), sql, strlen(sql)) != 0;
    for (; outcome == 0; outcome = mysql_next_result(my->conn)) {
        MYSQL_RES *result = mysql_store_result(my->conn);
        if (!result && mysql_errno(my->conn))
            return false;
        if (result && out)
            take_answer(out, result, arena);
        mysql_free_result(result);
    }
    return outcome < 0;
}

bool rs_my_run(rs_my *my, const char *sql)
{
    return run(NULL, my, sql, NULL);
}

rs_status rs_my_exec(rs_my *my, const char *sql, rs_error *err)
{
    return rs_my_run(my, sql) ? RS_OK : rs_my_fail(my, NULL, err);
}

void rs_my_clean_up(rs_my *my, const char *sql)
{
    const bool was_ending = my->ending;
    my->ending = true;
    rs_my_run(my, sql);
    my->ending = was_ending;
}

rs_status rs_my_ask(rs_answer *out, rs_store *store, const char *sql, const char *argument,
                    rs_arena *arena, rs_error *err)
{
    rs_buffer text = {0};
    for (const char *mark = NULL; argument && (mark = strstr(sql, "$1")); sql = mark + 2) {
        rs_buffer_add(&text, sql, (size_t)(mark - sql));
        rs_my_add_text(&text, rs_text_of(argument));
    }
    rs_buffer_text(&text, sql);
    *out = (rs_answer){0};
    const bool answered = run(out, rs_my_of(store), rs_buffer_string(&text), arena);
    rs_buffer_free(&text);
    return answered ? RS_OK : rs_my_fail(rs_my_of(store), NULL, err);
}

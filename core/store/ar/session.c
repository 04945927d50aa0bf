/* Log in and out, send requests, and keep the password and the token out of all that is shown. */
#include "base/text.h"
#include "store/ar/driver.h"
#include "value/unicode.h"

enum { MOST_ATTEMPTS = 4, FIRST_PAUSE_US = 100000, LOGOUT_TIMEOUT_S = 10, SHOWN_CHARACTERS = 1500 };
enum { GUEST_LOGIN = 59 };

static const char login_path[] = "/api/jwt/login", logout_path[] = "/api/jwt/logout";
static const char see_requests[] = "`rowsmith check --verbose` shows each request and its answer";

static void add_secret(rs_ar_store *store, rs_text secret)
{
    rs_arena *arena = &store->secret_arena;
    if (!secret.length)
        return;
    store->secrets =
        rs_arena_append(arena, store->secrets, store->secret_count, sizeof *store->secrets);
    store->secrets[store->secret_count++] = rs_arena_copy(arena, secret.bytes, secret.length);
}

/* A server or a proxy may repeat what it was sent. */
static void hide_secrets(rs_buffer *text, rs_ar_store *store)
{
    pthread_mutex_lock(&store->lock);
    for (size_t i = 0; i < store->secret_count; i++) {
        const rs_text secret = rs_text_of(store->secrets[i]), all = rs_buffer_view(text);
        const char *rest = all.bytes, *const end = all.bytes + all.length;
        rs_buffer clean = {0};
        for (const char *at; (at = memmem(rest, (size_t)(end - rest), secret.bytes, secret.length));
             rest = at + secret.length) {
            rs_buffer_add(&clean, rest, (size_t)(at - rest));
            rs_buffer_text(&clean, "***");
        }
        rs_buffer_add(&clean, rest, (size_t)(end - rest));
        rs_buffer_free(text);
        *text = clean;
    }
    pthread_mutex_unlock(&store->lock);
}

static void show(rs_ar_store *store, rs_buffer *line)
{
    hide_secrets(line, store);
    const size_t beyond = rs_text_after(rs_buffer_view(line), SHOWN_CHARACTERS).length;
    line->length -= beyond;
    if (beyond)
        rs_buffer_format(line, "... (%zu more bytes)", beyond);
    store->base.options.on_trace(store->base.options.context, rs_buffer_string(line));
    line->length = 0;
}

static bool is_success(const rs_ar_exchange *exchange)
{
    return exchange->response.status / 100 == 2;
}

static void trace(rs_ar_store *store, rs_ar_exchange *exchange, const rs_error *failure)
{
    const char *path = rs_buffer_string(&exchange->path);
    const rs_text messages = rs_response_header(&exchange->response, "x-ar-messages");
    rs_buffer line = {0};
    rs_buffer_format(&line, "> %s %s", exchange->method, path);
    show(store, &line);
    if (failure)
        rs_buffer_format(&line, "< %s", failure->message);
    else if (strcmp(path, login_path) == 0 && is_success(exchange))
        rs_buffer_format(&line, "< %ld ***", exchange->response.status);
    else
        rs_buffer_format(&line, "< %ld%s%s", exchange->response.status,
                         exchange->response.body.length ? " " : "",
                         rs_buffer_string(&exchange->response.body));
    if (messages.length)
        rs_buffer_format(&line, " x-ar-messages: %.*s", (int)messages.length, messages.bytes);
    show(store, &line);
    rs_buffer_free(&line);
}

/* Without a token it is the login. A write is not cancelled, which would leave it in doubt. */
static rs_status send_once(rs_ar_exchange *exchange, rs_ar_store *store, rs_client *client,
                           const char *token, rs_error *err)
{
    const char *path = rs_buffer_string(&exchange->path);
    const bool only_reads = !token || strcmp(exchange->method, "GET") == 0;
    rs_arena arena = {0};
    const char *const headers[] = {
        token ? "Content-Type: application/json"
              : "Content-Type: application/x-www-form-urlencoded",
        token ? rs_arena_format(&arena, "Authorization: AR-JWT %s", token) : NULL, NULL};
    const rs_request request = {
        .url = rs_arena_format(&arena, "%s%s", store->url.root, path),
        .name = store->url.name,
        .method = exchange->method,
        .headers = headers,
        .body = exchange->body.length ? rs_buffer_view(&exchange->body) : (rs_text){0},
        .ca_file = store->url.ca_file,
        .timeout_s = strcmp(path, logout_path) == 0 ? LOGOUT_TIMEOUT_S : store->url.timeout_s,
        .monitor = only_reads ? store->base.options.monitor : NULL,
    };
    const rs_status status = rs_client_send(&exchange->response, client, &request, err);
    if (store->base.options.on_trace)
        trace(store, exchange, status == RS_OK ? NULL : err);
    rs_arena_free(&arena);
    exchange->words.length = 0;
    exchange->number = 0;
    if (status == RS_OK && !is_success(exchange)) {
        exchange->number =
            rs_ar_messages(&exchange->words, rs_buffer_view(&exchange->response.body));
        hide_secrets(&exchange->words, store);
    }
    return status;
}

/* Whether the server behind the API was out of reach or too slow, so that the outcome is unknown.
 * Errors 90 to 94 say so, and so do the statuses of a gateway. */
static bool is_unanswered(const rs_ar_exchange *exchange)
{
    const long status = exchange->response.status;
    return exchange->number ? exchange->number >= 90 && exchange->number <= 94
                            : status >= 502 && status <= 504;
}

static bool is_insert(const rs_ar_exchange *exchange, const char *token)
{
    return token && strcmp(exchange->method, "POST") == 0;
}

static rs_status send_patiently(rs_ar_exchange *exchange, rs_ar_store *store, rs_client *client,
                                const char *token, rs_error *err)
{
    for (unsigned attempt = 1;; attempt++) {
        const rs_status status = send_once(exchange, store, client, token, err);
        const rs_response *response = &exchange->response;
        const bool may_pass = status == RS_OK ? is_unanswered(exchange) : response->is_transient;
        if (!may_pass || attempt == MOST_ATTEMPTS ||
            (is_insert(exchange, token) && response->was_sent) ||
            rs_monitor_cancelled(store->base.options.monitor))
            return status;
        rs_wait_nap((unsigned)FIRST_PAUSE_US << attempt);
    }
}

static rs_status fail_answer(const rs_ar_store *store, rs_ar_exchange *exchange, const char *what,
                             const char *hint, rs_error *err)
{
    if (exchange->number)
        return rs_fail(err, RS_EIO, store->url.name, hint, "%s: %s", what,
                       rs_buffer_string(&exchange->words));
    return rs_fail(err, RS_EIO, store->url.name, hint, "%s (HTTP status %ld)", what,
                   exchange->response.status);
}

static bool is_token(rs_text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] <= ' ' || text.bytes[i] > '~' || text.bytes[i] == '<')
            return false;
    return text.length > 0;
}

static void log_out(rs_ar_store *store, rs_client *client)
{
    rs_ar_exchange exchange = {.method = "POST"};
    rs_buffer_text(&exchange.path, logout_path);
    if (store->token)
        send_once(&exchange, store, client, store->token, &(rs_error){0});
    store->token = NULL;
    rs_ar_exchange_free(&exchange);
}

static rs_status take_token(rs_ar_store *store, rs_client *client, rs_ar_exchange *login,
                            rs_error *err)
{
    const rs_text token = rs_text_trim(rs_buffer_view(&login->response.body));
    if (login->number || login->response.status == 401)
        return fail_answer(store, login, "the server refused the login",
                           "check the user, and the password in the URL or in ARSYSTEM_PASSWORD",
                           err);
    if (!is_success(login) || !is_token(token))
        return fail_answer(store, login, "the server gave no token",
                           "check that the URL's host and port are those of the REST API", err);
    add_secret(store, token);
    store->token = store->secrets[store->secret_count - 1];
    if (!rs_ar_has_message(rs_response_header(&login->response, "x-ar-messages"), GUEST_LOGIN))
        return RS_OK;
    log_out(store, client);
    return rs_fail(err, RS_EIO, store->url.name, "check the user's name",
                   "the server does not know the user, and offered a guest's login");
}

/* *token is one that has expired, or NULL. Another writer may have renewed it already. */
static rs_status get_token(const char **token, rs_ar_store *store, rs_client *client, rs_error *err)
{
    rs_status status = RS_OK;
    pthread_mutex_lock(&store->lock);
    if (!store->token || store->token == *token) {
        rs_ar_exchange login = {.method = "POST"};
        store->token = NULL;
        rs_buffer_text(&login.path, login_path);
        rs_buffer_text(&login.body, "username=");
        rs_percent_encode(&login.body, rs_text_of(store->url.user), "");
        rs_buffer_text(&login.body, "&password=");
        rs_percent_encode(&login.body, rs_text_of(store->url.password), "");
        status = send_patiently(&login, store, client, NULL, err);
        if (status == RS_OK)
            status = take_token(store, client, &login, err);
        rs_ar_exchange_free(&login);
    }
    *token = store->token;
    pthread_mutex_unlock(&store->lock);
    return status;
}

rs_status rs_ar_log_in(rs_ar_store *store, rs_error *err)
{
    return get_token(&(const char *){NULL}, store, store->client, err);
}

/* A proxy may give its own page with status 200, and not pass the request on. */
static bool is_foreign_page(const rs_response *response)
{
    const rs_text body = rs_text_trim(rs_buffer_view(&response->body));
    return response->status == 200 && body.length && *body.bytes != '{' && *body.bytes != '[';
}

/* The HTTP status does not tell a row's fault from the run's, but for 401 and 403. */
static rs_status judge(rs_ar_exchange *exchange, const rs_ar_store *store, rs_error *err)
{
    enum { LOGIN_FAILED = 623, LOGGED_IN_ELSEWHERE = 9093 };
    const long status = exchange->response.status;
    if (is_foreign_page(&exchange->response))
        return fail_answer(store, exchange, "the answer is not from the REST API", see_requests,
                           err);
    if (is_success(exchange))
        return RS_OK;
    if (status == 401 || status == 403 || exchange->number == LOGIN_FAILED ||
        exchange->number == LOGGED_IN_ELSEWHERE)
        return fail_answer(store, exchange, "the server denies access",
                           "check the user's rights, and that no one else uses the account", err);
    if (is_unanswered(exchange))
        return fail_answer(store, exchange, "the server did not answer", "try again later", err);
    exchange->refused = exchange->number != 0;
    return exchange->refused
               ? RS_OK
               : fail_answer(store, exchange, "the request failed", see_requests, err);
}

rs_status rs_ar_send(rs_ar_exchange *exchange, rs_ar_store *store, rs_client *client, rs_error *err)
{
    const char *token = NULL;
    rs_status status = RS_OK;
    exchange->refused = false;
    for (unsigned attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        status = get_token(&token, store, client, err);
        if (status != RS_OK)
            return status;
        status = send_patiently(exchange, store, client, token, err);
        if (status != RS_OK || exchange->response.status != 401)
            break;
    }
    const bool in_doubt = is_insert(exchange, token) && exchange->response.was_sent &&
                          (status != RS_OK || is_unanswered(exchange));
    if (status == RS_OK)
        status = judge(exchange, store, err);
    if (!in_doubt)
        return status;
    return rs_fail(err, RS_EIO, store->url.name,
                   "run the job again: it looks for the entry, or lists the rows in doubt",
                   "an insert may or may not have been made: %s", err->message);
}

void rs_ar_address(rs_ar_exchange *exchange, const char *method, const char *resource,
                   const char *form)
{
    exchange->method = method;
    exchange->path.length = exchange->body.length = 0;
    rs_buffer_format(&exchange->path, "/api/arsys/v1/%s/", resource);
    rs_percent_encode(&exchange->path, rs_text_of(form), "");
}

void rs_ar_exchange_free(rs_ar_exchange *exchange)
{
    rs_buffer_free(&exchange->path);
    rs_buffer_free(&exchange->body);
    rs_buffer_free(&exchange->words);
    rs_response_free(&exchange->response);
}

static void add_password_secrets(rs_ar_store *store)
{
    const rs_text password = rs_text_of(store->url.password);
    rs_buffer encoded = {0};
    rs_percent_encode(&encoded, password, "");
    add_secret(store, rs_buffer_view(&encoded));
    encoded.length = 0;
    rs_buffer_json(&encoded, password);
    add_secret(store, (rs_text){encoded.bytes + 1, encoded.length - 2});
    add_secret(store, password);
    rs_buffer_free(&encoded);
}

rs_status rs_ar_open(rs_store *base, rs_error *err)
{
    rs_ar_store *store = rs_ar_store_of(base);
    /* The login holds the lock while its answer is cleaned of secrets. */
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&store->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);

    if (!rs_ar_url_parse(&store->url, base->options.url, &base->arena))
        return rs_fail(err, RS_EJOB, base->options.where,
                       "write arsystem://USER:${PASSWORD}@HOST:PORT; its only parameters are "
                       "ca-file=PATH and timeout=SECONDS",
                       "the AR System URL is not valid");
    add_password_secrets(store);
    base->properties = (rs_store_properties){.name = store->url.name,
                                             .identity = store->url.name,
                                             .round_trips = true,
                                             .coerces_values = true,
                                             .request_per_call = true};
    return rs_client_open(&store->client, base->options.where, err);
}

void rs_ar_close(rs_store *base)
{
    rs_ar_store *store = rs_ar_store_of(base);
    log_out(store, store->client);
    rs_client_close(store->client);
    for (size_t i = 0; i < store->spare_count; i++)
        rs_client_close(store->spare_clients[i]);
    rs_arena_free(&store->secret_arena);
    pthread_mutex_destroy(&store->lock);
}

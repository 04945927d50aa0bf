/* Take a MariaDB or MySQL URL apart. Its parameters have the names that PostgreSQL's have. */
#include "base/text.h"
#include "net/request.h"
#include "store/mysql/driver.h"

#include <stddef.h>

/* Set *out unless the text is empty. False if a % is not followed by a byte in hex. */
static bool unescape(const char **out, const char *from, const char *end, rs_arena *arena)
{
    const char *text = rs_percent_decode(arena, (rs_text){from, (size_t)(end - from)});
    if (text && *text)
        *out = text;
    return text != NULL;
}

static bool take_parameter(rs_my_url *out, const char *from, const char *end, rs_arena *arena)
{
    const struct {
        const char *name, **part;
    } parameters[] = {
        {"user", &out->user},       {"password", &out->password},
        {"host", &out->host},       {"port", &out->port},
        {"socket", &out->socket},   {"connect_timeout", &out->connect_timeout},
        {"sslmode", &out->sslmode}, {"sslrootcert", &out->sslrootcert},
        {"sslcrl", &out->sslcrl},   {"sslcert", &out->sslcert},
        {"sslkey", &out->sslkey},   {"sslpassword", &out->sslpassword},
    };
    const char *equals = memchr(from, '=', (size_t)(end - from));
    for (size_t i = 0; equals && i < RS_COUNT(parameters); i++)
        if (rs_text_equal((rs_text){from, (size_t)(equals - from)}, rs_text_of(parameters[i].name)))
            return unescape(parameters[i].part, equals + 1, end, arena);
    return false;
}

/* FIRST or FIRST:SECOND, where FIRST may be an address in brackets. */
static bool take_pair(const char **first, const char **second, const char *from, const char *end,
                      rs_arena *arena)
{
    const char *bracket = *from == '[' ? memchr(from, ']', (size_t)(end - from)) : NULL;
    const char *rest = bracket ? bracket : from;
    const char *colon = memchr(rest, ':', (size_t)(end - rest));
    if (colon && !unescape(second, colon + 1, end, arena))
        return false;
    return bracket ? unescape(first, from + 1, bracket, arena)
                   : unescape(first, from, colon ? colon : end, arena);
}

static bool is_small_number(const char *text)
{
    return !text || (!text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= UINT16_MAX);
}

bool rs_my_url_parse(rs_my_url *out, const char *url, rs_arena *arena)
{
    *out = (rs_my_url){0};
    const char *start = strstr(url, "://") + strlen("://");
    const char *path = start + strcspn(start, "/?"), *query = path + strcspn(path, "?");
    const char *at = memrchr(start, '@', (size_t)(path - start));
    /* A password with a bare / or ? would spill into the parts that messages show. */
    bool sound = !memchr(path, '@', (size_t)(query - path)) &&
                 (!at || take_pair(&out->user, &out->password, start, at, arena)) &&
                 take_pair(&out->host, &out->port, at ? at + 1 : start, path, arena) &&
                 unescape(&out->database, path + (*path == '/'), query, arena);
    while (sound && *query) {
        const char *from = query + 1;
        query = from + strcspn(from, "&");
        sound = take_parameter(out, from, query, arena);
    }
    if (out->host && *out->host == '/') {
        out->socket = out->host;
        out->host = NULL;
    }
    return sound && out->database && is_small_number(out->port) &&
           is_small_number(out->connect_timeout);
}

const char *rs_my_url_name(const rs_my_url *parts, const char *url, rs_arena *arena)
{
    return rs_arena_format(arena, "%.*s://%s%s%s%s%s/%s%s%s", (int)strcspn(url, ":"), url,
                           parts->user ? parts->user : "", parts->user ? "@" : "",
                           parts->host ? parts->host : "", parts->port ? ":" : "",
                           parts->port ? parts->port : "", parts->database,
                           parts->socket ? "?socket=" : "", parts->socket ? parts->socket : "");
}

/* Take an AR System URL apart. */
#include "store/ar/driver.h"

enum { USUAL_TIMEOUT_S = 120 };

static const char *decoded(const char *from, const char *end, rs_arena *arena)
{
    return rs_percent_decode(arena, (rs_text){from, (size_t)(end - from)});
}

static bool take_parameter(rs_ar_url *out, const char *from, const char *end, rs_arena *arena)
{
    const char *equals = memchr(from, '=', (size_t)(end - from));
    const char *name = equals ? decoded(from, equals, arena) : NULL;
    const char *value = name ? decoded(equals + 1, end, arena) : NULL;
    if (!value)
        return false;
    if (strcmp(name, "ca-file") == 0) {
        out->ca_file = value;
        return true;
    }
    char *rest = NULL;
    out->timeout_s = strtol(value, &rest, 10);
    return strcmp(name, "timeout") == 0 && !*rest && out->timeout_s > 0 &&
           out->timeout_s <= INT32_MAX / 1000;
}

bool rs_ar_url_parse(rs_ar_url *out, const char *url, rs_arena *arena)
{
    const char *start = strstr(url, "://") + strlen("://");
    const char *path = start + strcspn(start, "/?"), *query = path + strcspn(path, "?");
    const char *at = memrchr(start, '@', (size_t)(path - start));
    /* A password with a bare / or ? would spill into the parts that messages show. */
    if (!at || at + 1 == path || strchr(path, '@'))
        return false;
    const char *colon = memchr(start, ':', (size_t)(at - start)), *user_end = colon ? colon : at;
    const int length = (int)(query - at - 1) - (query[-1] == '/');
    const bool is_plain = memchr(url, '+', (size_t)(start - url));
    const char *given = getenv("ARSYSTEM_PASSWORD");
    *out = (rs_ar_url){
        .user = decoded(start, user_end, arena),
        .password = colon   ? decoded(colon + 1, at, arena)
                    : given ? given
                            : "",
        .root = rs_arena_format(arena, "%s://%.*s", is_plain ? "http" : "https", length, at + 1),
        .name = rs_arena_format(arena, "%.*s@%.*s", (int)(user_end - url), url, length, at + 1),
        .timeout_s = USUAL_TIMEOUT_S,
    };
    bool sound = out->user && *out->user && out->password;
    while (sound && *query) {
        const char *from = query + 1;
        query = from + strcspn(from, "&");
        sound = take_parameter(out, from, query, arena);
    }
    return sound;
}

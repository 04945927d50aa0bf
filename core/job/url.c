/* Connection URLs, and keeping their passwords out of sight and out of files. */
#include "job/url.h"

#include "base/text.h"
#include "job/odbc_string.h"

typedef struct {
    const char *start; /* Of what announces it: the ":" or the parameter's name. */
    const char *value;
    const char *end;
} password;

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

const rs_url_scheme *rs_url_scheme_of(const char *url)
{
#define SCHEME(...) {__VA_ARGS__},
    static const rs_url_scheme schemes[] = {RS_URL_SCHEMES(SCHEME)};
#undef SCHEME
    for (size_t i = 0; i < RS_COUNT(schemes); i++)
        if (after(url, schemes[i].prefix))
            return &schemes[i];
    return NULL;
}

const char *rs_url_file(const char *url)
{
    const rs_url_scheme *scheme = rs_url_scheme_of(url);
    return scheme && scheme->is_file ? after(url, scheme->prefix) : NULL;
}

bool rs_url_is_known(const char *url)
{
    const char *file = rs_url_file(url);
    return file ? *file != '\0' : rs_url_scheme_of(url) != NULL;
}

bool rs_url_starts_with_variable(const char *url)
{
    return after(url, "${");
}

/* People leave "@" and "/" unescaped in passwords, so the last "@" that could end one does. */
static bool find_user_password(password *out, const char *authority)
{
    const char *at = memrchr(authority, '@', strcspn(authority, "?"));
    if (!at)
        at = memchr(authority, '@', strcspn(authority, "/="));
    const char *colon = at ? memchr(authority, ':', (size_t)(at - authority)) : NULL;
    if (colon)
        *out = (password){colon, colon + 1, at};
    return colon;
}

static bool find_odbc_password(password *out, const char *rest)
{
    for (rs_odbc_attribute attribute; rs_odbc_attribute_next(&attribute, &rest);) {
        if (rs_odbc_attribute_is_secret(&attribute)) {
            *out = (password){attribute.name.bytes, attribute.value.bytes, rest};
            return true;
        }
    }
    return false;
}

/* An ODBC string with a password, whose "odbc:" was forgotten. */
static bool is_bare_odbc_string(const char *text)
{
    return !rs_url_scheme_of(text) && (strcasestr(text, "dsn=") || strcasestr(text, "driver=")) &&
           !strstr(text, "://") && find_odbc_password(&(password){0}, text);
}

/* Such as "mysql:user:secret@host/db", or libpq's "host=h password=secret". Taken for a path, it
 * would be shown and saved with its password. */
static bool is_mistyped_url(const char *text)
{
    if (*text == '/' || *text == '.')
        return false;
    return find_user_password(&(password){0}, text) || strcasestr(text, "password=") ||
           is_bare_odbc_string(text);
}

const char *rs_url_of(rs_arena *arena, const char *path_or_url)
{
    if (rs_url_scheme_of(path_or_url) || strstr(path_or_url, "://") || is_mistyped_url(path_or_url))
        return path_or_url;
    return rs_arena_format(arena, "sqlite:%s", path_or_url);
}

/* Find the first password that starts at or after `from`. */
static bool find_password(password *out, const char *url, const char *from)
{
    if (rs_odbc_string(url))
        return find_odbc_password(out, from == url ? rs_odbc_string(url) : from);
    if (is_bare_odbc_string(url))
        return find_odbc_password(out, from);
    const char *scheme_end = rs_url_file(url) ? NULL : strstr(url, "://");
    if (scheme_end && from == url && find_user_password(out, scheme_end + 3))
        return true;
    for (const char *mark = scheme_end ? strpbrk(from, "?&") : NULL; mark;
         mark = strpbrk(mark + 1, "?&")) {
        const char *value = after(mark + 1, "password=");
        value = value ? value : after(mark + 1, "sslpassword=");
        if (value) {
            *out = (password){mark + 1, value, value + strcspn(value, "&")};
            return true;
        }
    }
    return false;
}

bool rs_url_in_password(const char *url, const char *at)
{
    for (password found = {.end = url}; find_password(&found, url, found.end);)
        if (at >= found.value && at < found.end)
            return true;
    return false;
}

static bool only_variables(const password *found)
{
    const char *at = found->value;
    while (at < found->end && after(at, "${"))
        at += strcspn(at, "}") + (strchr(at, '}') != NULL);
    return at >= found->end;
}

/* False if there was no password to leave out. One that variables give is only their names. */
static bool strip(rs_buffer *out, const char *url)
{
    const char *rest = url;
    for (password found = {.end = url}; find_password(&found, url, found.end);) {
        if (only_variables(&found))
            continue;
        rs_buffer_add(out, rest, (size_t)(found.start - rest));
        rest = found.end + (*found.end == '&' || *found.end == ';');
        if (!*found.end && out->length && found.start != rs_odbc_string(url))
            out->length--; /* The "?", "&" or ";" before a last parameter. */
    }
    rs_buffer_text(out, rest);
    return rest != url;
}

char *rs_url_without_password(const char *url)
{
    rs_buffer stripped = {0};
    strip(&stripped, url);
    rs_buffer_string(&stripped);
    return stripped.bytes;
}

static bool url_takes_password_from(const char *url, const char *name)
{
    for (const char *at = url ? strstr(url, "${") : NULL; at; at = strstr(at + 2, "${")) {
        const char *end = after(at + 2, name);
        if (end && *end == '}' && rs_url_in_password(url, at))
            return true;
    }
    return false;
}

/* Whether the setting's value, where it is a URL, may have a password in it. */
static bool takes_url(const rs_element *element, const rs_setting_entry *setting)
{
    return setting->about.kind == RS_SETTING_URL ||
           (setting->about.kind == RS_SETTING_PATH && rs_element_is(element, "source"));
}

static bool remote_takes_secret_from(const rs_element *remote, const char *name)
{
    for (size_t i = 0; remote && i < remote->type->setting_count; i++) {
        const char *value = remote->type->settings[i].is_secret ? remote->values[i] : NULL;
        for (const char *at = value ? strstr(value, "${") : NULL; at; at = strstr(at + 2, "${")) {
            const char *end = after(at + 2, name);
            if (end && *end == '}')
                return true;
        }
    }
    return false;
}

static bool gives_password(const rs_element *variable)
{
    const char *name = rs_element_raw(variable, "name");
    for (const rs_element *connection = rs_element_child(variable->parent, "connection");
         name && connection; connection = rs_element_next(connection, "connection"))
        if (url_takes_password_from(rs_element_raw(connection, "url"), name))
            return true;
    const rs_element *source = rs_element_child(variable->parent, "source");
    return name && remote_takes_secret_from(rs_element_child(source, "remote"), name);
}

const char *rs_element_public(const rs_element *element, const rs_setting_entry *setting)
{
    const char *value = *rs_element_slot(element, setting);
    const bool is_default =
        rs_element_is(element, "variable") && strcmp(setting->about.name, "default") == 0;
    if (value && setting->is_secret)
        return only_variables(&(password){value, value, value + strlen(value)}) ? value : NULL;
    if (!value || !*value || (!is_default && !takes_url(element, setting)))
        return value;
    if (is_default && gives_password(element))
        return NULL;
    rs_buffer stripped = {0};
    if (strip(&stripped, value))
        value = rs_arena_strdup(&element->job->arena, rs_buffer_string(&stripped));
    rs_buffer_free(&stripped);
    return value;
}

rs_status rs_element_refuse_password(const rs_element *element, const rs_setting_entry *setting,
                                     rs_error *err)
{
    if (rs_element_public(element, setting) == *rs_element_slot(element, setting))
        return RS_OK;
    if (setting->is_secret || setting->about.kind == RS_SETTING_PATH)
        return rs_fail(err, RS_EJOB, rs_element_where(element),
                       "write password=\"${NAME}\" or token=\"${NAME}\" in the source's <remote>, "
                       "and give that variable an env and no default",
                       "a password or token is never saved in a job");
    return rs_fail(err, RS_EJOB, rs_element_where(element),
                   "keep it in ~/.pgpass or PGPASSWORD, or write ${NAME} in the URL and give that "
                   "variable an env and no default",
                   "a password is never saved in a job");
}

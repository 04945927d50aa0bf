/* Read the NAME=VALUE attributes of an ODBC connection string. */
#include "job/odbc_string.h"

#include "base/text.h"

const char *rs_odbc_string(const char *url)
{
    static const char prefix[] = "odbc:";
    return strncmp(url, prefix, strlen(prefix)) == 0 ? url + strlen(prefix) : NULL;
}

/* Between braces ";" is text, and "}}" is one brace. */
static const char *end_of_value(const char *at)
{
    at += strspn(at, " ");
    if (*at == '{')
        while (*at && (at[0] != '}' || at[1] == '}'))
            at += *at == '}' ? 2 : 1;
    return at + strcspn(at, ";");
}

bool rs_odbc_attribute_next(rs_odbc_attribute *out, const char **rest)
{
    const char *equals = strchr(*rest, '=');
    if (!equals)
        return false;
    const char *separator = memrchr(*rest, ';', (size_t)(equals - *rest));
    const char *name = separator ? separator + 1 : *rest;
    *rest = end_of_value(equals + 1);
    out->name = rs_text_trim((rs_text){name, (size_t)(equals - name)});
    out->value = (rs_text){equals + 1, (size_t)(*rest - equals - 1)};
    return true;
}

bool rs_odbc_attribute_is_secret(const rs_odbc_attribute *attribute)
{
    static const char *const endings[] = {"pwd",    "password", "passwd", "passphrase",
                                          "secret", "token",    "apikey"};
    const rs_text name = attribute->name;
    for (size_t i = 0; i < RS_COUNT(endings); i++) {
        const rs_text ending = rs_text_of(endings[i]);
        if (name.length >= ending.length &&
            rs_text_alike((rs_text){name.bytes + name.length - ending.length, ending.length},
                          ending))
            return true;
    }
    return false;
}

void rs_odbc_add_value(rs_buffer *out, const char *value, bool in_braces)
{
    const bool adds_braces = !in_braces && strpbrk(value, ";{}=+% ");
    rs_buffer_text(out, adds_braces ? "{" : "");
    for (; *value; value++)
        rs_buffer_format(out, "%c%s", *value, *value == '}' ? "}" : "");
    rs_buffer_text(out, adds_braces ? "}" : "");
}

/* Write one JSON object, member by member. */
#include "commands/json.h"

#include "widgets/safe.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static void put_quoted(FILE *stream, const char *bytes, size_t length)
{
    fputc('"', stream);
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        const size_t size = safe_decode(&code, bytes + at, length - at);
        if (size == 0)
            fputs("\\ufffd", stream);
        else if (code == '"' || code == '\\')
            fprintf(stream, "\\%c", bytes[at]);
        else if (safe_is_harmful(code))
            fprintf(stream, "\\u%04" PRIx32, code);
        else
            fwrite(bytes + at, 1, size, stream);
        at += size ? size : 1;
    }
    fputc('"', stream);
}

/* Write what comes before a value. False if there is nowhere to write. */
static bool introduce(struct json *json, const char *name)
{
    if (!json->stream)
        return false;
    if (json->after_value)
        fputs(", ", json->stream);
    if (name) {
        put_quoted(json->stream, name, strlen(name));
        fputs(": ", json->stream);
    }
    json->after_value = true;
    return true;
}

static void nest(struct json *json, const char *name, const char brackets[2])
{
    if (!introduce(json, name))
        return;
    assert(json->depth < sizeof json->closers);
    fputc(brackets[0], json->stream);
    json->closers[json->depth++] = brackets[1];
    json->after_value = false;
}

void json_object(struct json *json, const char *name)
{
    nest(json, name, "{}");
}

void json_array(struct json *json, const char *name)
{
    nest(json, name, "[]");
}

void json_end(struct json *json)
{
    if (!json->stream)
        return;
    assert(json->depth > 0);
    fputc(json->closers[--json->depth], json->stream);
    if (json->depth == 0)
        fputc('\n', json->stream);
    json->after_value = true;
}

void json_text(struct json *json, const char *name, rs_text value)
{
    if (!introduce(json, name))
        return;
    if (value.bytes)
        put_quoted(json->stream, value.bytes, value.length);
    else
        fputs("null", json->stream);
}

void json_string(struct json *json, const char *name, const char *value)
{
    json_text(json, name, (rs_text){value, value ? strlen(value) : 0});
}

void json_count(struct json *json, const char *name, uint64_t value)
{
    if (introduce(json, name))
        fprintf(json->stream, "%" PRIu64, value);
}

void json_real(struct json *json, const char *name, double value)
{
    if (introduce(json, name))
        fprintf(json->stream, "%.3f", value);
}

void json_bool(struct json *json, const char *name, bool value)
{
    if (introduce(json, name))
        fputs(value ? "true" : "false", json->stream);
}

/* Pick the server's JSON answers apart. */
#include "base/text.h"
#include "store/ar/driver.h"
#include "value/json.h"
#include "value/numeral.h"

#include <inttypes.h>

bool rs_ar_json(rs_text *out, rs_text text, char opener)
{
    *out = text.length ? rs_text_trim(text) : text;
    return out->length && *out->bytes == opener && !rs_json_parse_whole(&(rs_json_parser){0}, *out);
}

rs_text rs_ar_member(rs_text object, const char *name)
{
    if (!object.length || *object.bytes != '{')
        return (rs_text){0};
    for (rs_json_entry member; rs_json_next(&member, &object);)
        if (rs_text_equal((rs_text){member.name.bytes + 1, member.name.length - 2},
                          rs_text_of(name)))
            return member.value;
    return (rs_text){0};
}

const char *rs_ar_string(rs_text json, rs_arena *arena)
{
    if (!json.length || *json.bytes != '"')
        return NULL;
    const rs_value text = rs_json_string(json, arena);
    return text.kind == RS_TEXT ? rs_arena_copy(arena, text.bytes, text.length) : NULL;
}

int64_t rs_ar_integer(rs_text json)
{
    rs_numeral numeral;
    int64_t integer = 0;
    const bool is_one = json.length && rs_numeral_parse(&numeral, json, ".", NULL) &&
                        rs_numeral_integer(&integer, &numeral);
    return is_one ? integer : 0;
}

int64_t rs_ar_messages(rs_buffer *out, rs_text text)
{
    rs_text list;
    if (!rs_ar_json(&list, text, '['))
        return 0;
    rs_arena arena = {0};
    int64_t first_error = 0;
    for (rs_json_entry item; rs_json_next(&item, &list);) {
        const int64_t number = rs_ar_integer(rs_ar_member(item.value, "messageNumber"));
        const char *type = rs_ar_string(rs_ar_member(item.value, "messageType"), &arena);
        const char *said = rs_ar_string(rs_ar_member(item.value, "messageText"), &arena);
        const char *more = rs_ar_string(rs_ar_member(item.value, "messageAppendedText"), &arena);
        if (!first_error && (!type || strcmp(type, "ERROR") == 0 || strcmp(type, "FATAL") == 0))
            first_error = number;
        rs_buffer_format(out, "%s%s%s%s%s(ARERR %" PRId64 ")", out->length ? "; " : "",
                         said ? said : "", said && more ? ": " : "", more ? more : "",
                         said || more ? " " : "", number);
    }
    rs_arena_free(&arena);
    return first_error;
}

bool rs_ar_has_message(rs_text text, int64_t number)
{
    rs_text list;
    if (!rs_ar_json(&list, text, '['))
        return false;
    for (rs_json_entry item; rs_json_next(&item, &list);)
        if (rs_ar_integer(rs_ar_member(item.value, "messageNumber")) == number)
            return true;
    return false;
}

rs_status rs_ar_fail_reading(const rs_ar_store *store, rs_ar_exchange *exchange, const char *form,
                             rs_error *err)
{
    return rs_fail(err, RS_EIO, store->url.name,
                   "`rowsmith check --verbose` shows each request and its answer",
                   "cannot read the form \"%s\": %s", form,
                   exchange->refused ? rs_buffer_string(&exchange->words)
                                     : "the server's answer is not of the expected shape");
}

/* Values to and from the text in which the server takes and gives them.
 *
 * Many statements can share a round trip only as text, so values are sent as literals. */
#include "base/text.h"
#include "store/mysql/driver.h"
#include "value/numeral.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_DECIMAL_DIGITS = 65 };

static void add_hex(rs_buffer *out, const char *character_set, rs_text bytes)
{
    rs_buffer_format(out, "_%s x'", character_set);
    rs_hex_to_text(rs_buffer_room(out, bytes.length * 2), bytes.bytes, bytes.length);
    out->length += bytes.length * 2;
    rs_buffer_byte(out, '\'');
}

/* What a backslash means depends on sql_mode, so text that has one goes in hex. */
void rs_my_add_text(rs_buffer *out, rs_text text)
{
    char *to = rs_buffer_room(out, text.length * 2 + 2);
    *to++ = '\'';
    for (size_t i = 0; i < text.length; i++) {
        const char byte = *to++ = text.bytes[i];
        if (byte == '\'') {
            *to++ = byte;
        } else if (byte == '\\' || byte == '\0') {
            add_hex(out, "utf8mb4", text);
            return;
        }
    }
    *to++ = '\'';
    out->length = (size_t)(to - out->bytes);
}

const char *rs_my_quoted(rs_arena *arena, const char *text)
{
    rs_buffer sql = {0};
    rs_my_add_text(&sql, rs_text_of(text));
    const char *quoted = rs_arena_copy(arena, sql.bytes, sql.length);
    rs_buffer_free(&sql);
    return quoted;
}

static rs_text text_of(const rs_value *value, rs_arena *arena)
{
    return rs_value_has_bytes(value) ? rs_value_bytes(value) : rs_value_show(arena, value);
}

/* False if the value is no number. A FLOAT equals only the double that it holds. */
static bool add_number(rs_buffer *out, rs_my_type type, const rs_value *value, rs_arena *arena)
{
    if (value->kind == RS_INTEGER && type != RS_MY_FLOAT) {
        char digits[RS_INTEGER_CHARS], *const end = digits + sizeof digits;
        const char *start = rs_integer_to_text(end, value->integer);
        rs_buffer_add(out, start, (size_t)(end - start));
        return true;
    }
    rs_numeral numeral;
    if (!rs_numeral_parse(&numeral, text_of(value, arena), ".", NULL))
        return false;
    if (type < RS_MY_FLOAT && rs_numeral_width(&numeral) <= MOST_DECIMAL_DIGITS) {
        const rs_text text = rs_numeral_to_text(arena, &numeral);
        rs_buffer_add(out, text.bytes, text.length);
        return true;
    }
    const double wide = rs_numeral_real(&numeral), real = type == RS_MY_FLOAT ? (float)wide : wide;
    if (!isfinite(real))
        return false;
    rs_numeral_shortest(&numeral, real);
    rs_buffer_format(out, "%s0%.*se%" PRId64, numeral.negative ? "-" : "", (int)numeral.count,
                     numeral.digits, numeral.exponent);
    return true;
}

static rs_my_type type_for(const rs_column *column, const rs_value *value)
{
    if (column)
        return rs_my_column_of(column)->type;
    return value->kind == RS_TEXT   ? RS_MY_TEXT
           : value->kind == RS_BLOB ? RS_MY_BLOB
                                    : RS_MY_DECIMAL;
}

/* A value that the column could not hold is compared as NULL, which equals nothing. The server
 * would take text that is no number for 0, and fail over a character that the column lacks. */
void rs_my_add_value(rs_buffer *out, const rs_column *column, const rs_value *value, bool written,
                     rs_arena *arena)
{
    if (value->kind == RS_NULL) {
        rs_buffer_text(out, "NULL");
        return;
    }
    if (column == &rs_my_pattern) {
        rs_my_add_pattern(out, text_of(value, arena));
        return;
    }
    const rs_my_type type = type_for(column, value);
    if (type >= RS_MY_INTEGER && add_number(out, type, value, arena))
        return;
    const rs_text text = text_of(value, arena);
    const rs_my_collation *collation = column ? rs_my_column_of(column)->collation : NULL;
    if (!written &&
        (type >= RS_MY_INTEGER || (collation && !rs_my_collation_holds(collation, text))))
        rs_buffer_text(out, "NULL");
    else if (type >= RS_MY_BINARY && type <= RS_MY_BLOB)
        add_hex(out, "binary", text);
    else if (value->kind == RS_BLOB)
        add_hex(out, "utf8mb4", text);
    else
        rs_my_add_text(out, text);
}

/* One that is beyond our integers stays text. */
static rs_value decode_integer(const char *text, size_t length)
{
    const bool negative = *text == '-';
    uint64_t size = 0;
    for (size_t i = negative; i < length; i++)
        size = size * 10 + (uint64_t)(text[i] - '0');
    if (!negative && size > INT64_MAX)
        return rs_value_text(text, length);
    return rs_value_integer((int64_t)(negative ? 0 - size : size));
}

static rs_value decode_real(rs_my_type type, const char *text, size_t length)
{
    rs_numeral numeral;
    if (!rs_numeral_parse(&numeral, (rs_text){text, length}, ".", NULL))
        return rs_value_text(text, length);
    const double real = rs_numeral_real(&numeral);
    return rs_value_real(type == RS_MY_FLOAT ? rs_real_through_float(real) : real);
}

rs_value rs_my_decode(rs_my_type type, const char *text, size_t length)
{
    if (type <= RS_MY_JSON)
        return rs_value_text(text, length);
    if (type <= RS_MY_BLOB)
        return rs_value_blob(text, length);
    if (type >= RS_MY_FLOAT)
        return decode_real(type, text, length);
    if (type >= RS_MY_INTEGER && type != RS_MY_DECIMAL)
        return decode_integer(text, length);

    if (memchr(text, '.', length)) {
        while (text[length - 1] == '0')
            length--;
        length -= text[length - 1] == '.';
    }
    /* ZEROFILL */
    while (type == RS_MY_DECIMAL && length > 1 && text[0] == '0' && text[1] != '.')
        text++, length--;
    rs_value value = rs_value_text(text, length);
    value.is_utc = type == RS_MY_TIMESTAMP;
    return value;
}

void rs_my_decode_row(rs_value *out, const rs_query *query, MYSQL_RES *result, MYSQL_ROW row)
{
    const unsigned long *lengths = mysql_fetch_lengths(result);
    for (size_t i = 0; i < query->returns.count; i++) {
        const rs_column *column = &query->table->columns[query->returns.at[i]];
        out[i] = row[i] ? rs_my_decode(rs_my_column_of(column)->type, row[i], lengths[i])
                        : (rs_value){.kind = RS_NULL};
    }
}

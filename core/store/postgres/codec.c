/* Values to and from the text in which the server takes and gives them. */
#include "base/text.h"
#include "store/postgres/driver.h"
#include "value/numeral.h"

#include <math.h>

static const char hex_digits[] = "0123456789abcdef";

rs_pg_type rs_pg_type_of(Oid oid)
{
    /* Built-in types keep their numbers for good. */
    static const struct {
        Oid oid;
        rs_pg_type type;
    } types[] = {
        {25, RS_PG_TEXT},    {1043, RS_PG_TEXT},    {1042, RS_PG_PADDED},
        {2950, RS_PG_UUID},  {114, RS_PG_JSON},     {3802, RS_PG_JSONB},
        {17, RS_PG_BYTEA},   {1082, RS_PG_DATE},    {1114, RS_PG_TIMESTAMP},
        {16, RS_PG_BOOLEAN}, {21, RS_PG_INT2},      {1184, RS_PG_TIMESTAMPTZ},
        {23, RS_PG_INT4},    {20, RS_PG_INT8},      {700, RS_PG_FLOAT4},
        {701, RS_PG_FLOAT8}, {1700, RS_PG_NUMERIC}, {1083, RS_PG_TIME},
    };
    for (size_t i = 0; i < RS_COUNT(types); i++)
        if (types[i].oid == oid)
            return types[i].type;
    return RS_PG_OTHER;
}

static rs_text to_text(const rs_value *value, rs_arena *arena)
{
    if (rs_value_has_bytes(value))
        return rs_value_bytes(value);
    if (value->kind == RS_REAL && !isfinite(value->real))
        return rs_text_of(isnan(value->real) ? "NaN" : value->real < 0 ? "-Infinity" : "Infinity");
    return rs_value_show(arena, value);
}

void rs_pg_encode(rs_buffer *out, const rs_column *column, const rs_value *value, rs_arena *arena)
{
    rs_text text = to_text(value, arena);
    if (column && rs_pg_column_of(column)->oid == RS_PG_MONEY_OID)
        text = rs_pg_money_to_text(rs_pg_column_of(column)->money, text, arena);
    if (column ? rs_pg_column_of(column)->type == RS_PG_BYTEA : value->kind == RS_BLOB) {
        rs_buffer_text(out, "\\x");
        for (size_t i = 0; i < text.length; i++) {
            rs_buffer_byte(out, hex_digits[(unsigned char)text.bytes[i] >> 4]);
            rs_buffer_byte(out, hex_digits[text.bytes[i] & 0xf]);
        }
    } else if (text.length && memchr(text.bytes, '\0', text.length)) {
        /* libpq would quietly cut it there. This is not UTF-8, so the server refuses it. */
        rs_buffer_byte(out, '\xff');
    } else {
        rs_buffer_add(out, text.bytes, text.length);
    }
}

const char *const *rs_pg_bind(rs_pg *pg, const rs_statement_variant *variant,
                              const rs_value *parameters)
{
    const char **values = rs_arena_array(&pg->scratch, variant->binding_count, sizeof *values);
    for (size_t i = 0; i < variant->binding_count; i++) {
        const rs_value *value = &parameters[variant->bindings[i].parameter];
        if (value->kind == RS_NULL)
            continue;
        pg->bytes.length = 0;
        rs_pg_encode(&pg->bytes, variant->bindings[i].column, value, &pg->scratch);
        values[i] = rs_arena_copy(&pg->scratch, pg->bytes.bytes, pg->bytes.length);
    }
    return values;
}

static rs_value decode_integer(const char *text, size_t length)
{
    const bool negative = *text == '-';
    uint64_t size = 0;
    for (size_t i = negative; i < length; i++)
        size = size * 10 + (uint64_t)(text[i] - '0');
    return rs_value_integer((int64_t)(negative ? 0 - size : size));
}

static rs_value decode_real(const char *text, size_t length)
{
    rs_numeral numeral;
    if (rs_numeral_parse(&numeral, (rs_text){text, length}, ".", NULL))
        return rs_value_real(rs_numeral_real(&numeral));
    return rs_value_real(*text == 'N' ? NAN : *text == '-' ? -INFINITY : INFINITY);
}

static int nibble(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static rs_value decode_bytes(char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = strlen("\\x"); i + 1 < length; i += 2)
        text[count++] = (char)(nibble(text[i]) << 4 | nibble(text[i + 1]));
    return rs_value_blob(text, count);
}

static size_t without_trailing(const char *text, size_t length, char unwanted)
{
    while (length && text[length - 1] == unwanted)
        length--;
    return length;
}

rs_value rs_pg_decode(rs_pg_type type, char *text, size_t length)
{
    if (type == RS_PG_BOOLEAN)
        return rs_value_integer(*text == 't');
    if (type >= RS_PG_INT2 && type <= RS_PG_INT8)
        return decode_integer(text, length);
    if (type == RS_PG_FLOAT4 || type == RS_PG_FLOAT8)
        return decode_real(text, length);
    if (type == RS_PG_BYTEA)
        return decode_bytes(text, length);

    if (type == RS_PG_PADDED)
        length = without_trailing(text, length, ' ');
    else if (type == RS_PG_NUMERIC && memchr(text, '.', length))
        length = without_trailing(text, without_trailing(text, length, '0'), '.');
    else if (type == RS_PG_TIMESTAMPTZ && length > 3 && memcmp(text + length - 3, "+00", 3) == 0)
        length -= 3;
    rs_value value = rs_value_text(text, length);
    value.is_utc = type == RS_PG_TIMESTAMPTZ;
    return value;
}

rs_status rs_pg_normalize(rs_value *out, rs_store *store, const rs_column *column,
                          const rs_value *value, rs_arena *arena, rs_error *err)
{
    rs_pg *pg = rs_pg_of(store);
    pg->bytes.length = 0;
    rs_pg_encode(&pg->bytes, column, value, arena);
    const char *text = rs_buffer_string(&pg->bytes);
    PGresult *result =
        rs_pg_send(pg, rs_arena_format(arena, "SELECT $1::%s", column->declared), 1, &text);
    const rs_status status = rs_pg_check(pg, result, NULL, err);
    if (status == RS_OK)
        *out = rs_pg_cell(result, 0, 0, rs_pg_reading(column), arena);
    PQclear(result);
    return status;
}

rs_pg_type rs_pg_reading(const rs_column *column)
{
    /* A numeric with no declared scale remembers each value's, as in 1.50. */
    const rs_pg_column *traits = rs_pg_column_of(column);
    return traits->type == RS_PG_NUMERIC && traits->modifier < 0 ? RS_PG_TEXT : traits->type;
}

rs_value rs_pg_cell(const PGresult *result, size_t row, size_t column, rs_pg_type type,
                    rs_arena *arena)
{
    if (PQgetisnull(result, (int)row, (int)column))
        return (rs_value){.kind = RS_NULL};
    const size_t length = (size_t)PQgetlength(result, (int)row, (int)column);
    char *text = rs_arena_copy(arena, PQgetvalue(result, (int)row, (int)column), length);
    const rs_value value = rs_pg_decode(type, text, length);
    if (rs_value_has_bytes(&value))
        text[value.length] = '\0';
    return value;
}

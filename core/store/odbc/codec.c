/* Values to and from ODBC. Nearly all are read as UTF-16 text, whatever their column declares:
 * asked for a C number, a driver may round or wrap it and report success. */
#include "base/text.h"
#include "store/odbc/driver.h"
#include "value/numeral.h"

#include <math.h>

enum { LONGEST_SHORT_TEXT = 4000, LONGEST_DECIMAL = 1000 };

_Static_assert(sizeof(SQLWCHAR) == 2, "wide text is UTF-16");

rs_type rs_odbc_type(SQLSMALLINT sql_type)
{
    switch (sql_type) {
    case SQL_BIT:
        return RS_TYPE_BOOLEAN;
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        return RS_TYPE_INTEGER;
    case SQL_DECIMAL:
    case SQL_NUMERIC:
        return RS_TYPE_DECIMAL;
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
        return RS_TYPE_REAL;
    case SQL_TYPE_DATE:
        return RS_TYPE_DATE;
    case SQL_TYPE_TIMESTAMP:
        return RS_TYPE_DATETIME;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
        return RS_TYPE_ATTACH;
    default:
        return RS_TYPE_TEXT;
    }
}

/* As wide text, MariaDB's driver gives a FLOAT in six digits, and a bit of 0 as nothing. */
SQLSMALLINT rs_odbc_c_type(SQLSMALLINT sql_type)
{
    if (sql_type == SQL_REAL)
        return SQL_C_FLOAT;
    if (sql_type == SQL_BIT)
        return SQL_C_CHAR;
    return rs_odbc_type(sql_type) == RS_TYPE_ATTACH ? SQL_C_BINARY : SQL_C_WCHAR;
}

static rs_value fault(const char *why)
{
    return (rs_value){.kind = RS_FAULT, .length = (uint32_t)strlen(why), .bytes = why};
}

static int32_t unit_at(rs_text utf16, size_t index)
{
    SQLWCHAR unit = 0;
    memcpy(&unit, utf16.bytes + index * sizeof unit, sizeof unit);
    return unit;
}

static rs_value decode_text(rs_text utf16, rs_arena *arena)
{
    const size_t count = utf16.length / sizeof(SQLWCHAR);
    char *const text = rs_arena_take(arena, count * 3 + 1), *end = text;
    for (size_t i = 0; i < count; i++) {
        int32_t character = unit_at(utf16, i);
        if (character >= 0xD800 && character <= 0xDFFF)
            character = ++i < count ? rs_utf16_join(character, unit_at(utf16, i)) : -1;
        if (character <= 0)
            return fault(character ? "not valid UTF-16" : "has a NUL character");
        end += rs_utf8_encode(end, (uint32_t)character);
    }
    *end = '\0';
    return rs_value_text(text, (size_t)(end - text));
}

/* Whether a double holds the number. Drivers write one in up to 17 digits. */
static bool is_real(double *out, const rs_numeral *numeral)
{
    enum { MOST_DIGITS = 17 };
    *out = rs_numeral_real(numeral);
    if (!isfinite(*out) || numeral->count > MOST_DIGITS)
        return false;
    rs_numeral back;
    rs_numeral_of_real(&back, *out, (int)rs_max(numeral->count, 1));
    return rs_numeral_compare(&back, numeral) == 0;
}

static rs_value decode_float(rs_text bytes)
{
    float real = 0;
    memcpy(&real, bytes.bytes, sizeof real);
    if (isfinite(real))
        return rs_value_real(rs_real_through_float(real));
    return rs_value_string(isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
}

/* A digit or the bit itself; but SQLite's driver gives whatever the column holds. */
static rs_value decode_bit(rs_text bytes, rs_arena *arena)
{
    if (bytes.length == 1 && (unsigned char)*bytes.bytes <= 1)
        return rs_value_integer(*bytes.bytes);
    return rs_value_text(rs_arena_copy(arena, bytes.bytes, bytes.length), bytes.length);
}

rs_value rs_odbc_decode(rs_text bytes, SQLSMALLINT c_type, rs_type type, rs_arena *arena)
{
    if (c_type == SQL_C_BINARY)
        return rs_value_blob(rs_arena_copy(arena, bytes.bytes, bytes.length), bytes.length);
    if (c_type == SQL_C_FLOAT)
        return decode_float(bytes);
    const rs_value value =
        c_type == SQL_C_CHAR ? decode_bit(bytes, arena) : decode_text(bytes, arena);
    const bool is_whole = type == RS_TYPE_INTEGER || type == RS_TYPE_BOOLEAN;
    rs_numeral numeral;
    if (value.kind != RS_TEXT || !(is_whole || type == RS_TYPE_REAL || type == RS_TYPE_DECIMAL) ||
        !rs_numeral_parse(&numeral, rs_value_bytes(&value), ".", NULL))
        return value;
    int64_t integer = 0;
    double real = 0;
    if (is_whole && rs_numeral_integer(&integer, &numeral))
        return rs_value_integer(integer);
    if (type == RS_TYPE_REAL && is_real(&real, &numeral))
        return rs_value_real(real);
    if (rs_numeral_width(&numeral) > LONGEST_DECIMAL)
        return value;
    const rs_text canonical = rs_numeral_to_text(arena, &numeral);
    return rs_value_text(canonical.bytes, canonical.length);
}

typedef struct {
    SQLSMALLINT c_type, sql_type, scale;
    size_t size; /* In characters or digits. */
    const void *bytes;
    SQLLEN length;
} binding;

static binding bind_text(rs_text text, rs_arena *arena)
{
    SQLWCHAR *units = rs_arena_array(arena, text.length + 1, sizeof *units);
    size_t count = 0;
    while (text.length) {
        int32_t character = rs_text_next(&text);
        if (character > 0xFFFF) {
            units[count++] = (SQLWCHAR)(0xD800 + ((character - 0x10000) >> 10));
            character = 0xDC00 + (character & 0x3FF);
        }
        units[count++] = (SQLWCHAR)(character < 0 ? 0xFFFD : character);
    }
    return (binding){.c_type = SQL_C_WCHAR,
                     .sql_type = count > LONGEST_SHORT_TEXT ? SQL_WLONGVARCHAR : SQL_WVARCHAR,
                     .size = rs_max(count, 1),
                     .bytes = units,
                     .length = (SQLLEN)(count * sizeof *units)};
}

static binding bind_number(rs_text text, rs_arena *arena)
{
    rs_numeral numeral;
    int64_t *integer = rs_arena_take(arena, sizeof *integer);
    if (!rs_numeral_parse(&numeral, text, ".", NULL) ||
        rs_numeral_width(&numeral) > LONGEST_DECIMAL)
        return bind_text(text, arena);
    if (rs_numeral_integer(integer, &numeral))
        return (binding){SQL_C_SBIGINT, SQL_BIGINT, 0, 0, integer, sizeof *integer};
    text = rs_numeral_to_text(arena, &numeral);
    return (binding){.c_type = SQL_C_CHAR,
                     .sql_type = SQL_DECIMAL,
                     .scale = (SQLSMALLINT)(numeral.exponent < 0 ? -numeral.exponent : 0),
                     .size = rs_numeral_width(&numeral),
                     .bytes = text.bytes,
                     .length = (SQLLEN)text.length};
}

static binding binding_of(const rs_parameter *parameter, rs_arena *arena)
{
    const rs_value *value = &parameter->value;
    if (value->kind == RS_NULL || value->kind == RS_ABSENT)
        return (binding){SQL_C_CHAR, SQL_VARCHAR, 0, 1, "", SQL_NULL_DATA};
    if (value->kind == RS_BLOB)
        return (binding){SQL_C_BINARY, SQL_VARBINARY, 0, rs_max(value->length, 1),
                         value->bytes, value->length};
    const rs_text text = rs_value_show(arena, value);
    return parameter->is_number ? bind_number(text, arena) : bind_text(text, arena);
}

SQLRETURN rs_odbc_bind(SQLHSTMT statement, size_t index, const rs_parameter *parameter,
                       rs_arena *arena)
{
    binding *b = rs_arena_take(arena, sizeof *b);
    *b = binding_of(parameter, arena);
    return SQLBindParameter(statement, (SQLUSMALLINT)(index + 1), SQL_PARAM_INPUT, b->c_type,
                            b->sql_type, b->size, b->scale, (SQLPOINTER)b->bytes,
                            b->length < 0 ? 0 : b->length, &b->length);
}

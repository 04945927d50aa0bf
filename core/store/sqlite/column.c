/* What a SQLite column's affinity makes of a value, and what its collation finds equal. */
#include "base/text.h"
#include "store/sqlite/driver.h"
#include "value/numeral.h"

#include <math.h>

enum { NUMBER_TEXT_SIZE = 32 };

static bool is_whole(double real)
{
    return real >= -0x1p63 && real < 0x1p63 && real == trunc(real);
}

/* Dates are the usual text in a numeric column, and are easy to distinguish from numbers. */
static bool looks_like_date(rs_text text)
{
    return text.length > 7 && text.bytes[4] == '-' && text.bytes[7] == '-';
}

rs_value rs_lite_numeric(const rs_value *value)
{
    if (value->kind != RS_TEXT || looks_like_date(rs_value_bytes(value)))
        return *value;
    const rs_text text = rs_text_trim(rs_value_bytes(value));
    rs_numeral numeral;
    if (!rs_numeral_parse(&numeral, text, ".", NULL))
        return *value;
    int64_t integer = 0;
    const bool only_digits = !memchr(text.bytes, '.', text.length) &&
                             !memchr(text.bytes, 'e', text.length) &&
                             !memchr(text.bytes, 'E', text.length);
    if (only_digits && rs_numeral_integer(&integer, &numeral))
        return rs_value_integer(integer);
    return rs_value_real(rs_numeral_real(&numeral));
}

rs_value rs_lite_held_number(const rs_value *value, rs_affinity affinity)
{
    const rs_value number = rs_lite_numeric(value);
    if (number.kind == RS_INTEGER && affinity == RS_AFFINITY_REAL)
        return rs_value_real((double)number.integer);
    if (number.kind != RS_REAL || !is_whole(number.real) || number.real == -0x1p63)
        return number;
    const int64_t whole = (int64_t)number.real;
    return affinity == RS_AFFINITY_REAL ? rs_value_real((double)whole) : rs_value_integer(whole);
}

/* What a column of text affinity holds. The result may borrow from `room`. */
static rs_value held_text(const rs_value *value, char room[static NUMBER_TEXT_SIZE])
{
    if (value->kind == RS_INTEGER) {
        const char *start = rs_integer_to_text(room + NUMBER_TEXT_SIZE, value->integer);
        return rs_value_text(start, (size_t)(room + NUMBER_TEXT_SIZE - start));
    }
    if (value->kind == RS_REAL)
        return rs_value_string(sqlite3_snprintf(NUMBER_TEXT_SIZE, room, "%!.15g", value->real));
    return *value;
}

static rs_value held(const rs_value *value, rs_affinity affinity,
                     char room[static NUMBER_TEXT_SIZE])
{
    if (affinity == RS_AFFINITY_TEXT)
        return held_text(value, room);
    return affinity == RS_AFFINITY_NONE ? *value : rs_lite_held_number(value, affinity);
}

static bool takes_all(const rs_column *column, rs_type type)
{
    const rs_affinity affinity = rs_lite_column_of(column)->affinity;
    switch (type) {
    case RS_TYPE_AUTO:
        return affinity == RS_AFFINITY_NONE;
    case RS_TYPE_TEXT:
    case RS_TYPE_DECIMAL:
    case RS_TYPE_ENUM:
    case RS_TYPE_JSON:
        return affinity < RS_AFFINITY_NUMERIC;
    case RS_TYPE_INTEGER:
        return affinity != RS_AFFINITY_REAL;
    case RS_TYPE_REAL:
        return affinity != RS_AFFINITY_TEXT;
    case RS_TYPE_ULONG:
    case RS_TYPE_DATE:
    case RS_TYPE_DATETIME:
    case RS_TYPE_BOOLEAN:
    case RS_TYPE_ATTACH:
        break;
    }
    return true;
}

static bool fits(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                 rs_reject_reason *reason)
{
    if (takes_all(column, type))
        return true;
    char room[NUMBER_TEXT_SIZE];
    const rs_value stored = held(value, rs_lite_column_of(column)->affinity, room);
    return stored.kind == value->kind ||
           rs_column_gives_back(column, type, value, &stored, arena, reason);
}

static void add_canonical(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    char room[NUMBER_TEXT_SIZE];
    const rs_value stored = held(value, rs_lite_column_of(column)->affinity, room);
    rs_value_pack(out, &stored);
}

static void add_key(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    const rs_lite_column *traits = rs_lite_column_of(column);
    char room[NUMBER_TEXT_SIZE];
    /* A comparison does not round an integer to a real, as storing it would. */
    rs_value key = traits->affinity == RS_AFFINITY_TEXT   ? held_text(value, room)
                   : traits->affinity == RS_AFFINITY_NONE ? *value
                                                          : rs_lite_numeric(value);
    if (key.kind == RS_REAL && is_whole(key.real))
        key = rs_value_integer((int64_t)key.real);
    if (key.kind == RS_TEXT && traits->collation == RS_COLLATE_RTRIM)
        while (key.length && key.bytes[key.length - 1] == ' ')
            key.length--;
    rs_value_pack(out, &key);
    if (key.kind == RS_TEXT && traits->collation == RS_COLLATE_NOCASE)
        for (size_t i = out->length - key.length; i < out->length; i++)
            out->bytes[i] = rs_ascii_lower(out->bytes[i]);
}

static const rs_column_rules rules = {
    .takes_all = takes_all,
    .fits = fits,
    .canonical = add_canonical,
    .key = add_key,
};

static bool mentions(const char *declared, const char *word)
{
    const rs_text sought = rs_text_of(word);
    for (size_t left = strlen(declared); left >= sought.length; left--)
        if (rs_text_alike((rs_text){declared++, sought.length}, sought))
            return true;
    return false;
}

static rs_affinity affinity_of(const char *declared, bool strict)
{
    static const struct {
        const char *word;
        rs_affinity affinity;
    } words[] = {
        {"INT", RS_AFFINITY_INTEGER}, {"CHAR", RS_AFFINITY_TEXT}, {"CLOB", RS_AFFINITY_TEXT},
        {"TEXT", RS_AFFINITY_TEXT},   {"BLOB", RS_AFFINITY_NONE}, {"REAL", RS_AFFINITY_REAL},
        {"FLOA", RS_AFFINITY_REAL},   {"DOUB", RS_AFFINITY_REAL},
    };
    for (size_t i = 0; i < RS_COUNT(words); i++)
        if (mentions(declared, words[i].word))
            return words[i].affinity;
    return strict || !*declared ? RS_AFFINITY_NONE : RS_AFFINITY_NUMERIC;
}

static rs_type type_of(const char *declared, rs_affinity affinity)
{
    /* The last few have numeric affinity only because SQLite does not know them. */
    static const struct {
        const char *word;
        rs_type type;
    } words[] = {
        {"BOOL", RS_TYPE_BOOLEAN}, {"DATETIME", RS_TYPE_DATETIME}, {"TIMESTAMP", RS_TYPE_DATETIME},
        {"DATE", RS_TYPE_DATE},    {"DECIMAL", RS_TYPE_DECIMAL},   {"NUMERIC", RS_TYPE_DECIMAL},
        {"BLOB", RS_TYPE_ATTACH},  {"STRING", RS_TYPE_TEXT},       {"UUID", RS_TYPE_TEXT},
        {"GUID", RS_TYPE_TEXT},    {"JSON", RS_TYPE_TEXT},         {"TIME", RS_TYPE_TEXT},
    };
    static const rs_type by_affinity[] = {
        [RS_AFFINITY_NONE] = RS_TYPE_TEXT,       [RS_AFFINITY_TEXT] = RS_TYPE_TEXT,
        [RS_AFFINITY_NUMERIC] = RS_TYPE_DECIMAL, [RS_AFFINITY_INTEGER] = RS_TYPE_INTEGER,
        [RS_AFFINITY_REAL] = RS_TYPE_REAL,
    };
    for (size_t i = 0; i < RS_COUNT(words); i++)
        if (mentions(declared, words[i].word))
            return words[i].type;
    return by_affinity[affinity];
}

void rs_lite_classify(rs_column *column, rs_lite_column *traits, const char *collation, bool strict)
{
    static const char *const collations[] = {
        [RS_COLLATE_BINARY] = "BINARY",
        [RS_COLLATE_NOCASE] = "NOCASE",
        [RS_COLLATE_RTRIM] = "RTRIM",
    };
    traits->base.rules = &rules;
    traits->affinity = affinity_of(column->declared, strict);
    traits->collation_name = collation ? collation : "BINARY";
    for (size_t i = 0; collation && i < RS_COUNT(collations); i++) {
        if (rs_name_alike(collation, collations[i])) {
            traits->collation = (rs_collation)i;
            traits->base.exact_key = true;
        }
    }
    column->type = type_of(column->declared, traits->affinity);
    column->one_spelling = traits->base.exact_key && traits->collation == RS_COLLATE_BINARY &&
                           traits->affinity != RS_AFFINITY_NONE;
    column->traits = &traits->base;
}

/* What a PostgreSQL column makes of a value. It has one spelling for values that it finds equal,
 * so a value's key is its form. */
#include "base/text.h"
#include "store/postgres/driver.h"
#include "value/moment.h"
#include "value/numeral.h"
#include "value/unicode.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

/* A modifier is 4 more than a length, or than a precision and a scale side by side. */
enum {
    MODIFIER_BIAS = 4,
    SCALE_SIGN = 1024,
    SECONDS_END = 19,
    FINEST_SECONDS = 6,
    UUID_DIGITS = 32
};

static const rs_type default_types[] = {
    [RS_PG_OTHER] = RS_TYPE_TEXT,         [RS_PG_TEXT] = RS_TYPE_TEXT,
    [RS_PG_PADDED] = RS_TYPE_TEXT,        [RS_PG_ENUM] = RS_TYPE_TEXT,
    [RS_PG_UUID] = RS_TYPE_TEXT,          [RS_PG_JSON] = RS_TYPE_TEXT,
    [RS_PG_JSONB] = RS_TYPE_TEXT,         [RS_PG_TIME] = RS_TYPE_TEXT,
    [RS_PG_BYTEA] = RS_TYPE_ATTACH,       [RS_PG_DATE] = RS_TYPE_DATE,
    [RS_PG_TIMESTAMP] = RS_TYPE_DATETIME, [RS_PG_TIMESTAMPTZ] = RS_TYPE_DATETIME,
    [RS_PG_BOOLEAN] = RS_TYPE_BOOLEAN,    [RS_PG_INT2] = RS_TYPE_INTEGER,
    [RS_PG_INT4] = RS_TYPE_INTEGER,       [RS_PG_INT8] = RS_TYPE_INTEGER,
    [RS_PG_FLOAT4] = RS_TYPE_REAL,        [RS_PG_FLOAT8] = RS_TYPE_REAL,
    [RS_PG_NUMERIC] = RS_TYPE_DECIMAL,
};

/* The server spells a float4 in the fewest digits that give it back, and we read those. */
static double through_float(double real)
{
    const float narrow = fabs(real) > FLT_MAX ? (float)copysign(INFINITY, real) : (float)real;
    for (int digits = FLT_DIG; isfinite(narrow) && digits <= FLT_DECIMAL_DIG; digits++) {
        rs_numeral numeral;
        rs_numeral_of_real(&numeral, narrow, digits);
        const double read = rs_numeral_real(&numeral);
        if ((float)read == narrow)
            return read;
    }
    return narrow;
}

/* Only the digits, as the server takes them in either case and with or without punctuation. */
static rs_value uuid_digits(rs_text text, rs_arena *arena)
{
    char *digits = rs_arena_take(arena, text.length);
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        if (!strchr("-{}", text.bytes[i]))
            digits[count++] = rs_ascii_lower(text.bytes[i]);
    return rs_value_text(digits, count);
}

static rs_value jsonb_form(rs_jsonb_verdict *verdict, rs_text text, rs_arena *arena)
{
    rs_buffer form = {0};
    *verdict = rs_pg_jsonb_form(&form, text, arena);
    const rs_value value =
        rs_value_text(rs_arena_copy(arena, form.bytes, form.length), form.length);
    rs_buffer_free(&form);
    return *verdict == RS_JSONB_MALFORMED ? rs_value_text(text.bytes, text.length) : value;
}

/* False for what the server would read in a way of its own, such as a zone, which it drops. */
static bool read_time(rs_moment *out, rs_text text)
{
    static const char *const formats[] = {"%T", "%R", "%r", "%I:%M %p"};
    size_t i = 0;
    while (i < RS_COUNT(formats) && !rs_moment_read(out, rs_text_trim(text), formats[i]))
        i++;
    if (rs_moment_has(out, RS_PART_HALF))
        out->parts[RS_PART_HOUR] = out->parts[RS_PART_HOUR] % 12 + out->parts[RS_PART_HALF] * 12;
    while (out->fraction.length && out->fraction.bytes[out->fraction.length - 1] == '0')
        out->fraction.length--;
    return i < RS_COUNT(formats) && out->parts[RS_PART_SECOND] < 60;
}

static rs_value time_form(rs_text text, rs_arena *arena)
{
    rs_moment time;
    if (!read_time(&time, text))
        return rs_value_text(text.bytes, text.length);
    return rs_value_string(rs_arena_format(arena, "%" PRId64 ":%" PRId64 ":%" PRId64 ".%.*s",
                                           time.parts[RS_PART_HOUR], time.parts[RS_PART_MINUTE],
                                           time.parts[RS_PART_SECOND], (int)time.fraction.length,
                                           time.fraction.length ? time.fraction.bytes : ""));
}

/* The value in the column's own type, before any limit that the column puts on that. */
static bool read_as_column(rs_value *out, const rs_column *column, const rs_value *value,
                           rs_arena *arena, rs_flaw *flaw)
{
    const rs_pg_type type = rs_pg_column_of(column)->type;
    if (type == RS_PG_BYTEA) {
        const rs_text bytes =
            rs_value_has_bytes(value) ? rs_value_bytes(value) : rs_value_show(arena, value);
        *out = rs_value_blob(bytes.bytes, bytes.length);
        return true;
    }
    const rs_conversion conversion = {.type = column->type};
    if (column->type == RS_TYPE_TEXT && value->kind == RS_TEXT)
        *out = *value;
    else if (!rs_convert(out, value, &conversion, arena, flaw))
        return false;
    if (out->kind == RS_REAL)
        out->real = (type == RS_PG_FLOAT4 ? through_float(out->real) : out->real) + 0.0;
    while (type == RS_PG_PADDED && out->length && out->bytes[out->length - 1] == ' ')
        out->length--;
    return true;
}

static void add_form(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    const rs_pg_type type = rs_pg_column_of(column)->type;
    if (value->kind == RS_NULL || value->kind == RS_ABSENT ||
        (value->kind == RS_TEXT && type == RS_PG_TEXT) ||
        (value->kind == RS_INTEGER && column->type == RS_TYPE_INTEGER)) {
        rs_value_pack(out, value);
        return;
    }
    rs_arena arena = {0};
    rs_flaw flaw = {0};
    rs_jsonb_verdict verdict = RS_JSONB_WHOLE;
    rs_value held;
    if (!read_as_column(&held, column, value, &arena, &flaw))
        held = *value;
    else if (type == RS_PG_UUID)
        held = uuid_digits(rs_value_bytes(&held), &arena);
    else if (type == RS_PG_TIME)
        held = time_form(rs_value_bytes(&held), &arena);
    else if (type == RS_PG_JSONB)
        held = jsonb_form(&verdict, rs_value_bytes(&held), &arena);
    rs_value_pack(out, &held);
    rs_arena_free(&arena);
}

/* One value, as read_as_column() gave it, before the limits of its column. */
typedef struct {
    const rs_column *column;
    int modifier;
    const rs_value *given;
    rs_value held;
    rs_arena *arena;
    rs_flaw *flaw;
} trial;

static bool refuse(const trial *t, const char *cause)
{
    t->flaw->cause = cause;
    t->flaw->detail = rs_arena_format(t->arena, "the column is %s", t->column->declared);
    t->flaw->value = *t->given;
    return false;
}

static bool within_length(const trial *t)
{
    const size_t most = (size_t)(t->modifier - MODIFIER_BIAS);
    return t->modifier < 0 || t->held.length <= most ||
           rs_text_characters(rs_value_bytes(&t->held)) <= most ||
           refuse(t, "too long for its column");
}

static bool within_range(const trial *t, int64_t most)
{
    return (t->held.integer <= most && t->held.integer >= -most - 1) || refuse(t, "out of range");
}

static bool within_int2(const trial *t)
{
    return within_range(t, INT16_MAX);
}

static bool within_int4(const trial *t)
{
    return within_range(t, INT32_MAX);
}

static bool within_digits(const trial *t)
{
    rs_numeral numeral;
    if (t->modifier < 0 || !rs_numeral_parse(&numeral, rs_value_bytes(&t->held), ".", NULL) ||
        numeral.count == 0)
        return true;
    const int coded = t->modifier - MODIFIER_BIAS;
    const int precision = coded >> 16;
    const int scale = ((coded & (2 * SCALE_SIGN - 1)) ^ SCALE_SIGN) - SCALE_SIGN;
    if ((int64_t)numeral.count + numeral.exponent > precision - scale)
        return refuse(t, "out of range");
    if (numeral.exponent >= -scale)
        return true;
    rs_numeral_round(&numeral, scale);
    const rs_value rounded = rs_value_string(rs_numeral_spell(t->arena, &numeral).bytes);
    return rs_column_alters(t->column, t->given, &rounded, t->arena, t->flaw);
}

static bool keeps_fraction(const trial *t, size_t digits)
{
    return digits <= (t->modifier < 0 ? FINEST_SECONDS : (size_t)t->modifier) ||
           refuse(t, "has a finer fraction of a second than its column keeps");
}

static bool within_precision(const trial *t)
{
    const size_t fraction = SECONDS_END + strlen(".");
    return t->held.length <= fraction || keeps_fraction(t, t->held.length - fraction);
}

static bool is_time(const trial *t)
{
    rs_moment time;
    if (!read_time(&time, rs_value_bytes(&t->held)))
        return refuse(t, "not a time like 09:30, 09:30:00 or 9:30 PM");
    return keeps_fraction(t, time.fraction.length);
}

static bool is_uuid(const trial *t)
{
    const rs_value digits = uuid_digits(rs_value_bytes(&t->held), t->arena);
    size_t count = 0;
    while (count < digits.length && isxdigit((unsigned char)digits.bytes[count]))
        count++;
    return (count == UUID_DIGITS && count == digits.length) || refuse(t, "not a UUID");
}

/* The server judges whether it is JSON at all. */
static bool has_no_repeats(const trial *t)
{
    rs_jsonb_verdict verdict = RS_JSONB_WHOLE;
    jsonb_form(&verdict, rs_value_bytes(&t->held), t->arena);
    return verdict != RS_JSONB_REPEATS ||
           refuse(t, "repeats a member, which its column would drop");
}

static bool (*const limits[RS_COUNT(default_types)])(const trial *t) = {
    [RS_PG_TEXT] = within_length,
    [RS_PG_PADDED] = within_length,
    [RS_PG_UUID] = is_uuid,
    [RS_PG_JSONB] = has_no_repeats,
    [RS_PG_TIME] = is_time,
    [RS_PG_TIMESTAMP] = within_precision,
    [RS_PG_TIMESTAMPTZ] = within_precision,
    [RS_PG_INT2] = within_int2,
    [RS_PG_INT4] = within_int4,
    [RS_PG_NUMERIC] = within_digits,
};

static bool takes_all(const rs_column *column, rs_type type)
{
    const rs_pg_column *traits = rs_pg_column_of(column);
    if (traits->type == RS_PG_TEXT)
        return traits->modifier < 0 && type != RS_TYPE_ATTACH && type != RS_TYPE_AUTO;
    return type == column->type && !limits[traits->type] && traits->type != RS_PG_FLOAT4;
}

static bool fits(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                 rs_flaw *flaw)
{
    const rs_pg_column *traits = rs_pg_column_of(column);
    trial t = {column, traits->modifier, value, *value, arena, flaw};
    /* A value of the column's own type is in its canonical form already. */
    const bool as_is = type == column->type && traits->type != RS_PG_FLOAT4;
    if ((!as_is || traits->type == RS_PG_PADDED) &&
        !read_as_column(&t.held, column, value, arena, flaw))
        return false;
    if (limits[traits->type] && !limits[traits->type](&t))
        return false;
    return as_is || column->type == RS_TYPE_TEXT || column->type == RS_TYPE_ATTACH ||
           rs_column_gives_back(column, type, value, &t.held, arena, flaw);
}

static const rs_column_rules rules = {
    .takes_all = takes_all,
    .fits = fits,
    .form = add_form,
    .key = add_form,
};

void rs_pg_classify(rs_column *column, rs_pg_column *traits)
{
    traits->base.rules = &rules;
    column->type = default_types[traits->type];
    column->traits = &traits->base;
}

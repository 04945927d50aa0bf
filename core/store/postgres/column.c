/* What a PostgreSQL column makes of a value. It has one spelling for values that it finds equal,
 * so a value's key is its canonical form. */
#include "base/text.h"
#include "store/json_form.h"
#include "store/postgres/driver.h"
#include "value/moment.h"
#include "value/numeral.h"
#include "value/unicode.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

/* A modifier is 4 more than a length, or than a precision and a scale side by side. */
enum {
    MODIFIER_BIAS = 4,
    SCALE_SIGN = 1024,
    SECONDS_END = 19,
    FINEST_SECONDS = 6,
    UUID_DIGITS = 32,
    NAME_BYTES = 63
};

/* Types that are text to us, and that drop a part of a value without a word. */
enum { CHAR_OID = 18, NAME_OID = 19, INTERVAL_OID = 1186, TIMETZ_OID = 1266 };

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

static rs_value canonical_jsonb(rs_jsonb_verdict *verdict, rs_text text, rs_arena *arena)
{
    rs_buffer canonical = {0};
    *verdict = rs_jsonb_canonical(&canonical, text, arena);
    const rs_value value =
        rs_value_text(rs_arena_copy(arena, canonical.bytes, canonical.length), canonical.length);
    rs_buffer_free(&canonical);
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

static rs_value canonical_time(rs_text text, rs_arena *arena)
{
    rs_moment time;
    if (!read_time(&time, text))
        return rs_value_text(text.bytes, text.length);
    return rs_value_string(rs_arena_format(arena, "%" PRId64 ":%" PRId64 ":%" PRId64 ".%.*s",
                                           time.parts[RS_PART_HOUR], time.parts[RS_PART_MINUTE],
                                           time.parts[RS_PART_SECOND], (int)time.fraction.length,
                                           time.fraction.length ? time.fraction.bytes : ""));
}

static rs_value canonical_money(rs_pg_money money, rs_text text, rs_arena *arena)
{
    rs_numeral amount;
    if (rs_pg_money_read(&amount, money, text))
        text = rs_numeral_to_text(arena, &amount);
    return rs_value_text(text.bytes, text.length);
}

/* The value in the column's own type, before any limit that the column puts on that. */
static bool read_as_column(rs_value *out, const rs_column *column, const rs_value *value,
                           rs_arena *arena, rs_reject_reason *reason)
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
    else if (!rs_convert(out, value, &conversion, arena, reason))
        return false;
    if (out->kind == RS_REAL)
        out->real = (type == RS_PG_FLOAT4 ? rs_real_through_float(out->real) : out->real) + 0.0;
    while (type == RS_PG_PADDED && out->length && out->bytes[out->length - 1] == ' ')
        out->length--;
    return true;
}

static void add_canonical(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    const rs_pg_type type = rs_pg_column_of(column)->type;
    if (value->kind == RS_NULL || value->kind == RS_ABSENT ||
        (value->kind == RS_TEXT && type == RS_PG_TEXT) ||
        (value->kind == RS_INTEGER && column->type == RS_TYPE_INTEGER)) {
        rs_value_pack(out, value);
        return;
    }
    rs_arena arena = {0};
    rs_reject_reason reason = {0};
    rs_jsonb_verdict verdict = RS_JSONB_WHOLE;
    rs_value held;
    if (!read_as_column(&held, column, value, &arena, &reason))
        held = *value;
    else if (type == RS_PG_UUID)
        held = uuid_digits(rs_value_bytes(&held), &arena);
    else if (type == RS_PG_TIME)
        held = canonical_time(rs_value_bytes(&held), &arena);
    else if (type == RS_PG_JSONB)
        held = canonical_jsonb(&verdict, rs_value_bytes(&held), &arena);
    else if (rs_pg_column_of(column)->oid == RS_PG_MONEY_OID)
        held = canonical_money(rs_pg_column_of(column)->money, rs_value_bytes(&held), &arena);
    rs_value_pack(out, &held);
    rs_arena_free(&arena);
}

/* One value, as read_as_column() gave it, before the limits of its column. */
typedef struct {
    const rs_column *column;
    int modifier;
    rs_type type; /* Of what was given. */
    const rs_value *given;
    rs_value held;
    rs_arena *arena;
    rs_reject_reason *reason;
} trial;

static bool refuse(const trial *t, const char *cause)
{
    t->reason->cause = cause;
    t->reason->detail = rs_arena_format(t->arena, "the column is %s", t->column->declared);
    t->reason->value = *t->given;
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

static bool keeps_places(const trial *t, rs_numeral *numeral, int places)
{
    if (numeral->exponent >= -places)
        return true;
    rs_numeral_round(numeral, places);
    const rs_value rounded = rs_value_string(rs_numeral_to_text(t->arena, numeral).bytes);
    return rs_column_alters(t->column, t->given, &rounded, t->arena, t->reason);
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
    return keeps_places(t, &numeral, scale);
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
    canonical_jsonb(&verdict, rs_value_bytes(&t->held), t->arena);
    return verdict != RS_JSONB_REPEATS ||
           refuse(t, "repeats a member, which its column would drop");
}

static bool is_money(const trial *t)
{
    const rs_pg_money money = rs_pg_column_of(t->column)->money;
    const rs_text text = rs_value_bytes(&t->held);
    rs_numeral amount;
    if (!rs_pg_money_read(&amount, money, text))
        return refuse(t, "not a plain number, nor money in the database's format");
    if (t->type == RS_TYPE_TEXT && rs_pg_money_is_ambiguous(money, text))
        return refuse(t, "its point may mark a fraction or thousands: give it type=\"decimal\"");
    return keeps_places(t, &amount, money.places);
}

static bool is_name(const trial *t)
{
    return t->held.length <= NAME_BYTES || refuse(t, "too long for its column");
}

/* The server writes a byte above 127 as a backslash and three digits. */
static bool is_one_byte(const trial *t)
{
    return t->held.length <= 1 || (t->held.length == strlen("\\377") && *t->held.bytes == '\\') ||
           refuse(t, "too long for its column");
}

/* Of an interval or a time with a zone. Only the low half of the modifier is a precision. */
static bool keeps_seconds(const trial *t)
{
    const char *text = rs_arena_copy(t->arena, t->held.bytes, t->held.length);
    const char *minutes = strchr(text, ':');
    const char *point = minutes ? minutes + strspn(minutes, ":0123456789") : "";
    size_t digits = *point == '.' ? strspn(point + 1, "0123456789") : 0;
    while (digits && point[digits] == '0')
        digits--;
    trial seconds = *t;
    seconds.modifier = (int)rs_min((uint16_t)t->modifier, FINEST_SECONDS);
    return keeps_fraction(&seconds, digits);
}

static bool fits(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                 rs_reject_reason *reason);

/* An element that we cannot convert, such as NaN, is the server's to judge. */
static bool element_fits(const trial *t, const rs_column *element, rs_text text)
{
    const rs_pg_column *traits = rs_pg_column_of(element);
    /* The server would drop a date's time. */
    const rs_conversion conversion = {.type = element->type == RS_TYPE_DATE ? RS_TYPE_DATETIME
                                                                            : element->type};
    rs_value value = rs_value_text(text.bytes, text.length);
    rs_reject_reason unread = {0};
    rs_numeral plain;
    /* An array is sent as it stands, so its amounts are not given the database's point. */
    if (traits->oid == RS_PG_MONEY_OID && traits->money.point != '.' &&
        memchr(text.bytes, '.', text.length) && rs_numeral_parse(&plain, text, ".", NULL))
        return refuse(t, "has an amount that is not in the database's money format");
    return !rs_convert(&value, &value, &conversion, t->arena, &unread) ||
           fits(element, conversion.type, &value, t->arena, t->reason);
}

/* An array's modifier is that of its elements. */
static bool elements_fit(const trial *t)
{
    rs_column element = *t->column;
    rs_pg_column traits = *rs_pg_column_of(t->column);
    traits.oid = rs_pg_element_of(traits.oid);
    traits.type = rs_pg_type_of(traits.oid);
    rs_pg_classify(&element, &traits);
    rs_text rest = rs_value_bytes(&t->held), text;
    while (rs_pg_next_element(&text, &rest, t->arena))
        if (!element_fits(t, &element, text))
            return false;
    return true;
}

typedef bool limit_fn(const trial *t);

/* What a value of the column's own type must pass, or NULL. */
static limit_fn *limit_of(const rs_pg_column *traits)
{
    static limit_fn *const limits[RS_COUNT(default_types)] = {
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
    if (traits->type != RS_PG_OTHER)
        return limits[traits->type];
    switch (traits->oid) {
    case RS_PG_MONEY_OID:
        return is_money;
    case NAME_OID:
        return is_name;
    case CHAR_OID:
        return is_one_byte;
    case INTERVAL_OID:
    case TIMETZ_OID:
        return keeps_seconds;
    default:
        return rs_pg_element_of(traits->oid) ? elements_fit : NULL;
    }
}

static bool takes_all(const rs_column *column, rs_type type)
{
    const rs_pg_column *traits = rs_pg_column_of(column);
    if (traits->type == RS_PG_TEXT)
        return traits->modifier < 0 && type != RS_TYPE_ATTACH && type != RS_TYPE_AUTO;
    return type == column->type && !limit_of(traits) && traits->type != RS_PG_FLOAT4;
}

/* Our dates are finite, so these can reach a column of dates only as text. */
static bool is_infinite_date(const rs_column *column, const rs_value *value)
{
    return (column->type == RS_TYPE_DATE || column->type == RS_TYPE_DATETIME) &&
           value->kind == RS_TEXT &&
           (rs_text_equal(rs_value_bytes(value), rs_text_of("infinity")) ||
            rs_text_equal(rs_value_bytes(value), rs_text_of("-infinity")));
}

static bool fits(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                 rs_reject_reason *reason)
{
    if (type == RS_TYPE_TEXT && is_infinite_date(column, value))
        return true;
    const rs_pg_column *traits = rs_pg_column_of(column);
    trial t = {column, traits->modifier, type, value, *value, arena, reason};
    /* A value of the column's own type is in its canonical form already. */
    const bool as_is = type == column->type && traits->type != RS_PG_FLOAT4;
    if ((!as_is || traits->type == RS_PG_PADDED) &&
        !read_as_column(&t.held, column, value, arena, reason))
        return false;
    limit_fn *limit = limit_of(traits);
    if (limit && !limit(&t))
        return false;
    return as_is || column->type == RS_TYPE_TEXT || column->type == RS_TYPE_ATTACH ||
           rs_column_gives_back(column, type, value, &t.held, arena, reason);
}

static const rs_column_rules rules = {
    .takes_all = takes_all,
    .fits = fits,
    .canonical = add_canonical,
    .key = add_canonical,
};

void rs_pg_classify(rs_column *column, rs_pg_column *traits)
{
    traits->base.rules = &rules;
    column->type = default_types[traits->type];
    column->normalizes = traits->type == RS_PG_OTHER || traits->type == RS_PG_PADDED ||
                         traits->type == RS_PG_UUID || traits->type == RS_PG_JSONB ||
                         traits->type == RS_PG_TIME;
    column->parses_json = traits->type == RS_PG_JSON || traits->type == RS_PG_JSONB;
    column->traits = &traits->base;
}

/* What a MariaDB or MySQL column makes of a value. Even in strict mode the server rounds, pads and
 * trims without an error, so each such change is foreseen here. */
#include "base/text.h"
#include "store/json_form.h"
#include "store/mysql/driver.h"
#include "value/numeral.h"
#include "value/unicode.h"

#include <math.h>

enum { SECONDS_END = 19, MOST_HOURS = 838, FIRST_YEAR = 1901, LAST_YEAR = 2155 };

/* [-]H:MM[:SS[.FRACTION]] as the server writes it, less zeros at the end. False for the rest, which
 * it reads in ways of its own: 930 as 00:09:30. */
static bool read_time(rs_value *out, rs_text text, rs_arena *arena)
{
    static const char digits[] = "0123456789";
    const char *start = rs_arena_copy(arena, text.bytes, text.length),
               *at = start + (*start == '-');
    unsigned long parts[3] = {0};
    size_t count = 0;
    do {
        at += count > 0;
        const size_t width = strspn(at, digits);
        parts[count] = strtoul(at, NULL, 10);
        if (count ? width != 2 || parts[count] > 59 : !width || parts[count] > MOST_HOURS)
            return false;
        at += width;
    } while (++count < 3 && *at == ':');
    size_t fraction = count == 3 && *at == '.' ? 1 + strspn(at + 1, digits) : 0;
    if (count < 2 || at[fraction])
        return false;
    while (fraction && (at[fraction - 1] == '0' || at[fraction - 1] == '.'))
        fraction--;
    const bool negative = *start == '-' && (parts[0] || parts[1] || parts[2] || fraction);
    *out = rs_value_string(rs_arena_format(arena, "%s%02lu:%02lu:%02lu%.*s", negative ? "-" : "",
                                           parts[0], parts[1], parts[2], (int)fraction, at));
    return true;
}

/* The value in the column's own type, before any limit that the column puts on that. */
static bool read_as_column(rs_value *out, const rs_column *column, const rs_value *value,
                           rs_arena *arena, rs_reject_reason *reason)
{
    const rs_my_column *traits = rs_my_column_of(column);
    if (column->type == RS_TYPE_ATTACH) {
        const rs_text bytes =
            rs_value_has_bytes(value) ? rs_value_bytes(value) : rs_value_show(arena, value);
        *out = rs_value_blob(bytes.bytes, bytes.length);
        return true;
    }
    const bool is_whole = column->type == RS_TYPE_INTEGER || column->type == RS_TYPE_BOOLEAN;
    const rs_conversion conversion = {.type = is_whole ? RS_TYPE_INTEGER : column->type};
    rs_reject_reason unread = {0};
    *out = *value;
    if ((column->type != RS_TYPE_TEXT || value->kind != RS_TEXT) &&
        !rs_convert(out, value, &conversion, arena, reason))
        /* The upper half of BIGINT UNSIGNED is beyond our integers. */
        return is_whole && traits->is_unsigned && traits->size == 64 &&
               rs_convert(out, value, &(rs_conversion){.type = RS_TYPE_DECIMAL}, arena, &unread) &&
               !memchr(out->bytes, '.', out->length);
    if (out->kind == RS_REAL)
        out->real =
            (traits->type == RS_MY_FLOAT ? rs_real_through_float(out->real) : out->real) + 0.0;
    return true;
}

/* The server takes either letter case, and hyphens anywhere. */
static rs_value uuid_digits(rs_text text, rs_arena *arena)
{
    char *digits = rs_arena_take(arena, text.length + 1);
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] != '-')
            digits[count++] = rs_ascii_lower(text.bytes[i]);
    return rs_value_text(digits, count);
}

static void add_held(rs_buffer *out, const rs_column *column, const rs_value *held, bool as_key)
{
    const rs_my_column *traits = rs_my_column_of(column);
    if (as_key && held->kind == RS_TEXT && traits->collation && traits->base.exact_key)
        rs_my_collation_key(out, traits->collation, rs_value_bytes(held));
    else
        rs_value_pack(out, held);
}

static void add(rs_buffer *out, const rs_column *column, const rs_value *value, bool as_key)
{
    const rs_my_type type = rs_my_column_of(column)->type;
    const bool is_uuid = type == RS_MY_OTHER && strcmp(column->declared, "uuid") == 0;
    if (value->kind == RS_NULL || value->kind == RS_ABSENT ||
        (value->kind == RS_TEXT && type <= RS_MY_SET && !is_uuid) ||
        (value->kind == RS_INTEGER && type == RS_MY_INTEGER)) {
        add_held(out, column, value, as_key);
        return;
    }
    rs_arena arena = {0};
    rs_buffer json = {0};
    rs_reject_reason reason = {0};
    rs_value held;
    if (!read_as_column(&held, column, value, &arena, &reason))
        held = *value;
    else if (is_uuid)
        held = uuid_digits(rs_value_bytes(&held), &arena);
    else if (type == RS_MY_TIME)
        read_time(&held, rs_value_bytes(&held), &arena);
    else if (type == RS_MY_JSON &&
             rs_jsonb_canonical(&json, rs_value_bytes(&held), &arena) != RS_JSONB_MALFORMED)
        held = rs_value_text(json.bytes, json.length);
    add_held(out, column, &held, as_key);
    rs_buffer_free(&json);
    rs_arena_free(&arena);
}

static void add_canonical(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    add(out, column, value, false);
}

static void add_key(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    add(out, column, value, true);
}

/* One value, as read_as_column() gave it, before the limits of its column. */
typedef struct {
    const rs_column *column;
    const rs_my_column *traits;
    const rs_value *given;
    rs_value held;
    rs_arena *arena;
    rs_reject_reason *reason;
} trial;

static bool refuse(const trial *t, const char *cause)
{
    t->reason->cause = cause;
    t->reason->detail = rs_arena_format(t->arena, "the column is %.200s", t->column->declared);
    t->reason->value = *t->given;
    return false;
}

/* TEXT counts bytes. Those of a set other than UTF-8 are left to the server, but for spaces at the
 * end, which it would cut. */
static bool text_fits(const trial *t)
{
    const rs_text text = rs_value_bytes(&t->held);
    const bool ends_in_space =
        text.length && text.bytes[text.length - 1] <= ' ' && text.bytes[text.length - 1] >= '\t';
    if (text.length > t->traits->size && ((t->traits->type == RS_MY_TEXT && ends_in_space) ||
                                          rs_text_characters(text) > t->traits->size))
        return refuse(t, "too long for its column");
    if (t->traits->collation && !rs_my_collation_holds(t->traits->collation, text))
        return refuse(t, "has a character that its column's character set lacks");
    if (t->traits->type == RS_MY_CHAR && ends_in_space && text.bytes[text.length - 1] == ' ')
        return refuse(t, "ends in a space, which its column would drop");
    return true;
}

/* The place of the label from `first` on that is exactly `text`, or their count. */
static size_t find_label(const rs_my_column *traits, size_t first, rs_text text)
{
    while (first < traits->label_count && !rs_text_equal(traits->labels[first], text))
        first++;
    return first;
}

static bool is_label(const trial *t)
{
    return find_label(t->traits, 0, rs_value_bytes(&t->held)) < t->traits->label_count ||
           refuse(t, "not exactly one of its column's labels");
}

static bool are_labels(const trial *t)
{
    const char *at = t->held.bytes;
    for (size_t left = t->held.length + (t->held.length > 0), next = 0; left; next++) {
        const char *comma = memchr(at, ',', left - 1);
        const size_t length = comma ? (size_t)(comma - at) : left - 1;
        next = find_label(t->traits, next, (rs_text){at, length});
        if (next >= t->traits->label_count)
            return refuse(t, "not its column's labels, each once and in their order");
        at += length + (comma != NULL);
        left -= length + 1;
    }
    return true;
}

/* MySQL keeps a JSON number as an integer or else as a double. */
static bool keeps_number(rs_text text)
{
    rs_numeral given, kept;
    int64_t integer = 0;
    if (!rs_numeral_parse(&given, text, ".", NULL) ||
        (strspn(text.bytes, "-0123456789") >= text.length && rs_numeral_integer(&integer, &given)))
        return true;
    const double real = rs_numeral_real(&given);
    if (isfinite(real))
        rs_numeral_shortest(&kept, real);
    return isfinite(real) && rs_numeral_compare(&given, &kept) == 0;
}

/* The server judges whether it is JSON at all. */
static bool json_fits(const trial *t)
{
    rs_buffer canonical = {0};
    const rs_jsonb_verdict verdict =
        rs_jsonb_canonical(&canonical, rs_value_bytes(&t->held), t->arena);
    rs_buffer_free(&canonical);
    if (verdict == RS_JSONB_REPEATS)
        return refuse(t, "repeats a member, which its column would drop");
    bool quoted = false;
    for (const char *at = rs_arena_copy(t->arena, t->held.bytes, t->held.length); *at;) {
        const size_t length = quoted ? 0 : strspn(at, "+-.0123456789eE");
        if (length && !keeps_number((rs_text){at, length}))
            return refuse(t, "has a number that its column would round");
        quoted ^= *at == '"';
        at += length ? length : *at == '\\' && at[1] ? 2 : 1;
    }
    return true;
}

static bool fills_column(const trial *t)
{
    return t->held.length == t->traits->size ||
           refuse(t, t->held.length > t->traits->size ? "too long for its column"
                                                      : "too short: its column would pad it");
}

static bool keeps_fraction(const trial *t, rs_text time)
{
    const char *point = memchr(time.bytes, '.', time.length);
    return !point || time.bytes + time.length - point - 1 <= t->traits->places ||
           refuse(t, "has a finer fraction of a second than its column keeps");
}

static bool is_time(const trial *t)
{
    rs_value time;
    return read_time(&time, rs_value_bytes(&t->held), t->arena)
               ? keeps_fraction(t, rs_value_bytes(&time))
               : refuse(t, "not a time like 09:30 or 09:30:00");
}

static bool within_precision(const trial *t)
{
    return t->held.length <= SECONDS_END || keeps_fraction(t, rs_value_bytes(&t->held));
}

/* Most servers stop at 2038, and refuse the rest themselves. */
static bool within_epoch(const trial *t)
{
    const bool outside =
        t->held.kind == RS_TEXT && t->held.length >= 4 &&
        (memcmp(t->held.bytes, "1970", 4) < 0 || memcmp(t->held.bytes, "2106", 4) > 0);
    return outside ? refuse(t, "outside the years that a TIMESTAMP holds") : within_precision(t);
}

/* The server refuses what is beyond 64 bits. */
static bool within_bits(const trial *t)
{
    const uint64_t bits = t->traits->size - !t->traits->is_unsigned;
    const int64_t most = bits >= 63 ? INT64_MAX : (int64_t)((UINT64_C(1) << bits) - 1);
    const int64_t least = t->traits->is_unsigned ? 0 : -most - 1;
    return t->held.kind != RS_INTEGER || (t->held.integer >= least && t->held.integer <= most) ||
           refuse(t, "out of range");
}

static bool is_year(const trial *t)
{
    return t->held.integer == 0 ||
           (t->held.integer >= FIRST_YEAR && t->held.integer <= LAST_YEAR) ||
           refuse(t, "out of range");
}

static bool within_digits(const trial *t)
{
    const int places = t->traits->places;
    rs_numeral numeral;
    if (t->held.kind == RS_REAL && !isfinite(t->held.real))
        return refuse(t, "out of range");
    if (places < 0)
        return true;
    if (t->held.kind == RS_REAL)
        rs_numeral_shortest(&numeral, t->held.real);
    else if (!rs_numeral_parse(&numeral, rs_value_bytes(&t->held), ".", NULL))
        return true;
    if (numeral.count &&
        (int64_t)numeral.count + numeral.exponent > (int64_t)t->traits->size - places)
        return refuse(t, "out of range");
    if (numeral.exponent >= -places)
        return true;
    rs_numeral_round(&numeral, places);
    const rs_value rounded = rs_value_string(rs_numeral_to_text(t->arena, &numeral).bytes);
    return rs_column_alters(t->column, t->given, &rounded, t->arena, t->reason);
}

/* What a value of the column's own type must pass. The server refuses all that the others would
 * not keep. */
static bool (*const limits[RS_MY_DOUBLE + 1])(const trial *t) = {
    [RS_MY_CHAR] = text_fits,
    [RS_MY_VARCHAR] = text_fits,
    [RS_MY_TEXT] = text_fits,
    [RS_MY_ENUM] = is_label,
    [RS_MY_SET] = are_labels,
    [RS_MY_JSON] = json_fits,
    [RS_MY_BINARY] = fills_column,
    [RS_MY_TIME] = is_time,
    [RS_MY_DATETIME] = within_precision,
    [RS_MY_TIMESTAMP] = within_epoch,
    [RS_MY_INTEGER] = within_bits,
    [RS_MY_BIT] = within_bits,
    [RS_MY_YEAR] = is_year,
    [RS_MY_DECIMAL] = within_digits,
    [RS_MY_FLOAT] = within_digits,
    [RS_MY_DOUBLE] = within_digits,
};

static bool takes_all(const rs_column *column, rs_type type)
{
    return type == column->type && !limits[rs_my_column_of(column)->type];
}

static bool fits(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                 rs_reject_reason *reason)
{
    const rs_my_column *traits = rs_my_column_of(column);
    trial t = {column, traits, value, *value, arena, reason};
    /* A value of the column's own type is in its canonical form already. */
    const bool as_is = type == column->type && traits->type != RS_MY_FLOAT;
    if (!as_is && !read_as_column(&t.held, column, value, arena, reason))
        return false;
    if (limits[traits->type] && !limits[traits->type](&t))
        return false;
    return as_is || column->type == RS_TYPE_TEXT || column->type == RS_TYPE_ATTACH ||
           rs_column_gives_back(column, type, value, &t.held, arena, reason);
}

const rs_column_rules rs_my_rules = {
    .takes_all = takes_all,
    .fits = fits,
    .canonical = add_canonical,
    .key = add_key,
};

rs_status rs_my_normalize(rs_value *out, rs_store *store, const rs_column *column,
                          const rs_value *value, rs_arena *arena, rs_error *err)
{
    const rs_text text = rs_value_show(arena, value);
    *out = *value;
    if (rs_my_column_of(column)->type == RS_MY_TIME) {
        read_time(out, text, arena);
        return RS_OK;
    }
    rs_answer answer;
    const rs_status status =
        rs_my_ask(&answer, store, rs_arena_format(arena, "SELECT CAST($1 AS %s)", column->declared),
                  rs_arena_copy(arena, text.bytes, text.length), arena, err);
    if (status == RS_OK)
        *out = rs_value_string(answer.cells[0]);
    return status;
}

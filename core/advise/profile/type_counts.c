/* Count the values that fit each way of writing numbers, dates and booleans. A value's look picks
 * the ways worth trying, and the conversion that a run would use decides. */
#include "advise/profile/type_counts.h"

#include "base/text.h"
#include "value/convert.h"

enum { MAX_OUTLINE = 24, MAX_NUMBER_BYTES = 100, SURE_DIGITS = 15 };

const rs_notation rs_notations[] = {
    [RS_POINT] = {NULL, NULL, ""},
    [RS_POINT_GROUPED] = {NULL, ",", " 1,234.5"},
    {NULL, "'", " 1'234.5"},
    {NULL, " ", " 1 234.5"},
    {NULL, "\u00a0", " 1 234.5"},
    {NULL, "\u202f", " 1 234.5"},
    [RS_COMMA] = {",", NULL, " 1234,5"},
    [RS_COMMA_GROUPED] = {",", ".", " 1.234,5"},
    {",", " ", " 1 234,5"},
    {",", "\u00a0", " 1 234,5"},
    {",", "\u202f", " 1 234,5"},
};

const rs_date_layout rs_day_layouts[] = {
    {"9/9/Y", "%d/%m/%Y", "DD/MM/YYYY"},     {"9/9/Y", "%m/%d/%Y", "MM/DD/YYYY"},
    {"9-9-Y", "%d-%m-%Y", "DD-MM-YYYY"},     {"9-9-Y", "%m-%d-%Y", "MM-DD-YYYY"},
    {"9.9.Y", "%d.%m.%Y", "DD.MM.YYYY"},     {"9.9.Y", "%m.%d.%Y", "MM.DD.YYYY"},
    {"Y.9.9", "%Y.%m.%d", "YYYY.MM.DD"},     {"8", "%Y%m%d", "YYYYMMDD"},
    {"9-a-Y", "%d-%b-%Y", "DD-Mon-YYYY"},    {"9 a Y", "%d %b %Y", "DD Month YYYY"},
    {"a 9, Y", "%b %d, %Y", "Mon DD, YYYY"}, {"a 9 Y", "%b %d %Y", "Mon DD YYYY"},
    {"9/9/9", "%d/%m/%y", "DD/MM/YY"},       {"9/9/9", "%m/%d/%y", "MM/DD/YY"},
    {"9.9.9", "%d.%m.%y", "DD.MM.YY"},       {"9-a-9", "%d-%b-%y", "DD-Mon-YY"},
};

const rs_date_layout rs_time_layouts[] = {
    {"", "", ""},
    {" 9:9", " %H:%M", " hh:mm"},
    {" 9:9:9", " %H:%M:%S", " hh:mm:ss"},
    {" 9:9 a", " %I:%M %p", " hh:mm AM"},
    {" 9:9:9 a", " %I:%M:%S %p", " hh:mm:ss AM"},
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return rs_ascii_lower(c) >= 'a' && rs_ascii_lower(c) <= 'z';
}

static bool has_byte(rs_text text, char byte)
{
    return memchr(text.bytes, byte, text.length) != NULL;
}

static bool converts(rs_value *out, rs_text text, rs_conversion conversion, rs_arena *scratch)
{
    rs_value in = rs_value_text(text.bytes, text.length);
    rs_reject_reason reason = {0};
    return rs_convert(out, &in, &conversion, scratch, &reason);
}

/* Write as much of the text's outline as there is room for. */
static void draw_outline(char outline[MAX_OUTLINE], rs_text text)
{
    static const char by_digits[] = "#99#Y###8#";
    size_t length = 0;
    for (size_t at = 0; at < text.length && length + 1 < MAX_OUTLINE;) {
        size_t start = at++;
        char mark = text.bytes[start];
        bool (*same)(char) = is_digit(mark) ? is_digit : is_letter(mark) ? is_letter : NULL;
        while (same && at < text.length && same(text.bytes[at]))
            at++;
        if (same == is_digit)
            mark = by_digits[rs_min(at - start, sizeof by_digits - 2)];
        else if (same == is_letter)
            mark = 'a';
        outline[length++] = mark;
    }
    outline[length] = '\0';
}

static void try_day(uint64_t *counts, const rs_date_layout *day, rs_text text, const char *rest,
                    uint64_t rows, rs_arena *scratch)
{
    for (size_t t = 0; t < RS_TIME_LAYOUTS; t++) {
        if (strcmp(rest, rs_time_layouts[t].outline) != 0)
            continue;
        rs_value date;
        rs_conversion conversion = {.type = RS_TYPE_DATE, .format = day->format};
        if (*rest) {
            conversion.type = RS_TYPE_DATETIME;
            conversion.format =
                rs_arena_format(scratch, "%s%s", day->format, rs_time_layouts[t].format);
        }
        counts[t] += converts(&date, text, conversion, scratch) ? rows : 0;
    }
}

static void try_without_format(rs_type_counts *counts, rs_text text, uint64_t rows,
                               rs_arena *scratch)
{
    rs_value date;
    bool timed = has_byte(text, ':');
    if (!converts(&date, text, (rs_conversion){.type = timed ? RS_TYPE_DATETIME : RS_TYPE_DATE},
                  scratch))
        return;
    *(timed ? &counts->iso_datetimes : &counts->iso_dates) += rows;
    counts->zoned += date.is_utc ? rows : 0;
    counts->moved |= date.is_utc && !memmem(text.bytes, text.length,
                                            date.bytes + strlen("YYYY-MM-DD "), strlen("hh:mm"));
    counts->past_microseconds |= date.length > strlen("YYYY-MM-DD hh:mm:ss.ffffff");
}

static bool starts_with(const char *text, const char *start)
{
    return text[0] == start[0] && strncmp(text, start, strlen(start)) == 0;
}

static void try_dates(rs_type_counts *counts, rs_text text, uint64_t rows, rs_arena *scratch)
{
    char outline[MAX_OUTLINE];
    draw_outline(outline, text);
    if (!strchr("9Y8", outline[0]) && !starts_with(outline, "a 9"))
        return;
    if (starts_with(outline, "Y-") || starts_with(outline, "Y/") || starts_with(outline, "9 a Y"))
        try_without_format(counts, text, rows, scratch);
    for (size_t d = 0; d < RS_DAY_LAYOUTS; d++)
        if (starts_with(outline, rs_day_layouts[d].outline))
            try_day(counts->dates[d], &rs_day_layouts[d], text,
                    outline + strlen(rs_day_layouts[d].outline), rows, scratch);
}

static bool looks_like_address(rs_text text)
{
    enum { PARTS = 4, LARGEST_PART = 255 };
    size_t parts = 1;
    int part = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] != '.' && !is_digit(text.bytes[i]))
            return false;
        parts += text.bytes[i] == '.';
        part = text.bytes[i] == '.' ? 0 : part * 10 + (text.bytes[i] - '0');
        if (part > LARGEST_PART)
            return false;
    }
    return parts == PARTS;
}

/* 007, +4420 and 12E4 are more likely an ID, a telephone and a part than seven and so on. */
static bool looks_like_code(rs_text text)
{
    size_t start = text.bytes[0] == '-';
    bool marked = has_byte(text, '.') || has_byte(text, ',');
    if (text.length > start + 1 && text.bytes[start] == '0' && is_digit(text.bytes[start + 1]))
        return true;
    if (looks_like_address(text))
        return true;
    if (text.bytes[0] == '+' || has_byte(text, ' '))
        return !marked;
    bool signed_power = memchr(text.bytes + 1, '-', text.length - 1) || has_byte(text, '+');
    return (has_byte(text, 'E') || has_byte(text, 'e')) && !marked && !signed_power;
}

static bool survives_as_real(rs_text decimal, rs_arena *scratch)
{
    rs_value real;
    return decimal.length <= SURE_DIGITS ||
           (converts(&real, decimal, (rs_conversion){.type = RS_TYPE_REAL}, scratch) &&
            rs_text_equal(rs_value_show(scratch, &real), decimal));
}

static rs_number_count try_notation(const rs_notation *notation, rs_text text, rs_arena *scratch)
{
    rs_value number;
    rs_conversion conversion = {
        .type = RS_TYPE_DECIMAL, .decimal = notation->decimal, .grouping = notation->grouping};
    if (!converts(&number, text, conversion, scratch))
        return (rs_number_count){0};
    rs_text canonical = rs_value_bytes(&number);
    /* Whoever writes 12.0 today will write 12.5 tomorrow. */
    bool whole = !has_byte(text, *(notation->decimal ? notation->decimal : ".")) &&
                 converts(&number, canonical, (rs_conversion){.type = RS_TYPE_INTEGER}, scratch);
    return (rs_number_count){1, whole, !survives_as_real(canonical, scratch)};
}

/* Whether the mark is there with three digits after it. */
static bool may_be_grouped(rs_text text, const char *mark)
{
    const char *found = memchr(text.bytes, *mark, text.length);
    size_t digits = 0;
    for (size_t at = found ? (size_t)(found - text.bytes) + strlen(mark) : text.length;
         at < text.length && is_digit(text.bytes[at]); at++)
        digits++;
    return digits == 3;
}

/* Whether the byte at `at` could be part of a number: a quick way past dates and most text. */
static bool could_be_numeral(rs_text text, size_t at)
{
    char c = text.bytes[at];
    if (c == '-' || c == '+')
        return at == 0 || rs_ascii_lower(text.bytes[at - 1]) == 'e';
    return c != '/' && c != ':' && (!is_letter(c) || (at > 0 && rs_ascii_lower(c) == 'e'));
}

/* False if it is a number in no notation. */
static bool try_numbers(rs_type_counts *counts, rs_text text, uint64_t rows, rs_arena *scratch)
{
    size_t digits = 0, points = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!could_be_numeral(text, i))
            return false;
        digits += is_digit(text.bytes[i]);
        points += text.bytes[i] == '.';
    }
    bool any = false;
    rs_number_count ungrouped = {1, 1, false};
    if (digits < text.length || digits > SURE_DIGITS)
        ungrouped = try_notation(&rs_notations[RS_POINT], text, scratch);
    for (size_t i = 0; i < RS_NOTATIONS; i++) {
        const rs_notation *notation = &rs_notations[i];
        if (i == RS_COMMA && digits < text.length)
            ungrouped = points > 0 ? (rs_number_count){0} : try_notation(notation, text, scratch);
        rs_number_count found = ungrouped;
        if (!found.fits && notation->grouping && may_be_grouped(text, notation->grouping))
            found = try_notation(notation, text, scratch);
        counts->numbers[i].fits += found.fits * rows;
        counts->numbers[i].whole += found.whole * rows;
        counts->numbers[i].too_fine |= found.too_fine;
        any |= found.fits > 0;
    }
    const bool minus = text.length > 1 && text.bytes[0] == '-' && text.bytes[1] != '0';
    counts->not_plain_integer |= any && digits + minus < text.length;
    counts->shortened += any && rs_text_looks_shortened(text) ? rows : 0;
    if (!any || !looks_like_code(text))
        return any;
    if (counts->codes == 0)
        memcpy(counts->code, text.bytes, rs_min(text.length, sizeof counts->code - 1));
    counts->codes += rows;
    return true;
}

/* Codes such as EUR are not looked for, since EUR100 may as well be a part. */
static const char *find_currency(rs_text text)
{
    static const char *const signs[] = {"US$", "R$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪"};
    for (size_t i = 0; i < RS_COUNT(signs); i++)
        if (memmem(text.bytes, text.length, signs[i], strlen(signs[i])))
            return signs[i];
    return NULL;
}

static rs_negative find_negative(rs_text text, const char *currency)
{
    if (rs_amount_of(text, currency, RS_NEGATIVE_MINUS).negative)
        return RS_NEGATIVE_MINUS;
    if (rs_amount_of(text, currency, RS_NEGATIVE_TRAILING).negative)
        return RS_NEGATIVE_TRAILING;
    return rs_amount_of(text, currency, RS_NEGATIVE_BRACKETS).negative ? RS_NEGATIVE_BRACKETS
                                                                       : RS_NEGATIVE_MINUS;
}

/* A quick way past dates and most text. */
static bool could_be_amount(rs_text text)
{
    const char first = text.bytes[0], last = text.bytes[text.length - 1];
    if (is_letter(first))
        return (first == 'U' || first == 'R') && has_byte(text, '$');
    return !is_letter(last) && !(is_digit(first) && is_digit(last));
}

/* A field has one currency and one other way of being negative: the first that it shows. */
static void try_amount(rs_type_counts *counts, rs_text text, uint64_t rows, rs_arena *scratch)
{
    const char *currency = counts->currency ? counts->currency : find_currency(text);
    const rs_negative negative =
        counts->negative != RS_NEGATIVE_MINUS ? counts->negative : find_negative(text, currency);
    const rs_text digits = rs_amount_of(text, currency, negative).digits;
    if (digits.length == 0 || digits.length == text.length ||
        !try_numbers(counts, digits, rows, scratch))
        return;
    counts->not_plain_integer = true;
    counts->currency = currency;
    counts->negative = negative;
    counts->trailing_after_mark |=
        negative == RS_NEGATIVE_TRAILING && (has_byte(digits, '.') || has_byte(digits, ','));
}

static void try_truth(rs_type_counts *counts, rs_text text, uint64_t rows, rs_arena *scratch)
{
    rs_value truth;
    if (text.length > (is_letter(text.bytes[0]) ? strlen("false") : 1) ||
        !converts(&truth, text, (rs_conversion){.type = RS_TYPE_BOOLEAN}, scratch))
        return;
    counts->truths[truth.integer != 0] += rows;
    const char initial = rs_ascii_lower(text.bytes[0]);
    counts->truth_kinds |= is_digit(initial)                  ? RS_SAYS_DIGIT
                           : initial == 't' || initial == 'f' ? RS_SAYS_TRUE
                                                              : RS_SAYS_YES;
    counts->truth_words += text.length >= strlen("true") ? rows : 0;
}

void rs_type_counts_add(rs_type_counts *counts, const rs_value *value, uint64_t rows,
                        rs_arena *scratch)
{
    counts->values += rows;
    if (value->kind == RS_BLOB) {
        counts->blobs += rows;
        return;
    }
    rs_text text = rs_text_trim(rs_value_show(scratch, value));
    if (text.length > 0 && text.bytes[0] == '=' && rs_text_unguard(&text)) {
        counts->guarded = true;
        counts->values -= text.length == 0 ? rows : 0;
    }
    if (text.length == 0 || text.length > MAX_NUMBER_BYTES)
        return;
    try_truth(counts, text, rows, scratch);
    if (!try_numbers(counts, text, rows, scratch) && could_be_amount(text))
        try_amount(counts, text, rows, scratch);
    if (text.length >= strlen("1/1/24"))
        try_dates(counts, text, rows, scratch);
}

/* Strip what surrounds a value: currency signs, negative notations and spreadsheet guards. */
#include "value/spelling.h"

#include "base/text.h"

static bool take_start(rs_text *text, const char *start)
{
    const size_t length = strlen(start);
    if (length > text->length || memcmp(text->bytes, start, length) != 0)
        return false;
    *text = (rs_text){text->bytes + length, text->length - length};
    return true;
}

static bool take_end(rs_text *text, const char *end)
{
    const size_t length = strlen(end);
    if (length > text->length || memcmp(text->bytes + text->length - length, end, length) != 0)
        return false;
    text->length -= length;
    return true;
}

static bool take_both(rs_text *text, const char *start, const char *end)
{
    rs_text inside = *text;
    if (!take_start(&inside, start) || !take_end(&inside, end))
        return false;
    *text = inside;
    return true;
}

typedef bool taker(rs_text *text, const char *mark);

static bool take_currency(rs_text *text, const char *currency, taker *take)
{
    if (!currency || !take(text, currency))
        return false;
    while (take(text, " ") || take(text, "\u00a0") || take(text, "\u202f"))
        continue;
    return true;
}

static bool take_minus(rs_text *text, taker *take)
{
    return take(text, "-") || take(text, "\u2212");
}

static bool take_negative(rs_text *text, rs_negative style)
{
    return take_minus(text, take_start) ||
           (style == RS_NEGATIVE_TRAILING && take_minus(text, take_end)) ||
           (style == RS_NEGATIVE_BRACKETS && take_both(text, "(", ")"));
}

rs_amount rs_amount_of(rs_text text, const char *currency, rs_negative style)
{
    /* The currency may stand inside the sign or outside it: -$5 and $-5, ($5) and $(5). */
    bool negative = take_negative(&text, style);
    if (take_currency(&text, currency, take_start) || take_currency(&text, currency, take_end))
        negative = negative || take_negative(&text, style);
    if (negative && (take_minus(&text, take_start) || take_start(&text, "+")))
        text.length = 0;
    return (rs_amount){text, negative};
}

bool rs_text_unguard(rs_text *text)
{
    /* With a quote inside, it is a real formula, such as ="a"&"b". */
    rs_text inside = *text;
    if (!take_both(&inside, "=\"", "\"") || memchr(inside.bytes, '"', inside.length))
        return false;
    *text = inside;
    return true;
}

bool rs_text_looks_shortened(rs_text text)
{
    const size_t length = text.length;
    return length >= strlen("1E+11") && length <= strlen("1.23456E+11") && text.bytes[0] >= '0' &&
           text.bytes[0] <= '9' && memcmp(text.bytes + length - strlen("E+11"), "E+1", 3) == 0 &&
           text.bytes[length - 1] != '0';
}

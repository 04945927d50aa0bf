/* Classify a cell's text roughly, enough to distinguish a heading from a value. */
#include "source/cell_kind.h"

#include "base/text.h"

#include <ctype.h>

enum { LONGEST_WORD = 24 };

static const char missing_words[] = " na n.a. nan null none nil ";

static bool is_listed(rs_text word, const char *list)
{
    char padded[LONGEST_WORD + 2] = " ";
    if (!word.length || word.length > LONGEST_WORD)
        return false;
    for (size_t i = 0; i < word.length; i++)
        padded[i + 1] = rs_ascii_lower(word.bytes[i]);
    padded[word.length + 1] = ' ';
    return memmem(list, strlen(list), padded, word.length + 2);
}

static bool is_letter(char byte)
{
    return (unsigned char)byte >= 0x80 || isalpha((unsigned char)byte);
}

bool rs_text_has_word(rs_text text, const char *list)
{
    for (size_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && is_letter(text.bytes[end]))
            end++;
        if (is_listed((rs_text){text.bytes + start, end - start}, list))
            return true;
    }
    return false;
}

size_t rs_text_count(rs_text text, const char *set)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.bytes[i] && strchr(set, text.bytes[i]);
    return count;
}

rs_cell_kind rs_cell_kind_of(const rs_value *cell)
{
    if (cell->kind != RS_TEXT)
        return cell->kind == RS_INTEGER || cell->kind == RS_REAL ? RS_CELL_NUMBER : RS_CELL_MISSING;
    const rs_text text = rs_text_trim(rs_value_bytes(cell));
    if (rs_text_count(text, "-?.") == text.length || is_listed(text, missing_words) ||
        rs_text_alike(text, rs_text_of("n/a")))
        return RS_CELL_MISSING;
    if (is_listed(text, " true false yes no "))
        return RS_CELL_TRUTH;
    const size_t digits = rs_text_count(text, "0123456789"), letters = rs_text_count(text, "eETZ");
    if (digits > letters && !is_letter(text.bytes[0]) &&
        digits + letters + rs_text_count(text, "+-.,:/%$() ") == text.length) {
        const rs_text inside = {text.bytes + 1, text.length - 1};
        return rs_text_count(inside, "-/:") && !rs_text_count(inside, "eE") ? RS_CELL_MOMENT
                                                                            : RS_CELL_NUMBER;
    }
    const bool is_mail =
        rs_text_count(text, "@") == 1 && rs_text_count(text, ".") && !rs_text_count(text, " ");
    return is_mail || memmem(text.bytes, text.length, "://", 3) ? RS_CELL_ADDRESS : RS_CELL_WORDS;
}

/* Take a run of letters or of digits, or else one byte, and give 'a', '9' or that byte. */
static char take_run(rs_text *text)
{
    const char first = text->bytes[0];
    const bool digits = isdigit((unsigned char)first), letters = isalpha((unsigned char)first);
    do {
        text->bytes++;
        text->length--;
    } while (text->length && (digits ? isdigit((unsigned char)text->bytes[0])
                                     : letters && isalpha((unsigned char)text->bytes[0])));
    return (char)(digits ? '9' : letters ? 'a' : first);
}

static bool is_capitals(rs_text text)
{
    return rs_text_count(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == text.length;
}

bool rs_text_same_pattern(rs_text a, rs_text b)
{
    const bool as_long = a.length == b.length;
    const size_t digits = rs_text_count(a, "0123456789");
    if (!digits)
        return as_long && a.length > 1 && is_capitals(a) && is_capitals(b);
    size_t runs = 0;
    for (; a.length && b.length; runs++)
        if (take_run(&a) != take_run(&b))
            return false;
    /* Headings such as col_1 have a short pattern too. */
    return !a.length && !b.length && (runs > 3 || (as_long && digits > 1));
}

/* Money, which the server reads and writes as the database's lc_monetary says. It drops a mark
 * between groups wherever that stands, so in German it would read 12.5 as 125. */
#include "base/text.h"
#include "store/postgres/driver.h"

#include <ctype.h>

enum { GROUP_DIGITS = 3, MOST_DIGITS = 40 };

static bool read_plain(rs_numeral *out, rs_text text)
{
    return rs_numeral_parse(out, rs_text_trim(text), ".", NULL) &&
           rs_numeral_width(out) <= MOST_DIGITS;
}

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

/* As in "($1,234.50)". The server judges the symbols, and we the places of the marks. */
static bool read_local(rs_numeral *out, rs_text text, char point)
{
    char plain[MOST_DIGITS + sizeof "-."] = "+";
    size_t length = 1, run = 0;
    bool grouped = false, pointed = false;
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.bytes[i];
        const bool digit_follows = i + 1 < text.length && is_digit(text.bytes[i + 1]);
        if (length > MOST_DIGITS)
            return false;
        if (c == '-' || c == '(')
            plain[0] = '-';
        if (is_digit(c)) {
            plain[length++] = c;
            run += !pointed;
        } else if (digit_follows && (length > 1 || c == point)) {
            if (pointed || (grouped && c == point && run < GROUP_DIGITS))
                return false;
            pointed = c == point;
            grouped = !pointed;
            run = 0;
            if (pointed)
                plain[length++] = '.';
        }
    }
    return !(grouped && run < GROUP_DIGITS) && read_plain(out, (rs_text){plain, length});
}

bool rs_pg_money_read(rs_numeral *out, rs_pg_money money, rs_text text)
{
    return read_plain(out, text) || read_local(out, text, money.point);
}

bool rs_pg_money_is_ambiguous(rs_pg_money money, rs_text text)
{
    rs_numeral unused;
    text = rs_text_trim(text);
    return money.point != '.' && text.length > GROUP_DIGITS + 1 &&
           text.bytes[text.length - GROUP_DIGITS - 1] == '.' && read_plain(&unused, text);
}

rs_text rs_pg_money_to_text(rs_pg_money money, rs_text text, rs_arena *arena)
{
    rs_numeral amount;
    if (!read_plain(&amount, text))
        return text;
    text = rs_numeral_to_text(arena, &amount);
    char *local = rs_arena_copy(arena, text.bytes, text.length);
    char *point = strchr(local, '.');
    if (point)
        *point = money.point;
    return (rs_text){local, text.length};
}

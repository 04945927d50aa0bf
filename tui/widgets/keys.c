/* The names of keys. */
#include "widgets/keys.h"

static const struct {
    int code;
    const char *name;
} names[] = {
    {' ', "Space"},         {KEYS_TAB, "Tab"},        {KEYS_ENTER, "Enter"},
    {KEYS_ESCAPE, "Esc"},   {KEYS_UP, "Up"},          {KEYS_DOWN, "Down"},
    {KEYS_LEFT, "Left"},    {KEYS_RIGHT, "Right"},    {KEYS_BACK_TAB, "Shift-Tab"},
    {KEYS_PAGE_UP, "PgUp"}, {KEYS_PAGE_DOWN, "PgDn"}, {KEYS_F1, "F1"},
};

struct phrase key_label(int code)
{
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i].code == code)
            return phrase("%s", names[i].name);
    return code < ' ' ? phrase("Ctrl-%c", code + 'A' - 1) : phrase("%c", code);
}

/* A line of text that is being typed. */
#include "widgets/entry.h"

enum { LONGEST_TEXT = 1 << 16 };

void entry_set(struct entry *entry, const char *text)
{
    text_replace(&entry->text, text_format("%s", text_or(text, "")));
    entry->cursor = strlen(entry->text);
}

static void replace(struct entry *entry, size_t start, size_t end, const char *text)
{
    size_t cursor = start + strlen(text);
    text_replace(&entry->text,
                 text_format("%.*s%s%s", (int)start, entry->text, text, entry->text + end));
    entry->cursor = cursor;
}

void entry_splice(struct entry *entry, size_t start, const char *text)
{
    replace(entry, start, entry->cursor, text);
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static size_t next_character(const char *text, size_t at)
{
    at += text[at] != '\0';
    while (continues_character(text[at]))
        at++;
    return at;
}

static size_t one_left(const struct entry *entry)
{
    size_t at = entry->cursor - (entry->cursor > 0);
    while (at > 0 && continues_character(entry->text[at]))
        at--;
    return at;
}

static size_t one_right(const struct entry *entry)
{
    return next_character(entry->text, entry->cursor);
}

static size_t word_left(const struct entry *entry)
{
    size_t at = entry->cursor;
    while (at > 0 && strchr(" /", entry->text[at - 1]))
        at--;
    while (at > 0 && !strchr(" /", entry->text[at - 1]))
        at--;
    return at;
}

static size_t line_start(const struct entry *entry)
{
    (void)entry;
    return 0;
}

static size_t line_end(const struct entry *entry)
{
    return strlen(entry->text);
}

static const struct {
    int code;
    size_t (*reach)(const struct entry *entry);
    bool deletes;
} motions[] = {
    {KEYS_LEFT, one_left, false},          {KEYS_RIGHT, one_right, false},
    {KEYS_HOME, line_start, false},        {KEYS_CONTROL('A'), line_start, false},
    {KEYS_END, line_end, false},           {KEYS_CONTROL('E'), line_end, false},
    {KEYS_BACKSPACE, one_left, true},      {KEYS_DELETE, one_right, true},
    {KEYS_CONTROL('D'), one_right, true},  {KEYS_CONTROL('W'), word_left, true},
    {KEYS_CONTROL('U'), line_start, true}, {KEYS_CONTROL('K'), line_end, true},
};

bool entry_key(struct entry *entry, struct key key)
{
    for (size_t i = 0; i < COUNT(motions); i++) {
        if (motions[i].code != key.code)
            continue;
        size_t from = entry->cursor, to = motions[i].reach(entry);
        if (motions[i].deletes)
            replace(entry, from < to ? from : to, from < to ? to : from, "");
        else
            entry->cursor = to;
        return true;
    }
    if (key.code < ' ' || key.code > 255)
        return false;
    if (strlen(entry->text) < LONGEST_TEXT)
        entry_splice(entry, entry->cursor, (char[]){(char)key.code, '\0'});
    return true;
}

void entry_draw(const struct entry *entry, struct pen pen)
{
    const char *text = entry->text;
    if (entry->secret) {
        for (size_t at = 0; text[at]; at = next_character(text, at))
            pen_text(&pen, STYLE_PLAIN, "*");
        pen_cursor(&pen);
        return;
    }
    size_t start = 0;
    int excess = bytes_width((rs_text){text, entry->cursor}) - (pen.right - pen.x - 2);
    if (excess > 0) {
        start = next_character(text, bytes_fitting((rs_text){text, entry->cursor}, excess));
        start = start < entry->cursor ? start : entry->cursor;
        pen_text(&pen, STYLE_FAINT, "<");
    }
    pen_bytes(&pen, STYLE_STRONG, (rs_text){text + start, entry->cursor - start});
    pen_cursor(&pen);
    pen_text(&pen, STYLE_STRONG, text + entry->cursor);
}

void entry_clear(struct entry *entry)
{
    free(entry->text);
    *entry = (struct entry){0};
}

/* A text field over a list of choices. */
#include "widgets/picker.h"

#include <dirent.h>
#include <sys/stat.h>

enum { MOST_FILES = 500 };

static void drop_choices(struct picker *picker)
{
    for (size_t i = 0; i < picker->count; i++) {
        free(picker->choices[i].value);
        free(picker->choices[i].label);
        free(picker->choices[i].help);
    }
    free(picker->choices);
    picker->choices = NULL;
    picker->count = 0;
}

void picker_begin_word(struct picker *picker, size_t start)
{
    drop_choices(picker);
    picker->start = start;
    picker->whole = false;
    picker->choosing = picker->strict;
    picker->list = (struct list){.height = picker->list.height};
}

void picker_begin(struct picker *picker)
{
    picker_begin_word(picker, 0);
    picker->whole = true;
}

static struct phrase typed(const struct picker *picker)
{
    const struct entry *entry = &picker->entry;
    if (picker->whole)
        return phrase("%s", entry->text);
    return phrase("%.*s", (int)(entry->cursor - picker->start), entry->text + picker->start);
}

void picker_add(struct picker *picker, const char *value, const char *label, const char *help)
{
    bool is_sought = *picker->entry.text || (picker->is_preset && !picker->touched);
    if (is_sought && text_same(value, picker->entry.text))
        picker->list.cursor = picker->count;
    picker->choices = extend(picker->choices, picker->count, sizeof *picker->choices);
    picker->choices[picker->count++] = (struct choice){
        text_copy(value), text_copy(text_or(label, value)), text_copy(text_or(help, ""))};
    picker->list.count = picker->count;
}

/* A word's opening quote or dollar must match, but the rest may be anywhere in the choice. */
static bool holds(const char *choice, const char *word)
{
    if (*word && strchr("'$", *word))
        return *choice == *word && strcasestr(choice, word + 1);
    return strcasestr(choice, word);
}

void picker_offer(struct picker *picker, const char *value, const char *label, const char *help)
{
    struct phrase word = typed(picker);
    if ((picker->whole && !picker->touched) || holds(value, word.text) ||
        (label && holds(label, word.text)))
        picker_add(picker, value, label, help);
}

static void offer_file(struct picker *picker, const char *folder, const char *name, bool is_folder,
                       bool (*wanted)(const char *path))
{
    const char *text = picker->entry.text;
    struct stat file;
    struct phrase path = phrase("%s/%s", folder, name);
    if (stat(path.text, &file) != 0)
        return;
    if (is_folder != S_ISDIR(file.st_mode))
        return;
    if (!is_folder && wanted && !wanted(path.text))
        return;
    char *value =
        text_format("%.*s%s%s", (int)(path_name(text) - text), text, name, is_folder ? "/" : "");
    picker_add(picker, value, phrase("%s%s", name, is_folder ? "/" : "").text,
               is_folder ? "" : counted((uint64_t)file.st_size, "byte").text);
    free(value);
}

void picker_offer_files(struct picker *picker, bool (*wanted)(const char *path))
{
    const char *text = picker->entry.text, *prefix = path_name(text);
    char *searched = text_format("%s/%.*s", *text == '/' ? "" : ".", (int)(prefix - text), text);
    struct dirent **found = NULL;
    int count = scandir(searched, &found, NULL, alphasort);
    for (int turn = 0; turn < 2 * count && picker->count < MOST_FILES; turn++) {
        const char *name = found[turn % count]->d_name;
        bool wants_folder = turn >= count; /* The files come first. */
        if ((*name != '.' || *prefix == '.') && strncmp(name, prefix, strlen(prefix)) == 0)
            offer_file(picker, searched, name, wants_folder, *prefix ? NULL : wanted);
    }
    for (int i = 0; i < count; i++)
        free(found[i]);
    free(found);
    free(searched);
}

const struct choice *picker_choice(const struct picker *picker)
{
    bool is_on_one = picker->choosing && picker->list.cursor < picker->count;
    return is_on_one ? &picker->choices[picker->list.cursor] : NULL;
}

static void insert(struct picker *picker, const char *text)
{
    if (picker->whole)
        entry_set(&picker->entry, text);
    else
        entry_splice(&picker->entry, picker->start, text);
    picker->touched = true;
}

void picker_take(struct picker *picker)
{
    const struct choice *choice = picker_choice(picker);
    if (choice)
        insert(picker, choice->value);
}

static size_t shared_length(const struct picker *picker)
{
    const char *first = picker->choices[0].value;
    size_t length = strlen(first);
    for (size_t i = 1; i < picker->count; i++)
        while (strncmp(first, picker->choices[i].value, length) != 0)
            length--;
    while (length > 0 && (first[length] & 0xC0) == 0x80)
        length--;
    return length;
}

/* As a shell does: as far as the choices agree, and from there through the list. */
static enum picker_effect complete(struct picker *picker)
{
    if (picker->count == 1 || picker->choosing) {
        picker->choosing = true;
        picker_take(picker);
        return PICKER_EDITED;
    }
    size_t length = shared_length(picker);
    if (length > strlen(typed(picker).text)) {
        insert(picker, phrase("%.*s", (int)length, picker->choices[0].value).text);
        return PICKER_EDITED;
    }
    picker->choosing = true;
    return PICKER_MOVED;
}

static void move_in_list(struct picker *picker, int code)
{
    if (!picker->choosing)
        picker->choosing = true;
    else if (code == KEYS_UP && picker->list.cursor == 0)
        picker->choosing = picker->strict;
    else
        list_key(&picker->list, code);
}

enum picker_effect picker_key(struct picker *picker, struct key key)
{
    int code = key.code;
    if (code == KEYS_TAB && picker->count)
        return complete(picker);
    if (picker->count &&
        (code == KEYS_UP || code == KEYS_DOWN || code == KEYS_PAGE_UP || code == KEYS_PAGE_DOWN)) {
        move_in_list(picker, code);
        return PICKER_MOVED;
    }
    if (!entry_key(&picker->entry, key))
        return PICKER_IGNORED;
    picker->touched = true;
    return PICKER_EDITED;
}

void picker_draw_choices(const struct picker *picker, struct area area)
{
    struct list list = picker->list;
    list_fit(&list, picker->count, area.height);
    int width = 0;
    bool has_help = false;
    for (size_t i = 0; i < picker->count; i++) {
        width = wider(width, picker->choices[i].label);
        has_help |= *picker->choices[i].help != '\0';
    }
    list.cursor = picker->choosing ? list.cursor : SIZE_MAX;
    for (size_t i = list.top; i < list_end(&list); i++) {
        struct pen pen = list_line(&list, i, &area);
        list_draw_more(&list, i, &pen);
        pen.x++;
        pen_cell(&pen, has_help ? clamp(width, 0, area.width / 2) : width, STYLE_PLAIN,
                 picker->choices[i].label);
        pen_text(&pen, STYLE_FAINT, picker->choices[i].help);
    }
}

void picker_clear(struct picker *picker)
{
    drop_choices(picker);
    entry_clear(&picker->entry);
    *picker = (struct picker){0};
}

/* Put labels in place of XML names. A message writes an element as <name>, and a setting as
 * name="value", `name` or "name". */
#include "forms/labels.h"

#include "model/job_tree.h"

#include <stdio.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyz-"

static const rs_element_type *find_type(const char *name)
{
    static const char *const parents[] = {"transformation", "source", "unique",
                                          "target",         "map",    "child"};
    const rs_element_type *type;
    for (size_t parent = 0; parent < COUNT(parents); parent++)
        for (size_t i = 0; (type = rs_element_type_at(parents[parent], i)); i++)
            if (text_same(type->name, name))
                return type;
    return NULL;
}

static struct phrase name_at(const char *at)
{
    return phrase("%.*s", (int)strspn(at, NAME_BYTES), at);
}

/* The setting of `element`, or else of an element that the text names, or else of the target. */
static const rs_setting *find_setting(const char *name, const char *element, const char *text)
{
    const rs_setting *setting = element ? rs_setting_find(element, name) : NULL;
    for (const char *at = text; !setting && (at = strchr(at, '<')); at++)
        if (find_type(name_at(at + 1).text))
            setting = rs_setting_find(name_at(at + 1).text, name);
    return setting ? setting : rs_setting_find("target", name);
}

/* Add the label for what starts at `at`, and give its length; 0 if it is not a name. */
static size_t add_label(char **out, const char *at, const char *element, const char *text)
{
    bool is_marked = strchr("<`\"", *at);
    struct phrase name = name_at(at + is_marked);
    const char *after = at + is_marked + strlen(name.text);
    if (*at == '<') {
        const rs_element_type *type = *after == '>' ? find_type(name.text) : NULL;
        if (type)
            text_append(out, "\"%s\"", type->label);
        return type ? (size_t)(after + 1 - at) : 0;
    }
    const rs_setting *setting = find_setting(name.text, element, text);
    if (setting && is_marked && *after == *at) {
        text_append(out, "\"%s\"", setting->label);
        return (size_t)(after + 1 - at);
    }
    const char *end = strncmp(after, "=\"", 2) == 0 ? strchr(after + 2, '"') : NULL;
    if (!setting || is_marked || !end)
        return 0;
    struct phrase value = phrase("%.*s", (int)(end - after - 2), after + 2);
    const rs_choice *choice = setting_choice(setting, value.text);
    text_append(out, "%s \"%s\"", setting->label,
                choice ? text_or(choice->label, value.text) : value.text);
    return (size_t)(end + 1 - at);
}

static void relabel(char *out, size_t size, const char *text, const char *element,
                    const char *whole)
{
    char *labelled = text_copy("");
    for (const char *at = text; *at;) {
        size_t length = add_label(&labelled, at, element, whole);
        if (!length) {
            length = strspn(at, NAME_BYTES) ? strspn(at, NAME_BYTES) : 1;
            text_append(&labelled, "%.*s", (int)length, at);
        }
        at += length;
    }
    snprintf(out, size, "%s", labelled);
    free(labelled);
}

rs_error labels_in_error(const rs_error *err, const char *element)
{
    rs_error labelled = *err;
    char *whole = text_format("%s %s", err->message, err->hint);
    relabel(labelled.message, sizeof labelled.message, err->message, element, whole);
    relabel(labelled.hint, sizeof labelled.hint, err->hint, element, whole);
    free(whole);
    return labelled;
}

struct phrase labels_in_text(const char *text, const char *element)
{
    struct phrase labelled;
    relabel(labelled.text, sizeof labelled.text, text, element, text);
    return labelled;
}

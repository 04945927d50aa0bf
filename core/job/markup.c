/* Write a job as XML, as a person would lay it out, so that reading it back changes nothing. */
#include "job/markup.h"

#include "job/url.h"

typedef struct {
    rs_buffer *out;
    bool renumber;
    size_t counted; /* How much of `out` lies before `line`. */
    uint64_t line;
} writer;

static void add_escaped(rs_buffer *out, const char *text, const char *special)
{
    static const char *const names[] = {
        ['&'] = "amp", ['<'] = "lt",   ['>'] = "gt",   ['"'] = "quot",
        ['\t'] = "#9", ['\n'] = "#10", ['\r'] = "#13",
    };
    for (; *text; text++) {
        if (strchr(special, *text))
            rs_buffer_format(out, "&%s;", names[(unsigned char)*text]);
        else
            rs_buffer_byte(out, *text);
    }
}

void rs_markup_attribute(rs_buffer *out, const char *name, const char *value)
{
    const bool apostrophes = strchr(value, '"') && !strchr(value, '\'');
    rs_buffer_format(out, " %s=%c", name, apostrophes ? '\'' : '"');
    add_escaped(out, value, apostrophes ? "&<\t\n\r" : "&<\t\n\r\"");
    rs_buffer_byte(out, apostrophes ? '\'' : '"');
}

static void add_content(rs_buffer *out, const char *text)
{
    const bool ends_section = strstr(text, "]]>");
    if (strpbrk(text, "&<") && !ends_section && !strchr(text, '\r'))
        rs_buffer_format(out, "<![CDATA[%s]]>", text);
    else
        add_escaped(out, text, ends_section ? "&<>\r" : "&<\r");
}

static void new_line(writer *w, int depth)
{
    rs_buffer_format(w->out, "\n%*s", 2 * depth, "");
}

static void add_notes(writer *w, const rs_notes *notes, int depth)
{
    for (size_t i = 0; i < notes->count; i++) {
        const char *markup = notes->items[i].markup;
        if (*markup) {
            new_line(w, depth);
            rs_buffer_text(w->out, markup);
        } else if (w->out->bytes[w->out->length - 1] != '\n') {
            rs_buffer_byte(w->out, '\n');
        }
    }
}

static const char *saved_value(const rs_element *element, const rs_setting_entry *setting)
{
    if (!setting || (!setting->always_saved && !rs_element_departs(element, setting)))
        return NULL;
    return rs_element_public(element, setting);
}

static bool says_nothing(const rs_element *element)
{
    for (size_t i = 0; i < element->type->setting_count; i++)
        if (saved_value(element, &element->type->settings[i]))
            return false;
    return element->type->only_settings && !element->above.count && !element->closing.count &&
           !element->beside;
}

static bool has_saved_children(const rs_element *element)
{
    for (const rs_element *child = element->first; child; child = child->next)
        if (!says_nothing(child))
            return true;
    return false;
}

static bool fits_one_line(const rs_element *element)
{
    for (const rs_element *child = element->first; child; child = child->next)
        if (!element->type->on_one_line || child->above.count || child->beside)
            return false;
    return element->closing.count == 0;
}

static void open_tag(writer *w, rs_element *element)
{
    for (; w->counted < w->out->length; w->counted++)
        w->line += w->out->bytes[w->counted] == '\n';
    if (w->renumber)
        element->line = element->content_line = w->line;
    rs_buffer_format(w->out, "<%s", rs_element_name(element));
    for (size_t i = 0; i < element->type->setting_count; i++) {
        const rs_setting_entry *setting = &element->type->settings[i];
        const char *value = saved_value(element, setting);
        if (value && !rs_setting_is_content(setting))
            rs_markup_attribute(w->out, setting->about.name, value);
    }
    if (!element->parent && element->job->namespaces)
        rs_buffer_text(w->out, element->job->namespaces);
}

static void add_element(writer *w, rs_element *element, int depth);

static void add_inside(writer *w, const rs_element *element, const char *content, int depth)
{
    const bool block = !fits_one_line(element);
    if (content && block)
        new_line(w, depth + 1);
    if (content)
        add_content(w->out, content);
    for (rs_element *child = element->first; child; child = child->next) {
        if (says_nothing(child))
            continue;
        add_notes(w, &child->above, depth + 1);
        if (block)
            new_line(w, depth + 1);
        add_element(w, child, depth + 1);
    }
    add_notes(w, &element->closing, depth + 1);
    if (block)
        new_line(w, depth);
}

static void add_element(writer *w, rs_element *element, int depth)
{
    const char *content = saved_value(element, rs_setting_entry_find(element->type, RS_CONTENT));
    open_tag(w, element);
    if (content || element->closing.count || has_saved_children(element)) {
        rs_buffer_byte(w->out, '>');
        add_inside(w, element, content, depth);
        rs_buffer_format(w->out, "</%s>", rs_element_name(element));
    } else {
        rs_buffer_text(w->out, "/>");
    }
    if (element->beside)
        rs_buffer_format(w->out, " %s", element->beside);
}

void rs_markup_job(rs_buffer *out, const rs_job *job, bool renumber)
{
    writer w = {.out = out, .renumber = renumber, .counted = out->length, .line = 1};
    rs_buffer_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    add_notes(&w, &job->root->above, 0);
    new_line(&w, 0);
    add_element(&w, job->root, 0);
    add_notes(&w, &job->after, 0);
    new_line(&w, 0);
}

char *rs_job_text(const rs_job *job)
{
    rs_buffer text = {0};
    rs_markup_job(&text, job, false);
    rs_buffer_string(&text);
    return text.bytes;
}

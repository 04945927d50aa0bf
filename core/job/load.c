/* Read a job file into its tree, refusing any name or value that the settings table lacks. */
#include "job/load.h"

#include "base/bounds.h"
#include "base/text.h"
#include "job/markup.h"
#include "job/xml.h"

#include <stdio.h>
#include <sys/stat.h>

enum { MOST_CHILD_TYPES = 32 };

static const char schema_instance[] = "http://www.w3.org/2001/XMLSchema-instance";

/* What has been seen so far inside one element. */
typedef struct {
    rs_element *element;
    rs_buffer content;
    rs_notes notes;       /* Those that wait for the next child. */
    rs_element *previous; /* The child that ended on the current line, or NULL. */
    size_t counts[MOST_CHILD_TYPES];
} inside;

static const char *text_of(const xmlChar *text)
{
    return text ? (const char *)text : "";
}

/* "did you mean ...?", or else all the names that `listed` holds. */
static const char *suggest(rs_arena *arena, const rs_nearest *nearest, rs_buffer *listed)
{
    const char *hint = NULL;
    if (nearest->best)
        hint = rs_arena_format(arena, "did you mean \"%s\"?", nearest->best);
    else if (listed->length)
        hint = rs_arena_format(arena, "it can have %s", rs_buffer_string(listed));
    rs_buffer_free(listed);
    return hint;
}

static void offer(rs_nearest *nearest, rs_buffer *listed, const char *name)
{
    rs_nearest_offer(nearest, name);
    rs_buffer_format(listed, "%s%s", listed->length ? ", " : "", name);
}

static rs_status unknown_attribute(const rs_element *element, const char *name, rs_error *err)
{
    rs_nearest nearest = {.typed = name};
    rs_buffer listed = {0};
    for (size_t i = 0; i < element->type->setting_count; i++)
        if (!rs_setting_is_content(&element->type->settings[i]))
            offer(&nearest, &listed, element->type->settings[i].about.name);
    return rs_fail(err, RS_EJOB, rs_element_where(element),
                   suggest(&element->job->arena, &nearest, &listed), "<%s> has no attribute \"%s\"",
                   rs_element_name(element), name);
}

static const char *hint_for_child(const rs_element *parent, const char *name)
{
    rs_arena *arena = &parent->job->arena;
    const rs_element_entry *home = NULL;
    for (size_t i = 0; (home = rs_element_entry_at(i)); i++)
        if (rs_child_rank(home, name) >= 0)
            return rs_arena_format(arena, "it belongs directly inside <%s>", home->about.name);
    rs_nearest nearest = {.typed = name};
    rs_buffer listed = {0};
    for (const char *const *child = parent->type->children; child && *child; child++)
        offer(&nearest, &listed, *child);
    return suggest(arena, &nearest, &listed);
}

/* Editors find the schema through these attributes, so the root's are kept. */
static void keep_namespaced(rs_element *element, const xmlChar *prefix, const xmlChar *name,
                            const char *value)
{
    rs_job *job = element->job;
    if (element->parent)
        return;
    rs_buffer markup = {0};
    rs_buffer_text(&markup, job->namespaces ? job->namespaces : "");
    rs_markup_attribute(
        &markup,
        rs_arena_format(&job->arena, "%s%s%s", text_of(prefix), name ? ":" : "", text_of(name)),
        value);
    job->namespaces = rs_arena_strdup(&job->arena, rs_buffer_string(&markup));
    rs_buffer_free(&markup);
}

static rs_status read_attribute(rs_element *element, const xmlAttr *attribute, rs_error *err)
{
    const char *name = text_of(attribute->name);
    const char *value = attribute->children ? text_of(attribute->children->content) : "";
    if (attribute->ns && strcmp(text_of(attribute->ns->href), schema_instance) == 0) {
        keep_namespaced(element, attribute->ns->prefix, attribute->name, value);
        return RS_OK;
    }
    if (attribute->ns)
        name = rs_arena_format(&element->job->arena, "%s:%s", text_of(attribute->ns->prefix), name);
    const rs_setting_entry *setting = rs_setting_entry_find(element->type, name);
    return setting ? rs_element_store(element, setting, value, err)
                   : unknown_attribute(element, name, err);
}

static rs_comment note_of(rs_arena *arena, const xmlNode *node)
{
    const char *text = text_of(node->content);
    if (node->type == XML_PI_NODE)
        return (rs_comment){rs_arena_format(arena, "<?%s %s?>", text_of(node->name), text), NULL};
    const rs_text words = rs_text_trim(rs_text_of(text));
    return (rs_comment){rs_arena_format(arena, "<!--%s-->", text),
                        rs_arena_copy(arena, words.bytes, words.length)};
}

static void read_note(inside *seen, const xmlNode *node)
{
    rs_job *job = seen->element->job;
    const rs_comment note = note_of(&job->arena, node);
    if (seen->previous && note.comment)
        seen->previous->beside = note.markup;
    else
        rs_notes_add(job, &seen->notes, note);
    seen->previous = NULL;
}

static void read_text(inside *seen, const xmlNode *node)
{
    const char *text = text_of(node->content);
    const char *newline = strchr(text, '\n');
    const bool blank = rs_text_trim(rs_text_of(text)).length == 0;
    rs_buffer_text(&seen->content, text);
    if (newline)
        seen->previous = NULL;
    if (blank && newline && strchr(newline + 1, '\n') && node->next &&
        !rs_setting_entry_find(seen->element->type, RS_CONTENT))
        rs_notes_add(seen->element->job, &seen->notes, (rs_comment){"", NULL});
}

static rs_status read_element(rs_element *element, const xmlNode *node, rs_error *err);

static rs_status admit_child(inside *seen, const char *name, rs_error *err)
{
    const rs_element *parent = seen->element;
    const int rank = rs_child_rank(parent->type, name);
    if (rank < 0)
        return rs_fail(err, RS_EJOB, NULL, hint_for_child(parent, name), "<%s> has no element <%s>",
                       rs_element_name(parent), name);
    const rs_element_entry *type = rs_element_entry_find(name);
    assert((size_t)rank < RS_COUNT(seen->counts));
    const size_t count = ++seen->counts[rank];
    if (count > 1 && !type->about.repeats)
        return rs_fail(err, RS_EJOB, NULL, NULL, "<%s> can have only one <%s>",
                       rs_element_name(parent), name);
    if (count > RS_MAX_FIELDS && !type->unbounded)
        return rs_fail(err, RS_EJOB, NULL, NULL, "<%s> has more than the limit of 2,000 <%s>",
                       rs_element_name(parent), name);
    return RS_OK;
}

static rs_status read_child(inside *seen, const xmlNode *node, rs_error *err)
{
    if (admit_child(seen, text_of(node->name), err) != RS_OK) {
        rs_error_locate(err, seen->element->job->path, rs_xml_line(node));
        return RS_EJOB;
    }
    seen->previous = rs_element_append(seen->element, rs_element_entry_find(text_of(node->name)));
    seen->previous->above = seen->notes;
    seen->notes = (rs_notes){0};
    return read_element(seen->previous, node, err);
}

static rs_status store_content(rs_element *element, const char *content, rs_error *err)
{
    const rs_setting_entry *setting = rs_setting_entry_find(element->type, RS_CONTENT);
    const rs_text words = rs_text_trim(rs_text_of(content));
    element->content_line = element->line;
    for (const char *at = content; at < words.bytes; at++)
        element->content_line += *at == '\n';
    if (setting)
        return rs_element_store(element, setting, content, err);
    if (words.length == 0)
        return RS_OK;
    return rs_fail(err, RS_EJOB, rs_element_where(element),
                   "its settings are attributes, and a note goes in <!-- -->",
                   "<%s> cannot hold text", rs_element_name(element));
}

static rs_status read_element(rs_element *element, const xmlNode *node, rs_error *err)
{
    rs_status status = RS_OK;
    element->line = rs_xml_line(node);
    for (const xmlNs *ns = node->nsDef; ns; ns = ns->next)
        keep_namespaced(element, BAD_CAST "xmlns", ns->prefix, text_of(ns->href));
    for (const xmlAttr *at = node->properties; at && status == RS_OK; at = at->next)
        status = read_attribute(element, at, err);
    inside seen = {.element = element};
    for (const xmlNode *child = node->children; child && status == RS_OK; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            status = read_child(&seen, child, err);
        else if (child->type == XML_COMMENT_NODE || child->type == XML_PI_NODE)
            read_note(&seen, child);
        else
            read_text(&seen, child);
    }
    element->closing = seen.notes;
    if (status == RS_OK)
        status = store_content(element, rs_buffer_string(&seen.content), err);
    rs_buffer_free(&seen.content);
    return status;
}

static bool is_pipeline(const xmlNode *root)
{
    const xmlNode *first = xmlFirstElementChild((xmlNode *)root);
    return first && xmlStrEqual(first->name, BAD_CAST "info");
}

/* These come before all else, since any other complaint would only follow from them. */
static rs_status check_root(rs_element *element, const xmlNode *root, rs_error *err)
{
    element->line = rs_xml_line(root);
    const char *where = rs_element_where(element);
    if (is_pipeline(root))
        return rs_fail(err, RS_EJOB, where, "convert it with `rowsmith import`",
                       "this is a Kettle or Hop pipeline, not a job");
    if (!rs_element_is(element, "sequence") && xmlStrEqual(root->name, BAD_CAST "sequence"))
        return rs_fail(err, RS_EJOB, where, "name one of its jobs",
                       "this is a sequence, which only run, preview, check, undo and status take");
    if (rs_element_is(element, "sequence") && !rs_element_is(element, text_of(root->name)))
        return rs_fail(err, RS_EJOB, where, NULL, "<%s> is not a sequence", text_of(root->name));
    if (!rs_element_is(element, text_of(root->name)))
        return rs_fail(err, RS_EJOB, where, "a job's outermost element is <transformation>",
                       "<%s> is not a job", text_of(root->name));
    xmlChar *version = xmlGetNoNsProp(root, BAD_CAST "version");
    rs_status status = RS_OK;
    if (strtol(text_of(version), NULL, 10) > 1)
        status = rs_fail(err, RS_EJOB, where, "upgrade Rowsmith",
                         "the job is version %s, and this Rowsmith reads only version 1",
                         text_of(version));
    xmlFree(version);
    return status;
}

static rs_status read_document(rs_job *job, const xmlDoc *document, rs_error *err)
{
    const xmlNode *root = xmlDocGetRootElement(document);
    rs_notes *notes = &job->root->above;
    for (const xmlNode *node = document->children; node; node = node->next) {
        if (node == root)
            notes = &job->after;
        else
            rs_notes_add(job, notes, note_of(&job->arena, node));
    }
    const rs_status status = check_root(job->root, root, err);
    return status == RS_OK ? read_element(job->root, root, err) : status;
}

rs_status rs_job_load_as(rs_job **out, const char *path, const char *root, rs_error *err)
{
    xmlDoc *document = NULL;
    *out = NULL;
    rs_status status = rs_xml_load(&document, path, err);
    if (status != RS_OK)
        return status;
    rs_job *job = rs_job_new_as(rs_element_entry_find(root));
    job->path = rs_arena_strdup(&job->arena, path);
    status = read_document(job, document, err);
    xmlFreeDoc(document);
    if (status == RS_OK)
        *out = job;
    else
        rs_job_free(job);
    return status;
}

rs_status rs_job_load(rs_job **out, const char *path, rs_error *err)
{
    return rs_job_load_as(out, path, "transformation", err);
}

/* What follows the first tag's "<", past any declaration and comments; or NULL. */
static const char *root_tag(const char *text)
{
    while (text && (text = strchr(text, '<')) && (text[1] == '?' || text[1] == '!'))
        text = strstr(text, strncmp(text, "<!--", 4) == 0 ? "-->" : ">");
    return text ? text + 1 : NULL;
}

bool rs_file_has_root(const char *path, const char *root)
{
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char head[16384];
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    (void)fclose(file);
    const char *tag = root_tag(head);
    return tag && strncmp(tag, root, strlen(root)) == 0 && strchr(" \t\r\n/>", tag[strlen(root)]);
}

/* Make, copy and walk the tree of a job's elements. */
#include "job/tree.h"

#include "base/text.h"

#include <assert.h>
#include <inttypes.h>

static rs_element *new_element(rs_job *job, const rs_element_entry *type)
{
    rs_element *element = rs_arena_array(&job->arena, 1, sizeof *element);
    element->type = type;
    element->job = job;
    element->values = rs_arena_array(&job->arena, type->setting_count, sizeof *element->values);
    return element;
}

/* A NULL `previous` puts the child first. */
static rs_element *insert(rs_element *parent, rs_element *previous, const rs_element_entry *type)
{
    rs_element *child = new_element(parent->job, type);
    rs_element **link = previous ? &previous->next : &parent->first;
    child->parent = parent;
    child->next = *link;
    *link = child;
    if (!child->next)
        parent->last = child;
    return child;
}

rs_element *rs_element_append(rs_element *parent, const rs_element_entry *type)
{
    return insert(parent, parent->last, type);
}

rs_job *rs_job_new_as(const rs_element_entry *root)
{
    rs_job *job = rs_alloc(1, sizeof *job);
    job->root = new_element(job, root);
    *rs_element_slot(job->root, rs_setting_entry_find(job->root->type, "version")) = "1";
    return job;
}

rs_job *rs_job_new(void)
{
    return rs_job_new_as(rs_element_entry_at(0));
}

void rs_job_free(rs_job *job)
{
    if (!job)
        return;
    rs_arena_free(&job->arena);
    free(job);
}

void rs_notes_add(rs_job *job, rs_notes *notes, rs_comment note)
{
    notes->items = rs_arena_append(&job->arena, notes->items, notes->count, sizeof note);
    notes->items[notes->count++] = note;
}

static void copy_notes(rs_job *job, rs_notes *to, const rs_notes *from)
{
    for (size_t i = 0; i < from->count; i++)
        rs_notes_add(job, to,
                     (rs_comment){rs_arena_strdup(&job->arena, from->items[i].markup),
                                  rs_arena_strdup(&job->arena, from->items[i].comment)});
}

static void copy_element(rs_element *to, const rs_element *from)
{
    rs_arena *arena = &to->job->arena;
    to->line = from->line;
    to->content_line = from->content_line;
    to->beside = rs_arena_strdup(arena, from->beside);
    copy_notes(to->job, &to->above, &from->above);
    copy_notes(to->job, &to->closing, &from->closing);
    for (size_t i = 0; i < from->type->setting_count; i++)
        to->values[i] = rs_arena_strdup(arena, from->values[i]);
    for (const rs_element *child = from->first; child; child = child->next)
        copy_element(rs_element_append(to, child->type), child);
}

rs_job *rs_job_copy(const rs_job *job)
{
    rs_job *copy = rs_job_new_as(job->root->type);
    copy_element(copy->root, job->root);
    copy_notes(copy, &copy->after, &job->after);
    copy->path = rs_arena_strdup(&copy->arena, job->path);
    copy->namespaces = rs_arena_strdup(&copy->arena, job->namespaces);
    rs_job_use_source(copy, job->source);
    rs_job_use_database(copy, job->database);
    for (size_t i = 0; i < job->definition_count; i++)
        rs_job_bind(copy, &job->definitions[i]);
    return copy;
}

void rs_job_bind(rs_job *job, const rs_variable_value *definition)
{
    job->definitions = rs_arena_append(&job->arena, job->definitions, job->definition_count,
                                       sizeof *job->definitions);
    job->definitions[job->definition_count++] =
        (rs_variable_value){rs_arena_strdup(&job->arena, definition->name),
                            rs_arena_strdup(&job->arena, definition->value), definition->from_query,
                            definition->is_text};
}

void rs_job_define(rs_job *job, const char *variable, const char *value)
{
    rs_job_bind(job, &(rs_variable_value){.name = variable, .value = value});
}

void rs_job_use_source(rs_job *job, const char *path)
{
    job->source = rs_arena_strdup(&job->arena, path);
}

void rs_job_use_database(rs_job *job, const char *path_or_url)
{
    job->database = rs_arena_strdup(&job->arena, path_or_url);
}

const char *rs_job_path(const rs_job *job)
{
    return job->path;
}

rs_element *rs_job_root(const rs_job *job)
{
    return job->root;
}

rs_element *rs_job_target_connection(const rs_job *job)
{
    rs_element *connection = rs_element_child(job->root, "connection");
    while (connection && rs_text_of(rs_element_raw(connection, "name")).length)
        connection = rs_element_next(connection, "connection");
    return connection;
}

const char *rs_element_name(const rs_element *element)
{
    return element ? element->type->about.name : NULL;
}

bool rs_element_is(const rs_element *element, const char *name)
{
    return strcmp(element->type->about.name, name) == 0;
}

rs_element *rs_element_parent(const rs_element *element)
{
    return element ? element->parent : NULL;
}

uint64_t rs_element_line(const rs_element *element)
{
    return element ? element->line : 0;
}

const char *rs_element_where(const rs_element *element)
{
    rs_job *job = element->job;
    if (!job->path || !element->line)
        return job->path ? job->path : "";
    return rs_arena_format(&job->arena, "%s:%" PRIu64, job->path, element->line);
}

static rs_element *first_called(rs_element *element, const char *name)
{
    while (element && name && !rs_element_is(element, name))
        element = element->next;
    return element;
}

rs_element *rs_element_child(const rs_element *parent, const char *name)
{
    return parent ? first_called(parent->first, name) : NULL;
}

rs_element *rs_element_next(const rs_element *element, const char *name)
{
    return element ? first_called(element->next, name) : NULL;
}

rs_element *rs_element_following(const rs_element *element)
{
    if (element->first)
        return element->first;
    while (element && !element->next)
        element = element->parent;
    return element ? element->next : NULL;
}

/* The last child of this type, else the last that usually comes before it, else NULL. */
static rs_element *usual_predecessor(const rs_element *parent, const rs_element_entry *type)
{
    if (parent->last && parent->last->type == type)
        return parent->last;
    const int rank = rs_child_rank(parent->type, type->about.name);
    rs_element *same = NULL, *earlier = NULL;
    for (rs_element *child = parent->first; child; child = child->next) {
        if (child->type == type)
            same = child;
        else if (rs_child_rank(parent->type, rs_element_name(child)) < rank)
            earlier = child;
    }
    return same ? same : earlier;
}

rs_element *rs_element_add(rs_element *parent, const char *name)
{
    assert(rs_child_rank(parent->type, name) >= 0);
    const rs_element_entry *type = rs_element_entry_find(name);
    rs_element *previous = usual_predecessor(parent, type);
    if (previous && previous->type == type && !type->about.repeats)
        return previous;
    return insert(parent, previous, type);
}

/* The element keeps its own links, so that a walk can go on from it. */
void rs_element_remove(rs_element *element)
{
    if (!element || !element->parent)
        return;
    rs_element *previous = NULL;
    for (rs_element *child = element->parent->first; child != element; child = child->next)
        previous = child;
    *(previous ? &previous->next : &element->parent->first) = element->next;
    if (!element->next)
        element->parent->last = previous;
}

const char **rs_element_slot(const rs_element *element, const rs_setting_entry *setting)
{
    assert(setting);
    return &element->values[setting - element->type->settings];
}

const char *rs_element_raw(const rs_element *element, const char *setting)
{
    if (!element)
        return NULL;
    return *rs_element_slot(element, rs_setting_entry_find(element->type, setting));
}

/* The paths that some documents have between them. */
#include "source/document/outline.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/format.h"

typedef struct entry {
    rs_text name;
    bool repeats, has_value;
    uint64_t first_record;
    uint64_t last_visit; /* To its parent, when it was last seen. */
    struct entry *first, *next;
} entry;

struct rs_outline {
    rs_arena arena;
    entry root;
    size_t count;
    uint64_t visits, records;
    bool has_grown; /* By the latest record. */
};

rs_outline *rs_outline_new(void)
{
    return rs_alloc(1, sizeof(rs_outline));
}

void rs_outline_free(rs_outline *outline)
{
    if (!outline)
        return;
    rs_arena_free(&outline->arena);
    free(outline);
}

static bool is_own(rs_text name)
{
    static const char *const own[] = {RS_LINE_FIELD,     RS_REASON_FIELD,     RS_FILE_FIELD,
                                      "@" RS_LINE_FIELD, "@" RS_REASON_FIELD, "@" RS_FILE_FIELD};
    for (size_t i = 0; i < RS_COUNT(own); i++)
        if (rs_text_equal(name, rs_text_of(own[i])))
            return true;
    return false;
}

/* The parent's entry of that name, made if it is new. NULL if it is not to be listed. */
static entry *entry_for(rs_outline *outline, entry *parent, rs_text name)
{
    entry **link = &parent->first;
    while (*link && !rs_text_equal((*link)->name, name))
        link = &(*link)->next;
    if (*link || outline->count == RS_MAX_FIELDS || !name.length || is_own(name))
        return *link;
    *link = rs_arena_array(&outline->arena, 1, sizeof **link);
    (*link)->name = (rs_text){rs_arena_copy(&outline->arena, name.bytes, name.length), name.length};
    (*link)->first_record = outline->records;
    outline->count++;
    outline->has_grown = true;
    return *link;
}

static void add_children(rs_outline *outline, entry *parent, const rs_tree *tree, uint32_t from)
{
    const uint64_t visit = ++outline->visits;
    entry *expected = parent->first; /* Most records have the same names in the same order. */
    for (uint32_t at = from + 1; at < tree->nodes[from].end; at = tree->nodes[at].end) {
        const rs_tree_node *node = &tree->nodes[at];
        entry *child = expected && rs_text_equal(expected->name, node->name)
                           ? expected
                           : entry_for(outline, parent, node->name);
        if (!child)
            continue;
        expected = child->next;
        if (!child->repeats && (node->is_listed || child->last_visit == visit))
            child->repeats = outline->has_grown = true;
        if (!child->has_value && node->value.kind != RS_ABSENT && node->value.kind != RS_NULL)
            child->has_value = outline->has_grown = true;
        child->last_visit = visit;
        if (node->end > at + 1)
            add_children(outline, child, tree, at);
    }
}

bool rs_outline_add(rs_outline *outline, const rs_tree *tree)
{
    outline->records++;
    outline->root.has_value |= tree->nodes[0].value.kind == RS_TEXT;
    outline->has_grown = false;
    add_children(outline, &outline->root, tree, 0);
    return outline->has_grown;
}

void rs_outline_pass(rs_outline *outline)
{
    outline->records++;
}

bool rs_outline_is_full(const rs_outline *outline)
{
    return outline->count == RS_MAX_FIELDS;
}

typedef struct {
    rs_path *paths;
    size_t count;
    rs_shape *shape;
    rs_arena *arena;
} listing;

static void list(listing *out, const entry *parent, const rs_path *above, bool in_part)
{
    for (const entry *child = parent->first; child; child = child->next) {
        rs_path *path = &out->paths[out->count++];
        path->name = rs_arena_strdup(out->arena, child->name.bytes);
        path->path =
            above ? rs_arena_format(out->arena, "%s/%s", above->path, path->name) : path->name;
        path->depth = above ? above->depth + 1 : 0;
        path->first_record = child->first_record;
        path->repeats = child->repeats;
        path->has_value = child->has_value || !child->first;
        if (path->has_value && !in_part && !path->repeats)
            out->shape->fields[out->shape->field_count++] = path->path;
        list(out, child, path, in_part || path->repeats);
    }
}

void rs_outline_report(rs_source_properties *properties, rs_shape *shape, const rs_outline *outline,
                       rs_arena *arena)
{
    listing out = {rs_arena_array(arena, outline->count, sizeof(rs_path)), 0, shape, arena};
    shape->fields = rs_arena_array(arena, outline->count + 1, sizeof *shape->fields);
    if (outline->root.has_value)
        shape->fields[shape->field_count++] = ".";
    list(&out, &outline->root, NULL, false);
    properties->paths = out.paths;
    properties->path_count = out.count;
    properties->documents = outline->records;
}

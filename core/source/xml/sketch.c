/* The elements at the start of an XML file, from which to guess where its records are. */
#include "source/xml/sketch.h"

#include "base/text.h"

enum { ENOUGH_ELEMENTS = 3000 };

static void close_to(rs_sketch *sketch, size_t depth)
{
    rs_tree *tree = &sketch->tree;
    for (; sketch->depth > depth; sketch->depth--)
        rs_tree_close(tree, tree->nodes[tree->open].value);
}

bool rs_sketch_add(rs_sketch *sketch, const rs_tag *tag)
{
    rs_tree *tree = &sketch->tree;
    if (tree->count == ENOUGH_ELEMENTS)
        return false;
    close_to(sketch, tag->depth);
    rs_tree_open(tree, rs_text_of(rs_arena_strdup(&sketch->arena, tag->name)));
    sketch->depth++;
    if (tag->attribute_count > tag->declaration_count)
        tree->nodes[tree->open].value.kind = RS_ABSENT;
    return true;
}

static bool has_fields(const rs_tree *tree, uint32_t node)
{
    return tree->nodes[node].end > node + 1 || tree->nodes[node].value.kind == RS_ABSENT;
}

static const char *path_of(const rs_tree *tree, uint32_t node, rs_arena *arena)
{
    const char *above = node ? path_of(tree, tree->nodes[node].parent, arena) : "";
    return rs_arena_format(arena, "%s/%s", above, tree->nodes[node].name.bytes);
}

/* What an element's children are like. */
typedef struct {
    uint32_t main; /* The first of the name that takes up most room, of those with fields; or 0. */
    size_t mains;  /* How many have that name. */
    size_t others; /* How many have another. */
    size_t plain;  /* How many hold only text. */
    size_t single; /* How many have no neighbour of the same name. */
} family;

static bool are_namesakes(const rs_tree_node *nodes, uint32_t node, uint32_t sibling)
{
    return sibling && rs_text_equal(nodes[node].name, nodes[sibling].name);
}

static family survey(const rs_tree *tree, uint32_t parent)
{
    const rs_tree_node *nodes = tree->nodes;
    family found = {0};
    size_t children = 0, most_room = 0;
    uint32_t before = 0;
    for (uint32_t child = parent + 1; child < nodes[parent].end; child = nodes[child].end) {
        size_t namesakes = 0, room = 0;
        for (uint32_t other = child; other < nodes[parent].end; other = nodes[other].end) {
            const bool same = rs_text_equal(nodes[other].name, nodes[child].name);
            namesakes += same;
            room += same ? nodes[other].end - other : 0;
        }
        const uint32_t after = nodes[child].end < nodes[parent].end ? nodes[child].end : 0;
        found.single += !are_namesakes(nodes, child, before) && !are_namesakes(nodes, child, after);
        before = child;
        children++;
        found.plain += !has_fields(tree, child);
        if (has_fields(tree, child) && room > most_room) {
            most_room = room;
            found.main = child;
            found.mains = namesakes;
        }
    }
    found.others = children - found.mains;
    return found;
}

/* A list is mostly one kind of element, and a wrapper has next to nothing of its own. Whatever is
 * neither, such as an invoice with its lines, is a record. */
static uint32_t find_record(bool *repeats, rs_sketch *sketch)
{
    close_to(sketch, 0);
    uint32_t node = 0;
    for (*repeats = false; !*repeats;) {
        const family children = survey(&sketch->tree, node);
        const bool is_bare = children.plain == 0 && children.others <= 2;
        const bool is_only_lists = node == 0 && children.plain == 0 && children.single == 0;
        const size_t outnumbering = node == 0 ? 2 : 10;
        *repeats = children.mains > 1 &&
                   (is_bare || is_only_lists || children.mains >= outnumbering * children.others);
        if (!children.main || !(*repeats || is_bare))
            break;
        node = children.main;
    }
    return node;
}

const char *rs_sketch_guess(bool *repeats, rs_sketch *sketch, rs_arena *arena)
{
    return path_of(&sketch->tree, find_record(repeats, sketch), arena);
}

static bool start_alike(const rs_tree *tree, uint32_t a, uint32_t b)
{
    const rs_tree_node *nodes = tree->nodes;
    return nodes[a].end > a + 1 && nodes[b].end > b + 1 &&
           rs_text_equal(nodes[a + 1].name, nodes[b + 1].name);
}

const char *rs_sketch_other(rs_sketch *sketch, rs_arena *arena)
{
    bool repeats;
    const uint32_t record = find_record(&repeats, sketch);
    const rs_tree *tree = &sketch->tree;
    const rs_tree_node *nodes = tree->nodes;
    for (uint32_t inner = record; inner; inner = nodes[inner].parent) {
        const uint32_t parent = nodes[inner].parent;
        for (uint32_t child = parent + 1; child < nodes[parent].end; child = nodes[child].end) {
            if (rs_text_equal(nodes[child].name, nodes[inner].name) || !has_fields(tree, child))
                continue;
            const uint32_t next = nodes[child].end;
            const family inside = survey(tree, child);
            if (inside.mains > 1 && !inside.others)
                return path_of(tree, inside.main, arena);
            if (start_alike(tree, child, inner) ||
                (next < nodes[parent].end && rs_text_equal(nodes[next].name, nodes[child].name)))
                return path_of(tree, child, arena);
        }
    }
    return NULL;
}

const char *rs_sketch_find(rs_sketch *sketch, const char *name, size_t depth, rs_arena *arena)
{
    close_to(sketch, 0);
    const rs_tree *tree = &sketch->tree;
    for (uint32_t node = 0; node < tree->count; node++) {
        size_t own_depth = 0;
        for (uint32_t up = node; up; up = tree->nodes[up].parent)
            own_depth++;
        rs_nearest nearest = {.typed = name};
        rs_nearest_offer(&nearest, tree->nodes[node].name.bytes);
        if (has_fields(tree, node) && nearest.best && (own_depth == depth || !nearest.distance))
            return path_of(tree, node, arena);
    }
    return NULL;
}

void rs_sketch_free(rs_sketch *sketch)
{
    free(sketch->tree.nodes);
    rs_arena_free(&sketch->arena);
    *sketch = (rs_sketch){0};
}

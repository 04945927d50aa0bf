/* A source's fields as a tree. */
#include "screens/source_tree.h"

enum { NAME_WIDTH = 34, COUNT_WIDTH = 9 };

void source_tree_clear(struct source_tree *tree)
{
    while (tree->count)
        free(tree->nodes[--tree->count].path);
    free(tree->nodes);
    tree->nodes = NULL;
}

static bool is_within(const char *path, const char *parent, size_t length)
{
    return strncmp(path, parent, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* The node for the first `length` bytes of a path. A new one goes after its siblings. */
static size_t find_or_add_node(struct source_tree *tree, const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    size_t parent_length = slash ? (size_t)(slash - path) : 0;
    size_t at = slash ? find_or_add_node(tree, path, parent_length) + 1 : 0;
    for (; at < tree->count && (!slash || is_within(tree->nodes[at].path, path, parent_length));
         at++)
        if (is_within(tree->nodes[at].path, path, length))
            return at;
    tree->nodes = extend(tree->nodes, tree->count, sizeof *tree->nodes);
    memmove(tree->nodes + at + 1, tree->nodes + at, (tree->count++ - at) * sizeof *tree->nodes);
    tree->nodes[at] = (struct tree_node){.path = text_format("%.*s", (int)length, path)};
    return at;
}

static struct tree_node *node_for(struct source_tree *tree, const char *path)
{
    size_t at = find_or_add_node(tree, path, strlen(path));
    return &tree->nodes[at];
}

void source_tree_update(struct source_tree *tree, const rs_profile *profile, int height)
{
    source_tree_clear(tree);
    for (size_t i = 0; profile && i < profile->field_count; i++) {
        const rs_field_info *field = &profile->fields[i];
        struct phrase path = phrase("%s", text_or(field->part, field->name));
        if (field->part && !text_same(field->name, "."))
            path = phrase("%s/%s", field->part, field->name);
        node_for(tree, path.text)->field = field;
    }
    for (size_t i = 0; profile && i < profile->part_count; i++)
        node_for(tree, profile->parts[i])->repeats = true;
    list_fit(&tree->list, tree->count, height);
}

static void draw_node(struct pen pen, const struct tree_node *node)
{
    struct pen name = pen_column(&pen, NAME_WIDTH);
    for (const char *at = node->path; *at; at++)
        name.x += *at == '/' ? 2 : 0;
    pen_text(&name, node->field ? STYLE_PLAIN : STYLE_STRONG, path_name(node->path));
    pen_text(&name, STYLE_KEY, node->repeats ? " (repeats)" : "");
    if (!node->field)
        return;
    pen_cell_right(&pen, COUNT_WIDTH, STYLE_PLAIN, number(node->field->filled).text);
    if (node->field->value_count)
        pen_text(&pen, STYLE_PLAIN, shown(node->field->values[0].value).text);
}

void source_tree_draw(const struct source_tree *tree, struct area area)
{
    struct pen pen = area_line(&area);
    pen_cell(&pen, NAME_WIDTH, STYLE_FAINT, "Path");
    pen_cell_right(&pen, COUNT_WIDTH, STYLE_FAINT, "Values");
    pen_text(&pen, STYLE_FAINT, "Most common");
    for (size_t i = tree->list.top; i < list_end(&tree->list); i++) {
        pen = list_line(&tree->list, i, &area);
        list_draw_more(&tree->list, i, &pen);
        draw_node(pen, &tree->nodes[i]);
    }
}

const rs_field_info *source_tree_field(const struct source_tree *tree)
{
    return tree->count ? tree->nodes[tree->list.cursor].field : NULL;
}

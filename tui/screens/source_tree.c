/* A source's fields as a tree. */
#include "screens/source_tree.h"

enum { NAME_WIDTH = 34, COUNT_WIDTH = 9 };

void paths_clear(struct paths *paths)
{
    while (paths->count)
        free(paths->twigs[--paths->count].path);
    free(paths->twigs);
    paths->twigs = NULL;
}

static bool is_within(const char *path, const char *parent, size_t length)
{
    return strncmp(path, parent, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* The twig for the first `length` bytes of a path. A new one goes after its parent's others. */
static size_t reach(struct paths *paths, const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    size_t parent_length = slash ? (size_t)(slash - path) : 0;
    size_t at = slash ? reach(paths, path, parent_length) + 1 : 0;
    for (; at < paths->count && (!slash || is_within(paths->twigs[at].path, path, parent_length));
         at++)
        if (is_within(paths->twigs[at].path, path, length))
            return at;
    paths->twigs = extend(paths->twigs, paths->count, sizeof *paths->twigs);
    memmove(paths->twigs + at + 1, paths->twigs + at, (paths->count++ - at) * sizeof *paths->twigs);
    paths->twigs[at] = (struct twig){.path = text_format("%.*s", (int)length, path)};
    return at;
}

static struct twig *twig_for(struct paths *paths, const char *path)
{
    size_t at = reach(paths, path, strlen(path));
    return &paths->twigs[at];
}

void paths_update(struct paths *paths, const rs_profile *profile, int height)
{
    paths_clear(paths);
    for (size_t i = 0; profile && i < profile->field_count; i++) {
        const rs_field_info *field = &profile->fields[i];
        struct phrase path = phrase("%s", text_or(field->part, field->name));
        if (field->part && !text_same(field->name, "."))
            path = phrase("%s/%s", field->part, field->name);
        twig_for(paths, path.text)->field = field;
    }
    for (size_t i = 0; profile && i < profile->part_count; i++)
        twig_for(paths, profile->parts[i])->repeats = true;
    list_fit(&paths->list, paths->count, height);
}

static void draw_twig(struct pen pen, const struct twig *twig)
{
    struct pen name = pen_column(&pen, NAME_WIDTH);
    for (const char *at = twig->path; *at; at++)
        name.x += *at == '/' ? 2 : 0;
    pen_text(&name, twig->field ? STYLE_PLAIN : STYLE_STRONG, path_name(twig->path));
    pen_text(&name, STYLE_KEY, twig->repeats ? " (repeats)" : "");
    if (!twig->field)
        return;
    pen_cell_right(&pen, COUNT_WIDTH, STYLE_PLAIN, number(twig->field->filled).text);
    if (twig->field->value_count)
        pen_text(&pen, STYLE_PLAIN, shown(twig->field->values[0].value).text);
}

void paths_draw(const struct paths *paths, struct area area)
{
    struct pen pen = area_line(&area);
    pen_cell(&pen, NAME_WIDTH, STYLE_FAINT, "Path");
    pen_cell_right(&pen, COUNT_WIDTH, STYLE_FAINT, "Values");
    pen_text(&pen, STYLE_FAINT, "Commonest");
    for (size_t i = paths->list.top; i < list_end(&paths->list); i++) {
        pen = list_line(&paths->list, i, &area);
        list_draw_more(&paths->list, i, &pen);
        draw_twig(pen, &paths->twigs[i]);
    }
}

const rs_field_info *paths_field(const struct paths *paths)
{
    return paths->count ? paths->twigs[paths->list.cursor].field : NULL;
}

/* Compare the paths that a job uses with those that its documents have. */
#include "source/document/paths.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/document/document.h"

enum { SHORTEST_STEM = 4, NAMES_SHOWN = 5 };

/* Names are kept as they are written, but for a namespace prefix. */
static const char *join_step(const char *from, const char *step, rs_arena *arena)
{
    const rs_text name = rs_text_trim(rs_text_of(step)), local = rs_name_local(name);
    if (rs_text_equal(name, rs_text_of(".")))
        return from;
    if (rs_text_equal(name, rs_text_of(".."))) {
        const char *slash = strrchr(from, '/');
        return *from ? rs_arena_copy(arena, from, slash ? (size_t)(slash - from) : 0) : NULL;
    }
    return rs_arena_format(arena, "%s%s%s%.*s", from, *from ? "/" : "",
                           local.length < name.length && name.bytes[0] == '@' ? "@" : "",
                           (int)local.length, local.bytes);
}

const char *rs_path_join(const char *from, const char *path, rs_arena *arena)
{
    for (char *rest = rs_arena_strdup(arena, path); from && rest;)
        from = join_step(from, strsep(&rest, "/"), arena);
    return from;
}

/* Whether `path` is `outer`, or lies under it. */
static bool is_within(const char *path, const char *outer)
{
    const rs_text wanted = rs_text_of(outer);
    for (const char *end = path;; end++) {
        end = strchrnul(end, '/');
        if (rs_field_alike((rs_text){path, (size_t)(end - path)}, wanted))
            return true;
        if (!*end)
            return false;
    }
}

static bool is_ignored(const rs_path_use *use, const char *path)
{
    for (char *rest = rs_arena_strdup(use->arena, use->ignore); rest;) {
        const char *ignored = rs_path_join("", strsep(&rest, "|"), use->arena);
        if (ignored && is_within(path, ignored))
            return true;
    }
    return false;
}

static void mark(rs_path_use *use, const char *path, bool takes_inside)
{
    for (size_t i = 0; path && i < use->count; i++) {
        use->used[i] = use->used[i] || is_within(path, use->keys[i]);
        use->ignored[i] |= takes_inside && (!*path || is_within(use->keys[i], path));
    }
}

static void mark_shape(rs_path_use *use, const rs_shape *shape, const char *from)
{
    from = rs_path_join(from, shape->each, use->arena);
    mark(use, from, false);
    for (size_t i = 0; i < shape->field_count; i++)
        mark(use, rs_path_join(from, shape->fields[i], use->arena),
             shape->takings &&
                 (shape->takings[i] == RS_TAKE_JSON || shape->takings[i] == RS_TAKE_JSON_GROUP));
    for (size_t i = 0; i < shape->part_count; i++)
        mark_shape(use, &shape->parts[i], from);
}

rs_path_use rs_path_use_of(const rs_source_properties *properties, const rs_shape *shape,
                           const char *ignore, rs_arena *arena)
{
    const size_t count = properties->path_count;
    rs_path_use use = {.paths = properties->paths,
                       .count = count,
                       .used = rs_arena_array(arena, count, sizeof *use.used),
                       .ignored = rs_arena_array(arena, count, sizeof *use.ignored),
                       .keys = rs_arena_array(arena, count, sizeof *use.keys),
                       .ignore = ignore,
                       .arena = arena};
    for (size_t i = 0; i < count; i++) {
        const char *key = rs_path_join("", use.paths[i].path, arena);
        use.keys[i] = key ? key : use.paths[i].path;
        use.ignored[i] = is_ignored(&use, use.keys[i]) || is_within(use.keys[i], RS_OUTER_FIELD);
    }
    mark_shape(&use, shape, "");
    return use;
}

bool rs_path_is_unused(const rs_path_use *use, size_t index)
{
    if (use->used[index] || use->ignored[index])
        return false;
    for (size_t i = index; i-- > 0;)
        if (use->paths[i].depth < use->paths[index].depth)
            return use->used[i];
    return true;
}

/* A few letters differ, or one name is the other with something added. */
static bool is_similar(const char *a, const char *b)
{
    const size_t shorter = rs_min(strlen(a), strlen(b)), longer = rs_max(strlen(a), strlen(b));
    rs_nearest nearest = {.typed = a};
    rs_nearest_offer(&nearest, b);
    return (nearest.best && 2 * nearest.distance < longer) ||
           (shorter >= SHORTEST_STEM && (strcasestr(a, b) || strcasestr(b, a)));
}

static bool is_present(const rs_path_use *use, const char *path)
{
    for (size_t i = 0; i < use->count; i++)
        if (is_within(use->keys[i], path))
            return true;
    return false;
}

/* `path` is absent, and its first `parent_length` bytes, which end in a slash, are not. */
static rs_absence explain(const rs_path_use *use, const char *path, size_t parent_length)
{
    rs_absence absence = {0};
    const rs_text parent = {path, parent_length};
    for (size_t i = 0; i < use->count && !absence.similar; i++) {
        const char *key = use->keys[i];
        if (strlen(key) <= parent_length || strchr(key + parent_length, '/') ||
            !rs_field_alike((rs_text){key, parent_length}, parent))
            continue;
        absence.path = path;
        if (rs_path_is_unused(use, i) && is_similar(path + parent_length, key + parent_length))
            absence.similar = use->paths[i].path;
    }
    return absence;
}

rs_absence rs_path_absence(const rs_path_use *use, const char *path)
{
    if (!path || !*path || is_present(use, path) || is_ignored(use, path))
        return (rs_absence){0};
    for (const char *step = path;; step = strchr(step, '/') + 1) {
        const char *start = rs_arena_copy(use->arena, path, (size_t)(strchrnul(step, '/') - path));
        if (!is_present(use, start))
            return explain(use, start, (size_t)(step - path));
    }
}

/* The outline does not tell of the record's own text or of what lies outside it, so those count as
 * found. *needed is the first path that the job does not list as optional. */
static bool finds_any(const char **needed, const rs_path_use *use, const rs_shape *shape,
                      const char *from)
{
    from = rs_path_join(from, shape->each, use->arena);
    if (!from || (*from && is_present(use, from)))
        return true;
    for (size_t i = 0; i < shape->field_count; i++) {
        const char *path = rs_path_join(from, shape->fields[i], use->arena);
        if (!path || !*path || is_present(use, path))
            return true;
        if (!*needed && !is_ignored(use, path))
            *needed = path;
    }
    for (size_t i = 0; i < shape->part_count; i++)
        if (finds_any(needed, use, &shape->parts[i], from))
            return true;
    return false;
}

/* If the documents have none of the shape's paths, the first that is not optional; else NULL. */
static const char *first_needed(const rs_path_use *use, const rs_shape *shape)
{
    const char *needed = NULL;
    return finds_any(&needed, use, shape, "") ? NULL : needed;
}

bool rs_paths_are_optional(const rs_shape *shape, const char *ignore)
{
    rs_arena arena = {0};
    const rs_path_use none = {.ignore = ignore, .arena = &arena};
    const bool optional = !first_needed(&none, shape);
    rs_arena_free(&arena);
    return optional;
}

static const char *list_first_names(const rs_path_use *use)
{
    const char *list = "no names at all";
    size_t count = 0;
    for (size_t i = 0; i < use->count; i++)
        if (!use->paths[i].depth && ++count <= NAMES_SHOWN)
            list = rs_arena_format(use->arena, "%s%s\"%s\"", count > 1 ? list : "",
                                   count > 1 ? ", " : "", use->paths[i].name);
    return count > NAMES_SHOWN ? rs_arena_format(use->arena, "%s and more", list) : list;
}

rs_status rs_paths_need_one(const rs_source_properties *properties, const rs_shape *shape,
                            const char *ignore, rs_status failure, rs_error *err)
{
    if (!properties->documents || properties->path_count >= RS_MAX_FIELDS)
        return RS_OK;
    rs_arena arena = {0};
    const rs_path_use use = rs_path_use_of(properties, shape, ignore, &arena);
    const char *needed = first_needed(&use, shape);
    const bool is_foreign = needed != NULL;
    if (is_foreign)
        rs_error_set(
            err, failure, properties->origin->name,
            "check that it is the right file and not an error message, and that the "
            "source's record and the job's paths suit it",
            "no record has \"%s\" or any other path that the job uses; the records have %s", needed,
            list_first_names(&use));
    rs_arena_free(&arena);
    return is_foreign ? failure : RS_OK;
}

/* A job's relative paths start at its folder, wherever the job is run from or saved to. */
#include "job/paths.h"

#include "job/url.h"
#include "job/variables.h"

#include <unistd.h>

static const char *without_dots(const char *path)
{
    /* "./-" is a file, and "-" is not. */
    while (path[0] == '.' && path[1] == '/' && path[2] && path[2] != '/' &&
           strcmp(path + 2, "-") != 0)
        path += 2;
    return path;
}

const char *rs_path_folder(rs_arena *arena, const char *path)
{
    path = without_dots(path);
    const char *slash = strrchr(path, '/');
    return slash ? rs_arena_copy(arena, path, rs_max((size_t)(slash - path), 1)) : ".";
}

const char *rs_job_folder(rs_job *job)
{
    return job->path ? rs_path_folder(&job->arena, job->path) : ".";
}

const char *rs_path_within(rs_arena *arena, const char *folder, const char *path)
{
    path = without_dots(path);
    if (!*folder || strcmp(folder, ".") == 0)
        return path;
    return rs_arena_format(arena, "%s%s%s", folder, strcmp(folder, "/") == 0 ? "" : "/", path);
}

const char *rs_path_stem(rs_arena *arena, const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot > name ? rs_arena_copy(arena, name, (size_t)(dot - name)) : name;
}

const char *rs_path_real(rs_arena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    const char *result = rs_arena_strdup(arena, real ? real : path);
    free(real);
    return result;
}

bool rs_path_is_url(const char *path)
{
    const size_t length = strspn(path, "abcdefghijklmnopqrstuvwxyz");
    return length && strncmp(path + length, "://", 3) == 0;
}

size_t rs_remote_path_length(const char *url)
{
    return strcspn(url, strncmp(url, "sftp:", strlen("sftp:")) == 0 ? "" : "?#");
}

bool rs_path_is_glob(const char *path)
{
    for (const char *at = path; *at; at++) {
        if (strchr("*?[", *at))
            return access(path, F_OK) != 0;
        at += at[0] == '\\' && at[1];
    }
    return false;
}

/* The folder as a glob that matches only itself. */
static const char *as_pattern(rs_arena *arena, const char *folder)
{
    char *pattern = rs_arena_array(arena, 2 * strlen(folder) + 1, 1);
    for (char *end = pattern; *folder; folder++) {
        if (strchr("*?[\\", *folder))
            *end++ = '\\';
        *end++ = *folder;
    }
    return pattern;
}

static bool may_be_glob(const rs_element *element, const rs_setting_entry *setting)
{
    return rs_element_is(element, "source") && strcmp(setting->about.name, "path") == 0;
}

/* The relative path that ends `value`, or NULL if the setting has none. */
static const char *relative_part(const rs_element *element, const rs_setting_entry *setting,
                                 const char *value)
{
    const char *path = setting->about.kind == RS_SETTING_PATH  ? value
                       : setting->about.kind == RS_SETTING_URL ? rs_url_file(value)
                                                               : NULL;
    if (!path || *path == '/' ||
        (may_be_glob(element, setting) && (strcmp(path, "-") == 0 || rs_path_is_url(path))))
        return NULL;
    return path;
}

static const char *with_path(rs_arena *arena, const char *value, const char *old, const char *path)
{
    return rs_arena_format(arena, "%.*s%s", (int)(old - value), value, path);
}

const char *rs_path_from_here(rs_arena *arena, const rs_element *element,
                              const rs_setting_entry *setting, const char *value)
{
    const char *path = relative_part(element, setting, value);
    if (!path || !element->job->path)
        return value;
    const char *folder = rs_path_folder(arena, element->job->path);
    const char *joined = rs_path_within(arena, folder, path);
    if (may_be_glob(element, setting) && rs_path_is_glob(joined))
        joined = rs_path_within(arena, as_pattern(arena, folder), path);
    return with_path(arena, value, path, joined);
}

/* The folder's path from the root, with no links, and with a slash at its end. */
static char *absolute(rs_arena *arena, const char *folder)
{
    char *real = realpath(folder, NULL);
    char *result = NULL;
    if (real) {
        result = rs_arena_format(arena, "%s%s", real, real[1] ? "/" : "");
    } else {
        const char *slash = strrchr(folder, '/');
        const char *parent = strcmp(folder, ".") == 0 ? "/" : rs_path_folder(arena, folder);
        result =
            rs_arena_format(arena, "%s%s/", absolute(arena, parent), slash ? slash + 1 : folder);
    }
    free(real);
    return result;
}

/* The length of the whole folders that both paths start with. */
static size_t shared_length(const char *a, const char *b)
{
    size_t shared = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            shared = i + 1;
    return shared;
}

static const char *reroute(rs_arena *arena, const char *path, char *from, const char *to, bool glob)
{
    for (path = without_dots(path); strncmp(path, "../", 3) == 0 && from[1]; path += 3) {
        from[strlen(from) - 1] = '\0';
        strrchr(from, '/')[1] = '\0';
    }
    const size_t from_length = strlen(from);
    size_t shared = shared_length(rs_arena_format(arena, "%s%s", from, path), to);
    /* Folders that share only the root do not move together, so an absolute path lasts longer. */
    const bool share_only_root = shared == 1 && to[1];
    shared = share_only_root ? 0 : shared;
    const char *route = from + rs_min(shared, from_length);
    route = rs_variables_escape(arena, glob ? as_pattern(arena, route) : route);
    path =
        rs_arena_format(arena, "%s%s", route, path + (rs_max(shared, from_length) - from_length));
    for (const char *rest = to + shared; !share_only_root && *rest; rest++)
        if (*rest == '/')
            path = rs_arena_format(arena, "../%s", path);
    return strcmp(path, "-") == 0 ? "./-" : path;
}

const char *rs_path_rebase(const rs_element *element, const rs_setting_entry *setting,
                           const char *value, const char *from, const char *to)
{
    rs_arena *arena = &element->job->arena;
    const char *path = relative_part(element, setting, value);
    if (!path)
        return value;
    /* A path that starts with a variable counts as relative only if it is so now. */
    rs_variables variables = {.job = element->job, .arena = arena};
    const char *now = NULL;
    rs_error ignored;
    if (strncmp(path, "${", 2) == 0 &&
        (rs_variables_expand(&now, &variables, element, setting, value, &ignored) != RS_OK ||
         !relative_part(element, setting, now)))
        return value;
    char *old_folder = absolute(arena, from);
    const char *new_folder = absolute(arena, to);
    if (strcmp(old_folder, new_folder) == 0)
        return value;
    const bool glob = may_be_glob(element, setting) && strpbrk(path, "*?[") &&
                      rs_path_is_glob(rs_path_within(arena, from, path));
    return with_path(arena, value, path, reroute(arena, path, old_folder, new_folder, glob));
}

void rs_job_move(rs_job *job, const char *path)
{
    const char *from = rs_job_folder(job);
    const char *to = rs_path_folder(&job->arena, path);
    for (rs_element *element = job->root; element; element = rs_element_following(element))
        for (size_t i = 0; i < element->type->setting_count; i++)
            if (element->values[i])
                element->values[i] = rs_path_rebase(element, &element->type->settings[i],
                                                    element->values[i], from, to);
    job->path = rs_arena_strdup(&job->arena, path);
}

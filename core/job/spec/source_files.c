/* The parts of a source's spec that say how its files are fetched and cut into fields. */
#include "job/paths.h"
#include "job/spec/build.h"
#include "job/url.h"

static void free_downloads(void *downloads)
{
    rs_arena_free(&((rs_downloads *)downloads)->arena);
}

static rs_status check_remote(const rs_source_spec *source, const rs_element *remote, bool is_https,
                              rs_error *err)
{
    static const char *const only[][3] = {{"token", "token-header", "ca-file"},
                                          {"key-file", "known-hosts"}};
    const char *const *misplaced = only[is_https];
    for (size_t i = 0; !source->is_replaced && i < RS_COUNT(only[0]) && misplaced[i]; i++)
        if (rs_element_raw(remote, misplaced[i]))
            return rs_fail(err, RS_EJOB, rs_element_where(remote), "remove it",
                           "\"%s\" applies only to %s", misplaced[i], is_https ? "SFTP" : "HTTPS");
    if (source->archive)
        return rs_fail(err, RS_EJOB, source->where,
                       "remove it; once=\"yes\" alone passes over the files that are loaded",
                       "\"archive\" cannot move files that are on a server");
    char *bare = rs_url_without_password(source->path);
    const bool has_password = strcmp(bare, source->path) != 0;
    free(bare);
    if (has_password)
        return rs_fail(err, RS_EJOB, source->where,
                       "take it out, and add <remote password=\"${NAME}\"/> to the source",
                       "the source's URL holds a password");
    return RS_OK;
}

rs_status rs_spec_build_remote(rs_source_spec *source, const rs_element *element, rs_error *err)
{
    rs_arena *arena = &element->job->arena;
    const rs_element *remote = rs_element_child(element, "remote");
    if (!source->path || !rs_path_is_url(source->path)) {
        if (!remote || !source->path || source->is_replaced)
            return RS_OK;
        return rs_fail(err, RS_EJOB, rs_element_where(remote), "remove it",
                       "<remote> applies only to a path that starts with https:// or sftp://");
    }
    const bool is_https = strncmp(source->path, "sftp:", strlen("sftp:")) != 0;
    const rs_status status = check_remote(source, remote, is_https, err);
    if (status != RS_OK)
        return status;
    const size_t length = rs_remote_path_length(source->path);
    source->remote = (rs_remote_spec){.query = source->path + length,
                                      .user = rs_element_raw(remote, "user"),
                                      .password = rs_element_raw(remote, "password"),
                                      .token = rs_element_raw(remote, "token"),
                                      .token_header = rs_element_raw(remote, "token-header"),
                                      .ca_file = rs_element_raw(remote, "ca-file"),
                                      .key_file = rs_element_raw(remote, "key-file"),
                                      .known_hosts = rs_element_raw(remote, "known-hosts"),
                                      .retries = rs_element_number(remote, "remote", "retries"),
                                      .timeout_s = rs_element_number(remote, "remote", "timeout")};
    source->path = rs_arena_copy(arena, source->path, length);
    source->downloads = rs_arena_array(arena, 1, sizeof *source->downloads);
    rs_arena_defer(arena, free_downloads, source->downloads);
    return RS_OK;
}

static int by_start(const void *left, const void *right)
{
    const rs_fixed_field *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static rs_status check_field(const rs_fixed_field *fields, size_t index, rs_error *err)
{
    const rs_fixed_field *field = &fields[index];
    for (const rs_fixed_field *other = fields; other < field; other++) {
        if (strcmp(other->name, field->name) == 0)
            return rs_fail(err, RS_EJOB, field->where, "rename one of them",
                           "two fields are named \"%s\"", field->name);
        if (other->start + other->width > field->start)
            return rs_fail(err, RS_EJOB, field->where,
                           "correct a start or a width; <derive> can take a part of a field",
                           "field \"%s\" (characters %zu to %zu) overlaps \"%s\" (%zu to %zu)",
                           field->name, field->start + 1, field->start + field->width, other->name,
                           other->start + 1, other->start + other->width);
    }
    return RS_OK;
}

rs_status rs_spec_build_fixed(rs_source_spec *source, const rs_element *element, rs_error *err)
{
    rs_fixed_field *fields = NULL;
    size_t count = 0;
    for (const rs_element *e = rs_element_child(element, "field"); e;
         e = rs_element_next(e, "field")) {
        const rs_fixed_field field = {rs_element_where(e), rs_element_raw(e, "name"),
                                      rs_element_number(e, "field", "start") - 1,
                                      rs_element_number(e, "field", "width")};
        if (!field.name || field.start == SIZE_MAX || !field.width)
            continue;
        fields = rs_arena_append(&element->job->arena, fields, count, sizeof *fields);
        fields[count++] = field;
    }
    if (count)
        qsort(fields, count, sizeof *fields, by_start);
    source->fixed = fields;
    source->fixed_count = count;
    source->skip_lines = rs_element_number(element, "source", "skip-lines");
    rs_status status = RS_OK;
    for (size_t i = 0; status == RS_OK && i < count; i++)
        status = check_field(fields, i, err);
    return status;
}

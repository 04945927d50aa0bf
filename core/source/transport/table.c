/* The list of transports. */
#include "base/text.h"
#include "job/paths.h"
#include "source/transport/transport.h"

static const rs_transport *const transports[] = {&rs_local_transport, &rs_https_transport,
                                                 &rs_sftp_transport};

rs_status rs_transport_find(const rs_transport **out, const char *path, rs_error *err)
{
    const rs_text scheme = {path, rs_path_is_url(path) ? strcspn(path, ":") : 0};
    for (size_t i = 0; i < RS_COUNT(transports); i++) {
        *out = transports[i];
        if (rs_text_equal(scheme, rs_text_of(transports[i]->scheme)))
            return RS_OK;
    }
    return rs_fail(err, RS_EJOB, path, "use https:// or sftp://, or fetch the file first",
                   "a source cannot be read over \"%.*s\"", (int)scheme.length, scheme.bytes);
}

void rs_file_list_add(rs_file_list *list, const char *path, rs_arena *arena)
{
    list->paths = rs_arena_append(arena, list->paths, list->count, sizeof path);
    list->paths[list->count++] = path;
}

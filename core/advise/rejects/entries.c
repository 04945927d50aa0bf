/* Read rejects files, and write a list's rows as one, so that they are read just as a run would. */
#include "advise/rejects/list.h"

#include "base/monitor.h"
#include "scratch/spool.h"
#include "source/stream.h"

#include <unistd.h>

enum { BLOCK_ROWS = 1024 };

const char *rs_reject_list_extension(const rs_reject_list *list)
{
    return rs_format_of(list->context->spec->source.type)->rejects->extension;
}

static rs_source_spec spec_for(const rs_source_spec *own, const char *path)
{
    return (rs_source_spec){.where = own->where,
                            .type = rs_source_has(own->type, RS_IS_DOCUMENT) ? own->type
                                                                             : RS_SOURCE_CSV,
                            .path = path,
                            .is_replaced = true,
                            .home = own->home,
                            .nulls = own->nulls,
                            .null_count = own->null_count,
                            .record = own->record};
}

rs_status rs_reject_list_read(rs_reject_list *list, const char *path, rs_monitor *monitor,
                              rs_reject_visit_fn *visit, void *context, rs_error *err)
{
    const rs_source_spec spec = spec_for(&list->context->spec->source, path);
    const rs_source_options options = {.shape = &list->context->spec->shape,
                                       .keeps_place = list->context->uses & RS_USES_PLACE,
                                       .monitor = monitor};
    rs_source *source = NULL;
    rs_block block = {0};
    rs_status status = rs_source_open(&source, &spec, &options, err);
    while (status == RS_OK && (status = rs_source_next(source, &block, BLOCK_ROWS, err)) == RS_OK) {
        status = rs_source_describe(source)->is_rejects
                     ? rs_monitor_check(monitor, err)
                     : rs_fail(err, RS_EDATA, path, NULL, "this is not a rejects file");
        for (size_t i = 0; status == RS_OK && i < block.count; i++)
            status = visit(context, source, &block.records[i], err);
    }
    rs_arena_free(&block.arena);
    rs_source_close(source);
    return status == RS_DONE ? RS_OK : status;
}

rs_reject_rows rs_reject_list_pick(rs_reject_list *list, rs_reject_rows rows,
                                   const rs_reject_group *group)
{
    rs_reject_rows picked = {rs_arena_take(&list->passing, rows.count * sizeof(rs_reject_row *)),
                             0};
    for (size_t i = 0; i < rows.count; i++)
        if (rows.at[i]->group == group && !rows.at[i]->public.dropped)
            picked.at[picked.count++] = rows.at[i];
    return picked;
}

rs_status rs_reject_list_write(const char **path, rs_reject_list *list, rs_reject_rows rows,
                               rs_error *err)
{
    const rs_reject_group *group = rows.at[0]->group;
    const char *extension = rs_reject_list_extension(list);
    char *name = rs_arena_format(&list->passing, "%s/edited-rejects-XXXXXX%s", rs_scratch_folder(),
                                 extension);
    const int fd = mkstemps(name, (int)strlen(extension));
    if (fd < 0)
        return rs_fail_errno(err, RS_EIO, rs_scratch_folder(), "make a temporary file");
    rs_buffer text = {0};
    rs_buffer_add(&text, group->head.bytes, group->head.length);
    for (size_t i = 0; i < rows.count; i++)
        rs_buffer_add(&text, rows.at[i]->entry.bytes, rows.at[i]->entry.length);
    rs_buffer_add(&text, group->tail.bytes, group->tail.length);
    const bool written = rs_write_all(fd, rs_buffer_view(&text));
    rs_buffer_free(&text);
    *path = name;
    if (close(fd) == 0 && written)
        return RS_OK;
    const rs_status status = rs_fail_errno(err, RS_EIO, name, "write a temporary file");
    unlink(name);
    return status;
}

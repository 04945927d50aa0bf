/* Read the source for the values behind its checksums. */
#include "engine/run/originals.h"

#include "base/monitor.h"
#include "engine/transform/compare.h"
#include "engine/transform/lookup.h"

#include <sys/stat.h>

enum { BLOCK_ROWS = 1024 };

static rs_status add_record(rs_keymap *originals, const rs_record *record, rs_converter *converter,
                            rs_error *err)
{
    const rs_binding *root = converter->context->root;
    rs_row row = {.record = record};
    const rs_status status = rs_row_prepare(&row, converter, false, err);
    if (status != RS_OK || row.decided || row.flow == RS_FLOW_DELETE)
        return status;
    const rs_digest digest = rs_entry_checksum(&row.entry, converter);
    char hex[RS_DIGEST_HEX];
    rs_digest_to_text(hex, &digest);
    converter->scratch.length = 0;
    for (size_t i = 0; i < root->checksum_count; i++)
        rs_value_pack(&converter->scratch, &row.entry.values[root->checksum_order[i]]);
    return rs_keymap_put(originals, rs_key_of((rs_text){hex, sizeof hex}),
                         rs_buffer_view(&converter->scratch), err);
}

static rs_status add_records(rs_keymap *originals, rs_context *context, rs_lookups *lookups,
                             rs_error *err)
{
    rs_block block = {0};
    rs_converter converter;
    rs_converter_init(&converter, context);
    converter.scope.arena = &block.arena;
    rs_lookups_serve(lookups, &converter.scope);
    rs_status status = RS_OK;
    while (status == RS_OK) {
        status = rs_source_next(context->source, &block, BLOCK_ROWS, err);
        for (size_t i = 0; status == RS_OK && i < block.count; i++)
            status = add_record(originals, &block.records[i], &converter, err);
        if (status == RS_OK)
            status = rs_monitor_check(context->options.monitor, err);
    }
    rs_converter_free(&converter);
    rs_arena_free(&block.arena);
    return status == RS_DONE ? RS_OK : status;
}

static bool is_pipe(const char *path)
{
    struct stat about;
    return path && (strcmp(path, "-") == 0 || (stat(path, &about) == 0 && !S_ISREG(about.st_mode)));
}

rs_status rs_originals_read(rs_keymap *originals, rs_context *context, rs_error *err)
{
    /* It could keep us waiting, and its rows are meant for a run. */
    if (is_pipe(context->spec->source.path))
        return rs_fail(err, RS_EJOB, context->spec->source.where, NULL, "the source is not a file");
    rs_state *state = rs_state_new(context->store);
    rs_lookups *lookups = NULL;
    rs_status status = rs_context_open_source(context, err);
    if (status == RS_OK)
        status = rs_lookups_open(&lookups, context, state, err);
    if (status == RS_OK)
        status = add_records(originals, context, lookups, err);
    rs_lookups_close(lookups);
    rs_state_free(state);
    return status;
}

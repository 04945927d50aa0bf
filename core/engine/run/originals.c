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
    const rs_binding *root = converter->setup->root;
    rs_row row = {.record = record};
    const rs_status status = rs_row_prepare(&row, converter, false, err);
    if (status != RS_OK || row.decided || row.flow == RS_FLOW_DELETE)
        return status;
    const rs_digest digest = rs_entry_checksum(&row.entry, converter);
    char hex[RS_DIGEST_HEX];
    rs_digest_spell(hex, &digest);
    converter->scratch.length = 0;
    for (size_t i = 0; i < root->sum_count; i++)
        rs_value_pack(&converter->scratch, &row.entry.values[root->sum_order[i]]);
    return rs_keymap_put(originals, rs_key_of((rs_text){hex, sizeof hex}),
                         rs_buffer_view(&converter->scratch), err);
}

static rs_status add_records(rs_keymap *originals, rs_setup *setup, rs_lookups *lookups,
                             rs_error *err)
{
    rs_block block = {0};
    rs_converter converter;
    rs_converter_init(&converter, setup);
    converter.scope.arena = &block.arena;
    rs_lookups_serve(lookups, &converter.scope);
    rs_status status = RS_OK;
    while (status == RS_OK) {
        status = rs_source_next(setup->source, &block, BLOCK_ROWS, err);
        for (size_t i = 0; status == RS_OK && i < block.count; i++)
            status = add_record(originals, &block.records[i], &converter, err);
        if (status == RS_OK)
            status = rs_monitor_check(setup->options.monitor, err);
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

rs_status rs_originals_read(rs_keymap *originals, rs_setup *setup, rs_error *err)
{
    /* It could keep us waiting, and its rows are meant for a run. */
    if (is_pipe(setup->spec->source.path))
        return rs_fail(err, RS_EJOB, setup->spec->source.where, NULL, "the source is not a file");
    rs_state *state = rs_state_new(setup->store);
    rs_lookups *lookups = NULL;
    rs_status status = rs_setup_open_source(setup, err);
    if (status == RS_OK)
        status = rs_lookups_open(&lookups, setup, state, err);
    if (status == RS_OK)
        status = add_records(originals, setup, lookups, err);
    rs_lookups_close(lookups);
    rs_state_free(state);
    return status;
}

/* Parse a block of JSON Lines on any thread, after the reader has only cut them apart. */
#include "source/json/lines.h"

#include "base/bounds.h"
#include "source/cells.h"
#include "source/document/document.h"
#include "source/document/outline.h"
#include "value/json.h"

static size_t count_of(rs_text text, char wanted)
{
    size_t count = 0;
    const char *end = text.bytes + text.length;
    for (const char *at = text.bytes; (at = memchr(at, wanted, (size_t)(end - at))); at++)
        count++;
    return count;
}

bool rs_json_may_pass_limit(rs_text line)
{
    return line.length >= RS_MOST_NODES ||
           (line.length > RS_MAX_FIELDS && count_of(line, ':') > RS_MAX_FIELDS) ||
           count_of(line, '{') + count_of(line, '[') > RS_MAX_DEPTH;
}

bool rs_json_spoil(rs_record *record, const rs_layout *layout, const char *trouble, rs_arena *arena)
{
    if (trouble || record->raw.bytes[0] != '{')
        rs_record_spoil(record, layout, trouble ? "malformed JSON" : "not a JSON object", trouble,
                        arena);
    return record->malformed != NULL;
}

static bool parse_line(rs_record *record, rs_document *document, const rs_shape *shape,
                       rs_arena *arena)
{
    rs_json_parser parser = {.tree = &document->tree, .arena = arena};
    const char *trouble = rs_json_parse_whole(&parser, record->raw);
    assert(!parser.past_limit);
    if (rs_json_spoil(record, record->origin->layout, trouble, arena)) {
        record->item.parts = rs_arena_array(arena, shape->part_count, sizeof(rs_part));
        return false;
    }
    document->json = record->raw;
    record->item = rs_document_item(document, arena);
    return true;
}

static bool has_null(const rs_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->nodes[i].value.kind == RS_NULL)
            return true;
    return false;
}

/* A record that adds nothing to the outline of its block adds nothing to that of the source. */
void rs_json_parse_lines(rs_block *block, const rs_shape *shape)
{
    rs_document document = {.routes = block->records->origin->layout->routes};
    rs_outline *seen = rs_outline_new();
    bool build_is_known = false; /* Records built like the last can add nothing. */
    block->adds_paths = rs_arena_array(&block->arena, block->count, sizeof *block->adds_paths);
    for (size_t i = 0; i < block->count; i++) {
        rs_record *record = &block->records[i];
        if (record->malformed || !parse_line(record, &document, shape, &block->arena) ||
            (build_is_known && !document.is_built_anew))
            continue;
        block->adds_paths[i] = rs_outline_is_full(seen) || rs_outline_add(seen, &document.tree);
        build_is_known = !has_null(&document.tree);
    }
    rs_outline_free(seen);
    rs_document_close(&document);
}

void rs_json_outline_lines(rs_outline *outline, rs_block *block)
{
    rs_tree tree = {0};
    for (size_t i = 0; i < block->count && !rs_outline_is_full(outline); i++) {
        if (block->adds_paths[i]) {
            rs_json_parser parser = {.tree = &tree, .arena = &block->arena};
            rs_json_parse_whole(&parser, block->records[i].raw);
            rs_outline_add(outline, &tree);
        } else if (!block->records[i].malformed) {
            rs_outline_pass(outline);
        }
    }
    free(tree.nodes);
}

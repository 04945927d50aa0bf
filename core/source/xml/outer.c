/* A file is read once and its records are handed on as they end, so a path such as ../ID can find
 * only what came before. That goes into each record as a part called RS_OUTER_FIELD, whose own
 * last part is the same for the next element out. Rejects thus carry it with them. */
#include "source/xml/outer.h"

#include "base/text.h"
#include "source/xml/events.h"

static size_t record_depth(const rs_outer *outer)
{
    return outer->reader->layout.record_steps.count - 1;
}

rs_status rs_outer_check(const rs_outer *outer, rs_error *err)
{
    return rs_document_check_reaches(outer->document, &outer->reader->layout.record_steps,
                                     record_depth(outer), err);
}

/* The path that wants `name` from the element at `depth`, or NULL. */
static const rs_reach *reach_for(const rs_outer *outer, size_t depth, bool is_attribute,
                                 const char *name)
{
    for (const rs_reach *reach = outer->document->reaches; reach; reach = reach->next) {
        const rs_text wanted = rs_text_trim(reach->name);
        const size_t mark = wanted.length && wanted.bytes[0] == '@';
        if (reach->levels == record_depth(outer) - depth && mark == is_attribute &&
            rs_field_alike((rs_text){wanted.bytes + mark, wanted.length - mark}, rs_text_of(name)))
            return reach;
    }
    return NULL;
}

void rs_outer_enclose(rs_outer *outer, const rs_tag *tag)
{
    rs_buffer *kept = &outer->kept[tag->depth];
    kept->length = 0;
    outer->has_record[tag->depth] = false;
    rs_events_start(kept, &(rs_tag){.prefix = "", .name = RS_OUTER_FIELD});
    for (size_t i = tag->declaration_count; i < tag->attribute_count; i++)
        if (reach_for(outer, tag->depth, true, tag->attributes[i].name))
            rs_events_attribute(kept, &tag->attributes[i]);
}

static rs_status check_size(const rs_outer *outer, uint64_t line, rs_error *err)
{
    if (outer->part->length > RS_MAX_RECORD_BYTES)
        return rs_fail_too_large(err, outer->reader->name, line);
    return RS_OK;
}

rs_status rs_outer_start(rs_outer *outer, const rs_tag *tag, bool beside, uint64_t line,
                         rs_error *err)
{
    const rs_reach *reach =
        beside && tag->depth ? reach_for(outer, tag->depth - 1, false, tag->name) : NULL;
    if (reach && outer->has_record[tag->depth - 1]) {
        rs_error_set(err, RS_EDATA, NULL,
                     "make the enclosing element the record, and the present one a <child>",
                     "<%s> comes after a record that needs it for the path \"%s\"", tag->name,
                     reach->path);
        rs_error_locate(err, outer->reader->name, line);
        return RS_EDATA;
    }
    if (reach) {
        outer->part = &outer->kept[tag->depth - 1];
        outer->part_depth = tag->depth;
    }
    if (!outer->part)
        return RS_OK;
    rs_events_start(outer->part, tag);
    return check_size(outer, line, err);
}

rs_status rs_outer_text(rs_outer *outer, rs_text piece, bool continues, uint64_t line,
                        rs_error *err)
{
    if (!outer->part)
        return RS_OK;
    rs_events_text(outer->part, piece, continues);
    return check_size(outer, line, err);
}

void rs_outer_end(rs_outer *outer, size_t depth)
{
    if (outer->part)
        rs_events_end(outer->part);
    if (depth == outer->part_depth)
        outer->part = NULL;
}

void rs_outer_add(rs_buffer *events, rs_outer *outer)
{
    size_t levels = 0;
    for (const rs_reach *reach = outer->document->reaches; reach; reach = reach->next)
        levels = rs_max(levels, reach->levels);
    for (size_t level = 1; level <= levels; level++) {
        const size_t depth = record_depth(outer) - level;
        rs_buffer_add(events, outer->kept[depth].bytes, outer->kept[depth].length);
        outer->has_record[depth] = true;
    }
    for (; levels; levels--)
        rs_events_end(events);
}

void rs_outer_free(rs_outer *outer)
{
    for (size_t i = 0; i < RS_COUNT(outer->kept); i++)
        rs_buffer_free(&outer->kept[i]);
}

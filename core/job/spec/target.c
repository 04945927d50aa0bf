/* Build the spec of a job's <target>: its tables, mappings and options. */
#include "base/text.h"
#include "job/paths.h"
#include "job/spec/build.h"

static rs_conversion conversion(const rs_spec *spec, const rs_element *map)
{
    const char *path = spec->source.path;
    rs_option *options = rs_element_array(map, "option", sizeof *options);
    size_t count = 0;
    for (const rs_element *option = map->first; option; option = option->next)
        options[count++] =
            (rs_option){rs_element_raw(option, "label"), rs_element_raw(option, "value")};
    const char *zone = rs_element_raw(map, "zone");
    return (rs_conversion){
        .type = (rs_type)(rs_element_rank(map, "type") + 1),
        .format = rs_element_raw(map, "format"),
        .decimal = rs_element_says(map, "decimal", ".") ? NULL : rs_element_raw(map, "decimal"),
        .grouping = rs_element_raw(map, "grouping"),
        .currency = rs_element_raw(map, "currency"),
        .negative = (rs_negative)rs_element_rank(map, "negative"),
        .guarded = rs_element_says(map, "guarded", "yes"),
        .zone_name = zone,
        .zone = zone ? rs_zone_load(zone, &map->job->arena) : NULL,
        .repeated_hour = (rs_repeated_hour)rs_element_rank(map, "repeated-hour"),
        .options = count ? options : NULL,
        .option_count = count,
        .folder = path ? rs_path_folder(&map->job->arena, path) : spec->folder,
    };
}

static rs_map_spec build_map(const rs_spec *spec, const rs_element *map, rs_shape *shape)
{
    const char *alternate = rs_element_raw(map, "alternate");
    return (rs_map_spec){
        .where = rs_element_where(map),
        .to = rs_element_raw(map, "to"),
        .alternate = alternate ? alternate : rs_element_raw(map, "to"),
        .value = map->expr ? rs_spec_expression(spec, map, shape)
                           : rs_spec_field(spec, map, "from", shape),
        .conversion = conversion(spec, map),
        .fallback = rs_element_raw(map, "default"),
        .empty = (rs_empty)rs_element_rank(map, "empty"),
        .checksum = rs_element_says(map, "checksum", "yes"),
        .update = rs_element_says(map, "update", "yes"),
        .must_find = rs_element_says(map, "not-found", "reject"),
        .creates = rs_element_says(map, "create", "yes"),
    };
}

static void build_table(const rs_spec *spec, rs_table_spec *table, const rs_element *element,
                        rs_shape *shape)
{
    const rs_element *match = rs_element_child(element, "match");
    *table = (rs_table_spec){
        .where = rs_element_where(element),
        .table = rs_element_raw(element, "table"),
        .match_where = rs_element_where(match ? match : element),
        .match = rs_spec_expression(spec, match, shape),
        .match_empty_key = rs_element_says(match, "empty-key", "match"),
        .maps = rs_element_array(element, "map", sizeof *table->maps),
        .links = rs_element_array(element, "link", sizeof *table->links),
        .history = rs_element_is(element, "child") && rs_element_says(element, "history", "yes"),
        .children = rs_element_array(element, "child", sizeof *table->children),
    };
    shape->parts = rs_element_array(element, "child", sizeof *shape->parts);
    for (const rs_element *e = element->first; e; e = e->next) {
        if (rs_element_is(e, "map")) {
            table->maps[table->map_count++] = build_map(spec, e, shape);
        } else if (rs_element_is(e, "link")) {
            table->links[table->link_count++] = (rs_link_spec){
                rs_element_where(e), rs_element_raw(e, "parent"), rs_element_raw(e, "to")};
        } else if (rs_element_is(e, "child")) {
            rs_shape *part = &shape->parts[shape->part_count++];
            part->each = rs_element_raw(e, "each");
            build_table(spec, &table->children[table->child_count++], e, part);
        }
    }
}

static const rs_missing_spec *build_missing(const rs_element *element)
{
    if (!element)
        return NULL;
    rs_missing_spec *missing = rs_arena_take(&element->job->arena, sizeof *missing);
    *missing = (rs_missing_spec){
        .where = rs_element_where(element),
        .mark = rs_element_says(element, "action", "mark"),
        .close = rs_element_says(element, "action", "close"),
        .formula = element->mark,
        .column = rs_element_raw(element, "column"),
        .value = rs_element_raw(element, "value"),
        .scope = element->expr,
        .limit = rs_element_limit(element, "limit"),
    };
    return missing;
}

static const rs_versions_spec *build_versions(const rs_spec *spec, const rs_element *element,
                                              rs_shape *shape)
{
    if (!element)
        return NULL;
    rs_versions_spec *versions = rs_arena_take(&element->job->arena, sizeof *versions);
    *versions = (rs_versions_spec){
        .where = rs_element_where(element),
        .start_column = rs_element_raw(element, "start-column"),
        .end_column = rs_element_raw(element, "end-column"),
        .current_column = rs_element_raw(element, "current-column"),
        .open_end = rs_element_raw(element, "open-end"),
        .at = rs_spec_expression(spec, element, shape),
    };
    return versions;
}

/* A row that returns loses its mark as any column is updated: by a mapping. The mark has cleared
 * its checksum, so the column need only be compared where checksums are not. */
static void map_mark_to_null(rs_spec *spec, rs_arena *arena)
{
    const rs_missing_spec *missing = spec->missing;
    rs_table_spec *target = &spec->target;
    for (size_t i = 0; i < target->map_count; i++)
        if (rs_name_alike(target->maps[i].to, missing->column))
            return;
    target->maps[target->map_count++] = (rs_map_spec){
        .where = missing->where,
        .to = missing->column,
        .alternate = missing->column,
        .value = rs_arena_array(arena, 1, sizeof(rs_expr)),
        .checksum = spec->compare == RS_COMPARE_FIELDS,
        .update = true,
        .must_find = true,
    };
}

void rs_spec_build_target(rs_spec *spec, const rs_element *target)
{
    const rs_element *match = rs_element_child(target, "match");
    build_table(spec, &spec->target, target, &spec->shape);
    spec->mode = rs_element_rank(target, "mode") < 0 ? RS_MODE_UPDATE
                                                     : (rs_mode)rs_element_rank(target, "mode");
    spec->replaces = rs_element_says(target, "mode", "replace");
    if (spec->replaces)
        spec->mode = RS_MODE_APPEND;
    spec->versions = build_versions(spec, rs_element_child(target, "versions"), &spec->shape);
    spec->compare = (rs_compare)rs_element_rank(target, "compare");
    spec->multi_match = (rs_multi_match)rs_element_rank(target, "multi-match");
    spec->no_checksum_column = rs_element_says(target, "checksum-column", "none");
    if (!spec->no_checksum_column)
        spec->checksum_column = rs_element_raw(target, "checksum-column");
    spec->alternate_table = rs_element_raw(target, "alternate-table");
    spec->reuse_pending = rs_element_says(target, "reuse-pending", "yes");
    spec->by_request_id = rs_element_says(match, "by", "request-id");
    if (rs_element_raw(match, "prefix"))
        spec->id_prefix = rs_element_raw(match, "prefix");
    spec->flow = rs_spec_expression(spec, rs_element_child(target, "flow"), &spec->shape);
    spec->missing = build_missing(rs_element_child(target, "missing"));
    if (spec->versions && spec->compare == RS_COMPARE_CHECKSUM)
        spec->compare = RS_COMPARE_FIELDS;
    if (spec->missing && spec->missing->formula)
        map_mark_to_null(spec, &target->job->arena);
    spec->xrefs = rs_element_array(target, "xref", sizeof *spec->xrefs);
    for (const rs_element *e = rs_element_child(target, "xref"); e; e = rs_element_next(e, "xref"))
        spec->xrefs[spec->xref_count++] = (rs_xref_spec){
            .where = rs_element_where(e),
            .label = rs_element_raw(e, "label"),
            .from = rs_spec_field(spec, e, "from", &spec->shape),
            .side = (rs_side)(rs_element_rank(e, "side") + 1),
        };
}

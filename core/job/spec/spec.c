/* Turn a resolved job's tree into the typed spec that the engine runs. */
#include "job/spec.h"

#include "base/bounds.h"
#include "base/text.h"
#include "job/derives.h"
#include "job/paths.h"
#include "job/resolve.h"
#include "job/source_files.h"

/* An absent element has its settings' defaults, so each of these is given the element's name. */
static const char *text_or_default(const rs_element *element, const char *type, const char *setting)
{
    return element ? rs_element_value(element, setting) : rs_setting_find(type, setting)->fallback;
}

static uint64_t number(const rs_element *element, const char *type, const char *setting)
{
    const char *text = text_or_default(element, type, setting);
    return text ? strtoull(text, NULL, 10) : 0;
}

static bool says(const rs_element *element, const char *setting, const char *value)
{
    return rs_text_equal(rs_text_of(rs_element_value(element, setting)), rs_text_of(value));
}

/* The place of the setting's value among its choices; -1 if it has no value. */
static int rank(const rs_element *element, const char *setting)
{
    return rs_choice_rank(rs_setting_find(rs_element_name(element), setting),
                          rs_element_value(element, setting));
}

static rs_limit limit(const rs_element *element, const char *setting)
{
    const char *text = rs_element_value(element, setting);
    return text ? (rs_limit){true, strchr(text, '%'), rs_limit_amount(text)} : (rs_limit){0};
}

/* Zeroed room for an item for each child called `name`, and for one more. */
static void *room_for(const rs_element *parent, const char *name, size_t size)
{
    size_t count = 0;
    for (const rs_element *e = rs_element_child(parent, name); e; e = rs_element_next(e, name))
        count++;
    return rs_arena_array(&parent->job->arena, count + 1, size);
}

typedef struct {
    rs_shape *shape;
    const rs_element *user;
    rs_taking taking;
} binding;

/* A field past the limit still counts, so that the spec's check finds it, but is not searched. */
static void bind_field(rs_expr *node, const binding *bound)
{
    rs_shape *shape = bound->shape;
    for (node->slot = 0; node->slot < shape->field_count; node->slot++)
        if (node->slot == RS_MAX_FIELDS || (strcmp(shape->fields[node->slot], node->name) == 0 &&
                                            shape->takings[node->slot] == bound->taking))
            return;
    rs_arena *arena = &bound->user->job->arena;
    shape->fields = rs_arena_append(arena, shape->fields, node->slot, sizeof *shape->fields);
    shape->wheres = rs_arena_append(arena, shape->wheres, node->slot, sizeof *shape->wheres);
    shape->takings = rs_arena_append(arena, shape->takings, node->slot, sizeof *shape->takings);
    shape->takings[node->slot] = bound->taking;
    shape->fields[node->slot] = node->name;
    shape->wheres[shape->field_count++] = rs_element_where(bound->user);
}

/* The tree of a derived field is bound once, and not by those that use it. */
static void bind_fields(rs_expr *expr, const binding *bound)
{
    if (expr->op == RS_OP_FIELD)
        bind_field(expr, bound);
    for (size_t i = 0; expr->op != RS_OP_DERIVED && i < expr->arg_count; i++)
        bind_fields(expr->args[i], bound);
}

/* The element's expression, with its fields given slots; NULL if it has none. */
static rs_expr *expression(const rs_spec *spec, const rs_element *element, rs_shape *shape)
{
    if (!element || !element->expr)
        return NULL;
    rs_derives_link(spec, element->expr);
    bind_fields(element->expr, &(binding){shape, element, RS_TAKE_VALUE});
    return element->expr;
}

/* The field that a setting names, as an expression; NULL if it is not stated. */
static rs_expr *field(const rs_spec *spec, const rs_element *element, const char *setting,
                      rs_shape *shape)
{
    const char *name = rs_element_raw(element, setting);
    if (!name)
        return NULL;
    rs_expr *expr = rs_arena_array(&element->job->arena, 1, sizeof *expr);
    *expr = (rs_expr){.op = RS_OP_FIELD, .name = name};
    const bool is_whole = rs_element_is(element, "map") && says(element, "type", "json") &&
                          says(rs_element_child(element->job->root, "source"), "type", "json");
    rs_derives_link(spec, expr);
    bind_fields(expr, &(binding){shape, element, is_whole ? RS_TAKE_JSON : RS_TAKE_VALUE});
    return expr;
}

static void add_connection(rs_spec *spec, const rs_element *element)
{
    const char *name = rs_element_raw(element, "name");
    spec->connections[spec->connection_count++] = (rs_connection_spec){
        .where = rs_element_where(element),
        .name = name && *name ? name : NULL,
        .url = rs_element_raw(element, "url"),
        .max_active = number(element, "connection", "max-active"),
        .max_idle = number(element, "connection", "max-idle"),
    };
}

static void build_connections(rs_spec *spec, const rs_job *job)
{
    const rs_element *target = rs_job_target_connection(job);
    spec->connections = room_for(job->root, "connection", sizeof *spec->connections);
    if (target)
        add_connection(spec, target);
    else
        spec->connection_count++;
    for (const rs_element *e = job->root->first; e; e = e->next)
        if (rs_element_is(e, "connection") && e != target)
            add_connection(spec, e);
}

static void split_nulls(rs_source_spec *source, rs_arena *arena, const char *nulls)
{
    char *rest = rs_arena_strdup(arena, nulls);
    while (rest) {
        source->nulls = rs_arena_append(arena, source->nulls, source->null_count, sizeof rest);
        source->nulls[source->null_count++] = strsep(&rest, "|");
    }
}

static rs_status build_row(rs_source_spec *source, rs_value *cells, const rs_element *row,
                           rs_error *err)
{
    size_t count = 0;
    for (const rs_element *cell = row->first; cell; cell = cell->next, count++)
        if (count < source->name_count)
            cells[count] = rs_value_string(rs_element_raw(cell, "value"));
    if (count == source->name_count)
        return RS_OK;
    return rs_fail(err, RS_EJOB, rs_element_where(row), "write <cell/> for a NULL",
                   "this row has %zu cells, but there are %zu fields", count, source->name_count);
}

static rs_status build_rows(rs_source_spec *source, const rs_element *element, rs_error *err)
{
    rs_arena *arena = &element->job->arena;
    source->path = element->job->path ? element->job->path : "job";
    source->names = room_for(element, "field", sizeof *source->names);
    for (const rs_element *e = rs_element_child(element, "field"); e;
         e = rs_element_next(e, "field"))
        source->names[source->name_count++] = rs_element_raw(e, "name");
    if (source->name_count == 0)
        return rs_fail(err, RS_EJOB, source->where, NULL, "a rows source needs a <field>");
    uint64_t *lines = room_for(element, "row", sizeof *lines);
    rs_value *cells = NULL;
    rs_status status = RS_OK;
    for (const rs_element *row = rs_element_child(element, "row"); row && status == RS_OK;
         row = rs_element_next(row, "row"), source->row_count++) {
        cells =
            rs_arena_append(arena, cells, source->row_count, source->name_count * sizeof *cells);
        lines[source->row_count] = row->line ? row->line : source->row_count + 1;
        status = build_row(source, cells + source->row_count * source->name_count, row, err);
    }
    source->cells = cells;
    source->lines = lines;
    return status;
}

static rs_status build_source(rs_spec *spec, const rs_element *element, rs_error *err)
{
    rs_source_spec *source = &spec->source;
    *source = (rs_source_spec){
        .where = rs_element_where(element),
        .type = (rs_source_type)rank(element, "type"),
        .path = rs_element_raw(element, "path"),
        .files = (rs_files)(rank(element, "files") + 1),
        .is_replaced = element->job->source != NULL,
        .member = rs_element_raw(element, "member"),
        .once = says(element, "once", "yes"),
        .archive = rs_element_raw(element, "archive"),
        .separator =
            says(element, "separator", "tab") ? "\t" : rs_element_raw(element, "separator"),
        .quote = says(element, "quote", "none") ? "" : rs_element_raw(element, "quote"),
        .header = says(element, "header", "no") ? RS_HEADER_NONE
                                                : (int64_t)number(element, "source", "header"),
        .encoding = rs_element_raw(element, "encoding"),
        .keep_spaces = says(element, "trim", "no"),
        .ignore = rs_element_raw(element, "ignore"),
        .footer = rs_element_raw(element, "footer"),
        .columns = (size_t)number(element, "source", "columns"),
        .pads_short_rows = says(element, "short-rows", "pad"),
        .skips_repeated_header = says(element, "repeated-header", "skip"),
        .sheet = rs_element_raw(element, "sheet"),
        .record = rs_element_raw(element, "record"),
        .table = rs_element_raw(element, "table"),
        .query = rs_element_raw(element, RS_CONTENT),
        .qualification = element->expr,
        .uses_queried = element->queried != 0,
    };
    if (rs_expr_uses(source->qualification) & ~(unsigned)RS_USES_COLUMN)
        return rs_fail(err, RS_EJOB, source->where, "put the rest in a <filter>",
                       "a source's qualification may use only the form's 'fields', constants and "
                       "variables");
    split_nulls(source, &element->job->arena, rs_element_raw(element, "null"));
    if (source->type == RS_SOURCE_ROWS)
        return build_rows(source, element, err);
    if (rs_source_has(source->type, RS_IS_FILE)) {
        const rs_status status = rs_spec_build_remote(source, element, err);
        const bool is_fixed = source->type == RS_SOURCE_FIXED;
        return status == RS_OK && is_fixed ? rs_spec_build_fixed(source, element, err) : status;
    }
    const char *name = rs_element_raw(element, "connection");
    if (source->type == RS_SOURCE_SQL &&
        !(source->connection = rs_spec_connection(spec, name ? name : "")))
        return rs_spec_no_connection(spec, name, source->where, err);
    return RS_OK;
}

static rs_conversion conversion(const rs_spec *spec, const rs_element *map)
{
    const char *path = spec->source.path;
    rs_option *options = room_for(map, "option", sizeof *options);
    size_t count = 0;
    for (const rs_element *option = map->first; option; option = option->next)
        options[count++] =
            (rs_option){rs_element_raw(option, "label"), rs_element_raw(option, "value")};
    const char *zone = rs_element_raw(map, "zone");
    return (rs_conversion){
        .type = (rs_type)(rank(map, "type") + 1),
        .format = rs_element_raw(map, "format"),
        .decimal = says(map, "decimal", ".") ? NULL : rs_element_raw(map, "decimal"),
        .grouping = rs_element_raw(map, "grouping"),
        .currency = rs_element_raw(map, "currency"),
        .negative = (rs_negative)rank(map, "negative"),
        .guarded = says(map, "guarded", "yes"),
        .zone_name = zone,
        .zone = zone ? rs_zone_load(zone, &map->job->arena) : NULL,
        .repeated_hour = (rs_repeated_hour)rank(map, "repeated-hour"),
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
        .value = map->expr ? expression(spec, map, shape) : field(spec, map, "from", shape),
        .conversion = conversion(spec, map),
        .fallback = rs_element_raw(map, "default"),
        .empty = (rs_empty)rank(map, "empty"),
        .checksum = says(map, "checksum", "yes"),
        .update = says(map, "update", "yes"),
        .must_find = says(map, "not-found", "reject"),
        .creates = says(map, "create", "yes"),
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
        .match = expression(spec, match, shape),
        .match_empty_key = says(match, "empty-key", "match"),
        .maps = room_for(element, "map", sizeof *table->maps),
        .links = room_for(element, "link", sizeof *table->links),
        .history = rs_element_is(element, "child") && says(element, "history", "yes"),
        .children = room_for(element, "child", sizeof *table->children),
    };
    shape->parts = room_for(element, "child", sizeof *shape->parts);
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
        .mark = says(element, "action", "mark"),
        .close = says(element, "action", "close"),
        .formula = element->mark,
        .column = rs_element_raw(element, "column"),
        .value = rs_element_raw(element, "value"),
        .scope = element->expr,
        .limit = limit(element, "limit"),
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
        .at = expression(spec, element, shape),
    };
    return versions;
}

static const rs_script_spec *build_scripts(const rs_element *parent, const char *name)
{
    const rs_script_spec *first = NULL, **end = &first;
    for (const rs_element *e = rs_element_child(parent, name); e; e = rs_element_next(e, name)) {
        rs_script_spec *script = rs_arena_take(&parent->job->arena, sizeof *script);
        *script = (rs_script_spec){rs_element_where(e), rs_element_raw(e, RS_CONTENT), NULL};
        *end = script;
        end = &script->next;
    }
    return first;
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

static void build_target(rs_spec *spec, const rs_element *target)
{
    const rs_element *match = rs_element_child(target, "match");
    build_table(spec, &spec->target, target, &spec->shape);
    spec->mode = rank(target, "mode") < 0 ? RS_MODE_UPDATE : (rs_mode)rank(target, "mode");
    spec->replaces = says(target, "mode", "replace");
    if (spec->replaces)
        spec->mode = RS_MODE_APPEND;
    spec->versions = build_versions(spec, rs_element_child(target, "versions"), &spec->shape);
    spec->compare = (rs_compare)rank(target, "compare");
    spec->multi_match = (rs_multi_match)rank(target, "multi-match");
    spec->no_checksum_column = says(target, "checksum-column", "none");
    if (!spec->no_checksum_column)
        spec->checksum_column = rs_element_raw(target, "checksum-column");
    spec->alternate_table = rs_element_raw(target, "alternate-table");
    spec->reuse_pending = says(target, "reuse-pending", "yes");
    spec->by_request_id = says(match, "by", "request-id");
    if (rs_element_raw(match, "prefix"))
        spec->id_prefix = rs_element_raw(match, "prefix");
    spec->flow = expression(spec, rs_element_child(target, "flow"), &spec->shape);
    spec->missing = build_missing(rs_element_child(target, "missing"));
    if (spec->versions && spec->compare == RS_COMPARE_CHECKSUM)
        spec->compare = RS_COMPARE_FIELDS;
    if (spec->missing && spec->missing->formula)
        map_mark_to_null(spec, &target->job->arena);
    spec->xrefs = room_for(target, "xref", sizeof *spec->xrefs);
    for (const rs_element *e = rs_element_child(target, "xref"); e; e = rs_element_next(e, "xref"))
        spec->xrefs[spec->xref_count++] = (rs_xref_spec){
            .where = rs_element_where(e),
            .label = rs_element_raw(e, "label"),
            .from = field(spec, e, "from", &spec->shape),
            .side = (rs_side)(rank(e, "side") + 1),
        };
}

static const rs_unique_spec *build_unique(const rs_spec *spec, const rs_element *element,
                                          rs_shape *shape)
{
    if (!element)
        return NULL;
    rs_unique_spec *unique = rs_arena_take(&element->job->arena, sizeof *unique);
    *unique = (rs_unique_spec){
        .where = rs_element_where(element),
        .keep_last = says(element, "keep", "last"),
        .keys = room_for(element, "key", sizeof *unique->keys),
        .per = field(spec, element, "per", shape),
    };
    for (const rs_element *key = element->first; key; key = key->next)
        unique->keys[unique->key_count++] = field(spec, key, "field", shape);
    return unique;
}

/* A job that is still being written goes without its derived fields if they do not fit together. */
static rs_status build_derives(rs_spec *spec, rs_job *job, bool partial, rs_error *err)
{
    const rs_status status = rs_derives_build(spec, job, err);
    for (const rs_element *e = rs_element_child(job->root, "derive"); e && status == RS_OK;
         e = rs_element_next(e, "derive"))
        bind_fields(e->expr, &(binding){&spec->shape, e, RS_TAKE_VALUE});
    return partial ? RS_OK : status;
}

static void build_rules(rs_spec *spec, const rs_element *root)
{
    spec->rules = room_for(root, "require", sizeof *spec->rules);
    for (const rs_element *e = rs_element_child(root, "require"); e;
         e = rs_element_next(e, "require"))
        spec->rules[spec->rule_count++] = (rs_rule_spec){
            .where = rs_element_where(e),
            .name = rs_element_raw(e, "name"),
            .test = expression(spec, e, &spec->shape),
            .otherwise = (rs_else)rank(e, "else"),
        };
}

static rs_guard_spec build_guard(const rs_element *element)
{
    if (!element)
        return (rs_guard_spec){0};
    return (rs_guard_spec){
        .where = rs_element_where(element),
        .min_rows = number(element, "guard", "min-rows"),
        .max_age = rs_element_raw(element, "max-age"),
        .max_updated = limit(element, "max-updated"),
    };
}

static void build_run_settings(rs_spec *spec, const rs_element *root)
{
    const rs_element *commit = rs_element_child(root, "commit");
    const rs_element *rejects = rs_element_child(root, "rejects");
    const rs_element *journal = rs_element_child(root, "journal");
    spec->commit = (rs_commit_spec){
        .where = rs_element_where(commit ? commit : root),
        .size = number(commit, "commit", "size"),
        .fallback = !says(commit, "fallback", "no"),
        .two_phase = says(commit, "two-phase", "yes"),
        .threads = number(commit, "commit", "threads"),
        .queue = number(commit, "commit", "queue"),
        .timeout_minutes = (unsigned)number(commit, "commit", "timeout"),
    };
    spec->guard = build_guard(rs_element_child(root, "guard"));
    spec->rejects_path = rs_element_raw(rejects, "path");
    spec->rejects_limit = limit(rejects, "limit");
    spec->before = build_scripts(root, "before");
    spec->after = build_scripts(root, "after");
    const rs_element *state = rs_element_child(root, "state");
    spec->state_where = state ? rs_element_where(state) : NULL;
    spec->state_path = rs_element_raw(state, "path");
    if (!spec->state_path)
        spec->state_path = rs_path_within(&root->job->arena, spec->folder,
                                          rs_setting_find("state", "path")->fallback);
    spec->journal_keep = journal ? number(journal, "journal", "keep") : 0;
}

static const char *job_name(rs_job *job)
{
    const char *name = rs_element_raw(job->root, "name");
    if (name && *name)
        return name;
    return job->path ? rs_path_stem(&job->arena, job->path) : "job";
}

static rs_status lacks(const rs_job *job, const char *what, const char *example, rs_error *err)
{
    return rs_fail(err, RS_EJOB, rs_element_where(job->root), example, "the job has no %s", what);
}

static rs_status build(rs_spec *spec, rs_job *job, bool partial, rs_error *err)
{
    const rs_element *source = rs_element_child(job->root, "source");
    const rs_element *target = rs_element_child(job->root, "target");
    *spec = (rs_spec){.name = job_name(job),
                      .path = job->path,
                      .folder = rs_job_folder(job),
                      .digest = rs_job_digest(job),
                      .id_prefix = ""};
    build_connections(spec, job);
    if (source && !partial && says(source, "type", "xml") && !rs_element_raw(source, "record"))
        return rs_fail(err, RS_EJOB, rs_element_where(source), NULL, "<source> needs \"record\"");
    if (!spec->connections->url && !partial)
        return lacks(job, "<connection> without a name, for its target",
                     "add <connection url=\"sqlite:PATH\"/>", err);
    if (!source && !partial)
        return lacks(job, "<source>", "add <source type=\"csv\" path=\"FILE\"/>", err);
    if (!target && !partial)
        return lacks(job, "<target>", "add <target table=\"NAME\">", err);
    rs_status status = source ? build_source(spec, source, err) : RS_OK;
    if (status == RS_OK)
        status = build_derives(spec, job, partial, err);
    if (target)
        build_target(spec, target);
    spec->filter = expression(spec, rs_element_child(job->root, "filter"), &spec->shape);
    build_rules(spec, job->root);
    spec->unique = build_unique(spec, rs_element_child(job->root, "unique"), &spec->shape);
    build_run_settings(spec, job->root);
    if (status == RS_OK)
        status = rs_spec_check_inputs(spec, err);
    if (status == RS_OK && !partial)
        status = rs_spec_build_variables(spec, job, err);
    return status == RS_OK && !partial ? rs_spec_check_target(spec, job, err) : status;
}

/* NULL if the job reads standard input, or lacks a variable for its own path. */
static const char *source_home(const rs_spec *spec, const rs_job *job, rs_arena *arena)
{
    rs_job *own = rs_job_copy(job);
    rs_job_use_source(own, NULL);
    const rs_element *source = rs_element_child(own->root, "source");
    char *path = rs_element_resolve(source, "path");
    const char *home = source && rs_element_why_not(source, "path") ? spec->folder : NULL;
    if (path && strcmp(path, "-") != 0)
        home = rs_path_is_url(path) ? spec->folder
                                    : rs_arena_strdup(arena, rs_path_folder(arena, path));
    free(path);
    rs_job_free(own);
    return home;
}

static rs_status new_spec(rs_spec **out, const rs_job *job, bool partial, rs_error *err)
{
    rs_spec *spec = rs_alloc(1, sizeof *spec);
    rs_job *resolved = NULL;
    rs_status status = rs_job_resolve(&resolved, job, partial, err);
    if (status == RS_OK)
        status = build(spec, resolved, partial, err);
    if (status == RS_OK && job->source)
        spec->source.home = source_home(spec, job, &resolved->arena);
    /* The spec points into the resolved job's memory, so it takes that over. */
    spec->arena = resolved->arena;
    resolved->arena = (rs_arena){0};
    rs_job_free(resolved);
    *out = status == RS_OK ? spec : NULL;
    if (status != RS_OK)
        rs_spec_free(spec);
    return status;
}

rs_status rs_spec_new(rs_spec **out, const rs_job *job, rs_error *err)
{
    return new_spec(out, job, false, err);
}

rs_status rs_spec_new_partial(rs_spec **out, const rs_job *job, rs_error *err)
{
    return new_spec(out, job, true, err);
}

void rs_spec_free(rs_spec *spec)
{
    if (!spec)
        return;
    rs_arena_free(&spec->arena);
    free(spec);
}

const rs_connection_spec *rs_spec_connection(const rs_spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->connection_count; i++) {
        const rs_connection_spec *connection = &spec->connections[i];
        if (connection->url && rs_text_equal(rs_text_of(connection->name), rs_text_of(name)))
            return connection;
    }
    return NULL;
}

rs_status rs_job_validate(const rs_job *job, rs_error *err)
{
    rs_spec *spec = NULL;
    const rs_status status = rs_spec_new(&spec, job, err);
    rs_spec_free(spec);
    return status;
}

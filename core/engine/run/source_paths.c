/* Notice that a JSON or XML feed has changed: it has no header to check the job's paths against. */
#include "engine/run/source_paths.h"

#include "base/bounds.h"
#include "base/text.h"
#include "job/paths.h"
#include "source/document/outline.h"
#include "source/document/paths.h"

#include <inttypes.h>

/* What these records have is what the job's author saw. */
enum { FIRST_RECORDS = 1000, LATE_PATHS_SHOWN = 8 };

typedef struct {
    rs_context *context;
    rs_path_use use;
    rs_error *err;
    bool only_inserts;  /* So no stored value can be lost. */
    bool finds_nothing; /* No record has any of the job's paths, as `err` says. */
    /* The first path whose renaming would lose stored data, and what it would lose. */
    rs_absence renamed;
    const char *where, *loss;
} search;

static rs_status note_value(void *found, const rs_value *row, rs_error *err)
{
    (void)err;
    *(bool *)found = row->kind != RS_NULL;
    return row->kind == RS_NULL ? RS_OK : RS_DONE;
}

static rs_status holds_values(bool *holds, const search *s, const rs_table *table, size_t column)
{
    const rs_query query = {.verb = RS_SELECT, .table = table, .returns = {&column, 1}};
    return rs_store_scan(s->context->store, &query, NULL, note_value, holds, s->err);
}

static rs_status suspect(search *s, const char *path, const rs_binding *binding,
                         const rs_mapping *mapping)
{
    const rs_absence absence = rs_path_absence(&s->use, path);
    if (s->loss || !absence.similar)
        return RS_OK;
    const rs_table *table = binding->table;
    bool holds = false;
    const rs_status status =
        holds_values(&holds, s, table,
                     mapping ? (size_t)(mapping->column - table->columns) : binding->links.at[0]);
    if (!holds)
        return status;
    s->renamed = absence;
    s->where = mapping ? mapping->spec->where : binding->spec->where;
    s->loss = mapping ? rs_arena_format(s->use.arena, "blank column \"%s\"", mapping->column->name)
                      : rs_arena_format(s->use.arena, "delete rows of \"%s\"", table->name);
    return status;
}

static rs_status search_table(search *s, const rs_binding *binding, const rs_shape *shape,
                              const char *from)
{
    const bool replaces = binding->parent && s->context->spec->mode == RS_MODE_DELSERT;
    if (binding->spec->history)
        return RS_OK;
    from = rs_path_join(from, shape->each, s->use.arena);
    rs_status status = replaces ? suspect(s, from, binding, NULL) : RS_OK;
    /* Where a part is absent and children are not replaced, they are left alone. */
    if (rs_path_absence(&s->use, from).path)
        return status;
    for (size_t i = 0; status == RS_OK && i < binding->mapping_count; i++) {
        const rs_mapping *mapping = &binding->mappings[i];
        if (mapping->spec->value->op == RS_OP_FIELD && mapping->spec->empty != RS_EMPTY_KEEP &&
            (mapping->updated || replaces))
            status = suspect(s, rs_path_join(from, mapping->spec->value->name, s->use.arena),
                             binding, mapping);
    }
    for (size_t i = 0; status == RS_OK && i < binding->child_count; i++)
        status = search_table(s, &binding->children[i], &shape->parts[i], from);
    return status;
}

/* Read that many records through a source of its own. The run meets any damage again. */
static rs_status search_records(search *s, uint64_t records)
{
    const rs_spec *spec = s->context->spec;
    const rs_source_options options = {.monitor = s->context->options.monitor, .survey = records};
    rs_source *source = NULL;
    s->loss = NULL;
    s->finds_nothing = false;
    rs_status status = rs_source_open(&source, &spec->source, &options, s->err);
    if (status != RS_OK)
        return status == RS_ECANCELLED ? status : RS_OK;
    const rs_source_properties *properties = rs_source_describe(source);
    if (!s->only_inserts && properties->path_count < RS_MAX_FIELDS) {
        s->use = rs_path_use_of(properties, &spec->shape, spec->source.ignore, &s->context->arena);
        status = search_table(s, s->context->root, &spec->shape, "");
    }
    if (status == RS_OK && !s->loss)
        s->finds_nothing = rs_paths_need_one(properties, &spec->shape, spec->source.ignore, RS_EJOB,
                                             s->err) != RS_OK;
    if (s->loss)
        s->renamed.similar = rs_arena_strdup(&s->context->arena, s->renamed.similar);
    rs_source_close(source);
    return status;
}

/* `err` says that no record has the job's paths. If that is because they are inside a wrapper,
 * reading the first with the job's shape says so better. */
static rs_status refuse_foreign(const rs_context *context, rs_error *err)
{
    const rs_spec *spec = context->spec;
    const rs_source_options options = {.shape = &spec->shape, .monitor = context->options.monitor};
    rs_source *source = NULL;
    rs_block block = {0};
    rs_error cause;
    rs_status status = rs_source_open(&source, &spec->source, &options, &cause);
    if (status == RS_OK)
        status = rs_source_next(source, &block, 1, &cause);
    if (status == RS_EJOB)
        *err = cause;
    rs_arena_free(&block.arena);
    rs_source_close(source);
    return RS_EJOB;
}

rs_status rs_source_paths_check(rs_context *context, rs_error *err)
{
    const rs_source_properties *properties = rs_source_describe(context->source);
    const rs_mode mode = context->spec->mode;
    if (!context->outline || !properties->identity || properties->is_rejects)
        return RS_OK;
    search s = {.context = context,
                .err = err,
                .only_inserts = mode == RS_MODE_APPEND || mode == RS_MODE_INSERT_ONLY};
    /* That is not worth a second download: rs_source_check() finds it after the last record. */
    if (s.only_inserts && rs_path_is_url(properties->identity))
        return RS_OK;
    rs_status status = search_records(&s, FIRST_RECORDS);
    if (status == RS_OK && (s.loss || s.finds_nothing))
        status = search_records(&s, UINT64_MAX);
    if (status == RS_OK && s.finds_nothing)
        return refuse_foreign(context, err);
    if (status != RS_OK || !s.loss)
        return status;
    const char *hint =
        rs_arena_format(&context->arena,
                        "if it was renamed, change the job; if not, set the source's ignore=\"%s\"",
                        s.renamed.similar);
    return rs_fail(
        err, RS_EJOB, s.where, hint,
        "no record has \"%s\", so the run would %s; the source has \"%s\", which the job "
        "does not use",
        s.renamed.path, s.loss, s.renamed.similar);
}

/* `warned` has each path that has had its warning, between two line ends. */
static void warn_if_absent(rs_context *context, const rs_path_use *use, const char *path,
                           rs_buffer *warned)
{
    const rs_absence absence = rs_path_absence(use, path);
    if (!absence.path)
        return;
    const char *entry = rs_arena_format(use->arena, "\n%s\n", absence.path);
    if (strstr(rs_buffer_string(warned), entry))
        return;
    rs_buffer_text(warned, entry);
    if (absence.similar)
        rs_context_notice(
            context, RS_NOTICE_WARNING,
            "no record has \"%s\"; was it renamed to \"%s\", which the job does not use?",
            absence.path, absence.similar);
    else
        rs_context_notice(context, RS_NOTICE_WARNING,
                          "no record has \"%s\"; if it is optional, add it to the source's ignore",
                          absence.path);
}

/* A mapping with empty="keep" expects its field to be left out. */
static bool is_optional(const rs_table_spec *table, size_t slot)
{
    for (const rs_map_spec *map = table->maps; map < table->maps + table->map_count; map++)
        if (map->value->op == RS_OP_FIELD && map->value->slot == slot &&
            map->empty == RS_EMPTY_KEEP)
            return true;
    return false;
}

static void warn_of_absent(rs_context *context, const rs_path_use *use, const rs_table_spec *table,
                           const rs_shape *shape, const char *from, rs_buffer *warned)
{
    from = rs_path_join(from, shape->each, use->arena);
    warn_if_absent(context, use, from, warned);
    for (size_t i = 0; i < shape->field_count; i++) {
        const char *path = rs_path_join(from, shape->fields[i], use->arena);
        if (!is_optional(table, i) || rs_path_absence(use, path).similar)
            warn_if_absent(context, use, path, warned);
    }
    for (size_t i = 0; i < shape->part_count; i++)
        warn_of_absent(context, use, &table->children[i], &shape->parts[i], from, warned);
}

static void warn_of_late(rs_context *context, const rs_path_use *use)
{
    rs_buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < use->count; i++)
        if (use->paths[i].first_record > FIRST_RECORDS && rs_path_is_unused(use, i) &&
            ++count <= LATE_PATHS_SHOWN)
            rs_buffer_format(&list, "%s\"%s\"", count > 1 ? ", " : "", use->paths[i].path);
    if (count > LATE_PATHS_SHOWN)
        rs_buffer_format(&list, " and %zu more", count - LATE_PATHS_SHOWN);
    if (count)
        rs_context_notice(
            context, RS_NOTICE_WARNING,
            "the job does not use %s, first seen after 1,000 records; map each, or add "
            "it to the source's ignore",
            rs_buffer_string(&list));
    rs_buffer_free(&list);
}

void rs_blank_rows_see(rs_blank_rows *blank, const rs_row *row, const rs_shape *shape)
{
    if (row->outcome != RS_INSERTED)
        return;
    const rs_item *item = &row->record->item;
    for (size_t i = 0; i < shape->field_count; i++)
        if (item->cells[i].kind != RS_NULL)
            return;
    for (size_t i = 0; i < shape->part_count; i++)
        if (item->parts[i].count)
            return;
    if (blank->count++ == 0)
        blank->first = (rs_row_place){row->record->origin, row->record->line};
}

static void warn_of_blank(rs_context *context, const rs_blank_rows *blank)
{
    const rs_spec *spec = context->spec;
    if (!blank->count || rs_paths_are_optional(&spec->shape, spec->source.ignore))
        return;
    const char *others =
        rs_arena_format(&context->arena, ", like %" PRIu64 " more", blank->count - 1);
    rs_context_notice(context, RS_NOTICE_WARNING,
                      "%s:%" PRIu64 ": the record has no value at any path that the job uses, and "
                      "is inserted%s; check that it is not an error message, and add a <require> "
                      "to reject such records",
                      blank->first.origin->name, blank->first.line, blank->count > 1 ? others : "");
}

void rs_source_paths_warn(rs_context *context, const rs_blank_rows *blank)
{
    if (!context->outline || rs_source_describe(context->source)->is_rejects)
        return;
    const rs_spec *spec = context->spec;
    rs_source_properties properties = {0};
    rs_outline_report(&properties, &(rs_shape){0}, context->outline, &context->arena);
    const rs_path_use use =
        rs_path_use_of(&properties, &spec->shape, spec->source.ignore, &context->arena);
    rs_buffer warned = {0};
    if (!rs_outline_is_full(context->outline))
        warn_of_absent(context, &use, &spec->target, &spec->shape, "", &warned);
    rs_buffer_free(&warned);
    warn_of_late(context, &use);
    warn_of_blank(context, blank);
}

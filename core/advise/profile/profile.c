/* Read a source once, gathering each field's values and, if asked, keeping the rows. */
#include "advise/profile/profile.h"

#include "advise/profile/rows.h"
#include "advise/profile/sampler.h"
#include "advise/profile/type_inference.h"
#include "base/bounds.h"
#include "base/text.h"
#include "engine/bind/row.h"

typedef struct {
    rs_value_counts counts;
    rs_type_counts evidence; /* Has only the values that were not tallied, until the end. */
} gathered;

typedef struct {
    rs_profile public;
    rs_arena arena, scratch;
    const rs_element *target; /* The job's, while it is being read; or NULL. */
    rs_shape shape;
    rs_field_info *fields; /* The shape's, then each of its parts' in turn. */
    gathered *gathered;    /* By field. */
    const char **parts;
    bool is_document, is_pipe, is_delimited;
    const rs_notation *notation;
    size_t memory_bytes; /* 0 for the default. */
    rs_error damage;
    rs_record_file *rows, *malformed; /* NULL unless rows are kept. */
    rs_packer packer;
    rs_text *cells; /* Of the row being read. */
} snapshot;

static void add_field(rs_shape *shape, const char *name, rs_arena *arena)
{
    size_t at = shape->field_count++;
    shape->fields = rs_arena_append(arena, shape->fields, at, sizeof *shape->fields);
    shape->wheres = rs_arena_append(arena, shape->wheres, at, sizeof *shape->wheres);
    shape->fields[at] = rs_arena_strdup(arena, name);
}

/* Whether a <child> under `table` takes a row from each `path`, so that it may repeat. */
static bool fills_child(const rs_element *table, const char *path)
{
    for (const rs_element *child = rs_element_child(table, "child"); child;
         child = rs_element_next(child, "child")) {
        const char *each = rs_element_get(child, "each");
        size_t length = each ? strlen(each) : 0;
        if (!each ? fills_child(child, path)
                  : strncmp(path, each, length) == 0 &&
                        (!path[length] ||
                         (path[length] == '/' && fills_child(child, path + length + 1))))
            return true;
    }
    return false;
}

/* Give `shape` the paths from `at` on that lie under `part` (NULL for the record), and return the
 * place of the first that does not. */
static size_t shape_paths(rs_shape *shape, const rs_source_properties *properties, size_t at,
                          const rs_path *part, const rs_element *target, rs_arena *arena)
{
    size_t prefix = part ? strlen(part->path) + 1 : 0;
    while (at < properties->path_count && (!part || properties->paths[at].depth > part->depth)) {
        const rs_path *path = &properties->paths[at++];
        if (!path->repeats && !fills_child(target, path->path)) {
            if (path->has_value)
                add_field(shape, path->path + prefix, arena);
            continue;
        }
        shape->parts = rs_arena_append(arena, shape->parts, shape->part_count, sizeof *shape);
        rs_shape *inner = &shape->parts[shape->part_count++];
        inner->each = rs_arena_strdup(arena, path->path + prefix);
        if (path->has_value)
            add_field(inner, ".", arena);
        at = shape_paths(inner, properties, at, path, target, arena);
    }
    return at;
}

static void list_fields(snapshot *profile, const rs_shape *shape, const char *part)
{
    rs_arena *arena = &profile->arena;
    for (size_t i = 0; i < shape->field_count; i++) {
        size_t at = profile->public.field_count++;
        profile->fields = rs_arena_append(arena, profile->fields, at, sizeof *profile->fields);
        profile->gathered = rs_arena_append(arena, profile->gathered, at, sizeof(gathered));
        profile->fields[at] = (rs_field_info){.name = shape->fields[i], .part = part};
    }
    for (size_t i = 0; i < shape->part_count; i++) {
        const char *each = shape->parts[i].each;
        size_t at = profile->public.part_count++;
        profile->parts = rs_arena_append(arena, profile->parts, at, sizeof *profile->parts);
        profile->parts[at] = part ? rs_arena_format(arena, "%s/%s", part, each) : each;
        list_fields(profile, &shape->parts[i], profile->parts[at]);
    }
}

/* Open the source for all its fields. Repeated parts take a second opening, by their paths. */
static rs_status open_whole(snapshot *profile, rs_sampler *sampler, rs_spec *spec,
                            uint64_t max_rows, rs_monitor *monitor, rs_error *err)
{
    rs_source_options options = {.monitor = monitor, .survey = max_rows};
    rs_status status = rs_sampler_open(sampler, spec, options, err);
    if (status != RS_OK)
        return status;
    const rs_source_properties *properties = rs_source_describe(sampler->source);
    profile->public.dialect = rs_arena_strdup(&profile->arena, properties->dialect);
    profile->public.header_line = properties->header_line;
    profile->is_document = properties->path_count > 0;
    profile->is_delimited = spec->source.type == RS_SOURCE_CSV;
    profile->is_pipe = !properties->identity;
    if (properties->field_count && strcmp(properties->fields[0], ".") == 0)
        add_field(&profile->shape, ".", &profile->arena);
    if (!profile->is_pipe)
        shape_paths(&profile->shape, properties, 0, NULL, profile->target, &profile->arena);
    if (profile->shape.part_count == 0) {
        profile->shape = (rs_shape){0};
        for (size_t i = 0; i < properties->field_count; i++)
            add_field(&profile->shape, properties->fields[i], &profile->arena);
        return RS_OK;
    }
    spec->source.record = rs_arena_strdup(&spec->arena, properties->record);
    rs_sampler_close(sampler);
    options.shape = &profile->shape;
    return rs_sampler_open(sampler, spec, options, err);
}

static void gather_value(snapshot *profile, size_t at, const rs_value *value, uint64_t line)
{
    rs_field_info *field = &profile->fields[at];
    gathered *seen = &profile->gathered[at];
    if (value->kind == RS_NULL || value->kind == RS_FAULT) {
        field->empty++;
        return;
    }
    rs_text shown = rs_value_show(&profile->scratch, value);
    field->filled++;
    if (!profile->cells[at].bytes)
        profile->cells[at] = shown;
    if (value->kind != RS_BLOB && shown.length <= RS_MAX_SHOWN_BYTES &&
        rs_value_counts_count(&seen->counts, shown, line, RS_MAX_SHOWN_VALUES, &profile->arena) !=
            RS_NOT_COUNTED)
        return;
    field->more_values = true;
    rs_type_counts_add(&seen->evidence, value, 1, &profile->scratch);
}

/* Gather an item, or with NULL none, into the fields from `first`; returns the next shape's. */
static size_t gather_item(snapshot *profile, const rs_shape *shape, const rs_item *item,
                          size_t first, uint64_t line)
{
    for (size_t i = 0; item && i < shape->field_count; i++)
        gather_value(profile, first + i, &item->cells[i], line);
    first += shape->field_count;
    for (size_t i = 0; i < shape->part_count; i++) {
        for (size_t j = 0; item && j < item->parts[i].count; j++)
            gather_item(profile, &shape->parts[i], &item->parts[i].items[j], first, line);
        first = gather_item(profile, &shape->parts[i], NULL, first, line);
    }
    return first;
}

static rs_status keep_record(snapshot *profile, const rs_record *record, rs_error *err)
{
    const rs_reject_reason *reason = record->malformed;
    rs_listed row = {.position = profile->public.rows,
                     .report = {.file = record->origin->name, .line = record->line},
                     .cells = profile->cells};
    if (reason)
        row.report.reason = rs_reject_reason_to_text(&profile->scratch, reason);
    if (reason || profile->is_document)
        row.report.record = rs_record_show(&profile->scratch, record);
    rs_text packed = rs_packer_pack(&profile->packer, &row, profile->public.field_count);
    rs_status status = rs_record_file_add(profile->rows, packed, err);
    return status == RS_OK && reason ? rs_record_file_add(profile->malformed, packed, err) : status;
}

static rs_status gather_record(void *context, const rs_record *record, rs_error *err)
{
    snapshot *profile = context;
    rs_arena_reset(&profile->scratch);
    memset(profile->cells, 0, profile->public.field_count * sizeof *profile->cells);
    if (record->malformed)
        profile->public.malformed++;
    else
        gather_item(profile, &profile->shape, &record->item, 0, record->line);
    rs_status status = profile->rows ? keep_record(profile, record, err) : RS_OK;
    profile->public.rows++;
    return status;
}

/* Semicolons alone only suggest commas, so with them 12.000 is left to be rejected. */
static size_t notation_of_file(bool semicolons, bool comma, bool point)
{
    if (point)
        return RS_POINT;
    return comma ? RS_COMMA_GROUPED : semicolons ? RS_COMMA : RS_POINT;
}

static void conclude(snapshot *profile)
{
    /* Semicolons part the cells where commas start fractions. */
    const char *dialect = profile->public.dialect;
    const bool semicolons = dialect && strncmp(dialect, "semicolon", strlen("semicolon")) == 0;
    bool comma = false, point = false;
    for (size_t i = 0; i < profile->public.field_count; i++) {
        gathered *seen = &profile->gathered[i];
        for (size_t j = 0; j < seen->counts.count; j++) {
            const rs_frequency *item = &seen->counts.items[j];
            rs_value value = rs_value_text(item->value.bytes, item->value.length);
            rs_type_counts_add(&seen->evidence, &value, item->rows, &profile->scratch);
        }
        rs_arena_reset(&profile->scratch);
        comma |= rs_type_counts_shows_comma(&seen->evidence);
        point |= rs_type_counts_shows_point(&seen->evidence);
    }
    profile->notation =
        &rs_notations[profile->is_delimited ? notation_of_file(semicolons, comma, point)
                                            : RS_POINT];
    for (size_t i = 0; i < profile->public.field_count; i++) {
        rs_field_info *field = &profile->fields[i];
        field->values = rs_value_counts_sorted(&profile->gathered[i].counts, &profile->arena);
        field->value_count = profile->gathered[i].counts.count;
        /* A guard round nothing is an empty value. */
        field->empty += field->filled - profile->gathered[i].evidence.values;
        field->filled = profile->gathered[i].evidence.values;
        rs_type_counts_weigh(field, &profile->gathered[i].evidence, semicolons || comma,
                             &profile->arena);
    }
    profile->public.fields = profile->fields;
    profile->public.parts = profile->parts;
}

static rs_status gather(snapshot *profile, rs_sampler *sampler, uint64_t max_rows, rs_error *err)
{
    list_fields(profile, &profile->shape, NULL);
    profile->cells = rs_arena_array(&profile->arena, profile->public.field_count, sizeof(rs_text));
    rs_status status = rs_sampler_each(sampler, max_rows, gather_record, profile, err);
    profile->public.complete = sampler->complete;
    if (status == RS_EDATA) {
        profile->damage = *err;
        profile->public.damage = &profile->damage;
        status = RS_OK;
    }
    if (status == RS_OK)
        conclude(profile);
    return status;
}

rs_status rs_profile_read(rs_profile **out, const rs_job *job, uint64_t max_rows, bool keep_rows,
                          rs_monitor *monitor, rs_error *err)
{
    snapshot *profile = rs_alloc(1, sizeof *profile);
    profile->target = rs_element_child(rs_job_root(job), "target");
    if (keep_rows) {
        profile->rows = rs_record_file_new();
        profile->malformed = rs_record_file_new();
    }
    rs_spec *spec = NULL;
    rs_sampler sampler = {0};
    rs_status status = rs_spec_new_partial(&spec, job, err);
    if (status == RS_OK)
        status = open_whole(profile, &sampler, spec, max_rows, monitor, err);
    if (status == RS_OK)
        status = gather(profile, &sampler, max_rows, err);
    rs_sampler_close(&sampler);
    rs_spec_free(spec);
    *out = status == RS_OK ? &profile->public : NULL;
    if (status != RS_OK)
        rs_profile_free(&profile->public);
    return status;
}

void rs_profile_free(rs_profile *profile)
{
    snapshot *self = (snapshot *)profile;
    if (!self)
        return;
    rs_record_file_free(self->rows);
    rs_record_file_free(self->malformed);
    rs_packer_free(&self->packer);
    rs_arena_free(&self->scratch);
    rs_arena_free(&self->arena);
    free(self);
}

rs_status rs_profile_rows(rs_rows **out, const rs_profile *profile, bool malformed,
                          const char *text, rs_monitor *monitor, rs_error *err)
{
    const snapshot *self = (const snapshot *)profile;
    *out = NULL;
    if (!self->rows)
        return rs_fail(err, RS_EJOB, NULL, NULL, "this profile did not keep its rows");
    return rs_rows_new(out, malformed ? self->malformed : self->rows, (rs_row_filter){.text = text},
                       monitor, err);
}

bool rs_profile_has_value(const rs_profile *profile, const rs_field_info *field, rs_text value)
{
    const gathered *seen = &((const snapshot *)profile)->gathered[field - profile->fields];
    return rs_value_counts_find(&seen->counts, value) != RS_NOT_COUNTED;
}

const rs_type_counts *rs_profile_evidence(const rs_profile *profile, const rs_field_info *field)
{
    return &((const snapshot *)profile)->gathered[field - profile->fields].evidence;
}

const rs_notation *rs_profile_notation(const rs_profile *profile)
{
    return ((const snapshot *)profile)->notation;
}

void rs_profile_limit_memory(rs_profile *profile, size_t memory_bytes)
{
    ((snapshot *)profile)->memory_bytes = memory_bytes;
}

size_t rs_profile_key_memory(const rs_profile *profile)
{
    const size_t limit = ((const snapshot *)profile)->memory_bytes;
    return limit ? limit / 2 : RS_DEFAULT_MEMORY_BYTES / 8;
}

bool rs_field_is_in(const rs_field_info *field, const char *part)
{
    return rs_text_equal(rs_text_of(field->part), rs_text_of(part));
}

bool rs_profile_can_reread(const rs_profile *profile)
{
    return !((const snapshot *)profile)->is_pipe;
}

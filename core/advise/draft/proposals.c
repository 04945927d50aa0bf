/* Propose what would fit a job to its source, and carry out the proposals that are accepted. */
#include "advise/draft/field_uses.h"
#include "advise/draft/pairing.h"
#include "advise/profile/catalog.h"
#include "advise/profile/type_inference.h"
#include "base/text.h"
#include "job/derives.h"
#include "source/names.h"

#include <inttypes.h>
#include <rowsmith/propose.h>

typedef struct {
    rs_proposals public;
    rs_arena arena;
    rs_proposal *items;
} snapshot;

typedef struct {
    snapshot *result;
    const rs_element *source, *target;
    const rs_catalog *catalog;
    rs_pairing pairing; /* Its first places are the table's columns. */
} proposer;

static const char *resolved(const rs_element *element, const char *setting, rs_arena *arena)
{
    char *value = rs_element_resolve(element, setting);
    const char *copy = rs_arena_strdup(arena, value);
    free(value);
    return copy;
}

static bool says(const rs_element *element, const char *setting, const char *value)
{
    const char *stated = rs_element_value(element, setting);
    return stated && rs_name_alike(stated, value);
}

static const rs_field_info *field_called(const rs_profile *profile, const char *name)
{
    for (size_t i = 0; name && i < profile->field_count && !profile->fields[i].part; i++)
        if (strcmp(profile->fields[i].name, name) == 0)
            return &profile->fields[i];
    for (size_t i = 0; name && i < profile->field_count && !profile->fields[i].part; i++)
        if (rs_field_alike(rs_text_of(profile->fields[i].name), rs_text_of(name)))
            return &profile->fields[i];
    return NULL;
}

static void propose(proposer *self, rs_proposal proposal)
{
    snapshot *result = self->result;
    const char **texts[] = {&proposal.column,        &proposal.field,        &proposal.missing,
                            &proposal.format,        &proposal.reason,       &proposal.lookup.table,
                            &proposal.lookup.search, &proposal.lookup.result};
    for (size_t i = 0; i < RS_COUNT(texts); i++)
        *texts[i] = rs_arena_strdup(&result->arena, *texts[i]);
    const size_t at = result->public.count++;
    result->public.items = result->items =
        rs_arena_append(&result->arena, result->items, at, sizeof *result->items);
    result->items[at] = proposal;
}

/* The source field that a <map> reads as it is, or NULL. */
static const char *read_by(const proposer *self, const rs_element *map)
{
    const char *from = resolved(map, "from", self->pairing.arena);
    return from && !rs_derive_find(map, from) ? from : NULL;
}

static const rs_element *map_of(const proposer *self, const rs_vacancy *place)
{
    return place->column ? rs_map_to(self->target, place->column->name) : NULL;
}

static void want_missing(proposer *self, const char *name)
{
    rs_pairing *pairing = &self->pairing;
    rs_vacancy *place = pairing->places;
    for (; place < pairing->places + pairing->count; place++) {
        const char *from = read_by(self, map_of(self, place));
        if (from && rs_field_alike(rs_text_of(from), rs_text_of(name)))
            break;
    }
    pairing->count += place == pairing->places + pairing->count;
    place->missing = name;
    place->wanted = true;
}

/* A path that no record of a document has is not missing: the next document may have it. */
static void list_places(proposer *self, const rs_job *job)
{
    rs_pairing *pairing = &self->pairing;
    const rs_profile *profile = pairing->profile;
    const rs_field_names used = rs_fields_used(job, pairing->arena);
    const bool is_document =
        says(self->source, "type", "xml") || says(self->source, "type", "json");
    pairing->count = pairing->table ? pairing->table->column_count : 0;
    pairing->places =
        rs_arena_array(pairing->arena, pairing->count + used.count, sizeof *pairing->places);
    pairing->is_free = rs_arena_array(pairing->arena, profile->field_count, sizeof(bool));
    for (size_t i = 0; i < profile->field_count; i++)
        pairing->is_free[i] = rs_field_is_usable(profile, &profile->fields[i], NULL);
    for (size_t i = 0; i < pairing->count; i++) {
        rs_vacancy *place = &pairing->places[i];
        place->column = &pairing->table->columns[i];
        place->field = field_called(profile, read_by(self, map_of(self, place)));
    }
    for (size_t i = 0; i < used.count; i++) {
        const rs_field_info *field = field_called(profile, used.at[i]);
        if (field)
            pairing->is_free[field - profile->fields] = false;
        else if (!is_document && profile->field_count > 0)
            want_missing(self, used.at[i]);
    }
}

static void propose_renames(proposer *self)
{
    rs_pairing_run(&self->pairing);
    for (size_t i = 0; i < self->pairing.count; i++) {
        rs_vacancy *place = &self->pairing.places[i];
        if (place->wanted)
            propose(self, (rs_proposal){.kind = RS_PROPOSE_RENAME,
                                        .column = place->column ? place->column->name : NULL,
                                        .field = place->field ? place->field->name : NULL,
                                        .missing = place->missing,
                                        .reason = place->field ? place->reason
                                                               : "No unused field is like it.",
                                        .likely = place->likely});
        place->wanted = false;
    }
}

/* Whether most of the rows whose values the profile has kept fail to convert. */
static bool mostly_fails(const rs_field_info *field, const rs_conversion *conversion,
                         rs_arena *arena)
{
    uint64_t rows = 0, failed = 0;
    for (const rs_frequency *at = field->values; at < field->values + field->value_count; at++) {
        rs_value value = rs_value_text(at->value.bytes, at->value.length);
        rs_reject_reason reason = {0};
        rows += at->rows;
        failed += rs_convert(&value, &value, conversion, arena, &reason) ? 0 : at->rows;
    }
    return failed * 2 > rows;
}

static rs_type type_of(const rs_element *map, const rs_column_info *column, rs_arena *arena)
{
    const char *stated = resolved(map, "type", arena);
    return rs_type_called(stated ? stated : column->type);
}

static void propose_format(proposer *self, const rs_vacancy *place)
{
    rs_arena *arena = self->pairing.arena;
    const rs_element *map = map_of(self, place);
    const rs_field_info *field = place->field;
    if (!map || !field)
        return;
    const rs_conversion present = {.type = type_of(map, place->column, arena),
                                   .format = resolved(map, "format", arena),
                                   .guarded = says(map, "guarded", "yes")};
    const bool is_date = present.type == RS_TYPE_DATE || present.type == RS_TYPE_DATETIME;
    const rs_reading *best = is_date ? rs_reading_for(field, present.type) : NULL;
    /* A workbook's own dates are read whatever the format is. */
    if (!best || best->fits * 2 <= field->filled ||
        (!best->format && says(self->source, "type", "xlsx")) ||
        !mostly_fails(field, &present, arena))
        return;
    propose(self, (rs_proposal){
                      .kind = RS_PROPOSE_FORMAT,
                      .column = place->column->name,
                      .field = field->name,
                      .format = best->format,
                      .reason = field->ambiguous
                                    ? "Its dates can be read in two ways."
                                    : rs_arena_format(arena, "%" PRIu64 " of %" PRIu64 " fit %s.",
                                                      best->fits, field->filled, best->label),
                      .likely = !place->missing || place->likely});
}

/* Whether some setting other than a mapping has the job fill the column. */
static bool is_kept_by_job(const rs_element *element, const char *column)
{
    const rs_setting *setting;
    for (size_t i = 0; (setting = rs_setting_at(rs_element_name(element), i)); i++)
        if (setting->kind == RS_SETTING_COLUMN && says(element, setting->name, column))
            return true;
    return false;
}

static bool is_unfilled(const proposer *self, const rs_vacancy *place)
{
    const rs_column_info *column = place->column;
    if (!column || column->automatic || column->checksum || map_of(self, place) ||
        is_kept_by_job(self->target, column->name))
        return false;
    for (const rs_element *part = rs_element_child(self->target, NULL); part;
         part = rs_element_next(part, NULL))
        if (is_kept_by_job(part, column->name))
            return false;
    return true;
}

static bool find_lookup(rs_lookup *lookup, const proposer *self, const rs_vacancy *place,
                        const rs_field_info *field)
{
    return rs_lookup_guess(lookup, self->catalog, self->pairing.table, place->column, field);
}

/* A column that has words, but neither labels nor a formula for them, may need a lookup. */
static void propose_source(proposer *self, const rs_vacancy *place)
{
    const rs_element *map = map_of(self, place);
    if (!place->column || !place->field || (place->missing && !place->likely) ||
        type_of(map, place->column, self->pairing.arena) != rs_type_called(place->column->type))
        return;
    rs_proposal proposal = {.kind = RS_PROPOSE_MAPPING,
                            .column = place->column->name,
                            .field = place->field->name,
                            .reason = place->reason,
                            .likely = map || place->likely};
    if (find_lookup(&proposal.lookup, self, place, place->field)) {
        proposal.kind = RS_PROPOSE_LOOKUP;
        proposal.reason = rs_arena_format(self->pairing.arena, "%s.%s holds its words.",
                                          proposal.lookup.table, proposal.lookup.search);
    }
    if (!map || proposal.kind == RS_PROPOSE_LOOKUP)
        propose(self, proposal);
}

/* Words fit no integer column by themselves, so the pairing passes them over. */
static void pair_by_lookup(proposer *self, rs_vacancy *place)
{
    rs_pairing *pairing = &self->pairing;
    rs_lookup lookup;
    for (size_t f = 0; place->wanted && !place->field && f < pairing->profile->field_count; f++) {
        if (!pairing->is_free[f] ||
            !find_lookup(&lookup, self, place, &pairing->profile->fields[f]))
            continue;
        place->field = &pairing->profile->fields[f];
        place->likely = place->column->parent_table != NULL;
        pairing->is_free[f] = false;
    }
}

static void propose_sources(proposer *self)
{
    rs_pairing *pairing = &self->pairing;
    for (size_t i = 0; i < pairing->count; i++)
        pairing->places[i].wanted = is_unfilled(self, &pairing->places[i]);
    rs_pairing_run(pairing);
    for (size_t i = 0; i < pairing->count; i++) {
        pair_by_lookup(self, &pairing->places[i]);
        propose_source(self, &pairing->places[i]);
    }
}

rs_proposals *rs_propose(const rs_job *job, const rs_draft_options *options)
{
    rs_arena arena = {0};
    proposer self = {.result = rs_alloc(1, sizeof(snapshot)),
                     .source = rs_element_child(rs_job_root(job), "source"),
                     .target = rs_element_child(rs_job_root(job), "target"),
                     .catalog = options->catalog,
                     .pairing = {.profile = options->profile, .arena = &arena}};
    self.pairing.table = rs_catalog_table(self.catalog, resolved(self.target, "table", &arena));
    list_places(&self, job);
    propose_renames(&self);
    for (size_t i = 0; i < self.pairing.count; i++)
        propose_format(&self, &self.pairing.places[i]);
    propose_sources(&self);
    for (size_t i = 0; i < options->profile->field_count; i++)
        self.result->public.unused_fields += self.pairing.is_free[i];
    rs_arena_free(&arena);
    return &self.result->public;
}

void rs_proposals_free(rs_proposals *proposals)
{
    if (proposals)
        rs_arena_free(&((snapshot *)proposals)->arena);
    free(proposals);
}

static rs_element *need_map(rs_draft_edit *edit, rs_element *target, const char *column)
{
    rs_element *map = rs_map_to(target, column);
    if (!map)
        rs_draft_edit_set(edit, map = rs_element_add(target, "map"), "to", column);
    return map;
}

static void apply_format(rs_draft_edit *edit, rs_element *map, const rs_field_match *match,
                         const char *format)
{
    if (match->field->ambiguous)
        rs_draft_edit_note(edit, RS_NOTE_ASK_FORMAT, match, "%s", match->field->evidence);
    else
        rs_draft_edit_set(edit, map, "format", format);
}

/* A key follows its column, unless the qualification is the operator's own. */
static void apply_lookup(rs_draft_edit *edit, rs_element *map, const rs_proposal *proposal)
{
    char *formula = rs_lookup_formula(&proposal->lookup, proposal->field);
    rs_draft_edit_set(edit, map, "from", NULL);
    rs_draft_edit_set(edit, map, "formula", formula);
    free(formula);
    rs_element *target = rs_element_parent(map);
    rs_error ignored;
    if (rs_draft_is_key(target, proposal->column) &&
        rs_draft_key(target, proposal->column, true, &ignored) != RS_OK)
        rs_draft_edit_note(edit, RS_NOTE_WARNING, &(rs_field_match){.name = proposal->column},
                           "The qualification is left as it was.");
}

static void apply(rs_draft_edit *edit, rs_job *job, const rs_proposal *proposal)
{
    rs_element *target = rs_element_child(rs_job_root(job), "target");
    const size_t at = edit->existing && proposal->column
                          ? rs_table_info_find(edit->existing, proposal->column)
                          : RS_NO_COLUMN;
    const rs_field_match match = {.name = proposal->column,
                                  .column =
                                      at == RS_NO_COLUMN ? NULL : &edit->existing->columns[at],
                                  .field = field_called(edit->options->profile, proposal->field),
                                  .why = proposal->reason};
    if (!match.field) {
        edit->status = rs_fail(edit->err, RS_EJOB, NULL, NULL, "the source has no field \"%s\"",
                               proposal->field ? proposal->field : proposal->missing);
        return;
    }
    switch (proposal->kind) {
    case RS_PROPOSE_RENAME:
        rs_draft_edit_rename(edit, job, proposal->missing, proposal->field);
        break;
    case RS_PROPOSE_FORMAT:
        apply_format(edit, need_map(edit, target, match.name), &match, proposal->format);
        break;
    case RS_PROPOSE_MAPPING:
        rs_draft_edit_map(edit, need_map(edit, target, match.name), &match);
        break;
    case RS_PROPOSE_LOOKUP:
        apply_lookup(edit, need_map(edit, target, match.name), proposal);
        break;
    }
}

rs_status rs_proposals_apply(rs_advice **out, rs_job *job, const rs_proposals *proposals,
                             const bool *accepted, const rs_draft_options *options, rs_error *err)
{
    char *table = rs_element_resolve(rs_element_child(rs_job_root(job), "target"), "table");
    rs_draft_edit *edit = rs_draft_edit_new(options, table, err);
    free(table);
    for (size_t i = 0; edit->status == RS_OK && i < proposals->count; i++)
        if (accepted[i])
            apply(edit, job, &proposals->items[i]);
    return rs_draft_edit_finish(out, edit);
}

rs_status rs_rename_field(rs_job *job, const char *from, const char *to, rs_error *err)
{
    rs_draft_edit edit = {.err = err};
    rs_draft_edit_rename(&edit, job, from, to);
    rs_arena_free(&edit.arena);
    return edit.status;
}

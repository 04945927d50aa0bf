/* Draft a job's connection, target and children. */
#include "advise/draft/draft_edit.h"
#include "advise/draft/names.h"
#include "advise/draft/nested.h"
#include "advise/profile/catalog.h"
#include "advise/profile/profile.h"
#include "advise/profile/sampler.h"
#include "base/text.h"

#include <inttypes.h>

rs_status rs_draft_database(rs_job *job, const char *path_or_url, rs_error *err)
{
    rs_element *connection = rs_element_child(rs_job_root(job), "connection");
    while (connection && rs_element_get(connection, "name"))
        connection = rs_element_next(connection, "connection");
    if (!connection)
        connection = rs_element_add(rs_job_root(job), "connection");
    char *fit_to_save = rs_url_without_password(path_or_url);
    rs_status status = rs_element_set_path(connection, "url", fit_to_save, err);
    if (status == RS_OK)
        rs_job_use_database(job, strcmp(fit_to_save, path_or_url) != 0 ? path_or_url : NULL);
    free(fit_to_save);
    return status;
}

static rs_field_matches pair(rs_draft_edit *edit, const char *part, const char *taken)
{
    const rs_draft_options *options = edit->options;
    if (edit->existing)
        return rs_match_fields(options->profile, part, edit->existing, &edit->arena);
    return rs_match_fields_to_new_columns(options->profile, part, options->catalog, taken,
                                          &edit->arena);
}

static const char *why_left_out(const rs_draft_edit *edit, const rs_field_info *field)
{
    if (!rs_name_is_savable(rs_text_of(field->name)))
        return "its name has a control character";
    return edit->existing ? "no column is like it" : "another field has its name";
}

static void add_maps(rs_draft_edit *edit, rs_element *table, rs_field_matches field_matches,
                     const char *part)
{
    const rs_profile *profile = edit->options->profile;
    for (size_t i = 0; i < field_matches.count; i++) {
        const rs_field_match *field_match = &field_matches.at[i];
        if (rs_draft_edit_map_whole(edit, table, field_match, part))
            continue;
        if (field_match->field)
            rs_draft_edit_map(edit, rs_element_add(table, "map"), field_match);
        else if (field_match->column && field_match->column->required)
            rs_draft_edit_note(edit, RS_NOTE_WARNING, field_match,
                               "It is required, and no field is like it.");
    }
    for (size_t i = 0; i < profile->field_count; i++) {
        const rs_field_info *field = &profile->fields[i];
        if (rs_field_is_in(field, part) && !rs_field_match_of(field_matches, field) &&
            !rs_field_is_gap(field) && !rs_table_takes_whole(table, field->name))
            rs_draft_edit_note(edit, RS_NOTE_WARNING, &(rs_field_match){.field = field},
                               "It is left out: %s.", why_left_out(edit, field));
    }
}

static void note_source(rs_draft_edit *edit, const rs_element *target)
{
    const rs_profile *profile = edit->options->profile;
    if (profile->malformed > 0)
        rs_draft_edit_note(edit, RS_NOTE_WARNING, NULL,
                           "%" PRIu64 " of %" PRIu64 " rows %s malformed, and will be rejected.",
                           profile->malformed, profile->rows,
                           profile->malformed == 1 ? "is" : "are");
    const char *outer = NULL;
    for (size_t i = 0; i < profile->part_count; i++) {
        const char *part = profile->parts[i];
        if (outer && strncmp(part, outer, strlen(outer)) == 0 && part[strlen(outer)] == '/')
            continue;
        outer = part;
        if (rs_table_takes_whole(target, part))
            continue;
        rs_draft_edit_note(edit, RS_NOTE_WARNING, NULL,
                           "%s repeats, and is left out until it has a child table.", part);
    }
}

static bool allows_journal(const rs_draft_edit *edit)
{
    return !edit->existing ||
           rs_catalog_properties(edit->options->catalog, edit->existing)->allows_journal;
}

static rs_element *replace_target(rs_job *job)
{
    static const char *const drafted[] = {"target", "unique", "journal"};
    for (size_t i = 0; i < RS_COUNT(drafted); i++)
        rs_element_remove(rs_element_child(rs_job_root(job), drafted[i]));
    return rs_element_add(rs_job_root(job), "target");
}

static void draft_target(rs_draft_edit *edit, rs_job *job)
{
    const rs_draft_options *options = edit->options;
    rs_field_matches field_matches = pair(edit, NULL, NULL), key = {0};
    bool repeats = false;
    if (!options->append)
        key = rs_draft_edit_key(&repeats, edit, job, field_matches);
    if (edit->status != RS_OK)
        return;

    rs_element *target = replace_target(job);
    rs_draft_edit_set(edit, target, "table", options->table);
    rs_draft_edit_set(edit, target, "mode", options->append ? "append" : NULL);
    add_maps(edit, target, field_matches, NULL);
    for (size_t i = 0; edit->status == RS_OK && i < key.count; i++)
        edit->status = rs_draft_key(target, key.at[i].name, true, edit->err);
    if (repeats) {
        rs_draft_edit_set(edit, rs_element_add(rs_job_root(job), "unique"), "keep", "last");
        rs_draft_edit_note(edit, RS_NOTE_GUESS, NULL,
                           "The source repeats some keys, so only the last row of each is loaded.");
    }
    if (options->journal && allows_journal(edit))
        rs_element_add(rs_job_root(job), "journal");
    note_source(edit, target);
}

rs_status rs_draft_target(rs_advice **out, rs_job *job, const rs_draft_options *options,
                          rs_error *err)
{
    rs_draft_edit *edit = rs_draft_edit_new(options, options->table, err);
    if (edit->status == RS_OK)
        draft_target(edit, job);
    return rs_draft_edit_finish(out, edit);
}

static const char *resolved(const rs_element *element, const char *setting, rs_arena *arena)
{
    char *value = rs_element_resolve(element, setting);
    const char *copy = rs_arena_strdup(arena, value);
    free(value);
    return copy;
}

/* The path from the record at which a table's fields start; NULL for the record itself. */
static const char *part_of(const rs_element *table, rs_arena *arena)
{
    if (strcmp(rs_element_name(table), "child") != 0)
        return NULL;
    const char *outer = part_of(rs_element_parent(table), arena);
    const char *each = resolved(table, "each", arena);
    return outer && each ? rs_arena_format(arena, "%s/%s", outer, each) : each ? each : outer;
}

static void add_link(rs_draft_edit *edit, rs_element *child, const char *parent, const char *to)
{
    rs_element *link = rs_element_add(child, "link");
    rs_draft_edit_set(edit, link, "parent", parent);
    rs_draft_edit_set(edit, link, "to", to);
}

/* The parent's primary key: its own, or the one that `prepare` will generate. NULL for none. */
static const char *key_of(const rs_element *parent, const rs_table_info *table, rs_arena *arena)
{
    const char *name = table ? NULL : "id";
    while (name && rs_map_to(parent, name))
        name = rs_arena_format(arena, "row_%s", name);
    for (size_t i = 0; table && i < table->column_count; i++) {
        if (table->columns[i].primary && name)
            return NULL;
        name = table->columns[i].primary ? table->columns[i].name : name;
    }
    return name;
}

/* Link the columns that point at the parent, or else the one named `usual`, and map the others. */
static rs_field_matches link_child(rs_draft_edit *edit, rs_element *child, const char *part)
{
    rs_arena *arena = &edit->arena;
    const rs_element *parent = rs_element_parent(child);
    const char *parent_name = resolved(parent, "table", arena);
    const rs_table_info *table = rs_catalog_table(edit->options->catalog, parent_name);
    const char *key = key_of(parent, table, arena);
    const char *usual =
        key ? rs_name_plain(rs_arena_format(arena, "%s_%s", parent_name, key), arena) : NULL;
    rs_field_matches field_matches = pair(edit, part, usual);
    for (size_t i = 0; table && edit->existing && i < field_matches.count; i++) {
        const rs_column_info *column = field_matches.at[i].column;
        if (!column->parent_table || strcmp(column->parent_table, table->name) != 0)
            continue;
        add_link(edit, child, column->parent_column, column->name);
        rs_draft_edit_note(edit, RS_NOTE_REASON, &(rs_field_match){.name = column->name},
                           "It is linked as its foreign key says.");
        field_matches.at[i] = (rs_field_match){0};
    }
    if (rs_element_child(child, "link"))
        return field_matches;
    size_t at = edit->existing && usual ? rs_table_info_find(edit->existing, usual) : RS_NO_COLUMN;
    if (at != RS_NO_COLUMN)
        field_matches.at[at] = (rs_field_match){0};
    if (at != RS_NO_COLUMN || (usual && !edit->existing))
        add_link(edit, child, key, usual);
    else
        rs_draft_edit_note(edit, RS_NOTE_WARNING, NULL,
                           "No foreign key leads from %s to %s, so it still needs a link.",
                           edit->table, parent_name);
    return field_matches;
}

/* A job whose journal could not restore the child would be refused. */
static void drop_unfit_journal(rs_draft_edit *edit, const rs_element *element)
{
    while (rs_element_parent(element))
        element = rs_element_parent(element);
    if (allows_journal(edit) || !rs_element_child(element, "journal"))
        return;
    rs_element_remove(rs_element_child(element, "journal"));
    rs_draft_edit_note(edit, RS_NOTE_WARNING, NULL,
                       "The journal is removed: writes to %s could not be undone.", edit->table);
}

static void draft_child(rs_draft_edit *edit, rs_element *parent, const char *part)
{
    const char *outer = part_of(parent, &edit->arena);
    size_t prefix = outer ? strlen(outer) + 1 : 0;
    if (part && outer && (strncmp(part, outer, prefix - 1) != 0 || part[prefix - 1] != '/')) {
        edit->status = rs_fail(edit->err, RS_EJOB, NULL, "add it to a table further up",
                               "%s is not inside %s", part, outer);
        return;
    }
    rs_element *child = rs_element_add(parent, "child");
    rs_draft_edit_set(edit, child, "table", edit->table);
    rs_draft_edit_set(edit, child, "each", part ? part + prefix : NULL);
    part = part ? part : outer;
    add_maps(edit, child, link_child(edit, child, part), part);
    if (strcmp(rs_element_name(parent), "target") == 0 && !rs_element_get(parent, "mode")) {
        rs_draft_edit_set(edit, parent, "mode", "delsert");
        rs_draft_edit_note(
            edit, RS_NOTE_GUESS, NULL,
            "Documents are taken to be complete: their stored children are replaced.");
    }
    if (edit->status != RS_OK)
        rs_element_remove(child);
    else
        drop_unfit_journal(edit, parent);
}

rs_status rs_draft_child(rs_advice **out, rs_element *parent, const char *part,
                         const rs_draft_options *options, rs_error *err)
{
    rs_draft_edit *edit = rs_draft_edit_new(options, options->table, err);
    if (edit->status == RS_OK && !rs_element_get(parent, "table"))
        edit->status = rs_fail(err, RS_EJOB, NULL, NULL, "the parent table has no name");
    if (edit->status == RS_OK)
        draft_child(edit, parent, part);
    return rs_draft_edit_finish(out, edit);
}

static const rs_field_info *field_called(const rs_profile *profile, const char *part,
                                         const char *name)
{
    const rs_field_info *alike = NULL;
    for (size_t i = 0; name && i < profile->field_count; i++) {
        const rs_field_info *field = &profile->fields[i];
        if (rs_field_is_in(field, part) &&
            (strcmp(field->name, name) == 0 || (!alike && rs_name_alike(field->name, name))))
            alike = field;
    }
    return alike;
}

static rs_field_match column_alone(const rs_draft_edit *edit, const char *column)
{
    const size_t at = edit->existing ? rs_table_info_find(edit->existing, column) : RS_NO_COLUMN;
    if (at == RS_NO_COLUMN)
        return (rs_field_match){.name = column};
    return (rs_field_match){.name = edit->existing->columns[at].name,
                            .column = &edit->existing->columns[at]};
}

/* This weighs each field against each column, which is slow for a wide table. */
static rs_field_match likeliest_for(rs_draft_edit *edit, const char *part, const char *column)
{
    rs_field_matches field_matches = pair(edit, part, NULL);
    rs_field_match found = {.name = column};
    for (size_t i = 0; i < field_matches.count; i++)
        if (strcmp(field_matches.at[i].name, column) == 0 ||
            (!found.column && rs_name_alike(field_matches.at[i].name, column)))
            found = field_matches.at[i];
    return found;
}

/* The column with the field that is asked for, or else the likeliest, or else the one it has. */
static rs_field_match pair_again(rs_draft_edit *edit, const rs_element *table, const char *column,
                                 const char *field)
{
    const rs_profile *profile = edit->options->profile;
    const char *part = part_of(table, &edit->arena);
    rs_field_match found = field ? column_alone(edit, column) : likeliest_for(edit, part, column);
    const rs_element *map = rs_map_to(table, column);
    if (!field && !found.field && map)
        field = resolved(map, "from", &edit->arena);
    if (field) {
        found.field = field_called(profile, part, field);
        found.why = NULL;
    }
    found.is_key = rs_draft_is_key(table, column);
    const char *creates = resolved(map, "create", &edit->arena);
    if (edit->existing && !found.column && !(creates && strcmp(creates, "yes") == 0))
        edit->status = rs_fail(edit->err, RS_EJOB, NULL, NULL, "table \"%s\" has no column \"%s\"",
                               edit->table, column);
    else if (field && !found.field)
        edit->status =
            rs_fail(edit->err, RS_EJOB, NULL, NULL, "the source has no field \"%s\"", field);
    else if (!found.field)
        edit->status = rs_fail(edit->err, RS_EJOB, NULL, "choose its field yourself",
                               "no field is like \"%s\"", column);
    return found;
}

/* What the operator has said of checksums, updates and empty values stays. */
static void redraft_map(rs_draft_edit *edit, rs_element *table, const rs_field_match *field_match)
{
    static const char *const guessed[] = {"formula",  "type",     "format",   "decimal",
                                          "grouping", "currency", "negative", "not-found"};
    rs_element *map = rs_map_to(table, field_match->name);
    map = map ? map : rs_element_add(table, "map");
    for (size_t i = 0; i < RS_COUNT(guessed); i++)
        rs_draft_edit_set(edit, map, guessed[i], NULL);
    while (rs_element_child(map, "option"))
        rs_element_remove(rs_element_child(map, "option"));
    rs_draft_edit_map(edit, map, field_match);
    /* A key follows its column to the new field, unless the qualification is the operator's own. */
    rs_error ignored;
    if (field_match->is_key && rs_draft_key(table, field_match->name, true, &ignored) != RS_OK)
        rs_draft_edit_note(edit, RS_NOTE_WARNING, field_match,
                           "The qualification is left as it was.");
}

rs_status rs_draft_column(rs_advice **out, rs_element *table, const char *column, const char *field,
                          const rs_draft_options *options, rs_error *err)
{
    char *name = rs_element_resolve(table, "table");
    rs_draft_edit *edit = rs_draft_edit_new(options, name, err);
    free(name);
    /* It may be borrowed from the job, which is about to change. */
    column = rs_arena_strdup(&edit->arena, column);
    rs_field_match field_match = {0};
    if (edit->status == RS_OK)
        field_match = pair_again(edit, table, column, field);
    if (edit->status == RS_OK)
        redraft_map(edit, table, &field_match);
    return rs_draft_edit_finish(out, edit);
}

/* Choose a draft's key, and see whether the source repeats it. */
#include "advise/draft/draft_edit.h"
#include "advise/draft/names.h"
#include "advise/profile/catalog.h"
#include "advise/profile/profile.h"
#include "advise/profile/sampler.h"
#include "advise/profile/type_inference.h"
#include "base/text.h"
#include "scratch/keymap.h"
#include "value/unicode.h"

#include <inttypes.h>

enum { MAX_CANDIDATES = 3 };

typedef struct {
    rs_keymap *seen;
    size_t field_count;
    rs_buffer key;
    bool repeats;
} key_watch;

static rs_status watch_key(void *context, const rs_record *record, rs_error *err)
{
    key_watch *watch = context;
    bool has_key = false;
    watch->key.length = 0;
    for (size_t i = 0; i < watch->field_count; i++) {
        has_key |= record->item.cells[i].kind != RS_NULL;
        rs_value_pack(&watch->key, &record->item.cells[i]);
    }
    if (!has_key)
        return RS_OK;
    rs_text earlier = {0};
    rs_status status = rs_keymap_add(&earlier, watch->seen, rs_key_of(rs_buffer_view(&watch->key)),
                                     rs_text_of(""), err);
    watch->repeats = status == RS_OK && earlier.bytes;
    return watch->repeats ? RS_DONE : status;
}

static bool read_for_repeats(rs_draft_edit *edit, const rs_job *job, rs_field_matches key)
{
    const rs_draft_options *options = edit->options;
    rs_shape shape = {.fields = rs_arena_array(&edit->arena, key.count, sizeof(char *)),
                      .wheres = rs_arena_array(&edit->arena, key.count, sizeof(char *)),
                      .field_count = key.count};
    for (size_t i = 0; i < key.count; i++)
        shape.fields[i] = key.at[i].field->name;
    rs_spec *spec = NULL;
    rs_sampler sampler = {0};
    key_watch watch = {.seen = rs_keymap_new(rs_profile_key_memory(options->profile), 0),
                       .field_count = key.count};
    rs_status status = rs_spec_new_partial(&spec, job, edit->err);
    if (status == RS_OK)
        status = rs_sampler_open(&sampler, spec,
                                 (rs_source_options){.shape = &shape, .monitor = options->monitor},
                                 edit->err);
    if (status == RS_OK)
        status = rs_sampler_each(&sampler, options->profile->rows, watch_key, &watch, edit->err);
    /* Damage is the profile's to report. */
    edit->status = status == RS_EDATA ? RS_OK : status;
    rs_sampler_close(&sampler);
    rs_spec_free(spec);
    rs_keymap_free(watch.seen);
    rs_buffer_free(&watch.key);
    return watch.repeats;
}

static bool shows_a_repeat(const rs_field_info *field)
{
    return field->value_count > 0 && field->values[0].rows > 1;
}

static bool key_repeats(rs_draft_edit *edit, const rs_job *job, rs_field_matches key)
{
    const rs_field_info *first = key.at[0].field;
    if (key.count == 1 && (shows_a_repeat(first) || !first->more_values))
        return shows_a_repeat(first);
    return edit->status == RS_OK && rs_profile_can_reread(edit->options->profile) &&
           read_for_repeats(edit, job, key);
}

static void add_to_key(rs_field_matches *key, rs_field_match *field_match)
{
    if (!field_match->is_key) {
        field_match->is_key = true;
        key->at[key->count++] = *field_match;
    }
}

static const rs_field_info *need_field(rs_draft_edit *edit, const char *name)
{
    const rs_profile *profile = edit->options->profile;
    const rs_field_info *alike = NULL;
    rs_nearest nearest = {.typed = name};
    rs_buffer all = {0};
    for (size_t i = 0; i < profile->field_count && !profile->fields[i].part; i++) {
        const rs_field_info *field = &profile->fields[i];
        bool same = rs_text_same_letters(rs_text_trim(rs_text_of(name)), rs_text_of(field->name));
        if (strcmp(name, field->name) == 0 || (same && !alike))
            alike = field;
        rs_nearest_offer(&nearest, field->name);
        rs_buffer_format(&all, "%s\"%s\"", i > 0 ? ", " : "its fields are ", field->name);
    }
    if (!alike && nearest.best) {
        all.length = 0;
        rs_buffer_format(&all, "did you mean \"%s\"?", nearest.best);
    }
    if (!alike && !nearest.best && profile->header_line)
        rs_buffer_format(&all,
                         "; if line %" PRIu64 " is not the header, say which is with --header",
                         profile->header_line);
    if (!alike)
        edit->status = rs_fail(edit->err, RS_EJOB, NULL, rs_buffer_string(&all),
                               "the source has no field \"%s\"", name);
    rs_buffer_free(&all);
    return alike;
}

/* A field that is said to be the key belongs in the one unique column that nothing else fills. */
static rs_field_match *adopt_unique_column(rs_field_matches field_matches,
                                           const rs_field_info *field)
{
    rs_field_match *vacant = NULL;
    for (size_t i = 0; i < field_matches.count; i++) {
        const rs_column_info *column = field_matches.at[i].column;
        if (field_matches.at[i].field || !column || !column->unique || column->automatic)
            continue;
        if (vacant)
            return NULL;
        vacant = &field_matches.at[i];
    }
    if (vacant) {
        vacant->field = field;
        vacant->why = "The field is the key, and no other fills this unique column.";
    }
    return vacant;
}

static void take_given_key(rs_field_matches *key, rs_draft_edit *edit,
                           rs_field_matches field_matches)
{
    for (size_t i = 0; edit->status == RS_OK && i < edit->options->key_count; i++) {
        const rs_field_info *field = need_field(edit, edit->options->keys[i]);
        if (!field)
            return;
        rs_field_match *field_match = rs_field_match_of(field_matches, field);
        field_match = field_match ? field_match : adopt_unique_column(field_matches, field);
        if (field_match)
            add_to_key(key, field_match);
        else if (edit->existing)
            edit->status = rs_fail(edit->err, RS_EJOB, NULL, "map it in the workbench",
                                   "no column of \"%s\" is like the key field \"%s\"", edit->table,
                                   field->name);
        else
            edit->status = rs_fail(edit->err, RS_EJOB, NULL, "rename one of them",
                                   "the source has two fields called \"%s\"", field->name);
    }
}

/* How good a key the columns make; 0 if some have no field. Empty keys reject their rows. */
static unsigned fitness(rs_columns columns, rs_field_matches field_matches)
{
    bool filled = true, required = true;
    for (size_t i = 0; i < columns.count; i++) {
        const rs_field_match *field_match = &field_matches.at[columns.at[i]];
        if (!field_match->field)
            return 0;
        filled &= field_match->field->empty == 0;
        required &= field_match->column->required || field_match->column->primary;
    }
    return 1U + (required ? 2U : 0U) + filled;
}

static void take_indexed_key(rs_field_matches *key, rs_draft_edit *edit,
                             rs_field_matches field_matches)
{
    const rs_table_properties *properties =
        rs_catalog_properties(edit->options->catalog, edit->existing);
    rs_columns best = {0};
    unsigned best_fitness = 0;
    for (size_t i = 0; i < properties->unique_key_count; i++) {
        unsigned found = fitness(properties->unique_keys[i], field_matches);
        best = found > best_fitness ? properties->unique_keys[i] : best;
        best_fitness = found > best_fitness ? found : best_fitness;
    }
    for (size_t i = 0; i < best.count; i++) {
        add_to_key(key, &field_matches.at[best.at[i]]);
        rs_draft_edit_note(edit, RS_NOTE_REASON, &field_matches.at[best.at[i]],
                           "The key is that of a unique index.");
    }
}

/* Amounts and times differ from row to row too, but they change. */
static bool could_be_key(const rs_field_match *field_match, bool first, rs_arena *arena)
{
    const rs_field_info *field = field_match->field;
    if (!field || field->empty > 0 || field->filled == 0 || shows_a_repeat(field))
        return false;
    rs_words name = rs_words_of(field->name, arena);
    rs_type type = rs_type_called(field->readings[0].type);
    return (first || rs_words_suggest_key(&name)) && type != RS_TYPE_REAL && type != RS_TYPE_ATTACH;
}

/* The first field, or one named like a key, that is in every row and never the same. */
static rs_field_match *find_unique_field(rs_draft_edit *edit, const rs_job *job,
                                         rs_field_matches field_matches)
{
    const rs_profile *profile = edit->options->profile;
    size_t tried = 0;
    for (size_t i = 0; i < profile->field_count && tried < MAX_CANDIDATES; i++) {
        rs_field_match *field_match = rs_field_match_of(field_matches, &profile->fields[i]);
        if (!field_match || !could_be_key(field_match, i == 0, &edit->arena))
            continue;
        tried++;
        if (!key_repeats(edit, job, (rs_field_matches){field_match, 1}))
            return field_match;
    }
    return NULL;
}

static void guess_key(rs_field_matches *key, rs_draft_edit *edit, const rs_job *job,
                      rs_field_matches field_matches)
{
    rs_field_match *unique = find_unique_field(edit, job, field_matches);
    if (!unique) {
        rs_draft_edit_note(edit, RS_NOTE_ASK_KEY, NULL, "No unique index or field gives a key.");
    } else if (edit->options->sure_key) {
        rs_draft_edit_note(edit, RS_NOTE_ASK_KEY, unique,
                           "No unique index gives a key, though \"%s\" differs in every row.",
                           unique->field->name);
    } else {
        add_to_key(key, unique);
        rs_draft_edit_note(edit, RS_NOTE_GUESS, unique,
                           "It is the key, as it differs in every row.");
    }
}

rs_field_matches rs_draft_edit_key(bool *repeats, rs_draft_edit *edit, const rs_job *job,
                                   rs_field_matches field_matches)
{
    rs_field_matches key = {rs_arena_array(&edit->arena, field_matches.count, sizeof *key.at), 0};
    *repeats = false;
    if (edit->options->key_count > 0)
        take_given_key(&key, edit, field_matches);
    else if (edit->existing)
        take_indexed_key(&key, edit, field_matches);
    if (key.count > 0)
        *repeats = key_repeats(edit, job, key);
    else if (edit->status == RS_OK)
        guess_key(&key, edit, job, field_matches);
    return key;
}

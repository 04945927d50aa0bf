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

static bool read_for_repeats(rs_drafter *drafter, const rs_job *job, rs_pairings key)
{
    const rs_draft_options *options = drafter->options;
    rs_shape shape = {.fields = rs_arena_array(&drafter->arena, key.count, sizeof(char *)),
                      .wheres = rs_arena_array(&drafter->arena, key.count, sizeof(char *)),
                      .field_count = key.count};
    for (size_t i = 0; i < key.count; i++)
        shape.fields[i] = key.at[i].field->name;
    rs_spec *spec = NULL;
    rs_look look = {0};
    key_watch watch = {.seen = rs_keymap_new(rs_profile_key_memory(options->profile), 0),
                       .field_count = key.count};
    rs_status status = rs_spec_new_partial(&spec, job, drafter->err);
    if (status == RS_OK)
        status = rs_look_open(&look, spec,
                              (rs_source_options){.shape = &shape, .monitor = options->monitor},
                              drafter->err);
    if (status == RS_OK)
        status = rs_look_each(&look, options->profile->rows, watch_key, &watch, drafter->err);
    /* Damage is the profile's to report. */
    drafter->status = status == RS_EDATA ? RS_OK : status;
    rs_look_close(&look);
    rs_spec_free(spec);
    rs_keymap_free(watch.seen);
    rs_buffer_free(&watch.key);
    return watch.repeats;
}

static bool shows_a_repeat(const rs_field_info *field)
{
    return field->value_count > 0 && field->values[0].rows > 1;
}

static bool key_repeats(rs_drafter *drafter, const rs_job *job, rs_pairings key)
{
    const rs_field_info *first = key.at[0].field;
    if (key.count == 1 && (shows_a_repeat(first) || !first->more_values))
        return shows_a_repeat(first);
    return drafter->status == RS_OK && rs_profile_can_reread(drafter->options->profile) &&
           read_for_repeats(drafter, job, key);
}

static void add_to_key(rs_pairings *key, rs_pairing *pairing)
{
    if (!pairing->is_key) {
        pairing->is_key = true;
        key->at[key->count++] = *pairing;
    }
}

static const rs_field_info *need_field(rs_drafter *drafter, const char *name)
{
    const rs_profile *profile = drafter->options->profile;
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
        drafter->status = rs_fail(drafter->err, RS_EJOB, NULL, rs_buffer_string(&all),
                                  "the source has no field \"%s\"", name);
    rs_buffer_free(&all);
    return alike;
}

/* A field that is said to be the key belongs in the one unique column that nothing else fills. */
static rs_pairing *adopt_unique_column(rs_pairings pairings, const rs_field_info *field)
{
    rs_pairing *vacant = NULL;
    for (size_t i = 0; i < pairings.count; i++) {
        const rs_column_info *column = pairings.at[i].column;
        if (pairings.at[i].field || !column || !column->unique || column->automatic)
            continue;
        if (vacant)
            return NULL;
        vacant = &pairings.at[i];
    }
    if (vacant) {
        vacant->field = field;
        vacant->why = "The field is the key, and no other fills this unique column.";
    }
    return vacant;
}

static void take_given_key(rs_pairings *key, rs_drafter *drafter, rs_pairings pairings)
{
    for (size_t i = 0; drafter->status == RS_OK && i < drafter->options->key_count; i++) {
        const rs_field_info *field = need_field(drafter, drafter->options->keys[i]);
        if (!field)
            return;
        rs_pairing *pairing = rs_pairing_of(pairings, field);
        pairing = pairing ? pairing : adopt_unique_column(pairings, field);
        if (pairing)
            add_to_key(key, pairing);
        else if (drafter->existing)
            drafter->status = rs_fail(drafter->err, RS_EJOB, NULL, "map it in the workbench",
                                      "no column of \"%s\" is like the key field \"%s\"",
                                      drafter->table, field->name);
        else
            drafter->status = rs_fail(drafter->err, RS_EJOB, NULL, "rename one of them",
                                      "the source has two fields called \"%s\"", field->name);
    }
}

/* How good a key the columns make; 0 if some have no field. Empty keys reject their rows. */
static unsigned fitness(rs_columns columns, rs_pairings pairings)
{
    bool filled = true, required = true;
    for (size_t i = 0; i < columns.count; i++) {
        const rs_pairing *pairing = &pairings.at[columns.at[i]];
        if (!pairing->field)
            return 0;
        filled &= pairing->field->empty == 0;
        required &= pairing->column->required || pairing->column->primary;
    }
    return 1U + (required ? 2U : 0U) + filled;
}

static void take_indexed_key(rs_pairings *key, rs_drafter *drafter, rs_pairings pairings)
{
    const rs_table_facts *facts = rs_catalog_facts(drafter->options->catalog, drafter->existing);
    rs_columns best = {0};
    unsigned best_fitness = 0;
    for (size_t i = 0; i < facts->unique_key_count; i++) {
        unsigned found = fitness(facts->unique_keys[i], pairings);
        best = found > best_fitness ? facts->unique_keys[i] : best;
        best_fitness = found > best_fitness ? found : best_fitness;
    }
    for (size_t i = 0; i < best.count; i++) {
        add_to_key(key, &pairings.at[best.at[i]]);
        rs_drafter_note(drafter, RS_NOTE_REASON, &pairings.at[best.at[i]],
                        "The key is that of a unique index.");
    }
}

/* Amounts and times differ from row to row too, but they change. */
static bool could_be_key(const rs_pairing *pairing, bool first, rs_arena *arena)
{
    const rs_field_info *field = pairing->field;
    if (!field || field->empty > 0 || field->filled == 0 || shows_a_repeat(field))
        return false;
    rs_words name = rs_words_of(field->name, arena);
    rs_type type = rs_type_called(field->readings[0].type);
    return (first || rs_words_suggest_key(&name)) && type != RS_TYPE_REAL && type != RS_TYPE_ATTACH;
}

/* The first field, or one named like a key, that is in every row and never the same. */
static rs_pairing *find_unique_field(rs_drafter *drafter, const rs_job *job, rs_pairings pairings)
{
    const rs_profile *profile = drafter->options->profile;
    size_t tried = 0;
    for (size_t i = 0; i < profile->field_count && tried < MAX_CANDIDATES; i++) {
        rs_pairing *pairing = rs_pairing_of(pairings, &profile->fields[i]);
        if (!pairing || !could_be_key(pairing, i == 0, &drafter->arena))
            continue;
        tried++;
        if (!key_repeats(drafter, job, (rs_pairings){pairing, 1}))
            return pairing;
    }
    return NULL;
}

static void guess_key(rs_pairings *key, rs_drafter *drafter, const rs_job *job,
                      rs_pairings pairings)
{
    rs_pairing *unique = find_unique_field(drafter, job, pairings);
    if (!unique) {
        rs_drafter_note(drafter, RS_NOTE_ASK_KEY, NULL, "No unique index or field gives a key.");
    } else if (drafter->options->sure_key) {
        rs_drafter_note(drafter, RS_NOTE_ASK_KEY, unique,
                        "No unique index gives a key, though \"%s\" differs in every row.",
                        unique->field->name);
    } else {
        add_to_key(key, unique);
        rs_drafter_note(drafter, RS_NOTE_GUESS, unique,
                        "It is the key, as it differs in every row.");
    }
}

rs_pairings rs_drafter_key(bool *repeats, rs_drafter *drafter, const rs_job *job,
                           rs_pairings pairings)
{
    rs_pairings key = {rs_arena_array(&drafter->arena, pairings.count, sizeof *key.at), 0};
    *repeats = false;
    if (drafter->options->key_count > 0)
        take_given_key(&key, drafter, pairings);
    else if (drafter->existing)
        take_indexed_key(&key, drafter, pairings);
    if (key.count > 0)
        *repeats = key_repeats(drafter, job, key);
    else if (drafter->status == RS_OK)
        guess_key(&key, drafter, job, pairings);
    return key;
}

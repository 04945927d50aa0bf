/* A row is looked for by its identity first. One that is not the user's own key cannot be relied
 * on (an update moves a PostgreSQL row, and VACUUM renumbers SQLite's), so then the table is read
 * once and its rows are found by their fingerprints. */
#include "engine/journal/locate.h"

#include "engine/bind/columns.h"
#include "scratch/hash_set.h"

void rs_locator_free(rs_locator *locator)
{
    for (rs_journal_table *journal_table = locator->tables; journal_table;
         journal_table = journal_table->next)
        rs_keymap_free(journal_table->places);
    rs_keymap_free(locator->variants);
    rs_buffer_free(&locator->new_variants);
    rs_buffer_free(&locator->scratch);
    rs_arena_free(&locator->arena);
}

static bool same_list(rs_columns a, rs_columns b)
{
    return a.count == b.count && (!a.count || memcmp(a.at, b.at, a.count * sizeof *a.at) == 0);
}

static bool is_journal_table_of(const rs_journal_table *journal_table, const rs_past_table *past)
{
    bool same = strcmp(journal_table->view.name, past->table) == 0 &&
                journal_table->view.column_count == past->column_count &&
                journal_table->visible_count == past->visible_count &&
                same_list(journal_table->names, past->names) &&
                same_list(journal_table->view.identity, past->identity);
    for (size_t i = 0; same && i < past->column_count; i++)
        same = strcmp(journal_table->view.columns[i].name, past->columns[i]) == 0;
    return same;
}

static rs_status fail_redefined(const char *table, const char *how, const char *what, rs_error *err)
{
    return rs_fail(err, RS_EDATA, NULL, "put the table back as it was, and undo again",
                   "the run cannot be undone: table \"%s\" %s%s", table, how, what);
}

/* The table as known by the unique index on `columns`, or NULL if it has none. A journal may know
 * rows by a key that is not trusted to name just one, as when the table has gained an inheriting
 * table. */
static const rs_table *known_by(const rs_table *table, rs_columns columns, rs_arena *arena)
{
    for (size_t i = 0; i < table->index_count; i++) {
        if (!table->indexes[i].unique || !same_list(table->indexes[i].columns, columns))
            continue;
        rs_table *known = rs_arena_take(arena, sizeof *known);
        *known = *table;
        known->identity = columns;
        known->identity_moves = false;
        return known;
    }
    return NULL;
}

static rs_status bind_journal_table(rs_journal_table *journal_table, const rs_past_table *past,
                                    rs_arena *arena, rs_error *err)
{
    const rs_table *table = journal_table->table;
    rs_column *columns = rs_arena_array(arena, past->column_count, sizeof *columns);
    for (size_t i = 0; i < past->column_count; i++) {
        size_t at = 0;
        while (at < table->column_count && strcmp(table->columns[at].name, past->columns[i]) != 0)
            at++;
        if (at == table->column_count)
            return fail_redefined(past->table, "no longer has the column ", past->columns[i], err);
        columns[i] = table->columns[at];
        rs_columns_add(&journal_table->columns, at, arena);
    }
    rs_columns identity = {0};
    for (size_t i = 0; i < past->identity.count; i++)
        rs_columns_add(&identity, journal_table->columns.at[past->identity.at[i]], arena);
    if (!same_list(identity, table->identity))
        journal_table->table = known_by(table, identity, arena);
    if (!identity.count || !journal_table->table)
        return fail_redefined(past->table, "has another primary key", "", err);
    journal_table->view =
        (rs_table){.name = rs_arena_strdup(arena, past->table),
                   .columns = columns,
                   .column_count = past->column_count,
                   .identity = rs_columns_join(past->identity, (rs_columns){0}, arena)};
    journal_table->visible_count = past->visible_count;
    journal_table->names = rs_columns_join(past->names, (rs_columns){0}, arena);
    return RS_OK;
}

rs_status rs_locator_table(rs_journal_table **out, rs_locator *locator, const rs_past_table *past,
                           rs_error *err)
{
    for (*out = locator->tables; *out; *out = (*out)->next)
        if (is_journal_table_of(*out, past))
            return RS_OK;
    rs_journal_table *journal_table = *out =
        rs_arena_array(&locator->arena, 1, sizeof *journal_table);
    rs_status status = rs_store_describe(&journal_table->table, locator->store, past->table, err);
    if (status != RS_OK)
        return status;
    if (!journal_table->table)
        return fail_redefined(past->table, "is gone", "", err);
    status = bind_journal_table(journal_table, past, &locator->arena, err);
    if (status != RS_OK)
        return status;
    journal_table->next = locator->tables;
    locator->tables = journal_table;
    const rs_query query = {.verb = RS_SELECT,
                            .table = journal_table->table,
                            .keys = journal_table->table->identity,
                            .returns = journal_table->columns,
                            .for_update = true};
    return rs_store_prepare(&journal_table->fetch, locator->store, &query, err);
}

static rs_text bytes_of(const uint64_t *numbers, size_t count)
{
    return (rs_text){(const char *)numbers, count * sizeof *numbers};
}

/* *number is left alone if the key is not there. */
static rs_status get_number(uint64_t *number, rs_keymap *map, uint64_t key, rs_error *err)
{
    rs_text found = {0};
    const rs_status status =
        map ? rs_keymap_get(&found, map, rs_key_of(bytes_of(&key, 1)), err) : RS_OK;
    if (found.bytes)
        memcpy(number, found.bytes, sizeof *number);
    return status;
}

static rs_status put_number(rs_keymap *map, uint64_t key, uint64_t number, rs_error *err)
{
    return rs_keymap_put(map, rs_key_of(bytes_of(&key, 1)), bytes_of(&number, 1), err);
}

/* Replace a fingerprint by the one that stands for all its variants. */
static rs_status resolve_variant(uint64_t *fingerprint, rs_locator *locator, rs_error *err)
{
    rs_status status = RS_OK;
    for (uint64_t last = ~*fingerprint; status == RS_OK && last != *fingerprint;) {
        last = *fingerprint;
        status = get_number(fingerprint, locator->variants, last, err);
    }
    return status;
}

static rs_status fingerprint_of(uint64_t *out, rs_locator *locator,
                                const rs_journal_table *journal_table, const rs_value *row,
                                rs_error *err)
{
    *out = rs_page_fingerprint(row, journal_table->visible_count, &locator->scratch);
    return resolve_variant(out, locator, err);
}

/* Only a resolved fingerprint is pointed at another, so they never form a circle. */
static rs_status add_variant(rs_locator *locator, uint64_t variant, uint64_t original,
                             rs_error *err)
{
    rs_status status = resolve_variant(&variant, locator, err);
    if (status == RS_OK)
        status = resolve_variant(&original, locator, err);
    if (status != RS_OK || variant == original)
        return status;
    if (!locator->variants)
        locator->variants = rs_keymap_new(locator->memory_bytes, 0);
    return put_number(locator->variants, variant, original, err);
}

rs_status rs_locator_learn(void *locator, rs_text variants, rs_error *err)
{
    rs_status status = RS_OK;
    uint64_t variant = 0, original = 0;
    while (status == RS_OK && rs_text_varint(&variant, &variants) &&
           rs_text_varint(&original, &variants))
        status = add_variant(locator, variant, original, err);
    return status;
}

/* The places of one fingerprint are a stack: under it alone is the height, and under it and each
 * number below that, an identity. */
static rs_status push_place(rs_locator *locator, rs_journal_table *journal_table,
                            const rs_value *row, rs_error *err)
{
    uint64_t key[2] = {0};
    rs_status status = fingerprint_of(&key[0], locator, journal_table, row, err);
    if (status == RS_OK)
        status = get_number(&key[1], journal_table->places, key[0], err);
    if (status == RS_OK)
        status = put_number(journal_table->places, key[0], key[1] + 1, err);
    if (status != RS_OK)
        return status;
    locator->scratch.length = 0;
    for (size_t i = 0; i < journal_table->view.identity.count; i++)
        rs_value_pack(&locator->scratch, &row[journal_table->view.identity.at[i]]);
    return rs_keymap_put(journal_table->places, rs_key_of(bytes_of(key, 2)),
                         rs_buffer_view(&locator->scratch), err);
}

/* RS_DONE if there is none left. */
static rs_status pop_place(rs_value *identity, rs_journal_table *journal_table,
                           uint64_t fingerprint, rs_error *err)
{
    uint64_t key[2] = {fingerprint, 0};
    rs_status status = get_number(&key[1], journal_table->places, fingerprint, err);
    if (status != RS_OK || !key[1])
        return status == RS_OK ? RS_DONE : status;
    rs_text packed = {0};
    status = put_number(journal_table->places, fingerprint, --key[1], err);
    if (status == RS_OK)
        status = rs_keymap_get(&packed, journal_table->places, rs_key_of(bytes_of(key, 2)), err);
    for (size_t i = 0; status == RS_OK && i < journal_table->view.identity.count; i++)
        rs_value_unpack(&identity[i], &packed);
    return status;
}

typedef struct {
    rs_locator *locator;
    rs_journal_table *journal_table;
} survey;

static rs_status survey_row(void *context, const rs_value *row, rs_error *err)
{
    const survey *of = context;
    return push_place(of->locator, of->journal_table, row, err);
}

/* *out is NULL if there is no row there. */
static rs_status fetch(const rs_value **out, uint64_t *fingerprint, rs_locator *locator,
                       const rs_journal_table *journal_table, const rs_value *identity,
                       rs_error *err)
{
    rs_call call = {0};
    const rs_status status =
        rs_statement_run(&call, journal_table->fetch, identity, locator->passing, err);
    *out = status == RS_OK && call.row_count ? call.rows : NULL;
    return *out ? fingerprint_of(fingerprint, locator, journal_table, *out, err) : status;
}

static rs_status search(const rs_value **out, rs_locator *locator, rs_journal_table *journal_table,
                        uint64_t wanted, rs_error *err)
{
    rs_status status = RS_OK;
    if (!journal_table->places) {
        journal_table->places = rs_keymap_new(locator->memory_bytes, 0);
        const rs_query query = {
            .verb = RS_SELECT, .table = journal_table->table, .returns = journal_table->columns};
        status = rs_store_scan(locator->store, &query, NULL, survey_row,
                               &(survey){locator, journal_table}, err);
    }
    rs_value *identity =
        rs_arena_array(locator->passing, journal_table->view.identity.count, sizeof *identity);
    while (status == RS_OK && (status = pop_place(identity, journal_table, wanted, err)) == RS_OK) {
        uint64_t fingerprint = 0;
        status = fetch(out, &fingerprint, locator, journal_table, identity, err);
        if (*out && fingerprint == wanted)
            return status;
    }
    *out = NULL;
    return status == RS_DONE ? RS_OK : status;
}

static bool has_names(const rs_journal_table *journal_table, const rs_value *row,
                      const rs_value *named)
{
    bool same = true;
    for (size_t i = 0; same && i < journal_table->names.count; i++)
        same = rs_value_identical(&row[journal_table->names.at[i]],
                                  &named[journal_table->names.at[i]]);
    return same;
}

rs_status rs_locator_find(const rs_value **out, const char **trouble, rs_locator *locator,
                          rs_journal_table *journal_table, const rs_past_write *write,
                          rs_error *err)
{
    const rs_value *identity =
        rs_values_at(write->after, journal_table->view.identity, locator->passing);
    const rs_value *row = NULL;
    uint64_t wanted = write->fingerprint, fingerprint = 0;
    rs_status status = resolve_variant(&wanted, locator, err);
    if (status == RS_OK)
        status = fetch(&row, &fingerprint, locator, journal_table, identity, err);
    *out = row && fingerprint == wanted ? row : NULL;
    if (status != RS_OK || *out)
        return status;

    const bool is_key = !journal_table->view.columns[journal_table->view.identity.at[0]].hidden;
    const bool is_it = row && !journal_table->table->identity_moves &&
                       (is_key || has_names(journal_table, row, write->after));
    *trouble = is_it    ? "has been changed since"
               : is_key ? "has been deleted since"
                        : "has been changed or deleted since";
    return is_it || is_key ? RS_OK : search(out, locator, journal_table, wanted, err);
}

/* List the selects, up to a step whose row an earlier one has too. Gives the number of steps. */
static size_t list_fetches(rs_call *calls, size_t *made, rs_locator *locator,
                           const rs_undo_step *steps, size_t count)
{
    rs_hash_set seen = {0};
    for (size_t i = 0; i < count; i++) {
        const rs_table *view = &steps[i].table->view;
        if (!steps[i].write->after)
            continue;
        const rs_value *identity =
            rs_values_at(steps[i].write->after, view->identity, locator->passing);
        locator->scratch.length = 0;
        rs_buffer_text(&locator->scratch, view->name);
        for (size_t j = 0; j < view->identity.count; j++)
            rs_value_pack(&locator->scratch, &identity[j]);
        if (!rs_hash_set_add(&seen, rs_hash(rs_buffer_view(&locator->scratch), 0),
                             locator->passing))
            return i;
        calls[(*made)++] = (rs_call){.statement = steps[i].table->fetch, .parameters = identity};
    }
    return count;
}

rs_status rs_locator_find_all(rs_locator *locator, rs_undo_step *steps, size_t *count,
                              rs_error *err)
{
    rs_call *calls = rs_arena_take(locator->passing, *count * sizeof *calls);
    size_t made = 0;
    *count = list_fetches(calls, &made, locator, steps, *count);
    rs_status status = rs_store_call(locator->store, calls, made, locator->passing, err);
    for (size_t i = 0; status == RS_OK && i < *count; i++) {
        rs_undo_step *step = &steps[i];
        if (!step->write->after)
            continue;
        step->row = calls->row_count == 1 ? calls->rows : NULL;
        calls++;
        uint64_t wanted = step->write->fingerprint, fingerprint = 0;
        status = resolve_variant(&wanted, locator, err);
        if (status == RS_OK && step->row)
            status = fingerprint_of(&fingerprint, locator, step->table, step->row, err);
        if (!step->row || fingerprint != wanted)
            *count = i;
    }
    return status;
}

rs_status rs_locator_follow(rs_locator *locator, rs_journal_table *journal_table,
                            const rs_value *identity, const rs_value *before, rs_error *err)
{
    if (!journal_table->table->has_triggers && !journal_table->places)
        return RS_OK;
    const rs_value *row = NULL;
    uint64_t fingerprint = 0, original = 0;
    rs_status status = fetch(&row, &fingerprint, locator, journal_table, identity, err);
    if (status == RS_OK)
        status = fingerprint_of(&original, locator, journal_table, before, err);
    if (status == RS_OK && row && fingerprint != original) {
        rs_buffer_varint(&locator->new_variants, fingerprint);
        rs_buffer_varint(&locator->new_variants, original);
        status = add_variant(locator, fingerprint, original, err);
    }
    return status == RS_OK && row && journal_table->places
               ? push_place(locator, journal_table, row, err)
               : status;
}

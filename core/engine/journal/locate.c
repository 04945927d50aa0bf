/* A row is looked for by its identity first. One that is not the user's own key cannot be relied
 * on (an update moves a PostgreSQL row, and VACUUM renumbers SQLite's), so then the table is read
 * once and its rows are found by their fingerprints. */
#include "engine/journal/locate.h"

#include "engine/bind/columns.h"

void rs_locator_free(rs_locator *locator)
{
    for (rs_site *site = locator->sites; site; site = site->next)
        rs_keymap_free(site->places);
    rs_keymap_free(locator->variants);
    rs_buffer_free(&locator->new_variants);
    rs_buffer_free(&locator->scratch);
    rs_arena_free(&locator->arena);
}

static bool same_list(rs_columns a, rs_columns b)
{
    return a.count == b.count && (!a.count || memcmp(a.at, b.at, a.count * sizeof *a.at) == 0);
}

static bool is_site_of(const rs_site *site, const rs_past_table *past)
{
    bool same = strcmp(site->view.name, past->table) == 0 &&
                site->view.column_count == past->column_count &&
                site->visible_count == past->visible_count && same_list(site->names, past->names) &&
                same_list(site->view.identity, past->identity);
    for (size_t i = 0; same && i < past->column_count; i++)
        same = strcmp(site->view.columns[i].name, past->columns[i]) == 0;
    return same;
}

static rs_status fail_redefined(const char *table, const char *how, const char *what, rs_error *err)
{
    return rs_fail(err, RS_EDATA, NULL, "put the table back as it was, and undo again",
                   "the run cannot be undone: table \"%s\" %s%s", table, how, what);
}

/* The table as known by the unique index on `columns`, or NULL if it has none. A journal may know
 * rows by a key that is not trusted to name just one, as when the table has gained an heir. */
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

static rs_status bind_site(rs_site *site, const rs_past_table *past, rs_arena *arena, rs_error *err)
{
    const rs_table *table = site->table;
    rs_column *columns = rs_arena_array(arena, past->column_count, sizeof *columns);
    for (size_t i = 0; i < past->column_count; i++) {
        size_t at = 0;
        while (at < table->column_count && strcmp(table->columns[at].name, past->columns[i]) != 0)
            at++;
        if (at == table->column_count)
            return fail_redefined(past->table, "no longer has the column ", past->columns[i], err);
        columns[i] = table->columns[at];
        rs_columns_add(&site->columns, at, arena);
    }
    rs_columns identity = {0};
    for (size_t i = 0; i < past->identity.count; i++)
        rs_columns_add(&identity, site->columns.at[past->identity.at[i]], arena);
    if (!same_list(identity, table->identity))
        site->table = known_by(table, identity, arena);
    if (!identity.count || !site->table)
        return fail_redefined(past->table, "has another primary key", "", err);
    site->view = (rs_table){.name = rs_arena_strdup(arena, past->table),
                            .columns = columns,
                            .column_count = past->column_count,
                            .identity = rs_columns_join(past->identity, (rs_columns){0}, arena)};
    site->visible_count = past->visible_count;
    site->names = rs_columns_join(past->names, (rs_columns){0}, arena);
    return RS_OK;
}

rs_status rs_locator_site(rs_site **out, rs_locator *locator, const rs_past_table *past,
                          rs_error *err)
{
    for (*out = locator->sites; *out; *out = (*out)->next)
        if (is_site_of(*out, past))
            return RS_OK;
    rs_site *site = *out = rs_arena_array(&locator->arena, 1, sizeof *site);
    rs_status status = rs_store_describe(&site->table, locator->store, past->table, err);
    if (status != RS_OK)
        return status;
    if (!site->table)
        return fail_redefined(past->table, "is gone", "", err);
    status = bind_site(site, past, &locator->arena, err);
    if (status != RS_OK)
        return status;
    site->next = locator->sites;
    locator->sites = site;
    const rs_query query = {.verb = RS_SELECT,
                            .table = site->table,
                            .keys = site->table->identity,
                            .returns = site->columns,
                            .for_update = true};
    return rs_store_prepare(&site->fetch, locator->store, &query, err);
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
static rs_status settle(uint64_t *print, rs_locator *locator, rs_error *err)
{
    rs_status status = RS_OK;
    for (uint64_t last = ~*print; status == RS_OK && last != *print;) {
        last = *print;
        status = get_number(print, locator->variants, last, err);
    }
    return status;
}

static rs_status print_of(uint64_t *out, rs_locator *locator, const rs_site *site,
                          const rs_value *row, rs_error *err)
{
    *out = rs_row_print(row, site->visible_count, &locator->scratch);
    return settle(out, locator, err);
}

/* Only a settled fingerprint is pointed at another, so they never form a circle. */
static rs_status add_variant(rs_locator *locator, uint64_t variant, uint64_t original,
                             rs_error *err)
{
    rs_status status = settle(&variant, locator, err);
    if (status == RS_OK)
        status = settle(&original, locator, err);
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
static rs_status push_place(rs_locator *locator, rs_site *site, const rs_value *row, rs_error *err)
{
    uint64_t key[2] = {0};
    rs_status status = print_of(&key[0], locator, site, row, err);
    if (status == RS_OK)
        status = get_number(&key[1], site->places, key[0], err);
    if (status == RS_OK)
        status = put_number(site->places, key[0], key[1] + 1, err);
    if (status != RS_OK)
        return status;
    locator->scratch.length = 0;
    for (size_t i = 0; i < site->view.identity.count; i++)
        rs_value_pack(&locator->scratch, &row[site->view.identity.at[i]]);
    return rs_keymap_put(site->places, rs_key_of(bytes_of(key, 2)),
                         rs_buffer_view(&locator->scratch), err);
}

/* RS_DONE if there is none left. */
static rs_status pop_place(rs_value *identity, rs_site *site, uint64_t print, rs_error *err)
{
    uint64_t key[2] = {print, 0};
    rs_status status = get_number(&key[1], site->places, print, err);
    if (status != RS_OK || !key[1])
        return status == RS_OK ? RS_DONE : status;
    rs_text packed = {0};
    status = put_number(site->places, print, --key[1], err);
    if (status == RS_OK)
        status = rs_keymap_get(&packed, site->places, rs_key_of(bytes_of(key, 2)), err);
    for (size_t i = 0; status == RS_OK && i < site->view.identity.count; i++)
        rs_value_unpack(&identity[i], &packed);
    return status;
}

typedef struct {
    rs_locator *locator;
    rs_site *site;
} survey;

static rs_status survey_row(void *context, const rs_value *row, rs_error *err)
{
    const survey *of = context;
    return push_place(of->locator, of->site, row, err);
}

/* *out is NULL if there is no row there. */
static rs_status fetch(const rs_value **out, uint64_t *print, rs_locator *locator,
                       const rs_site *site, const rs_value *identity, rs_error *err)
{
    rs_call call = {0};
    const rs_status status = rs_statement_run(&call, site->fetch, identity, locator->passing, err);
    *out = status == RS_OK && call.row_count ? call.rows : NULL;
    return *out ? print_of(print, locator, site, *out, err) : status;
}

static rs_status search(const rs_value **out, rs_locator *locator, rs_site *site, uint64_t wanted,
                        rs_error *err)
{
    rs_status status = RS_OK;
    if (!site->places) {
        site->places = rs_keymap_new(locator->memory_bytes, 0);
        const rs_query query = {.verb = RS_SELECT, .table = site->table, .returns = site->columns};
        status =
            rs_store_scan(locator->store, &query, NULL, survey_row, &(survey){locator, site}, err);
    }
    rs_value *identity =
        rs_arena_array(locator->passing, site->view.identity.count, sizeof *identity);
    while (status == RS_OK && (status = pop_place(identity, site, wanted, err)) == RS_OK) {
        uint64_t print = 0;
        status = fetch(out, &print, locator, site, identity, err);
        if (*out && print == wanted)
            return status;
    }
    *out = NULL;
    return status == RS_DONE ? RS_OK : status;
}

static bool has_names(const rs_site *site, const rs_value *row, const rs_value *named)
{
    bool same = true;
    for (size_t i = 0; same && i < site->names.count; i++)
        same = rs_value_identical(&row[site->names.at[i]], &named[site->names.at[i]]);
    return same;
}

rs_status rs_locator_find(const rs_value **out, const char **trouble, rs_locator *locator,
                          rs_site *site, const rs_past_write *write, rs_error *err)
{
    const rs_value *identity = rs_values_at(write->after, site->view.identity, locator->passing);
    const rs_value *row = NULL;
    uint64_t wanted = write->print, print = 0;
    rs_status status = settle(&wanted, locator, err);
    if (status == RS_OK)
        status = fetch(&row, &print, locator, site, identity, err);
    *out = row && print == wanted ? row : NULL;
    if (status != RS_OK || *out)
        return status;

    const bool is_key = !site->view.columns[site->view.identity.at[0]].hidden;
    const bool is_it =
        row && !site->table->identity_moves && (is_key || has_names(site, row, write->after));
    *trouble = is_it    ? "has been changed since"
               : is_key ? "has been deleted since"
                        : "has been changed or deleted since";
    return is_it || is_key ? RS_OK : search(out, locator, site, wanted, err);
}

rs_status rs_locator_follow(rs_locator *locator, rs_site *site, const rs_value *identity,
                            const rs_value *before, rs_error *err)
{
    if (!site->table->has_triggers && !site->places)
        return RS_OK;
    const rs_value *row = NULL;
    uint64_t print = 0, original = 0;
    rs_status status = fetch(&row, &print, locator, site, identity, err);
    if (status == RS_OK)
        status = print_of(&original, locator, site, before, err);
    if (status == RS_OK && row && print != original) {
        rs_buffer_varint(&locator->new_variants, print);
        rs_buffer_varint(&locator->new_variants, original);
        status = add_variant(locator, print, original, err);
    }
    return status == RS_OK && row && site->places ? push_place(locator, site, row, err) : status;
}

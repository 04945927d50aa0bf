/* Learn whether a server's database ignores letter case, which the API does not say: search for an
 * entry by one of its own values in the other case. */
#include "base/text.h"
#include "store/ar/driver.h"
#include "value/unicode.h"

enum { SAMPLED_ENTRIES = 20, SAMPLED_FIELDS = 16, LONGEST_SAMPLE = 100, LONGEST_FIELD = 4000 };

/* A longer field, or one without a limit, may be searched by other rules. */
static rs_columns short_text_fields(const rs_table *form, rs_arena *arena)
{
    size_t *at = rs_arena_array(arena, SAMPLED_FIELDS, sizeof *at), count = 0;
    for (size_t i = 0; i < form->column_count && count < SAMPLED_FIELDS; i++) {
        const rs_ar_field *field = rs_ar_field_of(&form->columns[i]);
        if (field->ignores_case && field->is_stored && field->max_length &&
            field->max_length <= LONGEST_FIELD)
            at[count++] = i;
    }
    return (rs_columns){at, count};
}

/* False unless it is short ASCII text with a letter in it. */
static bool in_other_case(rs_value *out, const rs_value *value, rs_arena *arena)
{
    if (value->kind != RS_TEXT || value->length > LONGEST_SAMPLE)
        return false;
    const rs_text text = rs_value_bytes(value);
    if (rs_text_characters(text) != text.length)
        return false;
    rs_text other = rs_text_upper(arena, text);
    if (rs_text_equal(other, text))
        other = rs_text_lower(arena, text);
    *out = rs_value_text(other.bytes, other.length);
    return !rs_text_equal(other, text);
}

/* A form that may only be written has no entry to try. */
static rs_status next_if_allowed(rs_ar_search *search, rs_error *err)
{
    const rs_status status = rs_ar_search_next(search, err);
    const bool is_denied = search->exchange.refused || search->exchange.response.status == 403;
    return status == RS_EIO && is_denied ? RS_DONE : status;
}

/* The keys of a search: an entry's request ID, and a field's value in the other case. */
typedef struct {
    size_t columns[2];
    rs_value values[2];
} sample;

/* RS_DONE if the form's first entries have no text with letters. */
static rs_status find_sample(sample *out, rs_ar_store *store, const rs_table *form, rs_arena *arena,
                             rs_error *err)
{
    const rs_query query = {
        .table = form, .returns = short_text_fields(form, arena), .limit = SAMPLED_ENTRIES};
    rs_ar_search search;
    rs_ar_search_open(&search, store, &query, NULL);
    rs_status status = query.returns.count ? RS_OK : RS_DONE;
    bool found = false;
    while (status == RS_OK && !found) {
        status = search.passed < SAMPLED_ENTRIES ? next_if_allowed(&search, err) : RS_DONE;
        for (size_t i = 0; status == RS_OK && !found && i < query.returns.count; i++) {
            out->columns[1] = query.returns.at[i];
            found = in_other_case(&out->values[1], &search.row[out->columns[1]], arena);
        }
    }
    out->columns[0] = *form->identity.at;
    out->values[0] = rs_value_copy(arena, &search.row[out->columns[0]]);
    rs_ar_search_close(&search);
    return status;
}

rs_status rs_ar_learn_case(bool *ignores_case, rs_ar_store *store, const rs_table *form,
                           rs_error *err)
{
    rs_arena arena = {0};
    sample tried = {0};
    rs_status status = find_sample(&tried, store, form, &arena, err);
    if (status == RS_OK) {
        const rs_query query = {.table = form, .keys = {tried.columns, RS_COUNT(tried.columns)}};
        rs_ar_search search;
        *ignores_case = true; /* So that the entry passes the test here, if the server gives it. */
        rs_ar_search_open(&search, store, &query, tried.values);
        status = next_if_allowed(&search, err);
        rs_ar_search_close(&search);
    }
    *ignores_case = status == RS_OK;
    rs_arena_free(&arena);
    return status == RS_DONE ? RS_OK : status;
}

/* Read a form's entries in pages. A server may cap a page and not say so, so only an empty page is
 * the end. Each starts after the last request ID, so that a deletion meanwhile hides no entry. */
#include "base/text.h"
#include "store/ar/driver.h"
#include "value/json.h"

#include <inttypes.h>

enum { PAGE_ENTRIES = 2000, PAGE_VALUES = 40000, LONGEST_FIELD_LIST = 500 };

static const rs_table *form_of(const rs_ar_search *search)
{
    return search->test.query->table;
}

static void want(rs_ar_search *search, size_t column)
{
    for (size_t i = 0; i < search->wanted_count; i++)
        if (search->wanted[i] == column)
            return;
    if (rs_ar_field_of(&form_of(search)->columns[column])->is_stored)
        search->wanted[search->wanted_count++] = column;
}

static void want_named(rs_ar_search *search, const rs_expr *expr)
{
    if (expr->op == RS_OP_COLUMN)
        want(search, expr->slot);
    for (size_t i = 0; i < expr->arg_count; i++)
        want_named(search, expr->args[i]);
}

void rs_ar_search_open(rs_ar_search *search, rs_ar_store *store, const rs_query *query,
                       const rs_value *keys)
{
    const size_t width = query->table->column_count;
    *search = (rs_ar_search){.store = store,
                             .test = rs_row_test_for(query, keys),
                             .wanted = rs_alloc(width, sizeof *search->wanted),
                             .row = rs_alloc(width, sizeof *search->row)};
    const rs_columns lists[] = {query->table->identity, query->returns, query->keys, query->order};
    for (size_t i = 0; i < RS_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++)
            want(search, lists[i].at[j]);
    if (query->condition)
        want_named(search, query->condition);
    search->ended = !rs_ar_qualification(&search->qualification, &search->test);
}

void rs_ar_search_close(rs_ar_search *search)
{
    rs_row_test_free(&search->test);
    free(search->wanted);
    free(search->row);
    rs_buffer_free(&search->qualification);
    rs_buffer_free(&search->last_id);
    rs_ar_exchange_free(&search->exchange);
    rs_arena_free(&search->arena);
}

/* Without the list all fields come, which serves where it is long or cannot write a name. */
static void add_fields(rs_buffer *path, const rs_ar_search *search)
{
    const size_t start = path->length;
    for (size_t i = 0; i < search->wanted_count; i++) {
        const char *name = form_of(search)->columns[search->wanted[i]].name;
        rs_buffer_text(path, i ? "," : "&fields=values(");
        rs_percent_encode(path, rs_text_of(name), "");
        if (strpbrk(name, ",()") || path->length - start > LONGEST_FIELD_LIST) {
            path->length = start;
            return;
        }
    }
    rs_buffer_byte(path, ')');
}

/* A join form's IDs are those of its parts with a bar between, and have no order of their own. */
static void add_range(rs_buffer *path, const rs_ar_search *search)
{
    const rs_text last = rs_buffer_view(&search->last_id);
    rs_buffer q = {0};
    rs_buffer_add(&q, search->qualification.bytes, search->qualification.length);
    if (memchr(last.bytes, '|', last.length)) {
        rs_buffer_format(path, "&offset=%" PRIu64, search->passed);
    } else if (last.length) {
        rs_buffer_text(&q, q.length ? " AND '1' > " : "'1' > ");
        rs_buffer_quoted(&q, last, '"');
    }
    rs_buffer_text(path, q.length ? "&q=" : "");
    rs_percent_encode(path, rs_buffer_view(&q), "");
    rs_buffer_free(&q);
}

static size_t page_size(const rs_ar_search *search)
{
    const rs_query *query = search->test.query;
    const size_t most = rs_min(PAGE_ENTRIES, 1 + PAGE_VALUES / rs_max(search->wanted_count, 1));
    const bool takes_any = !query->keys.count && !query->condition && !query->order.count;
    return query->limit && takes_any ? rs_min(query->limit, most) : most;
}

/* *first is the page's first entry. RS_DONE if it has none. */
static rs_status read_page(rs_json_entry *first, rs_ar_search *search, rs_error *err)
{
    const rs_table *form = form_of(search);
    rs_ar_exchange *exchange = &search->exchange;
    rs_ar_address(exchange, "GET", "entry", form->name);
    rs_buffer_format(&exchange->path, "?limit=%zu&sort=", page_size(search));
    rs_percent_encode(&exchange->path, rs_text_of(form->columns[*form->identity.at].name), "");
    rs_buffer_text(&exchange->path, ".asc");
    add_fields(&exchange->path, search);
    add_range(&exchange->path, search);
    const rs_status status = rs_ar_send(exchange, search->store, search->store->client, err);
    if (status != RS_OK)
        return status;
    rs_text page;
    const bool is_object = rs_ar_json(&page, rs_buffer_view(&exchange->response.body), '{');
    search->entries = is_object ? rs_ar_member(page, "entries") : (rs_text){0};
    if (!search->entries.length || *search->entries.bytes != '[')
        return rs_ar_fail_reading(search->store, exchange, form->name, err);
    search->ended = !rs_json_next(first, &search->entries);
    return search->ended ? RS_DONE : RS_OK;
}

/* Members mostly come in the order that was asked for, so each is sought after the one before. */
static void take_values(rs_ar_search *search, rs_text values)
{
    const rs_column *columns = form_of(search)->columns;
    size_t next = 0;
    for (rs_json_entry member; rs_json_next(&member, &values);) {
        const rs_value name = rs_json_string(member.name, &search->arena);
        for (size_t tried = 0; tried < search->wanted_count; tried++) {
            const size_t at = search->wanted[next++ % search->wanted_count];
            if (rs_text_equal(rs_value_bytes(&name), rs_text_of(columns[at].name))) {
                search->row[at] = rs_ar_decode(&columns[at], member.value, &search->arena);
                break;
            }
        }
    }
}

/* An ID that comes twice running shows a server that would give the same page for ever. */
static rs_status take_entry(rs_ar_search *search, rs_text entry, rs_error *err)
{
    const rs_table *form = form_of(search);
    const rs_text values = rs_ar_member(entry, "values");
    rs_arena_reset(&search->arena);
    memset(search->row, 0, form->column_count * sizeof *search->row);
    if (values.length && *values.bytes == '{')
        take_values(search, values);
    const rs_value *id = &search->row[*form->identity.at];
    if (id->kind != RS_TEXT || rs_text_equal(rs_value_bytes(id), rs_buffer_view(&search->last_id)))
        return rs_ar_fail_reading(search->store, &search->exchange, form->name, err);
    search->last_id.length = 0;
    rs_buffer_add(&search->last_id, id->bytes, id->length);
    search->passed++;
    return RS_OK;
}

rs_status rs_ar_search_next(rs_ar_search *search, rs_error *err)
{
    const rs_query *query = search->test.query;
    do {
        if (search->ended)
            return RS_DONE;
        rs_json_entry entry = {0};
        const bool has_more = search->entries.bytes && rs_json_next(&entry, &search->entries);
        rs_status status = has_more ? RS_OK : read_page(&entry, search, err);
        if (status == RS_OK)
            status = take_entry(search, entry.value, err);
        if (status != RS_OK)
            return status;
    } while (!rs_row_test_passes(&search->test, search->row));
    search->ended = query->keys.count && *query->keys.at == *query->table->identity.at;
    return RS_OK;
}

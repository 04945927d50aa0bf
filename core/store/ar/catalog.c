/* Describe a form by its fields. */
#include "base/text.h"
#include "store/ar/driver.h"
#include "value/json.h"

#include <inttypes.h>

enum { NO_SUCH_FORM = 303, MOST_PLACES = 10 };

/* Fields of other types, such as buttons and panels, hold no data. */
static const struct datatype {
    const char *name;
    rs_ar_kind kind;
    rs_type type;
} datatypes[] = {
    {"CHAR", RS_AR_CHAR, RS_TYPE_TEXT},           {"INTEGER", RS_AR_INTEGER, RS_TYPE_INTEGER},
    {"REAL", RS_AR_REAL, RS_TYPE_REAL},           {"DECIMAL", RS_AR_DECIMAL, RS_TYPE_DECIMAL},
    {"ENUM", RS_AR_ENUM, RS_TYPE_TEXT},           {"DATE", RS_AR_DATE, RS_TYPE_DATE},
    {"TIME", RS_AR_DATE_TIME, RS_TYPE_DATETIME},  {"TIME_OF_DAY", RS_AR_TIME_OF_DAY, RS_TYPE_TEXT},
    {"DIARY", RS_AR_COMPOUND, RS_TYPE_TEXT},      {"CURRENCY", RS_AR_COMPOUND, RS_TYPE_TEXT},
    {"ATTACHMENT", RS_AR_COMPOUND, RS_TYPE_TEXT},
};

static bool says(rs_text object, const char *member, const char *word)
{
    const rs_text json = rs_ar_member(object, member);
    return json.length > 2 &&
           rs_text_alike((rs_text){json.bytes + 1, json.length - 2}, rs_text_of(word));
}

static void take_choices(rs_ar_field *field, rs_text list, rs_arena *arena)
{
    rs_ar_choice *choices = NULL;
    if (!list.length || *list.bytes != '[')
        return;
    for (rs_json_entry item; rs_json_next(&item, &list);) {
        const char *label = rs_ar_string(rs_ar_member(item.value, "name"), arena);
        if (!label)
            continue;
        field->choices = choices =
            rs_arena_append(arena, choices, field->choice_count, sizeof *choices);
        choices[field->choice_count++] =
            (rs_ar_choice){label, rs_ar_integer(rs_ar_member(item.value, "id"))};
    }
}

static bool limit_is_in_characters(rs_text limit)
{
    return says(limit, "length_unit", "CHAR") || says(limit, "length_unit", "CHARACTER") ||
           says(limit, "length_unit", "CHARACTERS");
}

static rs_ar_field *field_of(rs_text json, rs_ar_kind kind, rs_arena *arena)
{
    const rs_text limit = rs_ar_member(json, "limit");
    const rs_text precision = rs_ar_member(limit, "precision");
    const int64_t length = rs_ar_integer(rs_ar_member(limit, "max_length"));
    rs_ar_field *field = rs_arena_take(arena, sizeof *field);
    *field = (rs_ar_field){
        .base = {.rules = &rs_ar_column_rules, .exact_key = true},
        .kind = kind,
        .is_stored = !says(json, "field_option", "DISPLAY"),
        .max_length = kind == RS_AR_CHAR && length > 0 ? (size_t)length : 0,
        .counts_bytes = !limit_is_in_characters(limit),
        .places =
            precision.length && *precision.bytes != 'n' ? rs_ar_integer(precision) : MOST_PLACES,
    };
    take_choices(field, rs_ar_member(limit, "selection_values"), arena);
    return field;
}

/* It has the limits, so that whoever picks the field sees them. */
static const char *declared_type(const rs_ar_field *field, const char *datatype, rs_arena *arena)
{
    if (field->max_length)
        return rs_arena_format(arena, "%s(%zu)", datatype, field->max_length);
    if (!field->choice_count)
        return datatype;
    rs_buffer labels = {0};
    for (size_t i = 0; i < field->choice_count; i++)
        rs_buffer_format(&labels, "%s%s", i ? ", " : "", field->choices[i].label);
    const char *declared = rs_arena_format(arena, "%s(%s)", datatype, rs_buffer_string(&labels));
    rs_buffer_free(&labels);
    return declared;
}

/* False if the field holds no data. */
static bool take_column(rs_column *out, rs_text json, const bool *ignores_case, rs_arena *arena)
{
    const struct datatype *type = datatypes;
    while (type < datatypes + RS_COUNT(datatypes) && !says(json, "datatype", type->name))
        type++;
    const char *name = rs_ar_string(rs_ar_member(json, "name"), arena);
    if (!name || type == datatypes + RS_COUNT(datatypes))
        return false;
    const int64_t id = rs_ar_integer(rs_ar_member(json, "id"));
    rs_ar_field *field = field_of(json, type->kind, arena);
    field->ignores_case = type->kind == RS_AR_CHAR && id != 1 ? ignores_case : NULL;
    const rs_text given_default = rs_ar_member(json, "default_value");
    *out = (rs_column){
        .name = name,
        .id = rs_arena_format(arena, "%" PRId64, id),
        .declared = declared_type(field, type->name, arena),
        .type = type->type,
        .not_null = id != 1 && says(json, "field_option", "REQUIRED"),
        .has_default = given_default.length && *given_default.bytes != 'n',
        .automatic = id == 1,
        .computed = id != 1 && says(json, "field_option", "SYSTEM"),
        .one_spelling = id == 1, /* So an update sends the key with the other mapped fields. */
        .normalizes = type->kind == RS_AR_ENUM,
        .is_unsupported = type->kind == RS_AR_COMPOUND,
        .traits = &field->base,
    };
    out->computed |= out->is_unsupported;
    return true;
}

/* NULL if it has no request ID. */
static const rs_table *form_of(const char *name, rs_text fields, const bool *ignores_case,
                               rs_arena *arena)
{
    rs_table *form = rs_arena_take(arena, sizeof *form);
    size_t *request_id = rs_arena_take(arena, sizeof *request_id);
    rs_column *columns = NULL, column;
    *form = (rs_table){.name = rs_arena_strdup(arena, name), .assigns_ids = true};
    for (rs_json_entry item; rs_json_next(&item, &fields);) {
        if (!take_column(&column, item.value, ignores_case, arena))
            continue;
        if (column.automatic) {
            *request_id = form->column_count;
            form->primary_key = form->identity = (rs_columns){request_id, 1};
        }
        form->columns = columns =
            rs_arena_append(arena, columns, form->column_count, sizeof column);
        columns[form->column_count++] = column;
    }
    rs_index *index = rs_arena_take(arena, sizeof *index);
    *index = (rs_index){"request ID", form->identity, .unique = true, .exact = true};
    form->indexes = index;
    form->index_count = 1;
    return form->identity.count ? form : NULL;
}

rs_status rs_ar_describe(const rs_table **out, rs_store *base, const char *name, rs_error *err)
{
    rs_ar_store *store = rs_ar_store_of(base);
    rs_ar_exchange exchange = {0};
    bool *ignores_case = rs_arena_array(&base->arena, 1, sizeof *ignores_case);
    rs_text fields;
    *out = NULL;
    rs_ar_address(&exchange, "GET", "fields", name);
    rs_status status = rs_ar_send(&exchange, store, store->client, err);
    if (status == RS_OK && !exchange.refused &&
        rs_ar_json(&fields, rs_buffer_view(&exchange.response.body), '['))
        *out = form_of(name, fields, ignores_case, &base->arena);
    if (status == RS_OK && !*out && exchange.number != NO_SUCH_FORM)
        status = rs_ar_fail_reading(store, &exchange, name, err);
    rs_ar_exchange_free(&exchange);
    if (*out && (status = rs_ar_learn_case(ignores_case, store, *out, err)) != RS_OK)
        *out = NULL;
    return status;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The API lists no forms, so these are the ones that have been asked for by name. */
rs_status rs_ar_list(const char *const **names, size_t *count, rs_store *store, rs_error *err)
{
    const char **known = rs_arena_array(&store->arena, store->table_count, sizeof *known);
    for (size_t i = 0; i < store->table_count; i++)
        known[i] = store->tables[i]->name;
    qsort(known, store->table_count, sizeof *known, by_name);
    *names = known;
    *count = store->table_count;
    return rs_ar_log_in(rs_ar_store_of(store), err);
}

/* Questions about a described table, whichever database described it. */
#include "base/text.h"
#include "store/traits.h"

size_t rs_table_find(const rs_table *table, const char *name)
{
    size_t alike = RS_NO_COLUMN;
    for (size_t i = 0; i < table->column_count && !table->columns[i].hidden; i++) {
        if (strcmp(table->columns[i].name, name) == 0)
            return i;
        if (alike == RS_NO_COLUMN && rs_name_alike(table->columns[i].name, name))
            alike = i;
    }
    const char *id = name + (*name == 'C');
    for (size_t i = 0; alike == RS_NO_COLUMN && i < table->column_count; i++)
        if (table->columns[i].id && strcmp(table->columns[i].id, id) == 0)
            alike = i;
    return alike;
}

rs_status rs_table_need(size_t *out, const rs_table *table, const char *name, const char *where,
                        rs_error *err)
{
    *out = rs_table_find(table, name);
    if (*out != RS_NO_COLUMN)
        return RS_OK;

    rs_nearest nearest = {.typed = name};
    rs_buffer hint = {0};
    for (size_t i = 0; i < table->column_count && !table->columns[i].hidden; i++) {
        rs_nearest_offer(&nearest, table->columns[i].name);
        rs_buffer_format(&hint, "%s%s", i ? ", " : "its columns are ", table->columns[i].name);
    }
    if (nearest.best) {
        hint.length = 0;
        rs_buffer_format(&hint, "did you mean \"%s\"?", nearest.best);
    }
    rs_error_set(err, RS_EJOB, where, rs_buffer_string(&hint), "table \"%s\" has no column \"%s\"",
                 table->name, name);
    rs_buffer_free(&hint);
    return RS_EJOB;
}

bool rs_column_takes_all(const rs_column *column, rs_type type)
{
    return column->traits->rules->takes_all(column, type);
}

bool rs_column_fits(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                    rs_reject_reason *reason)
{
    if (value->kind == RS_NULL || value->kind == RS_ABSENT)
        return true;
    return column->traits->rules->fits(column, type, value, arena, reason);
}

void rs_column_canonical(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    column->traits->rules->canonical(out, column, value);
}

void rs_column_key(rs_buffer *out, const rs_column *column, const rs_value *value)
{
    column->traits->rules->key(out, column, value);
}

bool rs_column_key_is_exact(const rs_column *column)
{
    return column->traits->exact_key;
}

bool rs_column_alters(const rs_column *column, const rs_value *value, const rs_value *held,
                      rs_arena *arena, rs_reject_reason *reason)
{
    const rs_text shown = rs_value_show(arena, held);
    reason->cause = "would be changed by its column";
    reason->detail =
        rs_arena_format(arena, "%s would hold it as %.*s", column->declared,
                        (int)rs_min(shown.length, 200), shown.bytes ? shown.bytes : "");
    reason->value = *value;
    return false;
}

bool rs_column_gives_back(const rs_column *column, rs_type type, const rs_value *value,
                          const rs_value *held, rs_arena *arena, rs_reject_reason *reason)
{
    const bool is_label = type == RS_TYPE_ENUM || type == RS_TYPE_AUTO;
    const rs_conversion reading = {.type = is_label ? RS_TYPE_TEXT : type};
    rs_value back;
    rs_reject_reason unread = {0};
    const bool readable = rs_convert(&back, held, &reading, arena, &unread);
    if (readable && rs_value_identical(&back, value))
        return true;
    return rs_column_alters(column, value, readable ? &back : held, arena, reason);
}

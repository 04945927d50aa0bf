/* The fields that pass from step to step, each as an expression over the source's. */
#include "advise/import/ktr.h"

#include "base/bounds.h"

void rs_ktr_append(rs_ktr *ktr, rs_ktr_fields *fields, rs_ktr_field field)
{
    if (fields->count == RS_MAX_FIELDS) {
        rs_ktr_refuse(ktr, "it has more than the limit of 2,000 fields");
        return;
    }
    fields->items = rs_arena_append(&ktr->arena, fields->items, fields->count, sizeof field);
    fields->items[fields->count++] = field;
}

bool rs_ktr_contains(const rs_ktr_fields *fields, const rs_ktr_field *field)
{
    for (size_t i = 0; i < fields->count; i++)
        if (strcmp(fields->items[i].formula, field->formula) == 0)
            return true;
    return false;
}

/* Kettle calls the columns of one name a, a_1, a_2; a job's source "a (1)", "a (2)", "a (3)". */
const char *rs_ktr_source_name(rs_ktr *ktr, const rs_ktr_texts *names, size_t index)
{
    const char *name = names->items[index];
    size_t copies = 0, number = 0;
    for (size_t i = 0; i < names->count; i++) {
        copies += rs_name_alike(names->items[i], name);
        number = i == index ? copies : number;
    }
    return copies > 1 ? rs_ktr_format(ktr, "%s (%zu)", name, number) : name;
}

rs_ktr_field rs_ktr_source_field(rs_ktr *ktr, const char *name)
{
    /* Fields match in any case and without outer spaces, and a keyword does not. */
    static const char *const keywords[] = {"NULL", "USER", "DATE", "TIMESTAMP"};
    bool padded = name[0] == '$' || name[0] == '{';
    for (size_t i = 0; i < RS_COUNT(keywords); i++)
        padded |= strcmp(name, keywords[i]) == 0;
    rs_ktr_push(&ktr->arena, &ktr->taken_names, name);
    const char *spelt = padded ? rs_ktr_format(ktr, " %s", name) : name;
    return (rs_ktr_field){.name = name, .formula = rs_ktr_quote(ktr, spelt, '$'), .source = name};
}

static rs_ktr_field *find(const rs_ktr *ktr, const char *name)
{
    for (size_t i = 0; i < ktr->fields.count; i++)
        if (rs_name_alike(ktr->fields.items[i].name, name))
            return &ktr->fields.items[i];
    return NULL;
}

rs_ktr_field rs_ktr_field_called(rs_ktr *ktr, const char *name)
{
    const rs_ktr_field *field = find(ktr, name);
    if (!*name || (!field && !ktr->has_unknown_fields && !ktr->after_refusal))
        rs_ktr_refuse(ktr, "no field called \"%s\" reaches it", name);
    return field ? *field : rs_ktr_source_field(ktr, name);
}

rs_ktr_field rs_ktr_use(rs_ktr *ktr, const char *name)
{
    const rs_ktr_field field = rs_ktr_field_called(ktr, name);
    if (field.reason && !field.made_by->refusal)
        field.made_by->refusal = field.reason;
    return field;
}

void rs_ktr_put(rs_ktr *ktr, const char *name, rs_ktr_field field)
{
    rs_ktr_field *old = find(ktr, name);
    if (old)
        *old = field;
    else
        rs_ktr_append(ktr, &ktr->fields, field);
}

void rs_ktr_add(rs_ktr *ktr, const char *name, rs_ktr_field field)
{
    field.name = name;
    for (int copy = 1; find(ktr, field.name); copy++)
        field.name = rs_ktr_format(ktr, "%s_%d", name, copy);
    if (*name)
        rs_ktr_append(ktr, &ktr->fields, field);
}

void rs_ktr_store(rs_ktr *ktr, const char *new_name, rs_ktr_field field)
{
    if (*new_name)
        rs_ktr_add(ktr, new_name, field);
    else
        rs_ktr_put(ktr, field.name, field);
}

void rs_ktr_merge_flags(rs_ktr_field *whole, const rs_ktr_field *part)
{
    whole->looks_up |= part->looks_up;
    whole->varies |= part->varies;
    whole->from_position |= part->from_position;
    whole->constant &= part->constant;
}

void rs_ktr_drop(rs_ktr *ktr, const char *name)
{
    rs_ktr_fields kept = {0};
    const rs_ktr_field *dropped = find(ktr, name);
    for (size_t i = 0; dropped && i < ktr->fields.count; i++)
        if (&ktr->fields.items[i] != dropped)
            rs_ktr_append(ktr, &kept, ktr->fields.items[i]);
    if (dropped)
        ktr->fields = kept;
}

void rs_ktr_set_formula(rs_ktr *ktr, rs_ktr_field *field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    field->formula = rs_ktr_vformat(ktr, format, arguments);
    va_end(arguments);
    field->source = field->constant_text = NULL;
    field->column = 0;
    if (strlen(field->formula) > RS_KTR_LONGEST_FORMULA) {
        rs_ktr_refuse(ktr, "it makes a formula longer than the limit of 32 KiB");
        field->formula = "$NULL$";
    }
}

const char *rs_ktr_value(rs_ktr *ktr, const rs_ktr_field *field)
{
    if (!field->may_be_empty)
        return field->formula;
    return rs_ktr_format(ktr, "IF(%s = \"\", $NULL$, %s)", field->formula, field->formula);
}

const char *rs_ktr_plain_number(rs_ktr *ktr, const rs_ktr_field *field)
{
    const char *value = rs_ktr_value(ktr, field);
    if (field->grouping)
        value = rs_ktr_format(ktr, "REPLACE(%s, %s, \"\")", value,
                              rs_ktr_quote(ktr, field->grouping, '"'));
    if (field->decimal)
        value = rs_ktr_format(ktr, "REPLACE(%s, %s, \".\")", value,
                              rs_ktr_quote(ktr, field->decimal, '"'));
    return value;
}

const char *rs_ktr_argument(rs_ktr *ktr, const rs_ktr_field *field)
{
    if (!rs_ktr_is_date(field) || !field->format)
        return rs_ktr_plain_number(ktr, field);
    return rs_ktr_format(ktr, "PARSEDATE(%s, %s)", rs_ktr_value(ktr, field),
                         rs_ktr_quote(ktr, field->format, '"'));
}

static bool is_taken(const rs_ktr *ktr, const char *name)
{
    for (size_t i = 0; i < ktr->taken_names.count; i++)
        if (rs_text_alike(rs_text_trim(rs_text_of(ktr->taken_names.items[i])),
                          rs_text_trim(rs_text_of(name))))
            return true;
    return false;
}

void rs_ktr_derive(rs_ktr *ktr, const char *name, rs_ktr_field *field)
{
    /* A lookup that finds nothing is up to the mapping whose formula holds it. */
    if (field->looks_up || field->source || ktr->step->feeds_query || !*name || strchr(name, '$'))
        return;
    /* A derived field hides a source field of its name, which other formulas may still need. */
    const char *free_name = name;
    for (int copy = 2; is_taken(ktr, free_name); copy++)
        free_name = rs_ktr_format(ktr, "%s %d", name, copy);
    rs_element *derive = rs_element_add(rs_job_root(ktr->job), "derive");
    rs_ktr_set(ktr, derive, "name", free_name);
    rs_ktr_set(ktr, derive, RS_CONTENT, rs_ktr_value(ktr, field));
    field->formula = rs_ktr_source_field(ktr, free_name).formula;
    field->source = free_name;
    field->may_be_empty = false;
}

bool rs_ktr_is_number(const rs_ktr_field *field)
{
    return field->type == RS_TYPE_INTEGER || field->type == RS_TYPE_REAL ||
           field->type == RS_TYPE_DECIMAL;
}

bool rs_ktr_is_date(const rs_ktr_field *field)
{
    return field->type == RS_TYPE_DATE || field->type == RS_TYPE_DATETIME;
}

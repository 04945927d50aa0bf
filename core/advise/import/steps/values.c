/* The steps that choose, add and replace whole values. */
#include "advise/import/ktr.h"

/* Each entry of a mapper is one IF inside the last. */
enum { MOST_MAPPED_VALUES = 150 };

static const char *new_name(rs_ktr *ktr, const xmlNode *node)
{
    const char *rename = rs_ktr_text(ktr, node, "rename");
    return *rename ? rename : rs_ktr_text(ktr, node, "name");
}

static void select_fields(rs_ktr *ktr, const xmlNode *fields)
{
    rs_ktr_fields chosen = {0};
    for (const xmlNode *node = rs_ktr_find(fields, "field"); node; node = rs_ktr_next(node)) {
        rs_ktr_field field = rs_ktr_field_called(ktr, rs_ktr_text(ktr, node, "name"));
        field.name = new_name(ktr, node);
        rs_ktr_append(ktr, &chosen, field);
    }
    for (const xmlNode *node = rs_ktr_find(fields, "field"); node; node = rs_ktr_next(node))
        rs_ktr_drop(ktr, rs_ktr_text(ktr, node, "name"));
    const bool others_too = rs_ktr_yes(ktr, fields, "select_unspecified");
    for (size_t i = 0; others_too && i < ktr->fields.count; i++)
        rs_ktr_append(ktr, &chosen, ktr->fields.items[i]);
    ktr->fields = chosen;
    ktr->has_unknown_fields &= others_too;
}

/* Kettle uses the mask and the marks only if the database gives text, which is not known here. */
static void type_query_field(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *meta)
{
    rs_ktr_type(ktr, field, meta);
    if (field->decimal || field->grouping)
        rs_ktr_note(ktr,
                    "\"%s\" is taken for text; if the query gives a number, remove the "
                    "mapping's decimal and grouping",
                    field->name);
    if (!field->format || ktr->step->feeds_query || rs_ktr_starts_with(field->format, "%Y-%d"))
        return;
    rs_ktr_set_formula(ktr, field, "IF(MATCHES(%s, \"^\\d{4}-\\d\\d-\\d\\d\"), %s, %s)",
                       field->formula, field->formula, rs_ktr_argument(ktr, field));
    rs_ktr_note(ktr, "where \"%s\" is a date, or text in ISO form, it is kept with its time",
                field->name);
    field->type = RS_TYPE_DATETIME;
    field->format = NULL;
}

static void change_type(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *meta)
{
    rs_ktr_field wanted = {0};
    const char *type = rs_ktr_text(ktr, meta, "type");
    rs_ktr_set_type(&wanted, type);
    if (wanted.type == RS_TYPE_AUTO || rs_ktr_has_type(field, type))
        return;
    if (wanted.type == RS_TYPE_TEXT) {
        if (field->type == RS_TYPE_AUTO)
            rs_ktr_note(ktr, "with no mask, a date becomes text in ISO form, and a number as the "
                             "database spells it");
        rs_ktr_as_text(ktr, field, rs_ktr_text(ktr, meta, "conversion_mask"));
    } else if (field->type == RS_TYPE_AUTO) {
        type_query_field(ktr, field, meta);
    } else if (field->type == RS_TYPE_TEXT) {
        rs_ktr_type(ktr, field, meta);
    } else if (rs_ktr_is_number(field) && wanted.type == RS_TYPE_INTEGER) {
        rs_ktr_set_formula(ktr, field, "ROUND(%s)", rs_ktr_plain_number(ktr, field));
        rs_ktr_note(ktr, "\"%s\" is rounded to a whole number, halves away from zero", field->name);
        field->type = wanted.type;
        field->decimal = field->grouping = NULL;
    } else if (rs_ktr_is_number(field) && rs_ktr_is_number(&wanted)) {
        field->type = wanted.type;
    } else {
        rs_ktr_refuse(ktr, "it turns the %s \"%s\" into a %s", rs_type_name(field->type),
                      field->name, type);
    }
}

void rs_ktr_select(rs_ktr *ktr, const xmlNode *step)
{
    const xmlNode *fields = rs_ktr_find(step, "fields");
    if (rs_ktr_find(fields, "field"))
        select_fields(ktr, fields);
    for (const xmlNode *node = rs_ktr_find(fields, "remove"); node; node = rs_ktr_next(node))
        rs_ktr_drop(ktr, rs_ktr_text(ktr, node, "name"));
    for (const xmlNode *meta = rs_ktr_find(fields, "meta"); meta; meta = rs_ktr_next(meta)) {
        const char *name = rs_ktr_text(ktr, meta, "name");
        rs_ktr_field field = rs_ktr_field_called(ktr, name);
        change_type(ktr, &field, meta);
        if (rs_ktr_is_date(&field) && *rs_ktr_text(ktr, meta, "date_format_timezone"))
            rs_ktr_refuse(ktr, "it reads \"%s\" in a time zone", name);
        field.name = new_name(ktr, meta);
        rs_ktr_put(ktr, name, field);
    }
}

static const char *literal(rs_ktr *ktr, const char *text)
{
    return *text ? rs_ktr_quote(ktr, text, '"') : "$NULL$";
}

static void add_constant(rs_ktr *ktr, const xmlNode *node, const char *text)
{
    const bool is_empty = rs_ktr_yes(ktr, node, "set_empty_string");
    rs_ktr_field field = {.name = rs_ktr_text(ktr, node, "name"),
                          .formula = is_empty ? "\"\"" : literal(ktr, text),
                          .constant = true};
    rs_ktr_trim(ktr, &field, node);
    field.constant_text = is_empty ? NULL : text;
    if (ktr->step->feeds_query && field.may_be_empty)
        rs_ktr_note(ktr, "\"%s\" is not trimmed", field.name);
    rs_ktr_type(ktr, &field, node);
    rs_ktr_add(ktr, field.name, field);
}

void rs_ktr_constants(rs_ktr *ktr, const xmlNode *step)
{
    /* The value really is kept in <nullif>. */
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node))
        add_constant(ktr, node, rs_ktr_literal(ktr, node, "nullif"));
}

void rs_ktr_get_variables(rs_ktr *ktr, const xmlNode *step)
{
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node))
        add_constant(ktr, node, rs_ktr_with_variables(ktr, node, "variable"));
}

static rs_ktr_field system_value(rs_ktr *ktr, const xmlNode *node)
{
    static const char *const dates[][2] = {
        {"system date (fixed)", "$TIMESTAMP$"},
        {"system date (variable)", "$TIMESTAMP$"},
        {"today 00:00:00", "$DATE$"},
        {"today 23:59:59", "CONCAT($DATE$, \" 23:59:59\")"},
        {"yesterday 00:00:00", "DATEADD($DATE$, -1, \"day\")"},
        {"tomorrow 00:00:00", "DATEADD($DATE$, 1, \"day\")"},
        {"first day of this month 00:00:00", "CONCAT(SUBSTR($DATE$, 1, 8), \"01\")"},
        {"first day of this year 00:00:00", "CONCAT(SUBSTR($DATE$, 1, 5), \"01-01\")"},
    };
    for (size_t i = 0; i < RS_COUNT(dates); i++) {
        if (!rs_ktr_is(ktr, node, "type", dates[i][0]))
            continue;
        rs_ktr_note(ktr, "its dates are in UTC, and fixed when the run starts");
        return (rs_ktr_field){
            .formula = dates[i][1], .type = RS_TYPE_DATETIME, .varies = true, .constant = true};
    }
    if (rs_ktr_is(ktr, node, "type", "transformation name"))
        return (rs_ktr_field){.formula = literal(ktr, rs_ktr_literal(ktr, ktr->root, "info/name")),
                              .type = RS_TYPE_TEXT,
                              .constant = true};
    rs_ktr_refuse(ktr, "it asks for \"%s\"", rs_ktr_text(ktr, node, "type"));
    return (rs_ktr_field){.formula = "$NULL$"};
}

void rs_ktr_system_info(rs_ktr *ktr, const xmlNode *step)
{
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node))
        rs_ktr_add(ktr, rs_ktr_text(ktr, node, "name"), system_value(ktr, node));
}

/* `text` as a constant that the field's own mapping reads. */
static const char *in_field_format(rs_ktr *ktr, const rs_ktr_field *field, const char *text,
                                   const char *mask)
{
    const char *format =
        rs_ktr_is_date(field) && *mask ? rs_ktr_date_format(ktr, mask) : field->format;
    const bool iso =
        !field->format && format && strncmp(format, "%Y", 2) == 0 && strchr("-/", format[2]);
    if (!iso && !rs_text_equal(rs_text_of(format), rs_text_of(field->format)))
        rs_ktr_refuse(ktr, "its value for \"%s\" has another mask than the field", field->name);
    const char *point = field->decimal ? strchr(text, '.') : NULL;
    if (point)
        text = rs_ktr_format(ktr, "%.*s%s%s", (int)(point - text), text, field->decimal, point + 1);
    return rs_ktr_quote(ktr, text, '"');
}

void rs_ktr_if_null(rs_ktr *ktr, rs_ktr_field *field, const char *text, const char *mask)
{
    rs_ktr_set_formula(ktr, field, "COALESCE(%s, %s)", rs_ktr_value(ktr, field),
                       in_field_format(ktr, field, text, mask));
    field->may_be_empty = false;
}

static void null_if(rs_ktr *ktr, rs_ktr_field *field, const char *text)
{
    const bool numeric = rs_ktr_is_number(field) && *text && !text[strspn(text, "-0123456789.")];
    rs_ktr_set_formula(ktr, field, "IF(%s = %s, $NULL$, %s)",
                       numeric ? rs_ktr_plain_number(ktr, field) : field->formula,
                       numeric ? text : rs_ktr_quote(ktr, text, '"'), field->formula);
}

void rs_ktr_read_nulls(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    const char *null = rs_ktr_literal(ktr, node, "nullif");
    if (*null)
        rs_ktr_set_formula(ktr, field, "IF(UPPER(RTRIM(%s, \" \")) = UPPER(RTRIM(%s)), $NULL$, %s)",
                           field->formula, rs_ktr_quote(ktr, null, '"'), field->formula);
    if (*rs_ktr_text(ktr, node, "ifnull"))
        rs_ktr_if_null(ktr, field, rs_ktr_literal(ktr, node, "ifnull"), "");
}

/* The names of one replacement's value, mask and "empty text" flag. */
typedef const char *const replacement[3];

static void replace_null(rs_ktr *ktr, const char *name, const xmlNode *node, replacement tags)
{
    const bool empty = rs_ktr_yes(ktr, node, tags[2]);
    const char *text = empty ? "" : rs_ktr_with_variables(ktr, node, tags[0]);
    rs_ktr_field field = rs_ktr_field_called(ktr, name);
    if (*text || (empty && (field.type == RS_TYPE_TEXT || field.type == RS_TYPE_AUTO)))
        rs_ktr_if_null(ktr, &field, text, rs_ktr_text(ktr, node, tags[1]));
    rs_ktr_put(ktr, name, field);
}

static void replace_nulls_of_type(rs_ktr *ktr, const xmlNode *type)
{
    for (size_t i = 0; i < ktr->fields.count; i++)
        if (rs_ktr_has_type(&ktr->fields.items[i], rs_ktr_text(ktr, type, "name")))
            replace_null(ktr, ktr->fields.items[i].name, type,
                         (replacement){"value", "mask", "set_type_empty_string"});
}

void rs_ktr_replace_nulls(rs_ktr *ktr, const xmlNode *step)
{
    if (rs_ktr_yes(ktr, step, "selectFields")) {
        for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node;
             node = rs_ktr_next(node))
            replace_null(ktr, rs_ktr_text(ktr, node, "name"), node,
                         (replacement){"value", "mask", "set_empty_string"});
        return;
    }
    const bool by_type = rs_ktr_yes(ktr, step, "selectValuesType");
    bool unknown = ktr->has_unknown_fields;
    for (size_t i = 0; i < ktr->fields.count; i++)
        unknown |= by_type && ktr->fields.items[i].type == RS_TYPE_AUTO;
    if (unknown)
        rs_ktr_refuse(ktr, "only the database knows which fields it applies to; name them");
    for (const xmlNode *type = rs_ktr_find(step, "valuetypes/valuetype"); by_type && type;
         type = rs_ktr_next(type))
        replace_nulls_of_type(ktr, type);
    for (size_t i = 0; !by_type && i < ktr->fields.count; i++)
        replace_null(ktr, ktr->fields.items[i].name, step,
                     (replacement){"replaceAllByValue", "replaceAllMask", "setEmptyStringAll"});
}

void rs_ktr_make_nulls(rs_ktr *ktr, const xmlNode *step)
{
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node)) {
        rs_ktr_field field = rs_ktr_field_called(ktr, rs_ktr_text(ktr, node, "name"));
        null_if(ktr, &field, rs_ktr_literal(ktr, node, "value"));
        rs_ktr_put(ktr, field.name, field);
    }
}

/* Later entries are tested first, as they replace earlier ones. NULL never takes the default. */
void rs_ktr_map_values(rs_ktr *ktr, const xmlNode *step)
{
    rs_ktr_field field = rs_ktr_use(ktr, rs_ktr_text(ktr, step, "field_to_use"));
    const char *target = rs_ktr_text(ktr, step, "target_field");
    const char *fallback = rs_ktr_with_variables(ktr, step, "non_match_default");
    rs_ktr_as_text(ktr, &field, "");
    const char *value = rs_ktr_value(ktr, &field);
    if (*fallback)
        rs_ktr_set_formula(ktr, &field, "IF(%s = $NULL$, $NULL$, %s)", value,
                           literal(ktr, fallback));
    else
        rs_ktr_set_formula(ktr, &field, "%s", *target ? "$NULL$" : value);
    size_t count = 0;
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node && !ktr->step->refusal;
         node = rs_ktr_next(node)) {
        if (++count > MOST_MAPPED_VALUES)
            rs_ktr_refuse(ktr, "it maps more than %d values; look them up in a table",
                          MOST_MAPPED_VALUES);
        rs_ktr_set_formula(ktr, &field, "IF(%s = %s, %s, %s)", value,
                           literal(ktr, rs_ktr_literal(ktr, node, "source_value")),
                           literal(ktr, rs_ktr_literal(ktr, node, "target_value")), field.formula);
    }
    field.may_be_empty = false;
    rs_ktr_store(ktr, target, field);
}

/* A lookup's call, before and after the column that it gives. */
typedef struct {
    const char *start, *end;
} lookup_call;

static const char *quoted(rs_ktr *ktr, const xmlNode *node, const char *path)
{
    return rs_ktr_quote(ktr, rs_ktr_literal(ktr, node, path), '"');
}

static const char *key_value(rs_ktr *ktr, const xmlNode *key)
{
    const char *column = rs_ktr_text(ktr, key, "field");
    if (!rs_ktr_is(ktr, key, "condition", "=") && !rs_ktr_is(ktr, key, "condition", ""))
        rs_ktr_refuse(ktr, "it compares \"%s\" with \"%s\", and a job looks up by equal keys only",
                      column, rs_ktr_text(ktr, key, "condition"));
    for (const xmlNode *later = rs_ktr_next(key); later; later = rs_ktr_next(later))
        if (rs_name_alike(rs_ktr_text(ktr, later, "field"), column))
            rs_ktr_refuse(ktr, "it searches the column \"%s\" twice", column);
    const rs_ktr_field field = rs_ktr_use(ktr, rs_ktr_text(ktr, key, "name"));
    if (field.format)
        rs_ktr_refuse(ktr, "its key \"%s\" is a date with a mask", field.name);
    return rs_ktr_plain_number(ktr, &field);
}

static lookup_call read_lookup(rs_ktr *ktr, const xmlNode *step, const xmlNode *first_key)
{
    const xmlNode *lookup = rs_ktr_find(step, "lookup");
    const char *connection = rs_ktr_connection(ktr, rs_ktr_text(ktr, step, "connection"));
    const bool only_one = rs_ktr_yes(ktr, lookup, "fail_on_multiple");
    const char *start =
        rs_ktr_format(ktr, "%s(%s, %s, %s, %s, ", only_one ? "XREFLOOKUP" : "DBLOOKUP",
                      key_value(ktr, first_key), rs_ktr_quote(ktr, connection, '"'),
                      rs_ktr_quote(ktr, rs_ktr_table(ktr, connection, lookup), '"'),
                      quoted(ktr, first_key, "field"));
    rs_buffer end = {0};
    for (const xmlNode *key = rs_ktr_next(first_key); key && !ktr->step->refusal;
         key = rs_ktr_next(key))
        rs_buffer_format(&end, ", %s, %s", key_value(ktr, key), quoted(ktr, key, "field"));
    rs_buffer_byte(&end, ')');
    if (!only_one)
        rs_ktr_refuse_any(
            ktr, lookup, (rs_ktr_unsupported[]){{"orderby", "orders the rows that it finds"}, {0}});
    return (lookup_call){start, rs_ktr_take_buffer(ktr, &end)};
}

void rs_ktr_look_up(rs_ktr *ktr, const xmlNode *step)
{
    const xmlNode *key = rs_ktr_find(step, "lookup/key");
    if (!key) {
        rs_ktr_refuse(ktr, "it has no keys");
        return;
    }
    const lookup_call call = read_lookup(ktr, step, key);
    const char *found =
        rs_ktr_format(ktr, "%s%s%s != $NULL$", call.start, quoted(ktr, key, "field"), call.end);
    if (rs_ktr_yes(ktr, step, "cache") && rs_ktr_yes(ktr, step, "cache_load_all"))
        rs_ktr_note(ktr, "a NULL key finds nothing, though a cache of all rows may match a NULL");
    if (rs_ktr_yes(ktr, step, "lookup/eat_row_on_failure"))
        rs_ktr_add_filter(ktr, found);
    for (const xmlNode *node = rs_ktr_find(step, "lookup/value"); node; node = rs_ktr_next(node)) {
        rs_ktr_field field = {.looks_up = true};
        const char *fallback = rs_ktr_with_variables(ktr, node, "default");
        rs_ktr_set_formula(ktr, &field, "%s%s%s", call.start, quoted(ktr, node, "name"), call.end);
        if (*fallback)
            rs_ktr_set_formula(ktr, &field, "IF(%s, %s, %s)", found, field.formula,
                               literal(ktr, fallback));
        rs_ktr_add(ktr, new_name(ktr, node), field);
    }
}

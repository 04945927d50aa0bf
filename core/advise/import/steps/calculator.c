/* Calculator and Sequence: the steps that add a number or a date by a fixed rule. */
#include "advise/import/ktr.h"

typedef struct {
    const char *name;
    const char *formula; /* @a, @b and @c stand for the fields. */
    rs_type type;        /* RS_TYPE_AUTO for that of the first field. */
    const char *note;    /* Or NULL. */
} calculation;

static const char halves[] = "halves are rounded away from zero";

static const calculation calculations[] = {
    {"ADD", "(@a + @b)", RS_TYPE_AUTO, NULL},
    {"ADD3", "(@a + @b + @c)", RS_TYPE_AUTO, NULL},
    {"SUBTRACT", "(@a - @b)", RS_TYPE_AUTO, NULL},
    {"MULTIPLY", "(@a * @b)", RS_TYPE_AUTO, NULL},
    {"DIVIDE", "(@a / @b)", RS_TYPE_AUTO, NULL},
    {"REMAINDER", "(@a % @b)", RS_TYPE_AUTO, NULL},
    {"SQUARE", "(@a * @a)", RS_TYPE_AUTO, NULL},
    {"COMBINATION_1", "(@a + @b * @c)", RS_TYPE_AUTO, NULL},
    {"PERCENT_1", "(100 * @a / @b)", RS_TYPE_AUTO, NULL},
    {"PERCENT_2", "(@a - @a * @b / 100)", RS_TYPE_AUTO, NULL},
    {"PERCENT_3", "(@a + @a * @b / 100)", RS_TYPE_AUTO, NULL},
    {"ROUND_1", "ROUND(@a)", RS_TYPE_AUTO, halves},
    {"ROUND_2", "ROUND(@a, @b)", RS_TYPE_AUTO, halves},
    {"ROUND_STD_1", "ROUND(@a)", RS_TYPE_AUTO, NULL},
    {"ROUND_STD_2", "ROUND(@a, @b)", RS_TYPE_AUTO, NULL},
    {"CEIL", "CEIL(@a)", RS_TYPE_AUTO, NULL},
    {"FLOOR", "FLOOR(@a)", RS_TYPE_AUTO, NULL},
    {"ABS", "ABS(@a)", RS_TYPE_AUTO, NULL},
    {"NVL", "COALESCE(@a, @b)", RS_TYPE_AUTO, NULL},
    {"UPPER_CASE", "UPPER(@a)", RS_TYPE_TEXT, NULL},
    {"LOWER_CASE", "LOWER(@a)", RS_TYPE_TEXT, NULL},
    {"GET_ONLY_DIGITS", "NULLIF(REGEXREPLACE(@a, \"\\D\", \"\"), \"\")", RS_TYPE_TEXT, NULL},
    {"REMOVE_DIGITS", "NULLIF(REGEXREPLACE(@a, \"\\d\", \"\"), \"\")", RS_TYPE_TEXT, NULL},
    {"STRING_LEN", "COALESCE(LENGTH(@a), 0)", RS_TYPE_INTEGER, NULL},
    {"ADD_DAYS", "DATEADD(@a, @b, \"day\")", RS_TYPE_DATETIME, NULL},
    {"ADD_MONTHS", "DATEADD(@a, @b, \"month\")", RS_TYPE_DATETIME, NULL},
    {"ADD_HOURS", "DATEADD(@a, @b, \"hour\")", RS_TYPE_DATETIME,
     "changes of the clocks are ignored"},
    {"ADD_MINUTES", "DATEADD(@a, @b, \"minute\")", RS_TYPE_DATETIME,
     "changes of the clocks are ignored"},
    {"REMOVE_TIME_FROM_DATE", "FORMATDATE(@a, \"%Y-%m-%d\")", RS_TYPE_DATE, NULL},
    {"DATE_DIFF", "DATEDIFF(FORMATDATE(@b, \"%F\"), FORMATDATE(@a, \"%F\"), \"day\")",
     RS_TYPE_INTEGER, NULL},
    {"YEAR_OF_DATE", "(FORMATDATE(@a, \"%Y\") + 0)", RS_TYPE_INTEGER, NULL},
    {"QUARTER_OF_DATE", "CEIL(FORMATDATE(@a, \"%m\") / 3)", RS_TYPE_INTEGER, NULL},
    {"MONTH_OF_DATE", "(FORMATDATE(@a, \"%m\") + 0)", RS_TYPE_INTEGER, NULL},
    {"DAY_OF_YEAR", "(FORMATDATE(@a, \"%j\") + 0)", RS_TYPE_INTEGER, NULL},
    {"DAY_OF_MONTH", "(FORMATDATE(@a, \"%d\") + 0)", RS_TYPE_INTEGER, NULL},
    {"DAY_OF_WEEK", "(FORMATDATE(@a, \"%w\") + 1)", RS_TYPE_INTEGER, NULL},
    {"WEEK_OF_YEAR_ISO8601", "(FORMATDATE(@a, \"%V\") + 0)", RS_TYPE_INTEGER, NULL},
    {"YEAR_OF_DATE_ISO8601", "(FORMATDATE(@a, \"%G\") + 0)", RS_TYPE_INTEGER, NULL},
    {"HOUR_OF_DAY", "(FORMATDATE(@a, \"%H\") + 0)", RS_TYPE_INTEGER, NULL},
    {"MINUTE_OF_HOUR", "(FORMATDATE(@a, \"%M\") + 0)", RS_TYPE_INTEGER, NULL},
    {"SECOND_OF_MINUTE", "(FORMATDATE(@a, \"%S\") + 0)", RS_TYPE_INTEGER, NULL},
};

/* What some of them do instead if the first field is text, or a whole number. */
static const calculation by_type[] = {
    {"ADD", "IF(@a = $NULL$ OR @b = $NULL$, $NULL$, CONCAT(@a, @b))", RS_TYPE_TEXT, NULL},
    {"ADD3", "IF($NULL$ IN (@a, @b, @c), $NULL$, CONCAT(@a, @b, @c))", RS_TYPE_TEXT, NULL},
    {"DIVIDE", "((@a - @a % @b) / @b)", RS_TYPE_INTEGER, NULL},
};

static const calculation *calculation_for(const char *name, rs_type first)
{
    for (size_t i = 0; i < RS_COUNT(by_type); i++)
        if (rs_name_alike(by_type[i].name, name) && by_type[i].type == first)
            return &by_type[i];
    for (size_t i = 0; i < RS_COUNT(calculations); i++)
        if (rs_name_alike(calculations[i].name, name))
            return &calculations[i];
    return NULL;
}

void rs_ktr_cast(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node, const char *type)
{
    rs_ktr_field wanted = {0};
    rs_ktr_set_type(&wanted, type);
    if (wanted.type == RS_TYPE_AUTO || rs_ktr_has_type(field, type))
        return;
    if (wanted.type == RS_TYPE_TEXT) {
        rs_ktr_as_text(ktr, field, rs_ktr_text(ktr, node, "conversion_mask"));
    } else if (field->type == RS_TYPE_TEXT) {
        rs_ktr_read_as(ktr, field, node, type);
    } else if (field->type == RS_TYPE_AUTO ||
               (rs_ktr_is_number(field) && rs_ktr_is_number(&wanted))) {
        if (wanted.type == RS_TYPE_INTEGER) {
            rs_ktr_set_formula(ktr, field, "FLOOR(%s + 0.5)", rs_ktr_plain_number(ktr, field));
            field->decimal = field->grouping = NULL;
        }
        field->type = wanted.type;
    } else {
        rs_ktr_refuse(ktr, "it turns the %s \"%s\" into a %s", rs_type_name(field->type),
                      field->name, type);
    }
}

static void fill_in(rs_ktr *ktr, rs_ktr_field *result, const xmlNode *node, const char *formula)
{
    rs_buffer out = {0};
    for (const char *at = formula; *at; at++) {
        if (*at != '@') {
            rs_buffer_byte(&out, *at);
            continue;
        }
        const rs_ktr_field field =
            rs_ktr_use(ktr, rs_ktr_text(ktr, node, rs_ktr_format(ktr, "field_%c", *++at)));
        const char *value = rs_ktr_argument(ktr, &field);
        const bool is_rounded = result->type == RS_TYPE_INTEGER &&
                                (field.type == RS_TYPE_REAL || field.type == RS_TYPE_DECIMAL);
        rs_buffer_text(&out, is_rounded ? rs_ktr_format(ktr, "FLOOR(%s + 0.5)", value) : value);
        rs_ktr_merge_flags(result, &field);
    }
    rs_ktr_set_formula(ktr, result, "%s", rs_ktr_take_buffer(ktr, &out));
}

/* Kettle calculates in the type of the first field. */
static rs_ktr_field apply(rs_ktr *ktr, const xmlNode *node, const char *name)
{
    rs_ktr_field first = rs_ktr_use(ktr, rs_ktr_text(ktr, node, "field_a"));
    const bool is_unknown = first.type == RS_TYPE_AUTO;
    if (is_unknown && strncmp(name, "ADD", 3) == 0 && rs_ktr_is(ktr, node, "value_type", "String"))
        first.type = RS_TYPE_TEXT;
    const calculation *found = calculation_for(name, first.type);
    rs_ktr_field result = {.formula = "$NULL$", .constant = true};
    const bool is_arithmetic = found && *found->formula == '(' && found->type == RS_TYPE_AUTO;
    if (!found || (is_arithmetic && first.type != RS_TYPE_AUTO && !rs_ktr_is_number(&first)) ||
        (first.type == RS_TYPE_INTEGER && strncmp(name, "PERCENT", strlen("PERCENT")) == 0)) {
        rs_ktr_refuse(ktr, "no formula does its calculation %s on \"%s\"", name, first.name);
        return result;
    }
    result.type = found->type == RS_TYPE_AUTO ? first.type : found->type;
    fill_in(ktr, &result, node, found->formula);
    if (found->note)
        rs_ktr_note(ktr, "%s", found->note);
    if (is_unknown && first.type == RS_TYPE_TEXT)
        rs_ktr_note(ktr, "\"%s\" is taken for text, so it is joined and not added", first.name);
    else if (is_unknown && is_arithmetic)
        rs_ktr_note(ktr, "fractions are kept even if \"%s\" is a whole number", first.name);
    if (is_arithmetic && result.type != RS_TYPE_INTEGER)
        rs_ktr_note(ktr, "results with a fraction are kept to 15 digits");
    return result;
}

static void calculate(rs_ktr *ktr, const xmlNode *node)
{
    const char *name = rs_ktr_text(ktr, node, "calc_type");
    rs_ktr_field result = {.type = RS_TYPE_TEXT, .constant = true};
    if (rs_name_alike(name, "CONSTANT")) {
        const char *text = rs_ktr_literal(ktr, node, "field_a");
        result.formula = *text ? rs_ktr_quote(ktr, text, '"') : "$NULL$";
    } else if (rs_name_alike(name, "COPY_FIELD") || rs_name_alike(name, "COPY_OF_FIELD")) {
        result = rs_ktr_use(ktr, rs_ktr_text(ktr, node, "field_a"));
    } else {
        result = apply(ktr, node, name);
    }
    result.name = rs_ktr_text(ktr, node, "field_name");
    rs_ktr_cast(ktr, &result, node, rs_ktr_text(ktr, node, "value_type"));
    rs_ktr_derive(ktr, result.name, &result);
    rs_ktr_add(ktr, result.name, result);
}

void rs_ktr_calculator(rs_ktr *ktr, const xmlNode *step)
{
    const xmlNode *first = rs_ktr_find(step, "calculation");
    for (const xmlNode *node = first; node; node = rs_ktr_next(node))
        calculate(ktr, node);
    for (const xmlNode *node = first; node; node = rs_ktr_next(node))
        if (rs_ktr_yes(ktr, node, "remove"))
            rs_ktr_drop(ktr, rs_ktr_text(ktr, node, "field_name"));
}

static const char *counter_setting(rs_ktr *ktr, const xmlNode *step, const char *setting)
{
    const char *text = rs_ktr_with_variables(ktr, step, setting);
    return rs_ktr_is_variable(text)
               ? text
               : rs_ktr_format(ktr, "%lld", *text ? strtoll(text, NULL, 10) : 1);
}

/* NULL if the rows that reach the step are numbered as the source's are. */
static const char *why_no_counter(rs_ktr *ktr, const xmlNode *step)
{
    if (rs_ktr_yes(ktr, step, "use_database"))
        return "it draws on a database's sequence; make that the column's default";
    if (!ktr->rows_before || ktr->filter || ktr->unique || ktr->sort ||
        rs_ktr_number(ktr, step, "copies") > 1)
        return "a job can number only the rows of one file or query, before any filter or sort";
    return NULL;
}

void rs_ktr_sequence(rs_ktr *ktr, const xmlNode *step)
{
    const char *name = rs_ktr_text(ktr, step, "valuename");
    rs_ktr_field field = {.formula = "$NULL$",
                          .type = RS_TYPE_INTEGER,
                          .from_position = true,
                          .made_by = ktr->step,
                          .reason = why_no_counter(ktr, step)};
    if (!field.reason) {
        const char *start = counter_setting(ktr, step, "start_at"),
                   *by = counter_setting(ktr, step, "increment_by");
        const char *count = rs_ktr_format(ktr, "(%s)", ktr->rows_before);
        /* Past its greatest value the counter starts again. */
        if (*rs_ktr_text(ktr, step, "max_value") && *by != '-')
            count = rs_ktr_format(ktr, "%s %% (FLOOR((%s - %s) / %s) + 1)", count,
                                  counter_setting(ktr, step, "max_value"), start, by);
        rs_ktr_set_formula(ktr, &field, "(%s + %s * %s)", start, count, by);
        rs_ktr_derive(ktr, name, &field);
        rs_ktr_note(ktr,
                    "\"%s\" follows the row's line, so a blank line, a row of several lines or a "
                    "rejected row leaves a gap; the counter is shared with no other step",
                    name);
    }
    rs_ktr_add(ktr, name, field);
}

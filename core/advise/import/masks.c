/* Kettle's types, and Java's masks for dates and numbers, as a job's types and formats. */
#include "advise/import/ktr.h"

static rs_type type_called(const char *name)
{
    static const struct {
        const char *name;
        rs_type type;
    } types[] = {
        {"String", RS_TYPE_TEXT},     {"Integer", RS_TYPE_INTEGER},
        {"Number", RS_TYPE_REAL},     {"BigNumber", RS_TYPE_DECIMAL},
        {"Date", RS_TYPE_DATETIME},   {"Timestamp", RS_TYPE_DATETIME},
        {"Boolean", RS_TYPE_BOOLEAN},
    };
    for (size_t i = 0; i < RS_COUNT(types); i++)
        if (rs_name_alike(types[i].name, name))
            return types[i].type;
    return RS_TYPE_AUTO;
}

bool rs_ktr_has_type(const rs_ktr_field *field, const char *type)
{
    return type_called(type) == (rs_ktr_is_date(field) ? RS_TYPE_DATETIME : field->type);
}

void rs_ktr_set_type(rs_ktr_field *field, const char *type)
{
    field->type = type_called(type);
}

static const char *directive(char letter, size_t count)
{
    static const struct {
        char letter;
        size_t most;
        const char *directive;
    } directives[] = {
        {'y', 1, "%Y"}, {'y', 2, "%y"}, {'y', 4, "%Y"}, {'M', 2, "%m"}, {'M', 5, "%b"},
        {'d', 2, "%d"}, {'D', 3, "%j"}, {'E', 5, "%a"}, {'H', 2, "%H"}, {'h', 2, "%I"},
        {'m', 2, "%M"}, {'s', 2, "%S"}, {'S', 9, "%f"}, {'a', 3, "%p"}, {'z', 4, "%z"},
        {'Z', 4, "%z"}, {'X', 3, "%z"},
    };
    for (size_t i = 0; i < RS_COUNT(directives); i++)
        if (directives[i].letter == letter && count <= directives[i].most)
            return directives[i].directive;
    return NULL;
}

const char *rs_ktr_date_format(rs_ktr *ktr, const char *mask)
{
    rs_buffer format = {0};
    bool quoted = false, known = true;
    for (size_t length = 1; *mask; mask += length) {
        const char lower = rs_ascii_lower(*mask);
        length = 1;
        if (*mask == '\'' && mask[1] != '\'') {
            quoted = !quoted;
        } else if (!quoted && lower >= 'a' && lower <= 'z') {
            length = strspn(mask, (const char[]){*mask, '\0'});
            const char *found = directive(*mask, length);
            known &= found != NULL;
            rs_buffer_text(&format, found ? found : "");
        } else {
            length += *mask == '\'';
            rs_buffer_format(&format, "%c%s", *mask, *mask == '%' ? "%" : "");
        }
    }
    char *text = rs_arena_strdup(&ktr->arena, rs_ktr_take_buffer(ktr, &format));
    /* Without AM or PM, Java reads an hour past 12 as it is. */
    char *hour = strstr(text, "%p") ? NULL : strstr(text, "%I");
    if (hour)
        hour[1] = 'H';
    rs_error ignored;
    const rs_conversion trial = {.type = RS_TYPE_DATETIME, .format = text};
    return known && rs_conversion_check(&trial, NULL, &ignored) == RS_OK ? text : NULL;
}

static void refuse_if_used(rs_ktr *ktr, rs_ktr_field *field, const char *mask)
{
    field->made_by = ktr->step;
    field->reason =
        rs_ktr_format(ktr, "the mask \"%s\" of \"%s\" has no counterpart", mask, field->name);
}

static void read_as_date(rs_ktr *ktr, rs_ktr_field *field, const char *mask)
{
    if (!*mask)
        return;
    field->format = rs_ktr_date_format(ktr, mask);
    if (!field->format)
        refuse_if_used(ktr, field, mask);
    else if (!strstr(field->format, "%H") && !strstr(field->format, "%I"))
        field->type = RS_TYPE_DATE;
    if (field->format && strstr(field->format, "%y"))
        rs_ktr_note(ktr, "the two-digit years of \"%s\" mean 1969 to 2068", field->name);
    if (field->format && strstr(field->format, "%z"))
        rs_ktr_note(ktr, "the times in \"%s\" are stored in UTC, not in local time", field->name);
}

/* Steps spell these three settings in two ways. */
static const char *either(rs_ktr *ktr, const xmlNode *node, const char *a, const char *b)
{
    return rs_ktr_text(ktr, node, rs_ktr_find(node, a) ? a : b);
}

/* Take a currency sign, or other fixed text around the digits, off the value. */
static void strip_affix(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node, rs_text affix)
{
    affix = rs_text_trim(affix);
    const char *text = rs_arena_copy(&ktr->arena, affix.bytes, affix.length);
    if (strcmp(text, "¤") == 0)
        text = either(ktr, node, "currency", "currency_symbol");
    if (*text)
        rs_ktr_set_formula(ktr, field, "REPLACE(%s, %s, \"\")", field->formula,
                           rs_ktr_quote(ktr, text, '"'));
}

static void read_as_number(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node, const char *mask)
{
    const char *decimal = either(ktr, node, "decimal", "decimal_symbol");
    const char *grouping = either(ktr, node, "group", "grouping_symbol");
    const char *digits = mask + strcspn(mask, "#0.");
    const char *suffix = digits + strspn(digits, "#0,.E");
    const char *negative = strchr(mask, ';');
    if (strpbrk(mask, "%'(") || strstr(mask, "‰") || (negative && !strstr(negative, ";-"))) {
        refuse_if_used(ktr, field, mask);
        return;
    }
    strip_affix(ktr, field, node, (rs_text){mask, (size_t)(digits - mask)});
    strip_affix(ktr, field, node, (rs_text){suffix, strcspn(suffix, ";")});
    if (*grouping >= '0' && *grouping <= '9') /* Java reads a digit as a digit. */
        grouping = "";
    decimal = *decimal ? decimal : strcmp(grouping, ".") == 0 ? "," : ".";
    if (!*grouping && strchr(mask, ','))
        grouping = strcmp(decimal, ",") == 0 ? "." : ",";
    if (*grouping && strcmp(grouping, decimal) != 0 && (!*mask || strchr(mask, ',')))
        field->grouping = grouping;
    if (strcmp(decimal, ".") != 0 && (field->type != RS_TYPE_INTEGER || field->grouping))
        field->decimal = decimal;
}

void rs_ktr_type(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node)
{
    rs_ktr_read_as(ktr, field, node, rs_ktr_text(ktr, node, "type"));
}

void rs_ktr_read_as(rs_ktr *ktr, rs_ktr_field *field, const xmlNode *node, const char *type)
{
    const char *mask = either(ktr, node, "format", "conversion_mask");
    field->type = type_called(type);
    if (rs_ktr_is_date(field))
        read_as_date(ktr, field, mask);
    else if (rs_ktr_is_number(field))
        read_as_number(ktr, field, node, mask);
}

/* The strftime format that writes the piece of a mask at `at`, and its length; or NULL. */
static const char *written_piece(rs_ktr *ktr, const char *at, size_t *length)
{
    static const char *const pieces[][2] = {{"yyyy", "%Y"}, {"yy", "%y"}, {"MM", "%m"},
                                            {"dd", "%d"},   {"HH", "%H"}, {"mm", "%M"},
                                            {"ss", "%S"},   {"'T'", "T"}};
    *length = rs_ktr_starts_with(at, "'T'") ? 3 : strspn(at, (const char[]){*at, '\0'});
    const char *piece = rs_arena_copy(&ktr->arena, at, *length);
    for (size_t i = 0; i < RS_COUNT(pieces); i++)
        if (strcmp(pieces[i][0], piece) == 0)
            return pieces[i][1];
    return strchr("-/.,:_ ", *at) ? piece : NULL;
}

/* Write a date by a mask that has only numbers. False if it has more. */
static bool reformat_date(rs_ktr *ktr, rs_ktr_field *field, const char *mask)
{
    const char *date = rs_ktr_argument(ktr, field), *format = "";
    for (size_t length = 0; *mask && strcmp(mask, "SSS") != 0; mask += length) {
        const char *piece = written_piece(ktr, mask, &length);
        if (!piece)
            return false;
        format = rs_ktr_format(ktr, "%s%s", format, piece);
    }
    if (*mask) /* %f has six digits. */
        rs_ktr_set_formula(ktr, field, "REGEXREPLACE(FORMATDATE(%s, \"%s%%f\"), \"...$\", \"\")",
                           date, format);
    else
        rs_ktr_set_formula(ktr, field, "FORMATDATE(%s, \"%s\")", date, format);
    return true;
}

static bool date_as_text(rs_ktr *ktr, rs_ktr_field *field, const char *mask)
{
    const char *format = *mask ? rs_ktr_date_format(ktr, mask) : field->format;
    if (field->format && format && strcmp(format, field->format) == 0)
        return true;
    if (!*mask) {
        rs_ktr_note(ktr, "as text, the date \"%s\" is in ISO form", field->name);
        return true;
    }
    return reformat_date(ktr, field, mask);
}

void rs_ktr_as_text(rs_ktr *ktr, rs_ktr_field *field, const char *mask)
{
    static const char *const plain_masks[] = {"", "#", "0", "#.#", "####0;-####0", "#;-#"};
    bool plain = false;
    for (size_t i = 0; i < RS_COUNT(plain_masks); i++)
        plain |= strcmp(mask, plain_masks[i]) == 0;
    if (rs_ktr_is_date(field)) {
        plain = date_as_text(ktr, field, mask);
    } else if (field->type == RS_TYPE_AUTO && !plain) {
        rs_ktr_note(ktr, "\"%s\" is taken for a date", field->name);
        plain = reformat_date(ktr, field, mask);
    } else if (rs_ktr_is_number(field)) {
        if (field->type != RS_TYPE_INTEGER)
            rs_ktr_note(ktr, "as text, \"%s\" has a point and is not rounded", field->name);
        rs_ktr_set_formula(ktr, field, "TRIM(%s + 0)", rs_ktr_plain_number(ktr, field));
    } else if (field->type == RS_TYPE_BOOLEAN) {
        rs_ktr_set_formula(ktr, field, "IF(%s = $NULL$, $NULL$, IF(%s, \"Y\", \"N\"))",
                           field->formula, field->formula);
    }
    if (!plain && field->type != RS_TYPE_TEXT)
        rs_ktr_refuse(ktr, "it writes \"%s\" with the mask \"%s\"", field->name, mask);
    field->type = RS_TYPE_TEXT;
    field->format = field->decimal = field->grouping = NULL;
}

/* Read a column's type as the server writes it, as in decimal(10,2) unsigned. */
#include "base/text.h"
#include "store/mysql/driver.h"

static const struct known_type {
    const char *name;
    rs_my_type type;
    rs_type converts_to;
    uint64_t size; /* 0 if it is in the parentheses. */
} types[] = {
    {"char", RS_MY_CHAR, RS_TYPE_TEXT, 0},
    {"varchar", RS_MY_VARCHAR, RS_TYPE_TEXT, 0},
    {"tinytext", RS_MY_TEXT, RS_TYPE_TEXT, UINT8_MAX},
    {"text", RS_MY_TEXT, RS_TYPE_TEXT, UINT16_MAX},
    {"mediumtext", RS_MY_TEXT, RS_TYPE_TEXT, 0xffffff},
    {"longtext", RS_MY_TEXT, RS_TYPE_TEXT, UINT32_MAX},
    {"enum", RS_MY_ENUM, RS_TYPE_TEXT, 0},
    {"set", RS_MY_SET, RS_TYPE_TEXT, 0},
    {"json", RS_MY_JSON, RS_TYPE_TEXT, 0},
    {"uuid", RS_MY_OTHER, RS_TYPE_TEXT, 0},
    {"inet4", RS_MY_OTHER, RS_TYPE_TEXT, 0},
    {"inet6", RS_MY_OTHER, RS_TYPE_TEXT, 0},
    {"binary", RS_MY_BINARY, RS_TYPE_ATTACH, 0},
    {"varbinary", RS_MY_VARBINARY, RS_TYPE_ATTACH, 0},
    {"time", RS_MY_TIME, RS_TYPE_TEXT, 0},
    {"date", RS_MY_DATE, RS_TYPE_DATE, 0},
    {"datetime", RS_MY_DATETIME, RS_TYPE_DATETIME, 0},
    {"timestamp", RS_MY_TIMESTAMP, RS_TYPE_DATETIME, 0},
    {"tinyint", RS_MY_INTEGER, RS_TYPE_INTEGER, 8},
    {"smallint", RS_MY_INTEGER, RS_TYPE_INTEGER, 16},
    {"mediumint", RS_MY_INTEGER, RS_TYPE_INTEGER, 24},
    {"int", RS_MY_INTEGER, RS_TYPE_INTEGER, 32},
    {"bigint", RS_MY_INTEGER, RS_TYPE_INTEGER, 64},
    {"bit", RS_MY_BIT, RS_TYPE_INTEGER, 0},
    {"year", RS_MY_YEAR, RS_TYPE_INTEGER, 0},
    {"decimal", RS_MY_DECIMAL, RS_TYPE_DECIMAL, 0},
    {"float", RS_MY_FLOAT, RS_TYPE_REAL, 0},
    {"double", RS_MY_DOUBLE, RS_TYPE_REAL, 0},
    /* Blobs, and all else that the server gives as bytes, such as geometries. */
    {NULL, RS_MY_BLOB, RS_TYPE_ATTACH, 0},
};

/* Take 'it''s' off the front of `rest`. */
static rs_text take_label(const char **rest, rs_arena *arena)
{
    rs_buffer label = {0};
    const char *at = *rest + 1;
    for (; *at && (*at != '\'' || at[1] == '\''); at++) {
        const bool escaped = *at == '\\' && at[1];
        at += escaped || *at == '\'';
        rs_buffer_byte(&label, (char)(escaped && *at == 'n'   ? '\n'
                                      : escaped && *at == 'r' ? '\r'
                                                              : *at));
    }
    *rest = at + strspn(at, "'") + (*at && at[1] == ',');
    const rs_text text = {rs_arena_copy(arena, rs_buffer_string(&label), label.length),
                          label.length};
    rs_buffer_free(&label);
    return text;
}

static void read_labels(rs_my_column *traits, const char *list, rs_arena *arena)
{
    rs_text *labels = NULL;
    while (*list == '\'') {
        labels = rs_arena_append(arena, labels, traits->label_count, sizeof *labels);
        labels[traits->label_count++] = take_label(&list, arena);
    }
    traits->labels = labels;
}

static void read_limits(rs_my_column *traits, const struct known_type *known, const char *rest)
{
    char *end = NULL;
    const uint64_t first = strtoull(rest + (*rest == '('), &end, 10);
    const bool has_seconds = known->type >= RS_MY_TIME && known->type <= RS_MY_TIMESTAMP;
    traits->size = known->size ? known->size : first;
    traits->places = has_seconds ? (int)first : *end == ',' ? (int)strtol(end + 1, NULL, 10) : -1;
    traits->is_unsigned = known->type == RS_MY_BIT || strstr(rest, "unsigned");
}

static void write_sql(rs_my_column *traits, const char *column, rs_arena *arena)
{
    const char *name = rs_sql_quoted(arena, &rs_my_dialect, column);
    traits->base = (rs_column_traits){.rules = &rs_my_rules,
                                      .target = name,
                                      .value = name,
                                      .equated = name,
                                      .ordered = name,
                                      .reset = "DEFAULT"};
    /* By itself a FLOAT is written in six digits, and a BIT as bytes. */
    if (traits->type == RS_MY_FLOAT || traits->type == RS_MY_BIT)
        traits->base.value =
            rs_arena_format(arena, "(%s + %s)", name, traits->type == RS_MY_BIT ? "0" : "0e0");
    if (traits->type == RS_MY_JSON)
        traits->base.equated = traits->base.ordered =
            rs_arena_format(arena, "CAST(%s AS CHAR)", name);
}

void rs_my_classify(rs_column *column, rs_my_column *traits, rs_arena *arena)
{
    const rs_text name = {column->declared, strcspn(column->declared, "( ")};
    const char *rest = name.bytes + name.length;
    const struct known_type *known = types;
    while (known->name && !rs_text_equal(name, rs_text_of(known->name)))
        known++;
    const rs_my_type type = traits->type = known->type;
    if (type == RS_MY_ENUM || type == RS_MY_SET)
        read_labels(traits, rest + 1, arena);
    else
        read_limits(traits, known, rest);
    write_sql(traits, column->name, arena);

    const bool is_flag =
        strcmp(column->declared, "tinyint(1)") == 0 || strcmp(column->declared, "bit(1)") == 0;
    column->type = is_flag ? RS_TYPE_BOOLEAN : known->converts_to;
    column->normalizes = type == RS_MY_OTHER || type == RS_MY_JSON || type == RS_MY_TIME;
    column->one_spelling =
        traits->collation ? rs_my_collation_is_exact(traits->collation) : type == RS_MY_INTEGER;
    traits->base.exact_key = type != RS_MY_OTHER && type != RS_MY_JSON &&
                             (!traits->collation || rs_my_collation_is_known(traits->collation));
    column->traits = &traits->base;
}

/* MariaDB shows that of a TEXT as SQL, and others as values; one with a call in it may be either.
 */
const char *rs_my_default_sql(const rs_my_column *traits, const char *shown, bool is_expression,
                              rs_arena *arena)
{
    if (traits->type == RS_MY_TEXT && *shown == '\'')
        shown = take_label(&shown, arena).bytes;
    else if (is_expression || strchr(shown, '(') || traits->type == RS_MY_BIT)
        return NULL;
    return rs_sql_quoted(arena, &(rs_dialect){.quote = '\''}, shown);
}

/* What the importer needs to know of SQL: where its variables stand, and the names of a query's
 * fields, where its select list spells them out. */
#include "advise/import/ktr.h"

#include "base/bounds.h"
#include "job/variables.h"

static const char spaces[] = " \t\r\n";

static bool in_name(char c)
{
    const char lower = rs_ascii_lower(c);
    return (lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

static bool follows_word(const char *sql, const char *at, const char *word)
{
    const rs_text before = rs_text_trim((rs_text){sql, (size_t)(at - sql)});
    const size_t length = strlen(word);
    return before.length >= length &&
           rs_text_alike((rs_text){before.bytes + before.length - length, length},
                         rs_text_of(word));
}

/* The length of the name at `at`, which may hold variables. */
static size_t name_length(const char *at)
{
    const char *end = at;
    while (in_name(*end) || (strncmp(end, "${", 2) == 0 && strchr(end, '}')))
        end = in_name(*end) ? end + 1 : strchr(end, '}') + 1;
    return (size_t)(end - at);
}

/* Kettle's type for the connection of the step in hand, or "". */
static const char *database_type(rs_ktr *ktr)
{
    const char *name = rs_ktr_text(ktr, ktr->step->node, "connection");
    for (const xmlNode *node = rs_ktr_find(ktr->root, "connection"); node; node = rs_ktr_next(node))
        if (rs_ktr_is(ktr, node, "name", name))
            return rs_ktr_text(ktr, node, "type");
    return "";
}

static bool uses_mysql(rs_ktr *ktr)
{
    const char *type = database_type(ktr);
    return rs_name_alike(type, "MYSQL") || rs_name_alike(type, "MARIADB");
}

static bool uses_odbc(rs_ktr *ktr)
{
    const char *type = database_type(ktr);
    return rs_ktr_starts_with(type, "MSSQL") || rs_name_alike(type, "ORACLE");
}

static void note_name(rs_ktr *ktr, const char *name)
{
    if (uses_mysql(ktr) || uses_odbc(ktr))
        rs_ktr_note(ktr, "%s takes no variable as a name; write \"%s\" out in the job's SQL",
                    uses_mysql(ktr) ? "MySQL" : "ODBC", name);
    else
        rs_ktr_note(ktr, "%s is one quoted name in the SQL, so its letter case matters", name);
}

/* Add the MySQL string at `at` in single quotes and without escapes, and give what follows it. */
static const char *take_mysql_string(rs_ktr *ktr, rs_buffer *out, const char *at)
{
    const char quote = *at++;
    rs_buffer text = {0};
    for (; *at && (*at != quote || at[1] == quote); at++) {
        const bool is_escape = *at == '\\' && at[1];
        at += is_escape || *at == quote;
        if (is_escape && strchr("0bZ%_", *at))
            rs_ktr_refuse(ktr, "its SQL has the escape \\%c, and a job's has no escapes", *at);
        const char *control = is_escape ? strchr("n\nr\rt\t", *at) : NULL;
        rs_buffer_byte(&text, *(control && *control > ' ' ? control + 1 : at));
    }
    rs_buffer_quoted(out, rs_text_of(rs_ktr_take_buffer(ktr, &text)), '\'');
    return at + (*at != '\0');
}

/* A job's MySQL session takes a backslash for itself, and its variables know no # comments. */
static const char *standard_mysql(rs_ktr *ktr, const char *sql)
{
    rs_buffer out = {0};
    for (const char *at = sql; *at;) {
        if (*at == '\'' || *at == '"') {
            at = take_mysql_string(ktr, &out, at);
            continue;
        }
        const char *closer = *at == '`'                                    ? "`"
                             : *at == '#' || rs_ktr_starts_with(at, "-- ") ? "\n"
                             : rs_ktr_starts_with(at, "/*")                ? "*/"
                                                                           : "";
        const char *end = strstr(at + 1, closer);
        end = end ? end + strlen(closer) : at + strlen(at);
        rs_buffer_text(&out, *at == '#' ? "-- " : "");
        at += *at == '#';
        rs_buffer_add(&out, at, (size_t)(end - at));
        at = end;
    }
    return rs_ktr_take_buffer(ktr, &out);
}

/* Kettle pastes a variable into the SQL, and a job keeps it a value: so one that is plainly a name
 * gets a name's quotes. */
const char *rs_ktr_quote_names(rs_ktr *ktr, const char *sql)
{
    rs_buffer out = {0};
    for (const char *at = sql; *at;) {
        const char *word = rs_arena_copy(&ktr->arena, at, rs_max(name_length(at), 1));
        const char *end = at + strlen(word);
        const bool bare = rs_has_variable(word) && !rs_sql_closer(sql, at);
        const bool is_name =
            bare && (*word != '$' || end[-1] != '}' || *end == '.' || follows_word(sql, at, ".") ||
                     follows_word(sql, at, "from") || follows_word(sql, at, "join") ||
                     follows_word(sql, at, "into") || follows_word(sql, at, "update") ||
                     follows_word(sql, at, "table"));
        if (is_name)
            note_name(ktr, word);
        if (bare && !is_name)
            rs_ktr_note(ktr, "%s is one value in the SQL, and cannot hold a piece of SQL", word);
        rs_buffer_format(&out, is_name ? "\"%s\"" : "%s", word);
        at = end;
    }
    return rs_ktr_take_buffer(ktr, &out);
}

/* `sql` with a space for each character of its comments. */
static char *blank_comments(rs_ktr *ktr, const char *sql)
{
    char *copy = rs_arena_strdup(&ktr->arena, sql);
    for (char *at = copy; *at; at++) {
        const char *closer = strncmp(at, "--", 2) == 0   ? "\n"
                             : strncmp(at, "/*", 2) == 0 ? "*/"
                                                         : NULL;
        if (closer) {
            const char *end = strstr(at + 2, closer);
            memset(at, ' ', end ? (size_t)(end - at) + strlen(closer) : strlen(at));
        } else if (strchr("'\"", *at) && strchr(at + 1, *at)) {
            at = strchr(at + 1, *at);
        }
    }
    return copy;
}

/* `sql` without white space, comments and semicolons at its end, or white space at its start. */
static const char *trim_sql(rs_ktr *ktr, const char *sql)
{
    sql += strspn(sql, spaces);
    const char *code = blank_comments(ktr, sql);
    size_t length = strlen(code);
    while (length && strchr("; \t\r\n", code[length - 1]))
        length--;
    return rs_arena_copy(&ktr->arena, sql, length);
}

const char *rs_ktr_sql(rs_ktr *ktr, const xmlNode *node, bool has_variables)
{
    static const char *const clocks[] = {"now(",    "current_date", "current_time", "localtime",
                                         "curdate", "sysdate",      "unixtime",     "unix_time"};
    const char *sql =
        has_variables ? rs_ktr_with_variables(ktr, node, "sql") : rs_ktr_literal(ktr, node, "sql");
    for (size_t i = 0; i < RS_COUNT(clocks); i++)
        if (strcasestr(sql, clocks[i]) && !uses_odbc(ktr))
            rs_ktr_note(ktr, "its SQL tells the time in UTC, not in the local zone");
    if (uses_mysql(ktr))
        sql = standard_mysql(ktr, sql);
    return trim_sql(ktr, has_variables ? rs_ktr_quote_names(ktr, sql) : sql);
}

static bool is_word_at(const char *sql, const char *at, const char *word)
{
    const size_t length = strlen(word);
    return (at == sql || strchr(spaces, at[-1])) && strnlen(at, length) == length &&
           rs_text_alike((rs_text){at, length}, rs_text_of(word)) && strchr(spaces, at[length]);
}

/* Take a bare or quoted name off the end of `text`. The NULL text if there is none. */
static rs_text take_name(rs_text *text)
{
    const char *end = text->bytes + text->length;
    const char *start = end;
    if (text->length > 2 && strchr("\"`]'", end[-1])) {
        start = memrchr(text->bytes, end[-1] == ']' ? '[' : end[-1], text->length - 1);
        text->length = start ? (size_t)(start - text->bytes) : 0;
        return start ? (rs_text){start + 1, (size_t)(end - start) - 2} : (rs_text){0};
    }
    while (start > text->bytes && (in_name(start[-1]) || (start[-1] & 0x80)))
        start--;
    text->length = (size_t)(start - text->bytes);
    return start < end && (*start < '0' || *start > '9') ? (rs_text){start, (size_t)(end - start)}
                                                         : (rs_text){0};
}

/* Take `t.` or `s.t.` off the end of `text`. True if nothing else is left. */
static bool is_qualifier(rs_text text)
{
    while (text.length && text.bytes[text.length - 1] == '.') {
        text.length--;
        if (!take_name(&text).length)
            return false;
    }
    return !text.length;
}

/* Whether `name` after `value` is its alias, as in `t.a b`, `max(a) b` and `CASE ... END b`. */
static bool is_alias(rs_text value, rs_text name)
{
    static const char *const keywords[] = {"END", "NULL", "ISNULL", "NOTNULL", "DAY", "MONTH"};
    for (size_t i = 0; i < RS_COUNT(keywords); i++)
        if (rs_text_alike(name, rs_text_of(keywords[i])))
            return false;
    if (value.bytes[value.length - 1] == ')')
        return true;
    const rs_text last = take_name(&value);
    /* Any other single word could be an operator, such as NOT. */
    return rs_text_alike(last, rs_text_of("END")) ||
           (last.length && value.length && is_qualifier(value));
}

/* What the database calls `a`, `t.a` or a value with an alias. The NULL text for anything else. */
static rs_text name_of(rs_text item)
{
    rs_text rest = rs_text_trim(item);
    const rs_text name = take_name(&rest);
    if (rest.length && name.length && name.bytes[-1] == '[' &&
        (in_name(name.bytes[-2]) || name.bytes[-2] == ')'))
        return (rs_text){0}; /* An array's element. */
    const rs_text value = rs_text_trim(rest);
    rs_text before = value;
    if (rs_text_alike(take_name(&before), rs_text_of("AS")))
        return name;
    if (item.bytes[item.length - 1] == '\'')
        return (rs_text){0}; /* A string is a name only after AS. */
    return is_qualifier(rest) || (value.length && is_alias(value, name)) ? name : (rs_text){0};
}

/* The comma, FROM or NUL that ends the item at `at`. */
static const char *end_of_item(const char *at)
{
    const char *start = at;
    for (long depth = 0; *at; at++) {
        if ((!strchr("(),", *at) && !is_word_at(start, at, "FROM")) || rs_sql_closer(start, at))
            continue;
        depth += (*at == '(') - (*at == ')');
        if (depth == 0 && *at != ')')
            break;
    }
    return at;
}

static void add_columns(rs_ktr *ktr, const rs_ktr_texts *names, bool is_counted)
{
    for (size_t i = 0; i < names->count; i++) {
        if (!*names->items[i])
            continue;
        rs_ktr_field field = rs_ktr_source_field(ktr, rs_ktr_source_name(ktr, names, i));
        field.column = is_counted ? i + 1 : 0;
        rs_ktr_add(ktr, names->items[i], field);
    }
}

size_t rs_ktr_read_select_list(rs_ktr *ktr, const char *sql)
{
    ktr->fields = (rs_ktr_fields){0};
    ktr->has_unknown_fields = true;
    sql = blank_comments(ktr, sql);
    const char *at = sql + strspn(sql, spaces);
    if (!is_word_at(sql, at, "SELECT"))
        return 0;
    at += strlen("SELECT");
    at += strspn(at, spaces);
    at += is_word_at(sql, at, "DISTINCT") ? strlen("DISTINCT") : 0;
    rs_ktr_texts names = {0};
    bool has_star = false, all_named = true;
    for (const char *end = NULL; !end || *end == ','; at = end + 1) {
        if (names.count == RS_MAX_FIELDS)
            return 0;
        end = end_of_item(at);
        const rs_text item = rs_text_trim((rs_text){at, (size_t)(end - at)});
        const rs_text name = item.length ? name_of(item) : item;
        const bool is_named = name.length && !memchr(name.bytes, '$', name.length);
        has_star |= item.length && item.bytes[item.length - 1] == '*';
        all_named &= is_named;
        rs_ktr_push(&ktr->arena, &names,
                    is_named ? rs_arena_copy(&ktr->arena, name.bytes, name.length) : "");
    }
    add_columns(ktr, &names, !has_star);
    ktr->has_unknown_fields = !all_named;
    return has_star ? 0 : names.count;
}

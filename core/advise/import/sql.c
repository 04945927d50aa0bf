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

static bool uses_mysql(rs_ktr *ktr)
{
    const char *name = rs_ktr_text(ktr, ktr->step->node, "connection");
    for (const xmlNode *node = rs_ktr_find(ktr->root, "connection"); node; node = rs_ktr_next(node))
        if (rs_ktr_is(ktr, node, "name", name))
            return rs_ktr_is(ktr, node, "type", "MYSQL") || rs_ktr_is(ktr, node, "type", "MARIADB");
    return false;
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
        if (is_name && uses_mysql(ktr))
            rs_ktr_note(ktr, "MySQL takes no variable as a name; write \"%s\" out in the job's SQL",
                        word);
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

const char *rs_ktr_trim_sql(rs_ktr *ktr, const char *sql)
{
    sql += strspn(sql, spaces);
    const char *code = blank_comments(ktr, sql);
    size_t length = strlen(code);
    while (length && strchr("; \t\r\n", code[length - 1]))
        length--;
    return rs_arena_copy(&ktr->arena, sql, length);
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
    if (text->length > 2 && strchr("\"`]", end[-1])) {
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

/* What the database calls `a`, `t.a` or `... AS a`. The NULL text for anything else. */
static rs_text name_of(rs_text item)
{
    rs_text rest = rs_text_trim(item);
    const rs_text name = take_name(&rest);
    if (rest.length && name.length && name.bytes[-1] == '[' &&
        (in_name(name.bytes[-2]) || name.bytes[-2] == ')'))
        return (rs_text){0}; /* An array's element. */
    rs_text before = rs_text_trim(rest);
    if (rs_text_alike(take_name(&before), rs_text_of("AS")))
        return name;
    while (rest.length && rest.bytes[rest.length - 1] == '.') {
        rest.length--;
        if (!take_name(&rest).length)
            return (rs_text){0};
    }
    return rest.length ? (rs_text){0} : name;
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

/* Kettle calls the columns of one name a, a_1, a_2; a job's source "a (1)", "a (2)", "a (3)". */
static void add_columns(rs_ktr *ktr, const rs_ktr_texts *names, bool is_counted)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (!*name)
            continue;
        size_t copies = 0, number = 0;
        for (size_t j = 0; j < names->count; j++) {
            copies += rs_name_alike(names->items[j], name);
            number = j == i ? copies : number;
        }
        rs_ktr_field field = rs_ktr_source_field(
            ktr, copies > 1 ? rs_ktr_format(ktr, "%s (%zu)", name, number) : name);
        field.column = is_counted ? i + 1 : 0;
        rs_ktr_add(ktr, name, field);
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

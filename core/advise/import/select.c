/* The names of a query's fields, where its select list spells each one out. */
#include "advise/import/ktr.h"

#include "job/variables.h"

static const char spaces[] = " \t\r\n";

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
    if (text->length > 2 && strchr("\"`", end[-1])) {
        start = memrchr(text->bytes, end[-1], text->length - 1);
        text->length = start ? (size_t)(start - text->bytes) : 0;
        return start ? (rs_text){start + 1, (size_t)(end - start) - 2} : (rs_text){0};
    }
    while (start > text->bytes && (rs_ktr_in_name(start[-1]) || (start[-1] & 0x80)))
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

rs_ktr_fields rs_ktr_selected(rs_ktr *ktr, const char *sql)
{
    rs_ktr_fields fields = {0};
    if (!is_word_at(sql, sql, "SELECT") || strstr(sql, "--") || strstr(sql, "/*"))
        return fields;
    const char *at = sql + strlen("SELECT");
    at += strspn(at, spaces);
    at += is_word_at(sql, at, "DISTINCT") ? strlen("DISTINCT") : 0;
    for (const char *end = NULL; !end || *end == ','; at = end + 1) {
        end = end_of_item(at);
        const rs_text name = name_of((rs_text){at, (size_t)(end - at)});
        if (!name.length || memchr(name.bytes, '$', name.length) || ktr->step->refusal)
            return (rs_ktr_fields){0};
        rs_ktr_append(
            ktr, &fields,
            rs_ktr_source_field(ktr, rs_arena_copy(&ktr->arena, name.bytes, name.length)));
    }
    return fields;
}

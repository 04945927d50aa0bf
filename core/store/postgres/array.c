/* Take the text of an array apart. The server, not this, validates it. */
#include "base/text.h"
#include "store/postgres/driver.h"

Oid rs_pg_element_of(Oid array)
{
    static const struct {
        Oid array, element;
    } types[] = {
        {791, 790},   /* money */
        {1002, 18},   /* "char" */
        {1003, 19},   /* name */
        {1015, 1043}, /* varchar */
        {1021, 700},  /* real */
        {1115, 1114}, /* timestamp */
        {1182, 1082}, /* date */
        {1183, 1083}, /* time */
        {1185, 1184}, /* timestamptz */
        {1187, 1186}, /* interval */
        {1231, 1700}, /* numeric */
        {1270, 1266}, /* timetz */
        {3807, 3802}, /* jsonb */
    };
    for (size_t i = 0; i < RS_COUNT(types); i++)
        if (types[i].array == array)
            return types[i].element;
    return InvalidOid;
}

/* How long the text before the next brace or comma outside quotes is. */
static size_t span(rs_text text)
{
    bool quoted = false;
    size_t i = 0;
    for (; i < text.length && (quoted || !strchr("{},", text.bytes[i])); i++) {
        quoted ^= text.bytes[i] == '"';
        i += text.bytes[i] == '\\';
    }
    return rs_min(i, text.length);
}

static rs_text unquote(rs_text text, rs_arena *arena)
{
    char *bytes = rs_arena_take(arena, text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == '"')
            continue;
        i += text.bytes[i] == '\\' && i + 1 < text.length;
        bytes[length++] = text.bytes[i];
    }
    return (rs_text){bytes, length};
}

bool rs_pg_next_element(rs_text *out, rs_text *rest, rs_arena *arena)
{
    for (size_t length = 0; (length = span(*rest)) < rest->length;) {
        const rs_text piece = rs_text_trim((rs_text){rest->bytes, length});
        const bool gives_bounds = rest->bytes[length] == '{'; /* As in [0:1]={a,b}. */
        *rest = (rs_text){rest->bytes + length + 1, rest->length - length - 1};
        if (piece.length && !gives_bounds && !rs_text_alike(piece, rs_text_of("NULL"))) {
            *out = unquote(piece, arena);
            return true;
        }
    }
    return false;
}

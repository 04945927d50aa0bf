/* Read a pipeline's XML, and spell its texts as a job does. */
#include "advise/import/ktr.h"

#include "job/variables.h"

#include <stdarg.h>
#include <stdio.h>

static const xmlNode *first_called(const xmlNode *node, rs_text name)
{
    while (node && (node->type != XML_ELEMENT_NODE ||
                    !rs_text_alike(rs_text_of((const char *)node->name), name)))
        node = node->next;
    return node;
}

const xmlNode *rs_ktr_find(const xmlNode *node, const char *path)
{
    while (node && *path) {
        const size_t length = strcspn(path, "/");
        node = first_called(node->children, (rs_text){path, length});
        path += length + (path[length] == '/');
    }
    return node;
}

const xmlNode *rs_ktr_next(const xmlNode *node)
{
    return first_called(node->next, rs_text_of((const char *)node->name));
}

const char *rs_ktr_take_buffer(rs_ktr *ktr, rs_buffer *buffer)
{
    const char *text = rs_arena_strdup(&ktr->arena, rs_buffer_string(buffer));
    rs_buffer_free(buffer);
    return text;
}

const char *rs_ktr_text(rs_ktr *ktr, const xmlNode *node, const char *path)
{
    rs_buffer text = {0};
    node = rs_ktr_find(node, path);
    for (const xmlNode *part = node ? node->children : NULL; part; part = part->next)
        if (part->type == XML_TEXT_NODE || part->type == XML_CDATA_SECTION_NODE)
            rs_buffer_text(&text, (const char *)part->content);
    return rs_ktr_take_buffer(ktr, &text);
}

bool rs_ktr_is(rs_ktr *ktr, const xmlNode *node, const char *path, const char *word)
{
    return rs_text_alike(rs_text_trim(rs_text_of(rs_ktr_text(ktr, node, path))), rs_text_of(word));
}

bool rs_ktr_yes(rs_ktr *ktr, const xmlNode *node, const char *path)
{
    return rs_ktr_is(ktr, node, path, "Y") || rs_ktr_is(ktr, node, path, "yes") ||
           rs_ktr_is(ktr, node, path, "true");
}

long rs_ktr_number(rs_ktr *ktr, const xmlNode *node, const char *path)
{
    const long number = strtol(rs_ktr_text(ktr, node, path), NULL, 10);
    return number > INT32_MAX ? INT32_MAX : number < -INT32_MAX ? -INT32_MAX : number;
}

/* Each of these adds what `at` starts with and gives what follows it, or gives NULL. */
static const char *take_windows_variable(rs_buffer *out, const char *at)
{
    const size_t length = strncmp(at, "%%", 2) == 0 ? strcspn(at + 2, "%'\" \n{}") : 0;
    if (!length || strncmp(at + 2 + length, "%%", 2) != 0)
        return NULL;
    rs_buffer_format(out, "${%.*s}", (int)length, at + 2);
    return at + length + 4;
}

static const char *take_hex(rs_buffer *out, const char *at)
{
    const size_t length = strncmp(at, "$[", 2) == 0 ? strspn(at + 2, "0123456789abcdefABCDEF,") : 0;
    if (!length || at[2 + length] != ']')
        return NULL;
    for (const char *code = at + 2; code < at + 2 + length; code += strcspn(code, ",]") + 1) {
        const long byte = strtol(code, NULL, 16);
        rs_buffer_byte(out, (char)(byte > 0 && byte < 0x80 ? byte : 1)); /* No job holds a 1. */
    }
    return at + length + 3;
}

const char *rs_ktr_with_variables(rs_ktr *ktr, const xmlNode *node, const char *path)
{
    rs_buffer live = {0};
    for (const char *at = rs_ktr_text(ktr, node, path); *at;) {
        const char *rest = take_windows_variable(&live, at);
        rest = rest ? rest : take_hex(&live, at);
        if (!rest)
            rs_buffer_byte(&live, *at);
        at = rest ? rest : at + 1;
    }
    return rs_ktr_take_buffer(ktr, &live);
}

const char *rs_ktr_literal(rs_ktr *ktr, const xmlNode *node, const char *path)
{
    return rs_variables_escape(&ktr->arena, rs_ktr_text(ktr, node, path));
}

const char *rs_ktr_quote(rs_ktr *ktr, const char *text, char quote)
{
    rs_buffer quoted = {0};
    rs_buffer_quoted(&quoted, rs_text_of(text), quote);
    return rs_ktr_take_buffer(ktr, &quoted);
}

const char *rs_ktr_vformat(rs_ktr *ktr, const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    const char *kept = rs_arena_strdup(&ktr->arena, text);
    free(text);
    return kept;
}

const char *rs_ktr_format(rs_ktr *ktr, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = rs_ktr_vformat(ktr, format, arguments);
    va_end(arguments);
    return text;
}

void rs_ktr_push(rs_arena *arena, rs_ktr_texts *texts, const char *text)
{
    texts->items = rs_arena_append(arena, texts->items, texts->count, sizeof *texts->items);
    texts->items[texts->count++] = rs_arena_strdup(arena, text);
}

const char *rs_ktr_variable_name(rs_ktr *ktr, const char *text)
{
    rs_buffer name = {0};
    for (const char *at = text; *at; at++) {
        const bool lower = *at >= 'a' && *at <= 'z';
        if (lower || (*at >= 'A' && *at <= 'Z') || (*at >= '0' && *at <= '9'))
            rs_buffer_byte(&name, (char)(lower ? *at - ('a' - 'A') : *at));
        else if (name.length && name.bytes[name.length - 1] != '_')
            rs_buffer_byte(&name, '_');
    }
    return rs_ktr_take_buffer(ktr, &name);
}

bool rs_ktr_is_variable(const char *text)
{
    return strncmp(text, "${", 2) == 0 && strcspn(text, "}") + 1 == strlen(text);
}

bool rs_ktr_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

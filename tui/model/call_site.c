/* Finds the function call that a place in an unfinished expression is inside. */
#include "model/call_site.h"

#include "model/job_tree.h"

#include <ctype.h>

enum { DEEPEST = 32 };

static const char *signature_before(const char *text, const char *parenthesis)
{
    const char *start = parenthesis;
    while (start > text && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    struct phrase name = phrase("%.*s", (int)(parenthesis - start), start);
    for (char *at = name.text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return rs_expression_signature(name.text);
}

struct call_site call_site_at(const char *text, size_t offset)
{
    struct call_site open[DEEPEST] = {0}, *site = open;
    for (const char *at = text; at < text + offset; at = expression_skip_token(at)) {
        if (*at == '(' && site + 1 == open + DEEPEST)
            return (struct call_site){0};
        if (*at == '(')
            *++site = (struct call_site){signature_before(text, at), 0, {at + 1}};
        else if (*at == ')' && site > open)
            site--;
        else if (*at == ',' && ++site->argument < CALL_SITE_ARGUMENTS)
            site->starts[site->argument] = at + 1;
    }
    while (site > open && !site->signature)
        site--;
    return *site;
}

struct phrase call_site_string(const struct call_site *site, size_t argument)
{
    const char *start = site->starts[argument] + strspn(site->starts[argument], " ");
    struct phrase inside = {""};
    const char *end = *start == '"' ? expression_skip_token(start) - 1 : start;
    for (const char *at = start + 1; at < end; at += 1 + (*at == '"'))
        inside = phrase("%s%c", inside.text, *at);
    return inside;
}

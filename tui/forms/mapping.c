/* Keeps a mapping's key and labels consistent with its source. */
#include "forms/mapping.h"

#include "model/job_tree.h"

#include <strings.h>

static const char *qualification(const rs_element *table)
{
    return text_or(rs_element_get(rs_element_child(table, "match"), RS_CONTENT), "");
}

/* Whether `term` is one of the terms that AND joins in `text`. */
static bool has_term(const char *text, const char *term)
{
    for (const char *at = text; (at = strcasestr(at, term)); at++) {
        const char *rest = at + strlen(term);
        rest += strspn(rest, " \t\n");
        if (!*rest || strncasecmp(rest, "AND", 3) == 0)
            return true;
    }
    return false;
}

/* The term that m would write is drafted in a copy of the job, and looked for in the original. */
static bool has_drafted_term(const rs_job *job, const rs_element *map)
{
    const rs_element *table = rs_element_parent(map);
    rs_job *copy = rs_job_copy(job);
    rs_element *drafted = element_at(copy, element_ordinal(job, table));
    rs_element_remove(rs_element_child(drafted, "match"));
    rs_error err;
    bool found =
        rs_draft_key(drafted, text_or(rs_element_get(map, "to"), ""), true, &err) == RS_OK &&
        has_term(qualification(table), qualification(drafted));
    rs_job_free(copy);
    return found;
}

struct mapping_before mapping_remember(const rs_job *job, const rs_element *map)
{
    return (struct mapping_before){has_drafted_term(job, map), map_uses_lookup(map)};
}

static void update_key(struct app *app, rs_element *map, bool follows)
{
    rs_element *table = rs_element_parent(map);
    struct phrase column = phrase("%s", text_or(rs_element_get(map, "to"), ""));
    if (!rs_draft_is_key(table, column.text) || has_drafted_term(app->open_job->job, map))
        return;
    char *checksum = text_copy(rs_element_get(map, "checksum"));
    rs_error err;
    if (follows && rs_draft_key(table, column.text, true, &err) == RS_OK) {
        rs_element_set(map, "checksum", checksum, &err);
        notify(app->messages, STYLE_PLAIN, "The qualification is now: %s", qualification(table));
    } else {
        notify(app->messages, STYLE_WARNING, "%s is a key, and the qualification is still: %s",
               column.text, qualification(table));
    }
    free(checksum);
}

void mapping_source_changed(struct app *app, rs_element *map, struct mapping_before before)
{
    /* Labels translate the field's words; a lookup's result is already the value to store. */
    if (!before.uses_lookup && map_uses_lookup(map) && element_says(map, "type", "enum")) {
        while (rs_element_child(map, "option"))
            rs_element_remove(rs_element_child(map, "option"));
        rs_error err;
        rs_element_set(map, "type", NULL, &err);
        rs_job_prune(app->open_job->job);
        notify(app->messages, STYLE_WARNING, "The lookup replaces the labels; u undoes this.");
    }
    update_key(app, map, before.key_follows);
}

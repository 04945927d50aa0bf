/* Leads from a cause of rejects to the setting that is likeliest to fix it. */
#include "screens/cause_fix.h"

#include "forms/editor.h"
#include "model/job_tree.h"
#include "screens/rules.h"

static rs_element *map_at_fault(const rs_job *job, const char *column, const char *field)
{
    for (rs_element *table = job_target(job); table; table = next_table(table)) {
        rs_element *map = rs_element_child(table, "map");
        for (; map; map = rs_element_next(map, "map"))
            if (column ? element_says(map, "to", column)
                       : field && element_says(map, "from", field))
                return map;
    }
    return NULL;
}

/* Whether the value that a reason quotes is a usual way to write "no value". */
static bool quotes_null_word(const char *reason)
{
    static const char *const words[] = {"n/a", "#n/a", "na", "null", "none", "nil", "-", "--", "?"};
    for (size_t i = 0; i < COUNT(words); i++)
        if (strcasestr(reason, phrase("\"%s\"", words[i]).text))
            return true;
    return false;
}

void cause_fix(struct app *app, rs_cause cause, const char *reason)
{
    const char *words = text_or(cause.cause, "");
    rs_element *map = map_at_fault(app->open_job->job, cause.column, cause.field);
    bool is_of_key = strstr(words, "must be unique") ||
                     (!map && (strstr(words, "key") || strstr(words, "constraint")));
    if (strstr(words, "the rule \""))
        rules_show(app, "require", NULL);
    else if (strstr(words, "rows match"))
        rules_show(app, "target", "multi-match");
    else if (strstr(words, "no key"))
        rules_show(app, "match", "empty-key");
    else if (is_of_key)
        rules_show(app, "match", RS_CONTENT);
    else if (map && reason && quotes_null_word(reason) &&
             !rs_element_why_not(job_source(app->open_job->job), "null"))
        editor_open(app, job_source(app->open_job->job), "null");
    else if (map)
        editor_open_at_problem(app, map);
    else
        editor_open(app, job_source(app->open_job->job), "separator");
}

/* The one field that causes most of a preview's updates, and ignoring it. */
#include "screens/noisy_field.h"

#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/messages.h"
#include "model/metadata.h"
#include "model/runner.h"

#include <strings.h>

static rs_element *noisy_map(const struct app *app)
{
    const struct pass *pass = app->runner->preview;
    if (!preview_is_current(app) || !pass->findings->noisy)
        return NULL;
    return table_map(job_target(app->open_job->job), pass->findings->noisy->column);
}

/* Whether rows are compared by a checksum that the table, or its first rows, do not have. Every
 * such row is updated, whatever fields are ignored. */
static bool lacks_checksums(const struct app *app)
{
    const rs_element *target = job_target(app->open_job->job);
    const rs_table_info *table = metadata_table(app->metadata, target);
    if (!table || !element_says(target, "compare", "checksum"))
        return false;
    const char *name = rs_element_get(target, "checksum-column");
    for (size_t i = 0; i < table->sample_rows * table->column_count; i++) {
        const rs_column_info *column = &table->columns[i % table->column_count];
        if ((name ? strcasecmp(name, column->name) == 0 : column->checksum) &&
            table->sample[i].bytes)
            return false;
    }
    return true;
}

const char *noisy_field_needs_one(const struct app *app)
{
    return noisy_map(app) ? NULL : "No single field causes most of the updates.";
}

void noisy_field_describe(const struct app *app, struct lines *message)
{
    const rs_findings *findings = app->runner->preview->findings;
    lines_add(message, STYLE_WARNING, "%s; %s differ only in %s. Press x to ignore that field.",
              counted(findings->counts[RS_UPDATED], "update").text,
              number(findings->noisy->alone).text, findings->noisy->column);
}

void noisy_field_ignore(struct app *app)
{
    notify(app->messages, STYLE_PLAIN, "%s is now ignored when looking for changes; u undoes that.",
           app->runner->preview->findings->noisy->column);
    setting_put(app, noisy_map(app), "checksum", "no");
    if (lacks_checksums(app)) {
        setting_put(app, job_target(app->open_job->job), "compare", "fields");
        lines_add(&app->messages->notice, STYLE_WARNING,
                  "The table has no checksums, so rows are now compared field by field.");
    }
}

/* Preview: what a run would do to each row, by outcome, with rejects grouped by cause. */
#include "screens/preview.h"

#include "forms/editor.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "screens/preview_lists.h"
#include "screens/row_detail.h"
#include "screens/row_filter.h"
#include "screens/rules.h"
#include "shell/dialog.h"
#include "shell/frame.h"
#include "shell/screen.h"

#include <unistd.h>

/* The status, the rule and the list's heading. */
enum { HEADING_HEIGHT = 3 };

struct preview {
    rs_outcome outcome;
    bool chosen; /* Until the operator picks an outcome, the most telling one is shown. */
    bool within_cause;
    struct list rows, causes;
    char *filter;
};

static struct preview *self(const struct bench *bench)
{
    return bench->states[SCREEN_PREVIEW];
}

static bool shows_causes(const struct bench *bench)
{
    const struct preview *preview = self(bench);
    return preview->outcome == RS_REJECTED && !preview->within_cause && !preview->filter;
}

static const rs_cause *current_cause(const struct bench *bench)
{
    const struct preview *preview = self(bench);
    const struct pass *pass = bench->passes->preview;
    if (!pass || preview->outcome != RS_REJECTED || preview->filter ||
        preview->causes.cursor >= pass->findings->cause_count)
        return NULL;
    return &pass->findings->causes[preview->causes.cursor];
}

/* Among the causes, it is the first row of the one under the cursor. */
static const rs_report *current_report(const struct bench *bench)
{
    const struct pass *pass = bench->passes->preview;
    const rs_listed *row = pass ? listing_row(&pass->rows, self(bench)->rows.cursor) : NULL;
    return row ? &row->report : NULL;
}

static void start(struct bench *bench)
{
    pass_start(bench, (struct pass_request){.dry_run = true});
    self(bench)->within_cause = false;
}

void preview_start(struct bench *bench)
{
    const struct pass *pass = bench->passes->preview;
    bool is_asked_again = bench->screen == SCREEN_PREVIEW;
    screen_show(bench, SCREEN_PREVIEW);
    if (is_asked_again || !preview_is_current(bench) || pass->stopping ||
        (!pass->task && pass->err.status != RS_OK))
        start(bench);
}

static rs_outcome most_telling(const rs_findings *findings)
{
    static const rs_outcome order[] = {RS_UPDATED,  RS_INSERTED,  RS_DELETED, RS_VANISHED,
                                       RS_REJECTED, RS_UNCHANGED, RS_SKIPPED, RS_RESUMED};
    for (size_t i = 0; i < COUNT(order); i++)
        if (findings->counts[order[i]])
            return order[i];
    return RS_INSERTED;
}

static void update(struct bench *bench, struct area area)
{
    struct preview *preview = self(bench);
    if (!preview_is_current(bench) && !needs_engine(bench) &&
        !is_server(job_connection(bench->job)))
        start(bench);
    struct pass *pass = bench->passes->preview;
    if (!pass)
        return;
    pass->findings = rs_preview_findings(pass->reports);
    if (!preview->chosen)
        preview->outcome = most_telling(pass->findings);
    int height = area.height - HEADING_HEIGHT - outcomes_counts_height(pass, area.width);
    list_fit(&preview->causes, pass->findings->cause_count, height);
    if (shows_causes(bench))
        preview->rows.cursor = 0;
    selection_list(bench, pass,
                   (struct selection){preview->outcome, current_cause(bench), preview->filter});
    listing_show(bench, &pass->rows, &preview->rows, height);
}

static bool key(struct bench *bench, struct key pressed)
{
    struct preview *preview = self(bench);
    bool moved = list_key(shows_causes(bench) ? &preview->causes : &preview->rows, pressed.code);
    preview->chosen |= moved;
    return moved;
}

static void draw_unasked(const struct bench *bench, struct area area)
{
    struct lines lines = {0};
    if (needs_engine(bench))
        lines_add(&lines, STYLE_PLAIN, "%s", needs_engine(bench));
    else
        lines_add(
            &lines, STYLE_PLAIN,
            "A PostgreSQL preview works in the database itself and is rolled back. It takes "
            "locks, fires triggers and uses up sequence values, so it waits until you press p.");
    lines_draw(&lines, area, 0);
    lines_clear(&lines);
}

static void draw(const struct bench *bench, struct area area)
{
    const struct pass *pass = bench->passes->preview;
    if (!pass) {
        draw_unasked(bench, area);
        return;
    }
    outcomes_draw_status(bench, area_line(&area), pass);
    outcomes_draw_counts(self(bench)->outcome, &area, pass);
    area_rule(area_take_top(&area, 1));
    if (shows_causes(bench))
        outcomes_draw_causes(&self(bench)->causes, area, pass->findings);
    else
        outcomes_draw_rows(&self(bench)->rows, area, &pass->rows);
}

static void describe(const struct bench *bench, struct lines *detail)
{
    const struct pass *pass = bench->passes->preview;
    if (current_report(bench))
        report_describe(detail, current_report(bench));
    if (!pass || pass->task)
        return;
    if (detail->count && (pass->tables.count || pass->notices.count))
        lines_blank(detail);
    lines_append(detail, &pass->tables);
    lines_append(detail, &pass->notices);
}

static rs_element *noisy_map(const struct bench *bench)
{
    const struct pass *pass = bench->passes->preview;
    if (!preview_is_current(bench) || !pass->findings->noisy)
        return NULL;
    return table_map(job_target(bench->job), pass->findings->noisy->column);
}

static void hint(const struct bench *bench, struct lines *message)
{
    const struct preview *preview = self(bench);
    const struct pass *pass = bench->passes->preview;
    const rs_findings *findings = pass ? pass->findings : NULL;
    if (!pass)
        return;
    if (!pass->task && pass->err.status != RS_OK && !pass->stopping)
        lines_error(message, &pass->err);
    else if (preview->filter && pass->rows.task)
        describe_progress(message, pass->rows.task, "Searching");
    else if (preview->filter)
        lines_add(message, STYLE_WARNING, "Only rows with \"%s\". Esc shows them all.",
                  preview->filter);
    else if (pass->task)
        lines_add(message, STYLE_PLAIN, "The counts are still growing. Ctrl-C stops the preview.");
    else if (noisy_map(bench))
        lines_add(message, STYLE_WARNING, "%s; %s differ only in %s. Press x to ignore that field.",
                  counted(findings->counts[RS_UPDATED], "update").text,
                  number(findings->noisy->alone).text, findings->noisy->column);
    else if (preview->outcome == RS_UPDATED && *outcomes_by_column(findings).text)
        lines_add(message, STYLE_PLAIN, "Updates by column: %s",
                  clipped(outcomes_by_column(findings).text, 120).text);
    else if (findings->counts[RS_REJECTED])
        lines_add(message, STYLE_PLAIN, "%s, for %s, will be set aside and not loaded.",
                  counted(findings->counts[RS_REJECTED], "row").text,
                  counted(findings->cause_count, "cause").text);
    else
        lines_add(message, STYLE_PLAIN, "No row is rejected. R runs the job, after asking.");
}

static const char *needs_preview(const struct bench *bench)
{
    return bench->passes->preview ? NULL : "There is no preview yet; p starts one.";
}

static const char *needs_row(const struct bench *bench)
{
    return current_report(bench) ? NULL : "There is no row under the cursor.";
}

static const char *needs_source_row(const struct bench *bench)
{
    if (current_report(bench) && current_report(bench)->line)
        return pass_is_active(bench->passes->preview) && is_server(job_connection(bench->job))
                   ? "Wait for the preview to end."
                   : needs_engine(bench);
    return "Only a source row can be explained.";
}

static const char *needs_cause(const struct bench *bench)
{
    return shows_causes(bench) && current_cause(bench) ? NULL
                                                       : "There is no cause under the cursor.";
}

static const char *needs_reject(const struct bench *bench)
{
    bool is_on_one =
        self(bench)->outcome == RS_REJECTED && (current_cause(bench) || current_report(bench));
    return is_on_one ? NULL : "Only a rejected row has something to fix.";
}

static const char *needs_rejects(const struct bench *bench)
{
    const struct pass *pass = bench->passes->preview;
    return pass && pass->findings->cause_count ? NULL : "No row is rejected.";
}

static const char *needs_noisy_field(const struct bench *bench)
{
    return noisy_map(bench) ? NULL : "No one field makes most of the updates.";
}

static const char *needs_narrowing(const struct bench *bench)
{
    return self(bench)->filter || self(bench)->within_cause ? NULL : "The list is not narrowed.";
}

static void show_outcome(struct bench *bench, rs_outcome outcome)
{
    struct preview *preview = self(bench);
    preview->outcome = outcome;
    preview->chosen = true;
    preview->within_cause = false;
    preview->rows = (struct list){0};
}

static void turn_outcome(struct bench *bench, unsigned step)
{
    rs_outcome outcome = self(bench)->outcome;
    do
        outcome = (outcome + step) % RS_OUTCOME_COUNT;
    while (!outcome_is_listed(bench->passes->preview->findings, outcome));
    show_outcome(bench, outcome);
}

static void next_outcome(struct bench *bench)
{
    turn_outcome(bench, 1);
}

static void previous_outcome(struct bench *bench)
{
    turn_outcome(bench, RS_OUTCOME_COUNT - 1);
}

static void turn_cause(struct bench *bench, bool forward)
{
    struct list *causes = &self(bench)->causes;
    if (shows_causes(bench))
        causes->cursor = (causes->cursor + (forward ? 1 : causes->count - 1)) % causes->count;
    text_replace(&self(bench)->filter, NULL);
    show_outcome(bench, RS_REJECTED);
}

static void next_problem(struct bench *bench)
{
    turn_cause(bench, true);
}

static void previous_problem(struct bench *bench)
{
    turn_cause(bench, false);
}

static void open_cause(struct bench *bench)
{
    self(bench)->within_cause = self(bench)->chosen = true;
}

static void widen(struct bench *bench)
{
    text_replace(&self(bench)->filter, NULL);
    self(bench)->within_cause = false;
}

static void explain(struct bench *bench)
{
    report_explain(bench, current_report(bench)->line);
}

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

static void fix(struct bench *bench)
{
    const rs_report *report = current_report(bench);
    rs_cause cause = current_cause(bench)
                         ? *current_cause(bench)
                         : (rs_cause){report->cause, report->field, report->column, 0, 0};
    const char *words = text_or(cause.cause, "");
    rs_element *map = map_at_fault(bench->job, cause.column, cause.field);
    if (strstr(words, "several"))
        rules_show(bench, "target", "multi-match");
    else if (map)
        editor_mend(bench, map);
    else if (strstr(words, "key") || strstr(words, "constraint"))
        rules_show(bench, "match", RS_CONTENT);
    else
        editor_open(bench, job_source(bench->job), "separator");
}

static void ignore_noisy_field(struct bench *bench)
{
    notify(bench, STYLE_PLAIN, "%s is now ignored when looking for changes; u undoes that.",
           bench->passes->preview->findings->noisy->column);
    setting_put(bench, noisy_map(bench), "checksum", "no");
}

static rs_status accept_filter(struct bench *bench, const char *text, void *context, rs_error *err)
{
    (void)context, (void)err;
    text_replace(&self(bench)->filter, *text ? text_copy(text) : NULL);
    return RS_OK;
}

static void ask_filter(struct bench *bench)
{
    dialog_prompt(bench, &(struct prompt){.title = "Show only rows with",
                                          .text = self(bench)->filter,
                                          .accept = accept_filter});
}

static rs_status accept_export(struct bench *bench, const char *path, void *context, rs_error *err)
{
    (void)context;
    const struct preview *preview = self(bench);
    if (!*path || access(path, F_OK) == 0)
        return refuse(err, "Give a name that no file has yet.");
    struct selection selection = {
        preview->outcome, preview->within_cause ? current_cause(bench) : NULL, preview->filter};
    selection_export(bench, bench->passes->preview, selection, path);
    return RS_OK;
}

static const char *needs_whole_preview(const struct bench *bench)
{
    return pass_is_active(bench->passes->preview) ? "Wait for the preview to end."
                                                  : needs_preview(bench);
}

static void ask_export(struct bench *bench)
{
    struct phrase name =
        phrase("%s.%s.csv", source_stem(bench->job).text, rs_outcome_name(self(bench)->outcome));
    dialog_prompt(bench, &(struct prompt){.title = "Export these rows to",
                                          .text = name.text,
                                          .accept = accept_export});
}

static const struct action actions[] = {
    {"next-outcome", KEYS_TAB, "Outcome", "List the rows with the next outcome", needs_preview,
     next_outcome},
    {"rows", KEYS_ENTER, "Rows", "List the rows rejected for this cause", needs_cause, open_cause},
    {"whole-row", KEYS_ENTER, "Detail", "Show this row in full", needs_row, screen_enlarge_detail},
    {"previous-outcome", KEYS_BACK_TAB, NULL, "List those with the previous one", needs_preview,
     previous_outcome},
    {"fix", 'f', "Fix", "Go to the setting that mends this", needs_reject, fix},
    {"ignore", 'x', "Ignore", "Ignore the field that alone makes most updates", needs_noisy_field,
     ignore_noisy_field},
    {"explain", 'w', "Why", "Explain this row: its values, match and checksums", needs_source_row,
     explain},
    {"filter", '/', "Filter", "Show only the rows that hold some text", needs_preview, ask_filter},
    {"export", 'e', "Export", "Write the listed rows as CSV", needs_whole_preview, ask_export},
    {"next-problem", 'n', NULL, "Go to the next cause of rejects", needs_rejects, next_problem},
    {"previous-problem", 'N', NULL, "Go to the previous one", needs_rejects, previous_problem},
    {"all-rows", KEYS_ESCAPE, NULL, "Drop the filter, or go back to the causes", needs_narrowing,
     widen},
    {0},
};

static void release(void *state)
{
    free(((struct preview *)state)->filter);
}

const struct screen preview_screen = {
    .title = "Preview",
    .actions = actions,
    .state_size = sizeof(struct preview),
    .release = release,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};

/* Draws the list of a folder's jobs. */
#include "screens/home_list.h"

#include "forms/logged_run.h"

enum { GAP = 2, WHEN_WIDTH = 11, WIDEST_NAME = 40 };

/* A width of 0 leaves a column out. */
struct columns {
    int name, state, counts[4], chart;
};

static struct phrase count_of(const rs_logged_run *run, size_t column)
{
    static const rs_outcome outcomes[] = {RS_INSERTED, RS_UPDATED, RS_REJECTED};
    return number(column ? run->counts[outcomes[column - 1]] : run->read);
}

static struct columns measure(const rs_job_status *const *jobs, size_t count, int width)
{
    struct columns columns = {.name = 3, .state = 6, .counts = {4, 3, 3, 3}};
    for (size_t i = 0; i < count; i++) {
        const rs_job_status *job = jobs[i];
        columns.name = wider(columns.name, job->name);
        columns.state = wider(columns.state, rs_job_state_name(job->state));
        for (size_t at = 0; job->last && at < COUNT(columns.counts); at++)
            columns.counts[at] = wider(columns.counts[at], count_of(job->last, at).text);
    }
    int room = width - 3 - WHEN_WIDTH - columns.state - 3 * GAP;
    for (size_t at = 0; at < COUNT(columns.counts); at++)
        room -= columns.counts[at] + GAP;
    columns.name = clamp(columns.name, 3, clamp(room - RUNS_CHARTED, 12, WIDEST_NAME));
    columns.chart = clamp(room - columns.name, 0, RUNS_CHARTED);
    return columns;
}

/* The rows that each run read, the oldest first. One that did not finish is an x, and a load of
 * rejects is left out, as it would look like a short feed. */
static void draw_chart(struct pen *pen, const rs_job_status *job, size_t width)
{
    size_t count = job->run_count < width ? job->run_count : width;
    uint64_t most = 1;
    for (size_t i = 0; i < count; i++)
        most = job->runs[i]->read > most ? job->runs[i]->read : most;
    while (count--) {
        const rs_logged_run *run = job->runs[count];
        if (run->state <= RS_JOB_INTERRUPTED)
            pen_text(pen, STYLE_BAD, "x");
        else if (run->state != RS_JOB_RUNNING && !run->loaded_rejects)
            pen_level(pen, job_state_style(run->state), (double)run->read / (double)most);
    }
}

static void draw_job(struct pen pen, const rs_job_status *job, const struct columns *columns)
{
    const rs_logged_run *last = job->last;
    bool has_counts = last && last->exit_code >= 0 && (!last->error || last->read);
    pen_text(&pen, STYLE_PLAIN, " ");
    pen_cell(&pen, columns->name, STYLE_STRONG, job->name);
    pen_cell(&pen, WHEN_WIDTH, STYLE_PLAIN, last ? logged_run_when(last).text : "");
    pen_cell(&pen, columns->state, job_state_style(job->state), job_state_label(job->state).text);
    for (size_t at = 0; at < COUNT(columns->counts); at++)
        pen_cell_right(&pen, columns->counts[at], STYLE_PLAIN,
                       has_counts ? count_of(last, at).text : "");
    draw_chart(&pen, job, (size_t)columns->chart);
}

void home_list_draw(const rs_job_status *const *jobs, const struct list *list, struct area area)
{
    static const char *const headings[] = {"Read", "Ins", "Upd", "Rej"};
    struct columns columns = measure(jobs, list->count, area.width);
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_PLAIN, " ");
    pen_cell(&pen, columns.name, STYLE_FAINT, "Job");
    pen_cell(&pen, WHEN_WIDTH, STYLE_FAINT, "Last run");
    pen_cell(&pen, columns.state, STYLE_FAINT, "Result");
    for (size_t at = 0; at < COUNT(headings); at++)
        pen_cell_right(&pen, columns.counts[at], STYLE_FAINT, headings[at]);
    pen_text(&pen, STYLE_FAINT, columns.chart == RUNS_CHARTED ? "Rows, by run" : "");
    for (size_t i = list->top; i < list_end(list); i++) {
        pen = list_line(list, i, &area);
        list_draw_more(list, i, &pen);
        draw_job(pen, jobs[i], &columns);
    }
}

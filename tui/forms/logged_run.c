/* Words for a run in the log. */
#include "forms/logged_run.h"

#include <ctype.h>
#include <time.h>

enum { DAY_SECONDS = 24 * 60 * 60, LIST_WIDTH = 60, FILES_LISTED = 100 };

enum style job_state_style(rs_job_state state)
{
    if (state <= RS_JOB_INTERRUPTED)
        return STYLE_BAD;
    if (state < RS_JOB_RUNNING)
        return STYLE_WARNING;
    return state == RS_JOB_OK ? STYLE_GOOD : state == RS_JOB_RUNNING ? STYLE_STRONG : STYLE_FAINT;
}

struct phrase job_state_label(rs_job_state state)
{
    struct phrase label = phrase("%s", rs_job_state_name(state));
    for (char *letter = label.text; state <= RS_JOB_INTERRUPTED && *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return label;
}

static int64_t local_day(time_t when, struct tm *parts)
{
    return localtime_r(&when, parts) ? (when + parts->tm_gmtoff) / DAY_SECONDS : 0;
}

struct phrase logged_run_when(const rs_logged_run *run)
{
    struct tm now = {0}, then = {0};
    int64_t days = local_day(time(NULL), &now) - local_day(run->started_unix, &then);
    if (days <= 0)
        return phrase("%02d:%02d", then.tm_hour, then.tm_min);
    return days == 1 ? phrase("yesterday") : phrase("%s ago", counted((uint64_t)days, "day").text);
}

static struct phrase outcomes(const rs_logged_run *run)
{
    struct phrase text = phrase("%s read", counted(run->read, "row").text);
    for (rs_outcome outcome = 0; outcome < RS_OUTCOME_COUNT; outcome++)
        if (run->counts[outcome])
            text = phrase("%s, %s %s", text.text, number(run->counts[outcome]).text,
                          rs_outcome_name(outcome));
    return text;
}

static void add_list(struct lines *lines, const char *label, const char *list)
{
    struct phrase names = {""};
    for (const char *end; (end = strchr(list, '\n')) && text_width(names.text) <= LIST_WIDTH;
         list = end + 1)
        names = phrase("%s%s%.*s", names.text, *names.text ? ", " : "", (int)(end - list), list);
    if (*names.text)
        lines_add(lines, STYLE_WARNING, "%s: %s", label, clipped(names.text, LIST_WIDTH).text);
}

void logged_run_describe(struct lines *lines, const char *lead, const rs_logged_run *run)
{
    if (run->error)
        lines_split(lines, STYLE_BAD,
                    phrase("%s, exit %d: %s", lead, run->exit_code, run->error).text);
    else if (run->state == RS_JOB_RUNNING)
        lines_add(lines, STYLE_PLAIN, "%s: running for %s.", lead,
                  duration(difftime(time(NULL), run->started_unix)).text);
    else if (run->state == RS_JOB_INTERRUPTED)
        lines_add(lines, STYLE_BAD, "%s: stopped or killed before it finished.", lead);
    else
        lines_add(lines, STYLE_PLAIN, "%s: %s.", lead, outcomes(run).text);
    if (run->state <= RS_JOB_INTERRUPTED && run->read)
        lines_add(lines, STYLE_PLAIN, "Committed before that: %s.", outcomes(run).text);
    if (run->rejects_path)
        lines_add(lines, STYLE_PLAIN, "Rejected rows are in %s", run->rejects_path);
    add_list(lines, "New fields", run->new_fields);
    add_list(lines, "Fields gone", run->gone_fields);
}

static struct phrase local_start(const rs_logged_run *run, bool with_zone)
{
    struct phrase text = {""};
    struct tm then = {0};
    local_day(run->started_unix, &then);
    strftime(text.text, sizeof text.text, with_zone ? "%Y-%m-%d %H:%M:%S %Z" : "%Y-%m-%d %H:%M",
             &then);
    return text;
}

static void add_files(struct lines *lines, const rs_logged_run *run)
{
    for (size_t i = 0; i < run->file_count && i < FILES_LISTED; i++)
        lines_row(
            lines, STYLE_PLAIN, i ? "" : "Source",
            phrase("%s, %s", run->files[i].path, counted(run->files[i].rows, "row").text).text,
            NULL);
    if (run->file_count > FILES_LISTED)
        lines_row(lines, STYLE_FAINT, "",
                  phrase("and %s more", number(run->file_count - FILES_LISTED).text).text, NULL);
}

void logged_run_detail(struct lines *lines, const rs_logged_run *run)
{
    lines_row(lines, job_state_style(run->state), "Result", job_state_label(run->state).text, NULL);
    lines_row(lines, STYLE_PLAIN, "Started", local_start(run, true).text, NULL);
    if (run->exit_code >= 0) {
        lines_row(lines, STYLE_PLAIN, "Took",
                  run->seconds < 60 ? phrase("%.1f s", run->seconds).text
                                    : duration(run->seconds).text,
                  NULL);
        lines_row(lines, STYLE_PLAIN, "Counts", outcomes(run).text, NULL);
    }
    if (run->error)
        lines_row(lines, STYLE_BAD, "Error",
                  phrase("%.*s", (int)strcspn(run->error, "\n"), run->error).text, NULL);
    if (run->rejects_path)
        lines_row(lines, STYLE_PLAIN, "Rejects", run->rejects_path, NULL);
    add_files(lines, run);
}

void logged_run_list(struct lines *lines, const rs_job_status *job)
{
    if (job->run_count)
        lines_row(lines, STYLE_FAINT, "Started", "Result", "Rows", NULL);
    for (size_t i = 0; i < job->run_count; i++) {
        const rs_logged_run *run = job->runs[i];
        struct phrase rows = phrase(
            "%s read, %s written", number(run->read).text,
            number(run->counts[RS_INSERTED] + run->counts[RS_UPDATED] + run->counts[RS_DELETED])
                .text);
        lines_row(lines, run->state == RS_JOB_OK ? STYLE_PLAIN : job_state_style(run->state),
                  local_start(run, false).text, job_state_label(run->state).text,
                  run->read || run->state == RS_JOB_OK ? rows.text : "", NULL);
    }
}

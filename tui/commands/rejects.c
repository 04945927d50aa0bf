/* Rejected rows on standard error: the first few in full, then a count by cause. */
#include "commands/rejects.h"

#include "commands/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void count_cause(struct rejects *rejects, const rs_report *report)
{
    struct reject_cause met = {.first_line = report->line};
    snprintf(met.text, sizeof met.text, "%s%s%s", report->field ? report->field : "",
             report->field ? ": " : "", report->cause ? report->cause : report->reason);
    size_t i = 0;
    while (i < rejects->cause_count && strcmp(rejects->causes[i].text, met.text) != 0)
        i++;
    if (i == REJECT_CAUSES)
        return;
    if (i == rejects->cause_count)
        rejects->causes[rejects->cause_count++] = met;
    rejects->causes[i].count++;
}

void rejects_add(struct rejects *rejects, struct call *call, const rs_report *report)
{
    if (rejects->count++ < REJECTS_SHOWN)
        remark(call, "%s:%" PRIu64 ": %s", report->file, report->line, report->reason);
    count_cause(rejects, report);
}

static int most_common_first(const void *left, const void *right)
{
    const struct reject_cause *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->first_line > b->first_line) - (a->first_line < b->first_line);
}

void rejects_sum_up(struct rejects *rejects, struct call *call)
{
    if (rejects->count <= REJECTS_SHOWN)
        return;
    remark(call, "... and %" PRIu64 " more. All %" PRIu64 " rejected rows, by cause:",
           rejects->count - REJECTS_SHOWN, rejects->count);
    qsort(rejects->causes, rejects->cause_count, sizeof *rejects->causes, most_common_first);
    uint64_t others = rejects->count;
    for (size_t i = 0; i < rejects->cause_count; i++) {
        const struct reject_cause *cause = &rejects->causes[i];
        remark(call, "%8" PRIu64 "  %s (first on line %" PRIu64 ")", cause->count, cause->text,
               cause->first_line);
        others -= cause->count;
    }
    if (others > 0)
        remark(call, "%8" PRIu64 "  other causes", others);
}

/* <guard>: stop a run whose source looks wrong. */
#include "engine/run/guard.h"

#include "job/table.h"

#include <inttypes.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

rs_status rs_guard_check_age(const rs_guard_spec *guard, const char *path, int64_t age_seconds,
                             rs_error *err)
{
    static const char hint[] = "find out why no newer file has come, or raise max-age";
    if (!guard->max_age)
        return RS_OK;
    if (!path)
        return rs_fail(err, RS_EDATA, guard->where, "find out why no file has come",
                       "there is no file, and none has been loaded, which misses max-age=\"%s\"",
                       guard->max_age);
    if (age_seconds <= rs_duration_seconds(guard->max_age))
        return RS_OK;
    /* In the setting's own unit, and rounded up, so that the figure is plainly over it. */
    const char letter = guard->max_age[strlen(guard->max_age) - 1];
    const int64_t unit = letter == 'd' ? DAY : letter == 'h' ? HOUR : letter == 'm' ? MINUTE : 1;
    return rs_fail(err, RS_EDATA, guard->where, hint,
                   "the newest file, %s, is %" PRId64 "%c old, which is over max-age=\"%s\"", path,
                   (age_seconds + unit - 1) / unit, letter, guard->max_age);
}

rs_status rs_guard_check_rows(const rs_guard_spec *guard, uint64_t read, uint64_t updated,
                              bool at_end, rs_error *err)
{
    if (at_end && read < guard->min_rows)
        return rs_fail(err, RS_EDATA, guard->where,
                       "check that the source is complete, or lower min-rows",
                       "the source has %" PRIu64 " row%s, which is under min-rows=\"%" PRIu64 "\"",
                       read, read == 1 ? "" : "s", guard->min_rows);
    const rs_limit *most = &guard->max_updated;
    const bool over = most->is_percent
                          ? at_end && (double)updated * 100 > most->amount * (double)read
                          : (double)updated > most->amount;
    if (!most->given || !over)
        return RS_OK;
    return rs_fail(err, RS_EDATA, guard->where, "look at the changes, or raise max-updated",
                   "the run updates %" PRIu64 " of the %" PRIu64
                   " rows read, which is over max-updated=\"%.15g%s\"",
                   updated, read, most->amount, most->is_percent ? "%" : "");
}

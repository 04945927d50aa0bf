/* The parts of a date and time as a text gives them, before the calendar has judged them. */
#ifndef RS_VALUE_MOMENT_H
#define RS_VALUE_MOMENT_H

#include "base/error.h"

typedef enum {
    RS_PART_YEAR,
    RS_PART_MONTH,
    RS_PART_DAY,
    RS_PART_HOUR,
    RS_PART_MINUTE,
    RS_PART_SECOND,
    RS_PART_DAY_OF_YEAR,
    RS_PART_WEEKDAY, /* From Sunday, which is 0 or 7. */
    RS_PART_HALF,    /* 0 for AM, 1 for PM. */
    RS_PART_OFFSET,  /* Seconds east of UTC. */
    RS_PART_EPOCH,   /* Seconds since 1970. */
    RS_PART_CENTURY,
    RS_PART_SUNDAY_WEEK, /* Week 1 starts on the year's first Sunday, */
    RS_PART_MONDAY_WEEK, /* or on its first Monday, */
    RS_PART_ISO_WEEK,    /* or is the week from Monday that has 4 January of */
    RS_PART_ISO_YEAR,    /* this year. */
    RS_PART_COUNT
} rs_date_part;

typedef struct {
    int64_t parts[RS_PART_COUNT]; /* 0 unless given. */
    unsigned given;               /* A bit for each part. */
    rs_text fraction;             /* The digits after the second's point. */
} rs_moment;

static inline bool rs_moment_has(const rs_moment *moment, rs_date_part part)
{
    return moment->given >> part & 1;
}

/* Read all of `text` by a strptime format, or if that is NULL in one of the unambiguous ways. */
bool rs_moment_read(rs_moment *out, rs_text text, const char *format);

rs_status rs_moment_format_check(const char *format, const char *where, rs_error *err);

/* In English, for a month from 1 and a weekday from 0. */
const char *rs_month_name(int64_t month);
const char *rs_weekday_name(int64_t weekday);

#endif

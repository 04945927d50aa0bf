/* A workbook's dates and times, which are numbers that only their format tells apart. */
#ifndef RS_SOURCE_XLSX_DATES_H
#define RS_SOURCE_XLSX_DATES_H

#include "value/value.h"

typedef enum {
    RS_SHOWS_NUMBER,
    RS_SHOWS_PADDED, /* A number with zeros in front, as postcodes are shown. */
    RS_SHOWS_DATE,
    RS_SHOWS_TIME,
    RS_SHOWS_DURATION
} rs_shows;

rs_shows rs_builtin_format_shows(uint64_t id);
rs_shows rs_format_code_shows(rs_text code);

/* A serial number of days as "2024-01-31", "2024-01-31T09:30:00", "09:30:00" or for a duration
 * "255:10:10", with any milliseconds. Day 0, which is how an empty date is calculated, is NULL, and
 * a day that never was a fault. False if it is shown as a number, or lies past the year 9999. */
bool rs_serial_read(rs_value *out, double serial, rs_shows shows, bool from_1904, rs_arena *arena);

#endif

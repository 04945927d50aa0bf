/* Count how many of a field's values fit each way of writing numbers, dates and booleans. */
#ifndef RS_ADVISE_PROFILE_TYPE_COUNTS_H
#define RS_ADVISE_PROFILE_TYPE_COUNTS_H

#include "value/spelling.h"
#include "value/value.h"

typedef struct {
    const char *decimal, *grouping, *example;
} rs_notation;

/* Each grouped notation follows the ungrouped one with the same decimal mark. */
enum { RS_POINT, RS_POINT_GROUPED, RS_COMMA = 6, RS_COMMA_GROUPED, RS_NOTATIONS = 11 };
extern const rs_notation rs_notations[RS_NOTATIONS];

/* In an outline 9 stands for one or two digits, Y for four, 8 for eight and a for a word. */
typedef struct {
    const char *outline, *format, *label;
} rs_date_layout;

/* A date is a day's layout and then a time's, the first of which is empty. */
enum { RS_DAY_LAYOUTS = 16, RS_TIME_LAYOUTS = 5 };
extern const rs_date_layout rs_day_layouts[RS_DAY_LAYOUTS], rs_time_layouts[RS_TIME_LAYOUTS];

typedef struct {
    uint64_t fits, whole;
    bool too_fine; /* Some value would not survive as a real. */
} rs_number_count;

/* The ways to say true and false, as bits. */
enum { RS_SAYS_DIGIT = 1, RS_SAYS_TRUE = 2, RS_SAYS_YES = 4 };

/* A zeroed one has seen nothing. */
typedef struct {
    uint64_t values, blobs;
    uint64_t truths[2], truth_words; /* False and true; and those written "true" or "false". */
    unsigned truth_kinds;
    uint64_t codes;         /* Numbers whose spelling would be lost, such as 007. */
    char code[24];          /* The first of them. */
    uint64_t shortened;     /* Those like 4.00638E+12, as a spreadsheet saves a long number. */
    bool not_plain_integer; /* Some number is more than digits after a minus, or is -0. */
    rs_number_count numbers[RS_NOTATIONS];
    const char *currency;     /* The first that was seen on a number. `numbers` allows for it, */
    rs_negative negative;     /* and for this. */
    bool trailing_after_mark; /* As in 7.50-, which unlike 1990- is no open range. */
    bool guarded;             /* Some value is written ="so". The rest is about what is inside. */
    uint64_t iso_dates, iso_datetimes;
    uint64_t zoned;         /* Of the latter, those that have a zone. */
    bool moved;             /* Some zone is not UTC. */
    bool past_microseconds; /* Some time is finer than databases keep them. */
    uint64_t dates[RS_DAY_LAYOUTS][RS_TIME_LAYOUTS];
} rs_type_counts;

/* Take in a value, which is not NULL and which `rows` rows have. */
void rs_type_counts_add(rs_type_counts *counts, const rs_value *value, uint64_t rows,
                        rs_arena *scratch);

#endif

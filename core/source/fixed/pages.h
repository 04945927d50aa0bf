/* Recognise the lines of a paged report that are not rows: its titles again, rules and totals. */
#ifndef RS_SOURCE_FIXED_PAGES_H
#define RS_SOURCE_FIXED_PAGES_H

#include "source/format.h"
#include "source/header.h"

/* The lines that `skip-lines` passes over. A zeroed one has none. */
typedef struct {
    struct {
        rs_text text;
        bool numbers_page;
    } at[RS_HEADER_LINES];
    size_t count;
} rs_page_titles;

/* The cause of a record that repeats one of them. */
extern const char rs_repeated_title[];

/* The line must outlive the titles. One that there is no room for is left out. */
void rs_page_titles_add(rs_page_titles *titles, rs_text line);

/* Spacing does not count, and nor do the digits of a title that has a word for "page". */
bool rs_page_titles_have(const rs_page_titles *titles, rs_text line);

/* As rs_body_omits(), for a record that has only its line and raw text. */
bool rs_page_omits(rs_record *record, rs_reader *reader, const rs_page_titles *titles,
                   rs_arena *arena);

#endif

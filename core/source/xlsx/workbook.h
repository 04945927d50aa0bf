/* All that has to be known of a workbook before the cells of one of its sheets can be read. */
#ifndef RS_SOURCE_XLSX_WORKBOOK_H
#define RS_SOURCE_XLSX_WORKBOOK_H

#include "source/xlsx/dates.h"
#include "source/xlsx/strings.h"

typedef struct {
    rs_package *package;
    const char *sheet_name, *sheet_path;
    size_t sheet_count;
    rs_names visible; /* The sheets that are not hidden. */
    bool from_1904;
    bool awaits_calculation; /* Its writer left the formulas for a spreadsheet to work out. */
    rs_buffer styles;        /* A byte for each: the rs_shows of its number format. */
    rs_strings strings;
} rs_workbook;

/* Fill the zeroed workbook, finding the sheet that the spec names. Close it even after a failure.
 */
rs_status rs_workbook_open(rs_workbook *workbook, rs_reader *reader, rs_error *err);
void rs_workbook_close(rs_workbook *workbook);

/* The number that the digits at the start of `text` give, up to a billion; 0 for none. */
uint64_t rs_leading_number(rs_text text);

#endif

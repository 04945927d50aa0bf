/* A stub for the workbook reader in a build without libzip. */
#include "source/cells.h"

static rs_status refuse(rs_reader *reader, rs_error *err)
{
    return rs_fail(err, RS_EJOB, reader->name,
                   "install libzip (libzip-dev) and build Rowsmith again, or save the sheet as CSV",
                   "this Rowsmith was built without libzip, so it cannot read workbooks");
}

const rs_format rs_xlsx_format = {.open = refuse, .row = rs_cells_of_record};

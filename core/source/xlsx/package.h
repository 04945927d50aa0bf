/* A workbook's zip archive, whose members are parsed as XML while they are inflated. */
#ifndef RS_SOURCE_XLSX_PACKAGE_H
#define RS_SOURCE_XLSX_PACKAGE_H

#include "source/format.h"
#include "source/xml/sax.h"

typedef struct rs_package rs_package;

/* Open the reader's input. On failure *out is NULL. */
rs_status rs_package_open(rs_package **out, rs_reader *reader, rs_error *err);

/* NULL is allowed. */
void rs_package_close(rs_package *package);

/* Turn to the member at `path`, leaving any other. The handlers are borrowed. */
rs_status rs_package_begin(rs_package *package, const char *path, const rs_sax_handlers *handlers,
                           void *context, rs_error *err);

/* Parse some more of it. RS_DONE once all is parsed and its CRC is right. */
rs_status rs_package_step(rs_package *package, rs_error *err);

/* How much of it has been parsed. */
double rs_package_fraction(const rs_package *package);

/* Begin a member, and step to its end. */
rs_status rs_package_parse(rs_package *package, const char *path, const rs_sax_handlers *handlers,
                           void *context, rs_error *err);

/* Fail with RS_EDATA, saying that the workbook called `name` is damaged. */
rs_status rs_fail_workbook(rs_error *err, const char *name, const char *cause);

#endif

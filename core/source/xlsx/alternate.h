/* Show a part of a workbook as if each mc:AlternateContent in it were just its first branch. */
#ifndef RS_SOURCE_XLSX_ALTERNATE_H
#define RS_SOURCE_XLSX_ALTERNATE_H

#include "source/xml/sax.h"

/* Set the handlers that are to be shown it, with their context, and zero the rest. */
typedef struct {
    const rs_sax_handlers *handlers;
    void *context;
    size_t wrappers;     /* Open elements that are not shown, though their content is. */
    size_t hidden_depth; /* Of the later branch that is open, or 0. */
    bool after_branch;   /* The latest tag ended a branch. */
} rs_alternate;

/* Their context is an rs_alternate. */
extern const rs_sax_handlers rs_alternate_handlers;

#endif

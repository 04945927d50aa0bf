/* Read the NAME=VALUE attributes of an ODBC connection string. */
#ifndef RS_JOB_ODBC_STRING_H
#define RS_JOB_ODBC_STRING_H

#include "base/buffer.h"

typedef struct {
    rs_text name;  /* Without outer spaces. */
    rs_text value; /* As it is written, with any braces. It ends at a ";" or the string's end. */
} rs_odbc_attribute;

/* What follows "odbc:" in `url`; NULL for any other URL. */
const char *rs_odbc_string(const char *url);

/* Take the next attribute off the front of *rest. False if there is none. */
bool rs_odbc_attribute_next(rs_odbc_attribute *out, const char **rest);

/* Whether its name is one that drivers give to a password, token or key. */
bool rs_odbc_attribute_is_secret(const rs_odbc_attribute *attribute);

/* Add `value` so that none of it ends its attribute. `in_braces` if braces are open already. */
void rs_odbc_add_value(rs_buffer *out, const char *value, bool in_braces);

#endif

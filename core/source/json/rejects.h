/* Rejected JSON records, as JSON Lines. */
#ifndef RS_SOURCE_JSON_REJECTS_H
#define RS_SOURCE_JSON_REJECTS_H

#include "source/format.h"

/* What is no object cannot be given more members, so it is kept as a string under this name. */
#define RS_TEXT_FIELD "rowsmith_text"

extern const rs_rejects_format rs_json_rejects;

#endif

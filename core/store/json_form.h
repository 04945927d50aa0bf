/* JSON as a database keeps it that stores its values and not its text. */
#ifndef RS_STORE_JSON_FORM_H
#define RS_STORE_JSON_FORM_H

#include "value/value.h"

typedef enum { RS_JSONB_WHOLE, RS_JSONB_REPEATS, RS_JSONB_MALFORMED } rs_jsonb_verdict;

/* Add text that is the same for all spellings of the JSON that jsonb would hold for `json`. */
rs_jsonb_verdict rs_jsonb_canonical(rs_buffer *out, rs_text json, rs_arena *arena);

#endif

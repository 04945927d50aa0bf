/* Find where a job names the fields of its source's records, and rename one everywhere. */
#ifndef RS_ADVISE_DRAFT_FIELD_USES_H
#define RS_ADVISE_DRAFT_FIELD_USES_H

#include "advise/draft/draft_edit.h"
#include "base/buffer.h"
#include "expr/expr.h"

typedef struct {
    const char **at;
    size_t count;
} rs_field_names;

/* Each field that the job uses, once. A name that is a variable is left out. */
rs_field_names rs_fields_used(const rs_job *job, rs_arena *arena);

/* Have the job use the field `to` wherever it uses `from`. */
void rs_draft_edit_rename(rs_draft_edit *edit, rs_job *job, const char *from, const char *to);

/* NULL if it does not parse. A tree with variables cannot be written again: they become blanks. */
rs_expr *rs_draft_parse(const char *text, bool variables, rs_arena *arena);

/* Add the text that stands for a field in an expression. */
void rs_field_reference(rs_buffer *out, const char *name);

#endif

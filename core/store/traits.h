/* What every database notes about tables and columns beyond table.h. A driver's own notes are
 * structs that begin with these. */
#ifndef RS_STORE_TRAITS_H
#define RS_STORE_TRAITS_H

#include "store/table.h"

/* How a database treats values: the functions of table.h. `fits` is never given NULL. */
typedef struct {
    bool (*takes_all)(const rs_column *column, rs_type type);
    bool (*fits)(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                 rs_reject_reason *reason);
    void (*canonical)(rs_buffer *out, const rs_column *column, const rs_value *value);
    void (*key)(rs_buffer *out, const rs_column *column, const rs_value *value);
} rs_column_rules;

typedef struct rs_column_traits {
    const rs_column_rules *rules;
    bool exact_key;
    bool fixed; /* An insert must insist on giving it a value, and an update cannot. */
    /* Pieces of SQL. */
    const char *target;  /* The column, as written to. */
    const char *value;   /* As read. */
    const char *equated; /* Beside `=`. */
    const char *ordered; /* Beside `<`. */
    const char *reset;   /* Its default. */
} rs_column_traits;

typedef struct rs_table_traits {
    const char *sql; /* Its name. */
    size_t rowid;    /* A column that an insert returns without being asked, or RS_NO_COLUMN. */
} rs_table_traits;

/* Say in `reason` that the column would hold `held` in place of `value`. Returns false. */
bool rs_column_alters(const rs_column *column, const rs_value *value, const rs_value *held,
                      rs_arena *arena, rs_reject_reason *reason);

/* Whether `held`, read back as `type`, is `value`. If not, rs_column_alters(). */
bool rs_column_gives_back(const rs_column *column, rs_type type, const rs_value *value,
                          const rs_value *held, rs_arena *arena, rs_reject_reason *reason);

#endif

/* Turn what a source or formula gives into a mapping's type. Nothing is rounded, cut or guessed. */
#ifndef RS_VALUE_CONVERT_H
#define RS_VALUE_CONVERT_H

#include "value/spelling.h"
#include "value/value.h"
#include "value/zone.h"

typedef enum {
    RS_TYPE_AUTO, /* Not stated: the column decides. Resolved before any conversion. */
    RS_TYPE_TEXT,
    RS_TYPE_INTEGER,
    RS_TYPE_ULONG,
    RS_TYPE_REAL,
    RS_TYPE_DECIMAL,
    RS_TYPE_DATE,
    RS_TYPE_DATETIME,
    RS_TYPE_BOOLEAN,
    RS_TYPE_ENUM,
    RS_TYPE_ATTACH,
    RS_TYPE_JSON
} rs_type;

/* As a job file writes it; NULL for RS_TYPE_AUTO. */
const char *rs_type_name(rs_type type);

typedef struct {
    const char *label, *value;
} rs_option;

/* Which is meant by a local time that occurs twice. */
typedef enum { RS_REPEATED_REJECT, RS_REPEATED_FIRST, RS_REPEATED_SECOND } rs_repeated_hour;

/* With only `type` set, this reads a stored value back into its canonical form. */
typedef struct {
    rs_type type;
    const char *format;   /* A strptime format, or an attachment's "base64", "hex" or "file". */
    const char *decimal;  /* One character; NULL means ".". */
    const char *grouping; /* One character, or NULL. */
    const char *currency; /* What may stand before or after a number, or NULL. */
    rs_negative negative;
    bool guarded; /* ="007" is 007, and ="" is NULL. */
    const char *zone_name;
    const rs_zone *zone; /* Of times that have none. NULL if there is no such name. */
    rs_repeated_hour repeated_hour;
    const rs_option *options;
    size_t option_count;
    const char *folder; /* Where format="file" may read. */
} rs_conversion;

/* Fail with RS_EJOB at `where` if a setting is malformed or means nothing to the type. */
rs_status rs_conversion_check(const rs_conversion *conversion, const char *where, rs_error *err);

/* Convert `in`, which may be `out`. NULL stays NULL. Integer, ulong and boolean give RS_INTEGER,
 * real RS_REAL, attach RS_BLOB, and the others their canonical RS_TEXT, which may borrow from
 * `in`. False, with cause, detail and value in `reason`, if it does not fit. Thread-safe. */
bool rs_convert(rs_value *out, const rs_value *in, const rs_conversion *conversion, rs_arena *arena,
                rs_reject_reason *reason);

#endif

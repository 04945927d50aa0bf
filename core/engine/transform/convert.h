/* The stages that need only the row: filter, key, rules, flow and values. */
#ifndef RS_ENGINE_TRANSFORM_CONVERT_H
#define RS_ENGINE_TRANSFORM_CONVERT_H

#include "engine/bind/context.h"
#include "engine/bind/row.h"

/* One thread's means of converting. Results go in `scope.arena`, which the owner sets, as it does
 * the scope's `lookup` if the job has any. */
typedef struct {
    const rs_context *context;
    rs_scope scope;
    const rs_record *record; /* The scope's. */
    rs_hasher *hasher;
    rs_buffer scratch;
} rs_converter;

void rs_converter_init(rs_converter *converter, const rs_context *context);
void rs_converter_free(rs_converter *converter);

/* A bad row is decided as rejected, and the result is RS_OK: only a lookup can fail.
 * Each of these does nothing to a row that has been through it. */

/* Reject a malformed row, skip a filtered one, and read the key of any other and of those too. */
rs_status rs_row_apply_filter(rs_row *row, rs_converter *converter, rs_error *err);

/* Judge an undecided row by the rules, and give it its flow, the operands that needed lookups,
 * and its values. */
rs_status rs_row_convert(rs_row *row, rs_converter *converter, rs_error *err);

/* Complete the operands of a row whose key was read, with those that need lookups. If one cannot
 * be had, the row gets a `key_reason`. */
rs_status rs_row_look_up_key(rs_row *row, rs_converter *converter, rs_error *err);

/* The same as rs_mapping_eval(), for a row whose turn in the scope is over. */
rs_status rs_row_eval_mapping(rs_value *out, rs_row *row, const rs_mapping *mapping,
                              rs_converter *converter, rs_error *err);

/* One mapping's value for the scope's row. RS_EROW, with the scope's reason, if it has none. */
rs_status rs_mapping_eval(rs_value *out, const rs_mapping *mapping, rs_scope *scope);

#endif

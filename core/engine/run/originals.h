/* The values that the source gives today, found by their checksum. A checksum is taken over the
 * source's spelling, which a column that normalizes its values cannot give back. */
#ifndef RS_ENGINE_RUN_ORIGINALS_H
#define RS_ENGINE_RUN_ORIGINALS_H

#include "engine/bind/context.h"
#include "scratch/keymap.h"

/* Read the source, and add each row that converts to `originals`: under its checksum's digits,
 * its checksummed values, packed in the checksum's order. A failure leaves the rows before it. */
rs_status rs_originals_read(rs_keymap *originals, rs_context *context, rs_error *err);

#endif

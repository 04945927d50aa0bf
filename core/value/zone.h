/* A time zone from the system's zone data. Once loaded it never changes, so threads may share it.
 */
#ifndef RS_VALUE_ZONE_H
#define RS_VALUE_ZONE_H

#include "base/arena.h"

typedef struct rs_zone rs_zone;

/* The zone with this IANA name, kept in `arena`; NULL if the system has none such. */
const rs_zone *rs_zone_load(const char *name, rs_arena *arena);

/* How often the zone's clocks show `local`, in seconds since 1970 by those clocks: 0, 1 or 2.
 * `offsets` gets the seconds east of UTC for each time, the earlier first. */
size_t rs_zone_offsets(int64_t offsets[2], const rs_zone *zone, int64_t local);

#endif

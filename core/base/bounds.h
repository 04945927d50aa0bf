/* The limits on input. Past one, the answer is a quick refusal that names it. */
#ifndef RS_BASE_BOUNDS_H
#define RS_BASE_BOUNDS_H

#include <stddef.h>
#include <stdint.h>

#define RS_MAX_JOB_BYTES        ((size_t)4 << 20)
#define RS_MAX_RECORD_BYTES     ((size_t)64 << 20)
#define RS_MAX_FIELDS           2000
#define RS_MAX_DEPTH            200
#define RS_MAX_PART_BYTES       ((uint64_t)4 << 30)
#define RS_MAX_INFLATION        1000
#define RS_DEFAULT_MEMORY_BYTES ((size_t)512 << 20)

#endif

/* A zip file whose members are a source's files. It may have come by any transport. */
#ifndef RS_SOURCE_TRANSPORT_ZIP_H
#define RS_SOURCE_TRANSPORT_ZIP_H

#include "base/monitor.h"

typedef struct rs_zip rs_zip;

/* Takes over `fd`, even on failure, when *out is NULL. `name`, which errors give, is borrowed. */
rs_status rs_zip_open(rs_zip **out, int fd, const char *name, rs_error *err);

size_t rs_zip_count(const rs_zip *zip);

/* The member's name, borrowed from `zip`; NULL for a folder, or what macOS adds of its own. */
const char *rs_zip_member(const rs_zip *zip, size_t index);

/* A new descriptor of a scratch file that holds the member, whose checksum has been verified. */
rs_status rs_zip_unpack(int *fd, rs_zip *zip, size_t index, rs_monitor *monitor, rs_error *err);

/* NULL is allowed. */
void rs_zip_close(rs_zip *zip);

#endif

/* A database file that is another one, which is only read, with our own pages laid over it. They
 * and its journals live in files that have no name, so nothing outlasts the process. */
#ifndef RS_STORE_SQLITE_OVERLAY_H
#define RS_STORE_SQLITE_OVERLAY_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct rs_overlay rs_overlay;

/* These return SQLite's result codes. */

/* `original` must not change while it is used; NULL gives an empty file. *out is to be freed even
 * after a failure. */
int rs_overlay_new(rs_overlay **out, sqlite3_file *original, int page_size);

/* NULL is allowed. No connection may be open. */
void rs_overlay_free(rs_overlay *overlay);

/* Open a connection to it; only one at a time. */
int rs_overlay_connect(sqlite3 **out, rs_overlay *overlay);

/* Take over up to `pages` more of the original's. SQLITE_DONE: the original is no longer used.
 * This may be done on another thread than the connection's. */
int rs_overlay_absorb(rs_overlay *overlay, int pages);

#endif

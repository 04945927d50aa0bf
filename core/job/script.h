/* Read enough of the SQL in <before> and <after> to find where each statement starts. */
#ifndef RS_JOB_SCRIPT_H
#define RS_JOB_SCRIPT_H

#include "base/buffer.h"

/* The first word of the first statement that would begin or end a transaction; else the NULL text.
 * Without `postgres`, the SQL is SQLite's. */
rs_text rs_script_transaction_word(const char *sql, bool postgres);

/* Likewise, of a statement before which MariaDB and MySQL commit. */
rs_text rs_script_committing_word(const char *sql);

#endif

/* Notice records that were stored under another search path. Rowsmith's own tables are found
 * through that path, and name other tables as it does.
 *
 * Each function fails with RS_EJOB if the connection finds no records of `table` and there are
 * some in another schema, or under another of its names. */
#ifndef RS_STATE_SEARCH_PATH_H
#define RS_STATE_SEARCH_PATH_H

#include "job/spec.h"
#include "store/store.h"

rs_status rs_search_path_check_pairs(rs_store *store, const rs_table *table,
                                     const rs_xref_spec *xref, rs_error *err);
rs_status rs_search_path_check_resume(rs_store *store, const rs_table *table, const char *job,
                                      rs_error *err);
rs_status rs_search_path_check_journal(rs_store *store, const rs_table *table, const char *job,
                                       rs_error *err);
rs_status rs_search_path_check_files(rs_store *store, const rs_table *table, const char *job,
                                     rs_error *err);

#endif

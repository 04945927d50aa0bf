/* What drafting needs to know of a table, beyond what the public catalog says. */
#ifndef RS_ADVISE_PROFILE_CATALOG_H
#define RS_ADVISE_PROFILE_CATALOG_H

#include "store/table.h"

#include <rowsmith/survey.h>

typedef struct {
    const rs_columns *unique_keys; /* The primary key is first, if there is one. */
    size_t unique_key_count;
    const bool *holds_json; /* By column. */
    bool sample_is_whole;
    bool allows_journal;
} rs_table_properties;

/* `table` is one of the catalog's. */
const rs_table_properties *rs_catalog_properties(const rs_catalog *catalog,
                                                 const rs_table_info *table);

/* Whether the database is a server. Its decimals are exact, and its names short. */
bool rs_catalog_is_remote(const rs_catalog *catalog);

/* The place of the column `name`: the exact name, else in any case. Or RS_NO_COLUMN. */
size_t rs_table_info_find(const rs_table_info *table, const char *name);

#endif

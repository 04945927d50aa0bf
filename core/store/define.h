/* Create tables, columns and indexes from descriptions that suit any database. */
#ifndef RS_STORE_DEFINE_H
#define RS_STORE_DEFINE_H

#include "store/store.h"

typedef struct {
    const char *name;
    rs_type type; /* The store picks a column type that gives every such value back. */
    bool not_null;
    bool automatic; /* An integer primary key that the database numbers, and never reuses. */
    bool indexed;   /* An index is to be made on it. */
} rs_new_column;

typedef enum { RS_DEFINE_TABLE, RS_DEFINE_COLUMN, RS_DEFINE_INDEX } rs_define;

typedef struct rs_definition {
    rs_define what;
    const char *table;
    const rs_new_column *columns; /* The table's, or the one to add. */
    size_t column_count;
    const char *const *key; /* The table's primary key, if any, or the index's columns. */
    size_t key_count;
    const char *index; /* Its name. */
    bool unique;
    const rs_table *existing; /* The table that gets an index, if it is there already. */
    /* An index that comes next. Where creating a table commits, the two are made together. */
    const struct rs_definition *with_index;
} rs_definition;

/* Add the statement, with no semicolon, that the database at `url` would be sent. */
void rs_definition_to_text(rs_buffer *out, const char *url, const rs_definition *definition);

/* RS_EJOB at `where` if the database at `url` would cut one of its names short. */
rs_status rs_definition_check(const rs_definition *definition, const char *url, const char *where,
                              rs_error *err);

/* Whether the user may create a table whose name has no schema. */
rs_status rs_store_may_create(bool *out, rs_store *store, rs_error *err);

/* The schemas in which a table `name` has been created and may be read, those of the search path
 * first. A database without schemas gives none. */
rs_status rs_store_schemas_with(const char *const **schemas, size_t *count, rs_store *store,
                                const char *name, rs_error *err);

/* Carry it out in the open transaction, or without RS_CAN_ROLL_BACK_DDL beside it. A table or index
 * that is there already, or that another process is making at the same moment, is no failure.
 * Describe the table again afterwards. */
rs_status rs_store_define(rs_store *store, const rs_definition *definition, rs_error *err);

#endif

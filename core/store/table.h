/* What a database says of a table, and how its columns treat values. */
#ifndef RS_STORE_TABLE_H
#define RS_STORE_TABLE_H

#include "value/convert.h"

#define RS_NO_COLUMN SIZE_MAX

/* Privileges, as bits. */
enum { RS_MAY_SELECT = 1, RS_MAY_INSERT = 2, RS_MAY_UPDATE = 4, RS_MAY_DELETE = 8 };

typedef struct {
    const char *name;
    const char *id;       /* The number by which a form's field may be named too; or NULL. */
    const char *declared; /* Its type as the database writes it. */
    rs_type type;         /* What a mapping that states none converts to. */
    bool not_null;
    bool has_default;
    const char *default_sql; /* Its default as SQL writes it; or NULL. */
    bool automatic;          /* The database numbers it when an insert leaves it out. */
    bool computed;           /* It cannot be written. */
    bool set_on_update;      /* The database changes it when an update leaves it out. */
    bool is_unsupported;     /* It is `computed` only because Rowsmith cannot write its type. */
    bool one_spelling;       /* Values that are equal in it are known to be stored alike. */
    bool normalizes;         /* It may give a value back in another spelling than it was given. */
    bool parses_json;        /* It is json or jsonb, or a domain over one. */
    /* It is known to take any value of its type that rs_column_fits() passes, unless NOT NULL, an
     * index, a foreign key, a trigger or a policy objects. */
    bool is_unchecked;
    bool hidden;     /* Not the user's: a rowid or the like. These come after all others. */
    unsigned denied; /* The RS_MAY_ privileges that the connection lacks on it. */
    const char *denied_sequence; /* One that its default needs and the connection may not use. */
    const struct rs_column_traits *traits; /* The store's own. */
} rs_column;

typedef struct {
    const size_t *at; /* Places in the table's `columns`. */
    size_t count;
} rs_columns;

typedef struct {
    const char *name;
    rs_columns columns; /* RS_NO_COLUMN stands for an expression. */
    bool unique;
    bool exact; /* Not partial, and it compares as its columns do: it serves their equality. */
} rs_index;

typedef struct {
    const char *child, *parent; /* Tables, named as rs_table.name names them. */
    const char **child_columns, **parent_columns;
    size_t count;
    bool cascades_delete;  /* Deleting a parent deletes or changes its children. */
    bool deletes_children; /* It deletes them. */
    bool cascades_update;
    bool deferred;
} rs_foreign_key;

typedef struct {
    const char *name; /* One spelling for each table, which rs_store_describe() accepts. */
    const char *schema, *bare_name; /* NULL in a database that has no schemas. */
    const rs_column *columns;
    size_t column_count;
    rs_columns primary_key; /* May be empty. */
    rs_columns identity;    /* Names one row: the rowid, the primary key, or a physical place. */
    bool identity_moves;    /* It is a physical place, which an update changes. */
    bool assigns_ids; /* Only the server gives a row its identity, and never gives one twice. */
    bool reuses_keys; /* The database may give a deleted row's key to a new one. */
    const rs_index *indexes; /* The primary key's among them. */
    size_t index_count;
    const rs_foreign_key *foreign_keys; /* From this table, and to it. */
    size_t foreign_key_count;
    bool is_view;
    bool has_dependents;   /* Others inherit from it, and its indexes do not cover their rows. */
    bool shares_rows;      /* With other tables, through partitioning or inheritance. */
    bool row_security;     /* Policies decide which rows the connection may see and write. */
    bool replaces;         /* It is declared ON CONFLICT REPLACE. */
    bool has_triggers;     /* Or rules, or anything else that makes a write do more than it says. */
    bool order_matters;    /* It has another constraint between rows, such as an exclusion. */
    bool never_rolls_back; /* Its writes stand, even in a database that has transactions. */
    bool locks_neighbours; /* A write can lock rows, or gaps between keys, beside its own. */
    bool may_lose_batch;   /* A write to it can end in RS_ELOST. */
    const char *why_unwritable, *remedy;  /* Why it cannot safely be a target, or NULL. */
    const struct rs_table_traits *traits; /* The store's own. */
} rs_table;

/* The place of the user's column `name`: the exact name, else in any case, else its `id`, which may
 * have a C before it. Or RS_NO_COLUMN. */
size_t rs_table_find(const rs_table *table, const char *name);

/* The same, but a missing one is RS_EJOB at `where`, with the nearest name as the hint. */
rs_status rs_table_need(size_t *out, const rs_table *table, const char *name, const char *where,
                        rs_error *err);

/* The functions below are pure, and any thread may call them. */

/* Whether every value of `type` fits the column, so that rs_column_fits() need not be asked. */
bool rs_column_takes_all(const rs_column *column, rs_type type);

/* Whether the column would give `value`, converted as `type`, back as the same value. If not,
 * `reason` has cause, detail and value. */
bool rs_column_fits(const rs_column *column, rs_type type, const rs_value *value, rs_arena *arena,
                    rs_reject_reason *reason);

/* Add bytes that are the same for two values, each either read from the column or about to be
 * written to it, just when it would hold exactly the same for both. They delimit themselves. */
void rs_column_canonical(rs_buffer *out, const rs_column *column, const rs_value *value);

/* Likewise, but the same just when the database finds the two equal in this column, under its
 * affinity and collation, NULL being equal to NULL. They are the same on every machine. */
void rs_column_key(rs_buffer *out, const rs_column *column, const rs_value *value);

/* False if we cannot tell how the column compares, so that rs_column_key() is only its canonical
 * form. */
bool rs_column_key_is_exact(const rs_column *column);

#endif

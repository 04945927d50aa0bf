/* A <target> or <child> bound to its table: every name resolved and every default applied.
 * A binding is made once and then only read, so threads share it. */
#ifndef RS_ENGINE_BIND_BINDING_H
#define RS_ENGINE_BIND_BINDING_H

#include "engine/bind/columns.h"
#include "job/spec.h"
#include "store/store.h"

#define RS_NO_MAPPING SIZE_MAX

typedef struct {
    const rs_map_spec *spec;
    rs_conversion conversion; /* Its type is never RS_TYPE_AUTO. */
    const rs_column *column;
    bool in_checksum; /* A change in it is a change in the row. */
    bool updated;     /* An update writes it. */
    bool may_alter;   /* The column could give some value back as another. */
    bool is_verbatim; /* A field's text is its value, just as it is. */
    bool takes_iso;   /* A workbook's date cells are in ISO form, whatever the format says. */
    size_t slot;      /* The verbatim field's. */
} rs_mapping;

typedef enum {
    RS_OPERAND_AS_IS,
    RS_OPERAND_CONVERTED, /* Compared with a column, and converted as that column's values are. */
    RS_OPERAND_NUMBER,
    RS_OPERAND_TRUTH
} rs_operand_use;

/* A part of a qualification that names no column, and so is worked out here for each row. */
typedef struct {
    rs_expr *expr;
    unsigned uses; /* rs_expr_uses() of it. */
    rs_operand_use use;
    size_t column;             /* What it is compared with, or RS_NO_COLUMN. */
    const rs_mapping *mapping; /* That column's, or NULL. */
    rs_conversion conversion;
    bool is_mapped;  /* The mapping writes this very value. */
    bool skips_null; /* For an equality: as NULL it matches nothing. */
    /* For an equality: the operands that are ANDed with it, itself among them. Unless one has a
     * field that is not NULL, it matches nothing. */
    const size_t *conjuncts;
    size_t conjunct_count;
} rs_operand;

typedef struct {
    rs_expr *condition; /* Over the searched table's columns; NULL if there is no match. */
    rs_operand *operands;
    size_t operand_count;
    bool needs_key; /* A row whose fields in it are all NULL has no key. */
    bool guarded;   /* Some operand may have to be kept from matching NULL. */
    /* If the condition is only ANDed equalities, their columns, operand by operand; else empty. */
    rs_columns keys;
} rs_qualification;

/* A table in which a row's match is looked for. */
typedef struct {
    const rs_table *table;
    const rs_expr *condition;
    const size_t *columns; /* By mapping; RS_NO_COLUMN where the table lacks it. */
    size_t checksum;       /* Or RS_NO_COLUMN. */
} rs_search;

typedef struct rs_binding {
    const rs_table_spec *spec;
    size_t number; /* From 0 for the root, in document order. */
    const rs_table *table;
    rs_mapping *mappings;
    size_t mapping_count;
    size_t checksum;    /* The table's checksum column, or RS_NO_COLUMN. */
    rs_compare compare; /* The job's, or RS_COMPARE_NONE if it has no use for that. */
    size_t id;          /* The mapping of a request ID, or RS_NO_MAPPING. */

    /* What a write sets: the mappings' columns, then the checksum column or the links. */
    rs_columns written;
    rs_columns resets; /* What a delsert returns to its default. */
    rs_columns whole;  /* Every column, in the table's order. */

    const size_t *checksum_order; /* The checksummed mappings, in the checksum's order, */
    size_t checksum_count;
    rs_text checksum_names; /* and their names as netstrings. */

    rs_qualification match;
    rs_search search;  /* The table itself, or for a staging table its alternate. */
    rs_search pending; /* The staging table under reuse-pending; else its `table` is NULL. */

    const struct rs_versioning *versions; /* Or NULL. */

    const struct rs_binding *parent;
    rs_columns links, parent_links; /* Column by column. */
    struct rs_binding *children;
    size_t child_count;
    const size_t *child_order; /* By table name, for the checksum. */
} rs_binding;

/* Bind the job's target and its children, in `arena`. A job that does not fit is RS_EJOB. */
rs_status rs_binding_new(rs_binding **out, const rs_spec *spec, rs_store *store, rs_arena *arena,
                         rs_error *err);

/* Bind one <map> to its column. */
rs_status rs_mapping_bind(rs_mapping *out, const rs_map_spec *map, const rs_column *column,
                          const rs_source_spec *source, rs_error *err);

/* Convert `value` in place, as the mapping does. False, with the reason, if it does not fit. */
bool rs_mapping_convert(rs_value *value, const rs_mapping *mapping, rs_arena *arena,
                        rs_reject_reason *reason);

/* The binding after this one in document order, or NULL. */
const rs_binding *rs_binding_next(const rs_binding *binding);

/* The mapping to `column` of the searched table, or NULL. */
const rs_mapping *rs_binding_mapping(const rs_binding *binding, size_t column);

#endif

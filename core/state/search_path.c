/* Notice records that were stored under another search path. */
#include "state/search_path.h"

#include "state/schema.h"

/* A database may have a schema for each of a thousand tenants. The likeliest come first. */
enum { MOST_SCHEMAS = 16 };

typedef struct {
    rs_store *store;
    const rs_table *table;
    rs_own own;
    size_t keys[2];    /* The own table's columns for the owner, and for the table's name. */
    const char *owner; /* A job or a label. */
    const char *what;
    const rs_table *in_use; /* The own table that the search path finds, or NULL. */
    rs_arena arena;
} search;

static rs_status has_records(bool *out, search *s, const rs_table *own, const char *name,
                             rs_error *err)
{
    *out = false;
    if (!own || own->column_count < rs_own_schema_of(s->own)->table.column_count)
        return RS_OK;
    const rs_query query = {.verb = RS_SELECT, .table = own, .keys = {s->keys, 2}, .limit = 1};
    const rs_value key[] = {rs_value_string(s->owner), rs_value_string(name)};
    rs_statement *select = NULL;
    rs_call call = {0};
    rs_status status = rs_store_prepare(&select, s->store, &query, err);
    if (status == RS_OK)
        status = rs_statement_run(&call, select, key, &s->arena, err);
    *out = call.row_count > 0;
    return status;
}

static rs_status refuse_records(search *s, const rs_table *own, const char *name, rs_error *err)
{
    /* Another run may have stored the first such records, rightly, since they were looked for. */
    if (s->in_use && strcmp(own->name, s->in_use->name) == 0 && strcmp(name, s->table->name) == 0)
        return RS_OK;
    bool found = false;
    const rs_status status = has_records(&found, s, own, name, err);
    if (status != RS_OK || !found)
        return status;
    const char *hint = rs_arena_format(
        &s->arena,
        "connect with the search path that stored them; or, if they belong to this table, "
        "keep them in the %s that this path finds, under the name \"%s\"",
        own->bare_name, s->table->name);
    return rs_fail(err, RS_EJOB, rs_store_about(s->store)->name, hint,
                   "%s.%s has %s \"%s\" for a table \"%s\", stored under another search path; the "
                   "target is %s.%s",
                   own->schema, own->bare_name, s->what, s->owner, name, s->table->schema,
                   s->table->bare_name);
}

/* Whether the table's name without its schema could stand for it in `own`: it does unless it
 * would find another table there. */
static rs_status goes_by_bare_name(bool *out, search *s, const rs_table *own, rs_error *err)
{
    const char *name = s->table->bare_name;
    if (own != s->in_use || strcmp(own->schema, s->table->schema) == 0)
        name = rs_arena_format(&s->arena, "%s.%s", own->schema, name);
    const rs_table *found = NULL;
    const rs_status status = rs_store_describe(&found, s->store, name, err);
    *out = !found || strcmp(found->name, s->table->name) == 0;
    return status;
}

static rs_status search_schema(search *s, const char *schema, const char *own_name, rs_error *err)
{
    const rs_table *own = NULL;
    const char *name = rs_arena_format(&s->arena, "%s.%s", schema, own_name);
    rs_status status = rs_store_describe(&own, s->store, name, err);
    if (status != RS_OK || !own)
        return status;
    bool bare = false;
    name = rs_arena_format(&s->arena, "%s.%s", s->table->schema, s->table->bare_name);
    status = refuse_records(s, own, name, err);
    if (status == RS_OK)
        status = goes_by_bare_name(&bare, s, own, err);
    return status == RS_OK && bare ? refuse_records(s, own, s->table->bare_name, err) : status;
}

static rs_status check(search *s, rs_error *err)
{
    const char *own_name = rs_own_schema_of(s->own)->table.table;
    const char *const *schemas = NULL;
    size_t count = 0;
    bool found = false;
    rs_status status = rs_store_schemas_with(&schemas, &count, s->store, own_name, err);
    if (status == RS_OK && count)
        status = rs_store_describe(&s->in_use, s->store, own_name, err);
    if (status == RS_OK)
        status = has_records(&found, s, s->in_use, s->table->name, err);
    for (size_t i = 0; status == RS_OK && !found && i < count; i++)
        if (i < MOST_SCHEMAS || strcmp(schemas[i], s->table->schema) == 0)
            status = search_schema(s, schemas[i], own_name, err);
    rs_arena_free(&s->arena);
    return status;
}

rs_status rs_search_path_check_pairs(rs_store *store, const rs_table *table,
                                     const rs_xref_spec *xref, rs_error *err)
{
    search s = {store,          table,
                RS_OWN_ONE_WAY, {ONE_WAY_LABEL, ONE_WAY_TABLE},
                xref->label,    .what = "cross references labelled"};
    if (xref->side != RS_SIDE_ONE_WAY) {
        s.own = RS_OWN_TWO_WAY;
        s.keys[0] = TWO_WAY_LABEL;
        s.keys[1] = xref->side == RS_SIDE_A ? TWO_WAY_B_TABLE : TWO_WAY_A_TABLE;
    }
    return check(&s, err);
}

rs_status rs_search_path_check_resume(rs_store *store, const rs_table *table, const char *job,
                                      rs_error *err)
{
    search s = {store,         table,
                RS_OWN_RESUME, {RESUME_JOB, RESUME_TABLE},
                job,           .what = "an interrupted run of job"};
    return check(&s, err);
}

rs_status rs_search_path_check_journal(rs_store *store, const rs_table *table, const char *job,
                                       rs_error *err)
{
    search s = {
        store, table, RS_OWN_JOURNAL, {JOURNAL_JOB, JOURNAL_TABLE}, job, .what = "runs of job"};
    return check(&s, err);
}

rs_status rs_search_path_check_files(rs_store *store, const rs_table *table, const char *job,
                                     rs_error *err)
{
    search s = {
        store, table, RS_OWN_FILE, {FILE_JOB, FILE_TABLE}, job, .what = "loaded files of job"};
    return check(&s, err);
}

/* The one place that picks a run's path. Every path gives the same result. */
#include "engine/access/plan.h"

#include "engine/access/grouping.h"
#include "engine/access/matcher.h"
#include "engine/transform/lookup.h"

#include <sched.h>

/* Asking the database's index about a row costs about as much as scanning this many. */
enum { PROBE_COST = 16 };
enum { MOST_READERS = 4, FEWEST_BLOCKS = 4, LOCAL_BLOCK = 1024, REMOTE_BLOCK = 2048 };
/* Without transactions and a commit size, this many rows lie between checkpoints. */
enum { CHECKPOINT_ROWS = 100 };
/* A source of fewer rows is not worth reading a form of unknown size for. */
enum { FEWEST_ROWS_TO_SCAN = 100 };
enum { OVERHEAD_BYTES = 24 << 20 };

static const char asked_for[] = "the plain plan was asked for";

static bool refers_to_itself(const rs_table *table, bool cascading_only)
{
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (strcmp(key->child, key->parent) == 0 &&
            (!cascading_only || key->cascades_delete || key->cascades_update))
            return true;
    }
    return false;
}

/* Whether a write can reach, through foreign keys, a table whose triggers or own cascades could
 * lead back. */
static bool cascades_out(const rs_context *context)
{
    const rs_table *table = context->root->table;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const rs_foreign_key *key = &table->foreign_keys[i];
        if (strcmp(key->parent, table->name) != 0)
            continue;
        if (key->cascades_delete && rs_context_deletes(context))
            return true;
        for (size_t j = 0; key->cascades_update && j < key->count; j++)
            if (rs_columns_have(context->root->written,
                                rs_table_find(table, key->parent_columns[j])))
                return true;
    }
    return false;
}

/* Whether a row that is written is afterwards found by the key that it was matched by. */
static bool keeps_its_key(const rs_context *context, size_t operand_number)
{
    const rs_binding *root = context->root;
    const rs_operand *operand = &root->match.operands[operand_number];
    if (operand->is_mapped)
        return operand->mapping->spec->empty != RS_EMPTY_KEEP && !(operand->uses & RS_USES_UUID);
    return !operand->mapping && context->spec->mode == RS_MODE_UPDATE_ONLY &&
           !context->spec->flow && !root->search.table->columns[operand->column].computed;
}

/* Why rows with different keys might still match, or change, each other's rows. */
static const char *why_entangled(const rs_context *context)
{
    const rs_binding *root = context->root;
    if (!root->match.condition)
        return NULL;
    if (!root->match.keys.count)
        return "the match is not ANDed equalities";
    for (const rs_binding *binding = root; binding; binding = rs_binding_next(binding)) {
        if (binding->table->has_triggers)
            return "a table has triggers";
        if (binding != root && strcmp(binding->table->name, root->table->name) == 0)
            return "a child is in its parent's table";
    }
    if (refers_to_itself(root->table, true) || cascades_out(context))
        return "a foreign key cascades";
    for (size_t i = 0; i < root->match.keys.count; i++) {
        if (root->match.operands[i].uses & RS_USES_LOOKUP)
            return "the match has a lookup";
        if (!rs_column_key_is_exact(&root->search.table->columns[root->match.keys.at[i]]))
            return "only the database knows how a key column compares";
        if (!keeps_its_key(context, i))
            return "a key column is not written with the value that is matched";
    }
    return NULL;
}

/* A group of writes that stand is safe only if the next run can tell which of them were made. */
static const char *why_writes_go_alone(const rs_context *context)
{
    const rs_spec *spec = context->spec;
    if (!rs_store_about(context->store)->request_per_call || context->options.dry_run)
        return "the target has no transactions";
    if (rs_context_inserts_blindly(context))
        return "an insert could not be matched again";
    if (spec->commit.threads < 2 || spec->connections->max_active < 2)
        return spec->commit.threads < 2 ? "threads is 1" : "max-active is 1";
    return spec->commit.size ? NULL : "the job has no commit size";
}

static const char *why_rows_interact(const rs_context *context)
{
    if (!(context->capabilities & RS_CAN_ROLL_BACK) && why_writes_go_alone(context))
        return why_writes_go_alone(context);
    if (context->uses & RS_USES_LOOKUP)
        return "lookups see the rows before them";
    if (context->root->child_count)
        return "each row is a document";
    if (context->spec->xref_count)
        return "each row stores a cross reference";
    return why_entangled(context);
}

/* Checking a group pays only where it saves round trips, and needs a way to undo the group. */
static bool can_check_groups(const rs_context *context)
{
    const unsigned needed = RS_CAN_ROLL_BACK | RS_CAN_HOLD_STATE;
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding))
        if ((rs_store_capabilities(context->store, binding->table) & needed) != needed)
            return false;
    return rs_store_about(context->store)->round_trips;
}

static void plan_row_groups(rs_plan *plan, const rs_context *context)
{
    plan->why_no_row_groups = context->options.plain ? asked_for : why_rows_interact(context);
    if (!plan->why_no_row_groups || context->options.plain || context->spec->versions ||
        !can_check_groups(context))
        return;
    plan->why_no_row_groups = rs_why_no_checked_groups(context);
    if (plan->why_no_row_groups)
        return;
    plan->checks_rows = true;
    plan->rechecks = rs_writes_have_side_effects(context);
    plan->checks_matches = why_entangled(context) && !rs_root_keys_are_stable(context->root);
}

static const char *why_no_index(const rs_context *context)
{
    if (!context->root->match.condition)
        return "nothing is matched";
    if (context->spec->reuse_pending)
        return "the staging table is searched first";
    return why_entangled(context);
}

static bool has_second_unique_index(const rs_binding *root)
{
    const rs_table *table = root->table;
    rs_columns keys = root->match.keys;
    if (root->search.table != table)
        keys.count = 0;
    for (size_t i = 0; i < table->index_count; i++) {
        const rs_index *index = &table->indexes[i];
        if (!index->unique ||
            (keys.count && index->exact && rs_columns_within(keys, index->columns)))
            continue;
        for (size_t j = 0; j < index->columns.count; j++)
            if (index->columns.at[j] == RS_NO_COLUMN ||
                rs_columns_have(root->written, index->columns.at[j]))
                return true;
    }
    return table->order_matters;
}

static const char *why_one_writer(const rs_context *context, const rs_plan *plan)
{
    const rs_spec *spec = context->spec;
    const rs_binding *root = context->root;
    if (rs_store_about(context->store)->one_writer)
        return "SQLite has only one";
    if (context->options.dry_run)
        return "a preview is one transaction";
    if (spec->source.once)
        return "a file is recorded with its last row";
    if (spec->replaces || spec->before || spec->after)
        return spec->replaces ? "the table is replaced" : "the job has <before> or <after>";
    if (spec->commit.threads < 2 || spec->connections->max_active < 2)
        return spec->commit.threads < 2 ? "threads is 1" : "max-active is 1";
    if (plan->why_no_row_groups)
        return plan->why_no_row_groups;
    if (plan->checks_rows)
        return why_rows_interact(context);
    if (root->table->has_triggers)
        return "the table has triggers";
    if (refers_to_itself(root->table, false))
        return "the table has a self-reference";
    /* A sequence too could give out an ID that another writer is inserting. */
    if (spec->by_request_id && (spec->mode != RS_MODE_UPDATE_ONLY || spec->flow))
        return "new request IDs take the next number";
    if (has_second_unique_index(root))
        return "a second unique index is on mapped columns";
    /* Writers commit together, so one that waited for another's lock would wait for ever. */
    if (root->table->locks_neighbours)
        return "the table has no primary key, or another unique index, and so writers would lock "
               "each other out";
    if (!spec->commit.size && !spec->commit.two_phase)
        return "the job has neither a commit size nor two-phase";
    return NULL;
}

static unsigned processors(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (unsigned)CPU_COUNT(&set) : 1;
}

static void plan_reading(rs_plan *plan, const rs_context *context)
{
    const rs_spec *spec = context->spec;
    const size_t largest = rs_store_about(context->store)->round_trips ? REMOTE_BLOCK : LOCAL_BLOCK;
    plan->block_rows = rs_min(rs_max(spec->commit.queue / FEWEST_BLOCKS, 1), largest);
    plan->blocks = rs_min(rs_max(spec->commit.queue / plan->block_rows, 1), 1024);
    if (context->options.plain)
        plan->why_no_read_ahead = asked_for;
    else if (processors() < 2)
        plan->why_no_read_ahead = "there is one processor";
    if (plan->why_no_read_ahead)
        plan->blocks = 1;
    else
        plan->readers = (unsigned)rs_min(processors(), MOST_READERS);
    plan->filters_ahead = !(rs_expr_uses(spec->filter) & RS_USES_LOOKUP);
    plan->converts_ahead = !(context->uses & RS_USES_LOOKUP);
    plan->checksums_ahead = !context->root->match.condition || plan->table_rows == 0;
}

static void note_lock(rs_expr *node, void *parts)
{
    if (rs_lookup_locks(node))
        *(unsigned *)parts |= RS_STATE_LOCKS;
}

/* A row that is matched again is not written twice, unless its match rests on a cross reference
 * that was lost. */
static void plan_without_transactions(rs_plan *plan, const rs_context *context)
{
    const rs_spec *spec = context->spec;
    const bool matches_by_pairs =
        spec->xref_count && (rs_expr_uses(spec->target.match) & RS_USES_LOOKUP);
    plan->writes_stand = true;
    plan->records_intent = rs_context_inserts_blindly(context) || matches_by_pairs;
    if (!plan->batch_rows && (plan->records_intent || spec->xref_count))
        plan->batch_rows = CHECKPOINT_ROWS;
    if (plan->records_intent)
        plan->state_parts |= RS_STATE_INTENT;
}

static void plan_commits(rs_plan *plan, const rs_context *context)
{
    const rs_spec *spec = context->spec;
    const rs_store_properties *store = rs_store_about(context->store);
    const bool real = !context->options.dry_run;
    plan->batch_rows = spec->commit.size;
    if (!(context->capabilities & RS_CAN_ROLL_BACK))
        plan_without_transactions(plan, context);
    /* Over a network even the only commit can succeed unheard, and must not then be repeated. */
    const bool at_risk =
        plan->batch_rows || (store->commit_in_doubt &&
                             (rs_context_inserts_blindly(context) || spec->before || spec->after));
    plan->resumable = real && at_risk && rs_source_describe(context->source)->identity;
    plan->two_phase = spec->commit.two_phase && plan->writers > 1;
    plan->keeps_rows = store->may_deadlock;
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding))
        plan->keeps_rows |= binding->table->may_lose_batch;
    /* Writing the rows again would not empty the table again. */
    plan->keeps_rows &= !rs_context_replaces(context);
    plan->keeps_rows &= !plan->writes_stand && !store->is_simulated;

    for (size_t i = 0; i < spec->xref_count; i++)
        plan->state_parts |=
            spec->xrefs[i].side == RS_SIDE_ONE_WAY ? RS_STATE_ONE_WAY : RS_STATE_TWO_WAY;
    if (!store->one_writer)
        rs_context_walk(context, note_lock, &plan->state_parts);
    if (plan->resumable && plan->writers > 1)
        plan->state_parts |= RS_STATE_RESUME | (spec->missing ? RS_STATE_RESUME_MISSING : 0);
    if (plan->resumable && plan->writers > 1 && spec->guard.max_updated.given)
        plan->state_parts |= RS_STATE_RESUME_UPDATED;
    if (spec->commit.size && plan->writers > 1 && spec->variable_count)
        plan->state_parts |= RS_STATE_VARIABLES;
    if (plan->two_phase)
        plan->state_parts |= RS_STATE_DECISIONS;
}

static void plan_images(rs_plan *plan, const rs_context *context)
{
    const rs_spec *spec = context->spec;
    const rs_run_options *options = &context->options;
    const bool journalled = spec->journal_keep && !options->dry_run;
    const bool compares_children =
        spec->target.child_count && context->root->compare == RS_COMPARE_FIELDS;
    plan->images = (rs_images){
        /* Rows go in faster if nothing need come back, and the table's index finds them again. */
        .identity = !plan->why_no_index && !spec->alternate_table && !plan->index_name,
        .before = journalled || spec->versions || spec->xref_count || options->details ||
                  options->changes_path,
        .after = journalled || spec->xref_count,
        .of_unchanged = spec->xref_count || compares_children,
    };
}

static void plan_memory(rs_plan *plan, const rs_context *context)
{
    const rs_spec *spec = context->spec;
    const size_t memory = context->options.memory_bytes;
    size_t usable = memory - rs_context_cache_bytes(context) - rs_min(memory / 4, OVERHEAD_BYTES);
    if (context->uses & RS_USES_LOOKUP)
        usable -= memory / 16;
    const size_t sets = (size_t)!plan->why_no_index + (spec->unique && !spec->unique->keep_last) +
                        (spec->missing != NULL);
    plan->share_bytes = usable / rs_max(sets, 1);
}

rs_status rs_plan_make(rs_plan *out, rs_context *context, rs_error *err)
{
    const rs_spec *spec = context->spec;
    const rs_search *search = &context->root->search;
    const rs_store_properties *store = rs_store_about(context->store);
    if (spec->commit.two_phase && !store->one_writer && !store->two_phase)
        return rs_fail(
            err, RS_EJOB, spec->commit.where,
            "set max_prepared_transactions on PostgreSQL, grant XA_RECOVER_ADMIN on MySQL, "
            "or remove two-phase",
            "the server does not allow prepared transactions");
    *out = (rs_plan){
        .why_no_index = context->options.plain ? asked_for : why_no_index(context),
        .keys_stay = !why_entangled(context),
    };
    plan_row_groups(out, context);
    rs_status status = RS_OK;
    if (search->condition) {
        const rs_query query = rs_match_query(context, search, &context->arena);
        status = rs_store_index_for(&out->index_name, context->store, &query, err);
        if (status == RS_OK)
            status = rs_store_estimate(&out->table_rows, context->store, search->table, err);
    }
    out->why_one_writer = why_one_writer(context, out);
    out->writers = out->why_one_writer
                       ? 1
                       : (unsigned)rs_min(spec->commit.threads, spec->connections->max_active);
    out->requests_at_once = store->request_per_call ? out->writers : 1;
    out->has_costly_scan = store->request_per_call;
    if (store->request_per_call)
        out->writers = 1;
    plan_reading(out, context);
    plan_commits(out, context);
    plan_images(out, context);
    out->skips_overwritten = !out->why_no_row_groups && !out->checks_rows && !out->why_no_index &&
                             !out->images.before && rs_updates_are_unchecked(context);
    plan_memory(out, context);
    return status;
}

bool rs_plan_wants_index(const rs_plan *plan, uint64_t source_rows)
{
    if (plan->has_costly_scan && source_rows < FEWEST_ROWS_TO_SCAN)
        return false;
    return !plan->why_no_index &&
           (!plan->index_name || source_rows * PROBE_COST >= plan->table_rows);
}

static void report_choice(rs_context *context, const char *why_not, const char *fast,
                          const char *plain)
{
    if (why_not)
        rs_context_notice(context, RS_NOTICE_PLAN, "%s: %s", plain, why_not);
    else
        rs_context_notice(context, RS_NOTICE_PLAN, "%s", fast);
}

void rs_plan_report(const rs_plan *plan, rs_context *context)
{
    rs_arena *arena = &context->arena;
    report_choice(context, plan->why_no_read_ahead,
                  rs_arena_format(arena, "reads up to %zu rows ahead, on %u threads",
                                  plan->blocks * plan->block_rows, plan->readers),
                  "reads no rows ahead");
    if (context->root->match.condition)
        report_choice(context, plan->why_no_index,
                      plan->index_name
                          ? rs_arena_format(
                                arena, "matches in memory, or for a small source through index %s",
                                plan->index_name)
                          : "matches in memory",
                      "asks the database for each row's match");
    report_choice(context, plan->why_no_row_groups,
                  plan->checks_rows
                      ? "writes many rows at a time, up to one that depends on an earlier one"
                      : "writes many rows at a time",
                  "writes one row at a time");
    report_choice(context, plan->why_one_writer,
                  rs_arena_format(arena, "uses %u writers%s",
                                  plan->writers * plan->requests_at_once,
                                  plan->two_phase ? ", with two-phase commit" : ""),
                  "uses one writer");
}

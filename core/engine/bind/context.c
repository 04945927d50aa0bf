/* Resolve a job, connect to its databases, bind it to its tables and open its source. */
#include "engine/bind/context.h"

#include "base/bounds.h"
#include "base/monitor.h"
#include "base/text.h"
#include "engine/bind/capabilities.h"
#include "engine/bind/schema_diff.h"
#include "source/document/outline.h"
#include "state/state.h"

#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { LARGEST_CACHE = 64 << 20 };

void rs_context_notice(rs_context *context, rs_notice kind, const char *format, ...)
{
    if (!context->options.on_notice)
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&context->callback_lock);
    context->options.on_notice(context->options.context, kind, text);
    pthread_mutex_unlock(&context->callback_lock);
}

static void report_wait(void *user_data)
{
    rs_context_notice(user_data, RS_NOTICE_INFO, "waiting for a database lock, for up to 30 s");
}

static void report_request(void *user_data, const char *text)
{
    rs_context_notice(user_data, RS_NOTICE_INFO, "%s", text);
}

size_t rs_context_cache_bytes(const rs_context *context)
{
    return rs_min(context->options.memory_bytes / 8, LARGEST_CACHE);
}

static rs_store_options options_for(rs_context *context, const rs_connection_spec *connection,
                                    rs_access access)
{
    return (rs_store_options){
        .url = connection->url,
        .where = connection->where,
        .access = access,
        /* With `as_prepared`, a sequence's transaction begins before its later jobs are known. */
        .executes = context->spec->before || context->spec->after || context->options.as_prepared,
        .never_commits = context->options.dry_run,
        .cache_bytes = rs_context_cache_bytes(context),
        .monitor = context->options.monitor,
        .on_wait = report_wait,
        .on_trace = rs_monitor_traces(context->options.monitor) ? report_request : NULL,
        .context = context,
    };
}

rs_status rs_context_connect(rs_store **out, rs_context *context, rs_error *err)
{
    const rs_store_options options =
        options_for(context, context->spec->connections, RS_ACCESS_WRITE);
    rs_status status = rs_store_open(out, &options, err);
    if (status == RS_OK && context->shared_lock)
        status = rs_store_share_advisory_lock(*out, context->shared_lock, false, err);
    if (status != RS_OK) {
        rs_store_close(*out);
        *out = NULL;
    }
    return status;
}

rs_status rs_context_store(rs_store **out, rs_context *context,
                           const rs_connection_spec *connection, rs_error *err)
{
    rs_store **store = &context->stores[connection - context->spec->connections];
    if (!*store) {
        const rs_store_options options = options_for(context, connection, RS_ACCESS_READ);
        const rs_status status = rs_store_open(store, &options, err);
        if (status != RS_OK)
            return status;
        if (strcmp(rs_store_about(*store)->identity, rs_store_about(context->store)->identity) ==
            0) {
            rs_store_close(*store);
            *store = context->store;
        }
    }
    *out = *store;
    return RS_OK;
}

rs_status rs_context_begin_again(rs_context *context, rs_error *err)
{
    if (!context->in_transaction)
        return RS_OK;
    const rs_status status = rs_store_begin(context->store, err);
    return status == RS_OK ? rs_prepare_apply(context->store, context->spec, err) : status;
}

/* If planning fails here it fails again later, where that is reported. */
static bool lacks_column(rs_context *context)
{
    const rs_preparation *steps = NULL;
    size_t count = 0;
    (void)rs_prepare_plan(&steps, &count, context->store, context->spec, &context->arena,
                          &(rs_error){0});
    for (size_t i = 0; i < count; i++)
        if (steps[i].definition.what == RS_DEFINE_COLUMN)
            return true;
    return false;
}

static bool is_read_only(const rs_run_options *options)
{
    return options->sandbox == rs_sandbox_read_only();
}

/* A preview writes only what it is sure to be able to take back. Where creating a table commits,
 * the store makes a temporary one; but it cannot add a column so. */
static bool must_simulate(rs_context *context, rs_access access)
{
    const rs_run_options *options = &context->options;
    if (options->dry_run && (is_read_only(options) || !(context->capabilities & RS_CAN_ROLL_BACK)))
        return true;
    return (options->dry_run || access == RS_ACCESS_PRIVATE) && options->as_prepared &&
           !(context->capabilities & RS_CAN_ROLL_BACK_DDL) && lacks_column(context);
}

static rs_status open_target(rs_context *context, const rs_store_options *options, rs_error *err)
{
    const rs_spec *spec = context->spec;
    rs_status status = rs_store_open(&context->store, options, err);
    if (status == RS_OK)
        status = rs_capabilities_find(&context->capabilities, context->store, spec, err);
    if (status == RS_OK)
        status = rs_capabilities_check(context->capabilities, spec, err);
    if (status == RS_OK && must_simulate(context, options->access))
        status = rs_store_simulate(&context->store, context->store, err);
    return status == RS_OK ? rs_state_connect(context->store, spec->state_path, err) : status;
}

static rs_status borrow_target(rs_context *context, rs_error *err)
{
    const rs_spec *spec = context->spec;
    context->stores[0] = context->store = context->outer->store;
    if (spec->before || spec->after)
        rs_store_allow_execute(context->store);
    context->in_transaction = true;
    rs_status status = rs_capabilities_find(&context->capabilities, context->store, spec, err);
    if (status == RS_OK)
        status = rs_capabilities_check(context->capabilities, spec, err);
    if (status == RS_OK && must_simulate(context, RS_ACCESS_WRITE) &&
        !rs_store_about(context->store)->is_simulated)
        return rs_fail(err, RS_EJOB, spec->path, "use `rowsmith preview --read-only`",
                       "the database could not roll back all that this job's preview would write");
    return status;
}

static rs_status connect_target(rs_context *context, rs_access access, rs_error *err)
{
    const rs_spec *spec = context->spec;
    const bool prepares = context->options.as_prepared && access != RS_ACCESS_READ;
    const bool read_only = is_read_only(&context->options);
    if (read_only)
        access = RS_ACCESS_READ;
    rs_store_options options = options_for(context, spec->connections, access);
    options.sandbox = read_only ? NULL : context->options.sandbox;
    options.create = prepares && access == RS_ACCESS_PRIVATE;
    context->stores = rs_arena_array(&context->arena, spec->connection_count, sizeof(rs_store *));
    if (context->outer)
        return borrow_target(context, err);
    rs_status status = open_target(context, &options, err);
    context->stores[0] = context->store;
    context->in_transaction = prepares && (context->capabilities & RS_CAN_RUN_SQL);
    return status == RS_OK ? rs_context_begin_again(context, err) : status;
}

void rs_context_set_clock(rs_context *context, time_t started)
{
    struct tm utc;
    char text[32];
    const size_t length =
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime_r(&started, &utc));
    context->started = started;
    context->timestamp = rs_value_text(rs_arena_copy(&context->arena, text, length), length);
    context->date = rs_value_text(context->timestamp.bytes, strlen("YYYY-MM-DD"));
    context->timestamp.is_utc = context->date.is_utc = true;
}

static const char *user_name(rs_arena *arena)
{
    struct passwd entry;
    struct passwd *found = NULL;
    char room[4096];
    getpwuid_r(geteuid(), &entry, room, sizeof room, &found);
    return found ? rs_arena_strdup(arena, found->pw_name) : rs_arena_format(arena, "%u", geteuid());
}

void rs_context_set_keywords(rs_context *context)
{
    rs_context_set_clock(context, time(NULL));
    context->user = rs_value_string(user_name(&context->arena));
}

void rs_context_walk(const rs_context *context, void (*visit)(rs_expr *node, void *user_data),
                     void *user_data)
{
    for (size_t i = 0; i < context->spec->derive_count; i++)
        rs_expr_walk(context->spec->derives[i].value, visit, user_data);
    for (size_t i = 0; i < context->spec->rule_count; i++)
        rs_expr_walk(context->spec->rules[i].test, visit, user_data);
    rs_expr_walk(context->spec->filter, visit, user_data);
    rs_expr_walk(context->spec->flow, visit, user_data);
    if (context->spec->versions)
        rs_expr_walk(context->spec->versions->at, visit, user_data);
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding)) {
        rs_expr_walk(binding->spec->match, visit, user_data);
        for (size_t i = 0; i < binding->mapping_count; i++)
            rs_expr_walk(binding->spec->maps[i].value, visit, user_data);
    }
}

static void note_uses(rs_expr *node, void *uses)
{
    if (node->op == RS_OP_CALL || !node->arg_count)
        *(unsigned *)uses |= rs_expr_uses(node);
}

static rs_status check_options(const rs_context *context, rs_error *err)
{
    const rs_run_options *options = &context->options;
    if (options->shard < 1 || options->shard > options->shards)
        return rs_fail(err, RS_EJOB, NULL, "count shards from 1", "there is no shard %u of %u",
                       options->shard, options->shards);
    if (options->shards > 1 && context->spec->missing)
        return rs_fail(err, RS_EJOB, context->spec->missing->where, "run the job without --shard",
                       "<missing> cannot be used with shards: each sees only its own rows");
    if (options->shards > 1 &&
        (context->spec->replaces || context->spec->before || context->spec->after))
        return rs_fail(err, RS_EJOB, context->spec->path, "run the job without --shard",
                       "%s cannot be used with shards: each would do it again",
                       context->spec->replaces ? "mode=\"replace\"" : "<before> or <after>");
    if ((options->in_place || options->as_prepared) && !options->dry_run)
        return rs_fail(err, RS_EJOB, NULL, "preview the job instead",
                       "only a dry run can be made in place, or as if prepared");
    if (is_read_only(options) && (!options->dry_run || options->in_place))
        return rs_fail(err, RS_EJOB, NULL, "use `rowsmith preview --read-only` by itself",
                       "only a preview can be read-only, and it is not made in place");
    return RS_OK;
}

static rs_status bind_tables(rs_context *context, rs_error *err)
{
    const rs_status status =
        rs_binding_new(&context->root, context->spec, context->store, &context->arena, err);
    if (status != RS_OK)
        return status;
    context->binding_count = 0;
    for (const rs_binding *binding = context->root; binding; binding = rs_binding_next(binding))
        context->binding_count++;
    rs_context_walk(context, note_uses, &context->uses);
    return RS_OK;
}

rs_status rs_context_open_within(rs_context **out, const rs_job *job, const rs_run_options *options,
                                 rs_access access, const rs_outer_transaction *outer, rs_error *err)
{
    rs_context *context = rs_alloc(1, sizeof *context);
    context->outer = outer;
    pthread_mutex_init(&context->callback_lock, NULL);
    if (options)
        context->options = *options;
    if (!context->options.memory_bytes)
        context->options.memory_bytes = RS_DEFAULT_MEMORY_BYTES;
    if (!context->options.shards)
        context->options.shard = context->options.shards = 1;
    rs_context_set_keywords(context);

    rs_status status = rs_spec_new(&context->spec, job, err);
    if (status == RS_OK)
        status = check_options(context, err);
    if (status == RS_OK)
        status = connect_target(context, access, err);
    if (status == RS_OK)
        status = bind_tables(context, err);
    *out = status == RS_OK ? context : NULL;
    if (status != RS_OK)
        rs_context_close(context);
    return status;
}

rs_status rs_context_open(rs_context **out, const rs_job *job, const rs_run_options *options,
                          rs_access access, rs_error *err)
{
    return rs_context_open_within(out, job, options, access, NULL, err);
}

static void free_spec(void *spec)
{
    rs_spec_free(spec);
}

rs_status rs_context_rebind(rs_context *context, const rs_job *job, rs_error *err)
{
    assert(!context->source);
    rs_spec *spec = NULL;
    const rs_status status = rs_spec_new(&spec, job, err);
    if (status != RS_OK)
        return status;
    spec->source.chosen = context->spec->source.chosen;
    spec->source.chosen_count = context->spec->source.chosen_count;
    rs_arena_defer(&context->arena, free_spec, context->spec);
    context->spec = spec;
    return bind_tables(context, err);
}

/* Set how each field is taken that may be the expression's result. Derived fields use the root's.
 */
static void take_results(const rs_expr *expr, rs_taking taking, rs_shape *shape, rs_shape *root)
{
    if (expr->op == RS_OP_FIELD && expr->slot < shape->field_count &&
        shape->takings[expr->slot] == RS_TAKE_VALUE)
        shape->takings[expr->slot] = taking;
    for (size_t i = 0; rs_expr_is_choice(expr) && i < expr->arg_count; i++)
        if (rs_choice_returns(expr, i))
            take_results(expr->args[i], taking, expr->op == RS_OP_DERIVED ? root : shape, root);
}

/* Let arrays and objects reach type="json" through a formula or a derived field, and have the
 * source refuse values that a server's JSON column would parse as something else. */
static void take_json(rs_context *context, const rs_binding *binding, rs_shape *shape)
{
    for (size_t i = 0; i < binding->mapping_count; i++) {
        const rs_map_spec *map = binding->mappings[i].spec;
        const rs_column *column = binding->mappings[i].column;
        if (map->conversion.type == RS_TYPE_JSON)
            take_results(map->value, RS_TAKE_JSON_GROUP, shape, &context->spec->shape);
        else if (map->conversion.type == RS_TYPE_AUTO &&
                 rs_store_about(context->store)->coerces_values &&
                 (strcmp(column->declared, "json") == 0 || strcmp(column->declared, "jsonb") == 0 ||
                  column->parses_json))
            take_results(map->value, RS_TAKE_JSON_TEXT, shape, &context->spec->shape);
    }
    for (size_t i = 0; i < binding->child_count; i++)
        take_json(context, &binding->children[i], &shape->parts[i]);
}

rs_status rs_context_open_source(rs_context *context, rs_error *err)
{
    const rs_spec *spec = context->spec;
    rs_source_options options = {
        .shape = &spec->shape,
        .rewindable = spec->unique && spec->unique->keep_last,
        .keeps_place = context->uses & RS_USES_PLACE,
        .report_silence = true,
        .monitor = context->options.monitor,
    };
    if (spec->source.type == RS_SOURCE_SQL) {
        const rs_status status =
            rs_context_store(&options.store, context, spec->source.connection, err);
        if (status != RS_OK)
            return status;
        /* Lookups may need the source's connection too, and resuming reads the rows twice. */
        options.read_whole = options.store == context->store || (context->uses & RS_USES_LOOKUP);
        options.rewindable = true;
    }
    if (rs_source_has(spec->source.type, RS_IS_DOCUMENT))
        options.outline = context->outline = rs_outline_new();
    if (spec->source.type == RS_SOURCE_JSON)
        take_json(context, context->root, &context->spec->shape);
    return rs_source_open(&context->source, &spec->source, &options, err);
}

void rs_context_close(rs_context *context)
{
    if (!context)
        return;
    rs_source_close(context->source);
    rs_outline_free(context->outline);
    for (size_t i = 1; context->stores && i < context->spec->connection_count; i++)
        if (context->stores[i] != context->store)
            rs_store_close(context->stores[i]);
    if (!context->outer)
        rs_store_close(context->store);
    rs_spec_free(context->spec);
    rs_arena_free(&context->arena);
    pthread_mutex_destroy(&context->callback_lock);
    free(context);
}

rs_scope rs_context_scope(const rs_context *context, rs_arena *arena, rs_error *err)
{
    return (rs_scope){.user = context->user,
                      .date = context->date,
                      .timestamp = context->timestamp,
                      .arena = arena,
                      .err = err};
}

/* Whether the flow can come out as `word`. What the source supplies can be any word. */
static bool can_flow(const rs_expr *flow, const char *word)
{
    if (flow->op == RS_OP_CONSTANT)
        return flow->value.kind == RS_TEXT && rs_name_alike(flow->value.bytes, word);
    for (size_t i = 0; rs_expr_is_choice(flow) && i < flow->arg_count; i++)
        if (rs_choice_returns(flow, i) && can_flow(flow->args[i], word))
            return true;
    return !rs_expr_is_choice(flow);
}

bool rs_context_deletes(const rs_context *context)
{
    const rs_spec *spec = context->spec;
    if (spec->versions)
        return false;
    return spec->replaces || (spec->flow && can_flow(spec->flow, "delete")) ||
           (spec->missing && !spec->missing->mark);
}

bool rs_context_replaces(const rs_context *context)
{
    return context->spec->replaces && !rs_source_describe(context->source)->is_rejects;
}

bool rs_context_inserts_blindly(const rs_context *context)
{
    const rs_spec *spec = context->spec;
    return spec->mode == RS_MODE_APPEND || (spec->flow && can_flow(spec->flow, "insert")) ||
           spec->alternate_table || (spec->by_request_id && spec->mode != RS_MODE_UPDATE_ONLY);
}

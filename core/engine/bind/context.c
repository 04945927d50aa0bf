/* Resolve a job, connect to its databases, bind it to its tables and open its source. */
#include "engine/bind/context.h"

#include "base/bounds.h"
#include "base/text.h"
#include "engine/bind/schema_diff.h"

#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { LARGEST_CACHE = 64 << 20 };

void rs_setup_notice(rs_setup *setup, rs_notice kind, const char *format, ...)
{
    if (!setup->options.on_notice)
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&setup->callback_lock);
    setup->options.on_notice(setup->options.context, kind, text);
    pthread_mutex_unlock(&setup->callback_lock);
}

static void tell_of_wait(void *context)
{
    rs_setup_notice(context, RS_NOTICE_INFO, "waiting for a database lock, for up to 30 s");
}

size_t rs_setup_cache_bytes(const rs_setup *setup)
{
    return rs_min(setup->options.memory_bytes / 8, LARGEST_CACHE);
}

static rs_store_options options_for(rs_setup *setup, const rs_connection_spec *connection,
                                    rs_access access)
{
    return (rs_store_options){
        .url = connection->url,
        .where = connection->where,
        .access = access,
        .cache_bytes = rs_setup_cache_bytes(setup),
        .monitor = setup->options.monitor,
        .on_wait = tell_of_wait,
        .context = setup,
    };
}

rs_status rs_setup_connect(rs_store **out, rs_setup *setup, rs_error *err)
{
    const rs_store_options options = options_for(setup, setup->spec->connections, RS_ACCESS_WRITE);
    rs_status status = rs_store_open(out, &options, err);
    if (status == RS_OK && setup->shared_claim)
        status = rs_store_share_claim(*out, setup->shared_claim, false, err);
    if (status != RS_OK) {
        rs_store_close(*out);
        *out = NULL;
    }
    return status;
}

rs_status rs_setup_store(rs_store **out, rs_setup *setup, const rs_connection_spec *connection,
                         rs_error *err)
{
    rs_store **store = &setup->stores[connection - setup->spec->connections];
    if (!*store) {
        const rs_store_options options = options_for(setup, connection, RS_ACCESS_READ);
        const rs_status status = rs_store_open(store, &options, err);
        if (status != RS_OK)
            return status;
        if (strcmp(rs_store_about(*store)->identity, rs_store_about(setup->store)->identity) == 0) {
            rs_store_close(*store);
            *store = setup->store;
        }
    }
    *out = *store;
    return RS_OK;
}

rs_status rs_setup_begin_again(rs_setup *setup, rs_error *err)
{
    if (!setup->in_transaction)
        return RS_OK;
    const rs_status status = rs_store_begin(setup->store, err);
    return status == RS_OK ? rs_prepare_apply(setup->store, setup->spec, err) : status;
}

static rs_status connect_target(rs_setup *setup, rs_access access, rs_error *err)
{
    const rs_spec *spec = setup->spec;
    const bool prepares = setup->options.as_prepared && access != RS_ACCESS_READ;
    rs_store_options options = options_for(setup, spec->connections, access);
    options.sandbox = setup->options.sandbox;
    options.create = prepares && access == RS_ACCESS_PRIVATE;
    setup->stores = rs_arena_array(&setup->arena, spec->connection_count, sizeof(rs_store *));
    rs_status status = rs_store_open(&setup->store, &options, err);
    setup->stores[0] = setup->store;
    setup->in_transaction = prepares;
    return status == RS_OK ? rs_setup_begin_again(setup, err) : status;
}

void rs_setup_set_clock(rs_setup *setup, time_t started)
{
    struct tm utc;
    char text[32];
    const size_t length =
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime_r(&started, &utc));
    setup->started = started;
    setup->timestamp = rs_value_text(rs_arena_copy(&setup->arena, text, length), length);
    setup->date = rs_value_text(setup->timestamp.bytes, strlen("YYYY-MM-DD"));
    setup->timestamp.is_utc = setup->date.is_utc = true;
}

static const char *user_name(rs_arena *arena)
{
    struct passwd entry;
    struct passwd *found = NULL;
    char room[4096];
    getpwuid_r(geteuid(), &entry, room, sizeof room, &found);
    return found ? rs_arena_strdup(arena, found->pw_name) : rs_arena_format(arena, "%u", geteuid());
}

void rs_setup_set_keywords(rs_setup *setup)
{
    rs_setup_set_clock(setup, time(NULL));
    setup->user = rs_value_string(user_name(&setup->arena));
}

void rs_setup_walk(const rs_setup *setup, void (*visit)(rs_expr *node, void *context),
                   void *context)
{
    rs_expr_walk(setup->spec->filter, visit, context);
    rs_expr_walk(setup->spec->flow, visit, context);
    for (const rs_binding *binding = setup->root; binding; binding = rs_binding_next(binding)) {
        rs_expr_walk(binding->spec->match, visit, context);
        for (size_t i = 0; i < binding->mapping_count; i++)
            rs_expr_walk(binding->spec->maps[i].value, visit, context);
    }
}

static void note_uses(rs_expr *node, void *uses)
{
    if (node->op == RS_OP_CALL || !node->arg_count)
        *(unsigned *)uses |= rs_expr_uses(node);
}

static rs_status check_options(const rs_setup *setup, rs_error *err)
{
    const rs_run_options *options = &setup->options;
    if (options->shard < 1 || options->shard > options->shards)
        return rs_fail(err, RS_EJOB, NULL, "count shards from 1", "there is no shard %u of %u",
                       options->shard, options->shards);
    if (options->shards > 1 && setup->spec->missing)
        return rs_fail(err, RS_EJOB, setup->spec->missing->where, "run the job without --shard",
                       "<missing> cannot be used with shards: each sees only its own rows");
    if ((options->in_place || options->as_prepared) && !options->dry_run)
        return rs_fail(err, RS_EJOB, NULL, "preview the job instead",
                       "only a dry run can be made in place, or as if prepared");
    return RS_OK;
}

rs_status rs_setup_open(rs_setup **out, const rs_job *job, const rs_run_options *options,
                        rs_access access, rs_error *err)
{
    rs_setup *setup = rs_alloc(1, sizeof *setup);
    pthread_mutex_init(&setup->callback_lock, NULL);
    if (options)
        setup->options = *options;
    if (!setup->options.memory_bytes)
        setup->options.memory_bytes = RS_DEFAULT_MEMORY_BYTES;
    if (!setup->options.shards)
        setup->options.shard = setup->options.shards = 1;
    rs_setup_set_keywords(setup);

    rs_status status = rs_spec_new(&setup->spec, job, err);
    if (status == RS_OK)
        status = check_options(setup, err);
    if (status == RS_OK)
        status = connect_target(setup, access, err);
    if (status == RS_OK)
        status = rs_binding_new(&setup->root, setup->spec, setup->store, &setup->arena, err);
    *out = status == RS_OK ? setup : NULL;
    if (status != RS_OK) {
        rs_setup_close(setup);
        return status;
    }
    for (const rs_binding *binding = setup->root; binding; binding = rs_binding_next(binding))
        setup->binding_count++;
    rs_setup_walk(setup, note_uses, &setup->uses);

    return RS_OK;
}

rs_status rs_setup_open_source(rs_setup *setup, rs_error *err)
{
    const rs_spec *spec = setup->spec;
    rs_source_options options = {
        .shape = &spec->shape,
        .rewindable = spec->unique && spec->unique->keep_last,
        .report_silence = true,
        .monitor = setup->options.monitor,
    };
    if (spec->source.type == RS_SOURCE_SQL) {
        const rs_status status =
            rs_setup_store(&options.store, setup, spec->source.connection, err);
        if (status != RS_OK)
            return status;
        /* Lookups may need the source's connection too, and resuming reads the rows twice. */
        options.read_whole = options.store == setup->store || (setup->uses & RS_USES_LOOKUP);
        options.rewindable = true;
    }
    return rs_source_open(&setup->source, &spec->source, &options, err);
}

void rs_setup_close(rs_setup *setup)
{
    if (!setup)
        return;
    rs_source_close(setup->source);
    for (size_t i = 1; setup->stores && i < setup->spec->connection_count; i++)
        if (setup->stores[i] != setup->store)
            rs_store_close(setup->stores[i]);
    rs_store_close(setup->store);
    rs_spec_free(setup->spec);
    rs_arena_free(&setup->arena);
    pthread_mutex_destroy(&setup->callback_lock);
    free(setup);
}

rs_scope rs_setup_scope(const rs_setup *setup, rs_arena *arena, rs_error *err)
{
    return (rs_scope){.user = setup->user,
                      .date = setup->date,
                      .timestamp = setup->timestamp,
                      .arena = arena,
                      .err = err};
}

/* Whether the flow can come out as `word`. What the source supplies can be any word. */
static bool can_flow(const rs_expr *flow, const char *word)
{
    if (flow->op == RS_OP_CONSTANT)
        return flow->value.kind == RS_TEXT && rs_name_alike(flow->value.bytes, word);
    if (flow->op == RS_OP_CALL && flow->function == RS_FN_IF && flow->arg_count == 3)
        return can_flow(flow->args[1], word) || can_flow(flow->args[2], word);
    return true;
}

bool rs_setup_deletes(const rs_setup *setup)
{
    const rs_spec *spec = setup->spec;
    return (spec->flow && can_flow(spec->flow, "delete")) ||
           (spec->missing && !spec->missing->mark);
}

bool rs_setup_inserts_blindly(const rs_setup *setup)
{
    const rs_spec *spec = setup->spec;
    return spec->mode == RS_MODE_APPEND || (spec->flow && can_flow(spec->flow, "insert")) ||
           spec->alternate_table || (spec->by_request_id && spec->mode != RS_MODE_UPDATE_ONLY);
}

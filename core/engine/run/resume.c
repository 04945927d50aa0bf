/* The checkpoints that let an interrupted run go on, exactly once. */
#include "engine/run/resume.h"

#include "engine/journal/journal.h"
#include "engine/run/inputs.h"
#include "state/resume.h"

#include <inttypes.h>

enum { LOCK_WAIT_MS = 5000 };

/* An earlier record whose positions the source has reached. */
typedef struct {
    const rs_resume_record *record;
    rs_hasher *hasher; /* While verifying. */
} stretch;

/* What one writer's next record will cover. */
typedef struct {
    rs_hasher *hasher;
    uint64_t first, rows, rejected;
} pending;

struct rs_checkpoints {
    rs_context *context;
    const rs_plan *plan;
    rs_arena arena;
    rs_resume_owner owner;
    bool is_left, is_void;

    rs_resume_record *records; /* By first position. */
    size_t count, reached;
    size_t recorded; /* The first so many lie in files that are recorded, and not read again. */
    uint64_t updated;
    stretch *open;
    size_t open_count, open_capacity;
    bool differs;
    rs_unique *unique; /* While verifying. */

    uint64_t line; /* Of the last row that was verified. */

    rs_missing_log *missing_log; /* Or NULL. */
    pending *pending;            /* By writer. */
    uint64_t position;
};

static void add_fingerprint(rs_hasher *hasher, rs_row *row, const rs_context *context)
{
    const uint64_t fingerprint = rs_row_fingerprint(row, &context->spec->shape);
    char bytes[9] = {[8] = (char)(row->decided && row->outcome == RS_SUPERSEDED)};
    for (int i = 0; i < 8; i++)
        bytes[i] = (char)(fingerprint >> 8 * i);
    rs_hasher_add(hasher, (rs_text){bytes, sizeof bytes});
}

rs_resume_owner rs_checkpoints_owner(const rs_context *context)
{
    return (rs_resume_owner){context->spec->name, context->root->table->name,
                             rs_source_describe(context->source)->identity, context->options.shard,
                             context->options.shards};
}

rs_status rs_checkpoints_lock(rs_context *context, const rs_plan *plan, rs_error *err)
{
    const rs_resume_owner owner = rs_checkpoints_owner(context);
    if (!owner.source)
        return RS_OK;
    const char *name = rs_arena_format(&context->arena, "run\n%s\n%s\n%s\n%u/%u", owner.job,
                                       owner.table, owner.source, owner.shard, owner.shards);
    bool held = false;
    const rs_status status = rs_store_advisory_lock(&held, context->store, name, LOCK_WAIT_MS, err);
    if (status == RS_OK && !held)
        return rs_fail(err, RS_EBUSY, context->spec->path, "wait for that run to end, or stop it",
                       "job \"%s\" is already running on this source", owner.job);
    if (status != RS_OK || plan->writers == 1)
        return status;
    /* Any writer's commit may outlive the process, and the next run must see its record. */
    context->shared_lock = name;
    return rs_store_share_advisory_lock(context->store, name, true, err);
}

static int by_first(const void *a, const void *b)
{
    const uint64_t left = ((const rs_resume_record *)a)->first;
    const uint64_t right = ((const rs_resume_record *)b)->first;
    return (left > right) - (left < right);
}

static rs_status load(rs_checkpoints *checkpoints, rs_state *state, rs_error *err)
{
    const rs_resume_record *records = NULL;
    const rs_status status = rs_resume_load(&records, &checkpoints->count, state,
                                            &checkpoints->owner, &checkpoints->arena, err);
    checkpoints->is_left = status == RS_OK && checkpoints->count;
    checkpoints->is_void = checkpoints->is_left && checkpoints->context->options.restart;
    if (!checkpoints->is_left || checkpoints->is_void) {
        checkpoints->count = 0;
        return status;
    }
    checkpoints->records = rs_arena_take(&checkpoints->arena, checkpoints->count * sizeof *records);
    memcpy(checkpoints->records, records, checkpoints->count * sizeof *records);
    qsort(checkpoints->records, checkpoints->count, sizeof *records, by_first);
    while (checkpoints->recorded < checkpoints->count &&
           checkpoints->records[checkpoints->recorded].last <= checkpoints->context->rows_before)
        checkpoints->reached = ++checkpoints->recorded;
    struct tm utc = {0};
    if (strptime(records->timestamp, "%Y-%m-%d %H:%M:%S", &utc))
        rs_context_set_clock(checkpoints->context, timegm(&utc));
    if (!checkpoints->context->spec->guard.max_updated.given)
        return RS_OK;
    return rs_resume_updated(&checkpoints->updated, state, &checkpoints->owner, err);
}

rs_status rs_checkpoints_open(rs_checkpoints **out, rs_context *context, const rs_plan *plan,
                              rs_state *state, rs_error *err)
{
    rs_checkpoints *checkpoints = rs_alloc(1, sizeof *checkpoints);
    *checkpoints =
        (rs_checkpoints){.context = context, .plan = plan, .owner = rs_checkpoints_owner(context)};
    checkpoints->pending =
        rs_arena_array(&checkpoints->arena, plan->writers, sizeof *checkpoints->pending);
    for (unsigned i = 0; i < plan->writers; i++)
        checkpoints->pending[i].hasher = rs_hasher_new((rs_text){"", 0});
    const rs_status status = checkpoints->owner.source ? load(checkpoints, state, err) : RS_OK;
    *out = status == RS_OK ? checkpoints : NULL;
    if (status != RS_OK)
        rs_checkpoints_close(checkpoints);
    return status;
}

void rs_checkpoints_close(rs_checkpoints *checkpoints)
{
    if (!checkpoints)
        return;
    for (unsigned i = 0; i < checkpoints->plan->writers; i++)
        rs_hasher_free(checkpoints->pending[i].hasher);
    rs_missing_log_free(checkpoints->missing_log);
    free(checkpoints->open);
    rs_arena_free(&checkpoints->arena);
    free(checkpoints);
}

/* Close the stretches that end before `position`, checking those being verified, and open those
 * that have begun. */
static void advance(rs_checkpoints *checkpoints, uint64_t position, bool verifying)
{
    for (; checkpoints->reached < checkpoints->count &&
           checkpoints->records[checkpoints->reached].first <= position;
         checkpoints->reached++) {
        checkpoints->open = rs_grow(checkpoints->open, &checkpoints->open_capacity,
                                    checkpoints->open_count + 1, sizeof(stretch));
        checkpoints->open[checkpoints->open_count++] =
            (stretch){&checkpoints->records[checkpoints->reached],
                      verifying ? rs_hasher_new((rs_text){"", 0}) : NULL};
    }
    for (size_t i = checkpoints->open_count; i-- > 0;) {
        const stretch ended = checkpoints->open[i];
        if (ended.record->last >= position)
            continue;
        if (verifying) {
            const rs_digest digest = rs_hasher_finish(ended.hasher);
            checkpoints->differs |= memcmp(&digest, &ended.record->rows_digest, sizeof digest) != 0;
            rs_hasher_free(ended.hasher);
        }
        checkpoints->open[i] = checkpoints->open[--checkpoints->open_count];
    }
}

static bool covers(const rs_checkpoints *checkpoints, const rs_resume_record *record,
                   const rs_row *row)
{
    return rs_writer_of(rs_row_partition_hash(row), checkpoints->owner.shards, record->writers) ==
           record->writer;
}

static rs_status verify_row(void *user_data, rs_row *row, rs_error *err)
{
    rs_checkpoints *checkpoints = user_data;
    const rs_status status = rs_unique_check(checkpoints->unique, row, err);
    advance(checkpoints, row->position, true);
    const bool ours = rs_shard_of(rs_row_partition_hash(row), checkpoints->owner.shards) + 1 ==
                      checkpoints->owner.shard;
    for (size_t i = 0; ours && i < checkpoints->open_count; i++)
        if (covers(checkpoints, checkpoints->open[i].record, row))
            add_fingerprint(checkpoints->open[i].hasher, row, checkpoints->context);
    checkpoints->line = row->record->line;
    /* What lies beyond the last record may be damaged, and is not to be read yet. */
    advance(checkpoints, row->position + 1, true);
    const bool over = checkpoints->differs ||
                      (checkpoints->reached == checkpoints->count && !checkpoints->open_count);
    return status == RS_OK && over ? RS_DONE : status;
}

bool rs_checkpoints_may_start_over(const rs_context *context)
{
    return !rs_context_inserts_blindly(context) || rs_context_replaces(context);
}

static rs_status start_over(rs_checkpoints *checkpoints, const char *what, rs_error *err)
{
    rs_context *context = checkpoints->context;
    if (!rs_checkpoints_may_start_over(context) && checkpoints->recorded < checkpoints->count)
        return rs_fail(err, RS_EJOB, rs_source_describe(context->source)->origin->name,
                       "put it back as it was to resume, or use --restart to load every row again",
                       "an interrupted run committed %" PRIu64 " row%s, but %s has changed since, "
                       "and this job could insert them twice",
                       rs_checkpoints_rows(checkpoints),
                       rs_checkpoints_rows(checkpoints) == 1 ? "" : "s", what);
    rs_context_notice(context, RS_NOTICE_INFO,
                      "%s has changed since the interrupted run; starting over", what);
    checkpoints->is_void = true;
    checkpoints->count = checkpoints->recorded = checkpoints->reached = checkpoints->updated = 0;
    rs_context_set_clock(context, time(NULL));
    return RS_OK;
}

rs_status rs_checkpoints_verify(rs_checkpoints *checkpoints, rs_unique *unique,
                                rs_converter *converter, rs_error *err)
{
    if (!checkpoints->count)
        return RS_OK;
    if (memcmp(&checkpoints->records->job_digest, &checkpoints->context->spec->digest,
               sizeof(rs_digest)) != 0)
        return start_over(checkpoints, "the job", err);
    if (checkpoints->recorded == checkpoints->count)
        return RS_OK;
    checkpoints->unique = unique;
    const rs_status status =
        rs_read_ahead_survey(checkpoints->context, checkpoints->plan, converter,
                             "checking the rows already committed", verify_row, checkpoints, err);
    advance(checkpoints, UINT64_MAX, true);
    checkpoints->reached = checkpoints->recorded;
    rs_unique_rewind(unique);
    if (status != RS_OK)
        return status;
    if (checkpoints->differs)
        return start_over(checkpoints, "the source", err);
    rs_context_notice(checkpoints->context, RS_NOTICE_INFO,
                      "resuming the run of %.*s UTC, which committed %" PRIu64 " row%s",
                      (int)checkpoints->context->timestamp.length,
                      checkpoints->context->timestamp.bytes, rs_checkpoints_rows(checkpoints),
                      rs_checkpoints_rows(checkpoints) == 1 ? "" : "s");
    return RS_OK;
}

rs_status rs_checkpoints_check_query(const rs_checkpoints *checkpoints, bool has_kept_values,
                                     rs_state *state, rs_error *err)
{
    rs_context *context = checkpoints->context;
    if (context->spec->source.type != RS_SOURCE_SQL || checkpoints->is_left ||
        context->options.restart || context->options.shards > 1 ||
        rs_checkpoints_may_start_over(context))
        return RS_OK;
    bool interrupted = false;
    const rs_status status =
        rs_resume_any(&interrupted, state, checkpoints->owner.job, checkpoints->owner.table, err);
    if (status != RS_OK || !interrupted)
        return status;
    if (has_kept_values)
        return rs_fail(err, RS_EJOB, context->spec->source.where,
                       "put it back as it was to resume, or use --restart to load every row again",
                       "the query has changed since an interrupted run, and this job could insert "
                       "that run's rows twice");
    rs_context_notice(context, RS_NOTICE_WARNING,
                      "a run of the job with another query has not finished; this run does not "
                      "resume it, and appends any rows that both queries give a second time. "
                      "Finish or undo it, or delete its rows in rowsmith_resume");
    return RS_OK;
}

uint64_t rs_checkpoints_rows(const rs_checkpoints *checkpoints)
{
    uint64_t rows = 0;
    for (size_t i = checkpoints->recorded; i < checkpoints->count; i++)
        rows += checkpoints->records[i].rows;
    return rows;
}

uint64_t rs_checkpoints_updated(const rs_checkpoints *checkpoints)
{
    return checkpoints->updated;
}

uint64_t rs_checkpoints_line(const rs_checkpoints *checkpoints)
{
    return checkpoints->count ? checkpoints->line : 0;
}

rs_missing_log *rs_checkpoints_start_missing_log(rs_checkpoints *checkpoints)
{
    assert(!checkpoints->missing_log);
    uint64_t last = 0;
    for (size_t i = 0; i < checkpoints->count; i++)
        last = rs_max(last, checkpoints->records[i].last);
    return checkpoints->missing_log =
               rs_missing_log_new(&checkpoints->owner, last, checkpoints->plan->resumable);
}

int64_t rs_checkpoints_journal_run(const rs_checkpoints *checkpoints)
{
    return checkpoints->count ? checkpoints->records->journal_run : 0;
}

rs_earlier_rejects rs_checkpoints_rejects(const rs_checkpoints *checkpoints)
{
    rs_earlier_rejects earlier = {0};
    for (size_t i = 0; i < checkpoints->count; i++) {
        const rs_resume_record *record = &checkpoints->records[i];
        earlier.count += record->rejected;
        if (record->rejects_path && record->last >= earlier.position)
            earlier = (rs_earlier_rejects){earlier.count, record->rejects_path,
                                           record->rejects_bytes, record->last};
    }
    return earlier;
}

void rs_checkpoints_pass(rs_checkpoints *checkpoints, rs_row *row)
{
    bool resumed = false;
    checkpoints->position = row->position;
    if (checkpoints->reached < checkpoints->count || checkpoints->open_count)
        advance(checkpoints, row->position, false);
    for (size_t i = 0; i < checkpoints->open_count; i++)
        resumed |= covers(checkpoints, checkpoints->open[i].record, row);

    pending *next = &checkpoints->pending[row->writer];
    if (checkpoints->plan->resumable && (next->first || !resumed)) {
        next->first = next->first ? next->first : row->position;
        next->rows += !resumed;
        add_fingerprint(next->hasher, row, checkpoints->context);
    }
    if (resumed)
        rs_row_decide(row, RS_RESUMED, NULL);
}

void rs_checkpoints_next_file(rs_checkpoints *checkpoints)
{
    assert(checkpoints->plan->writers == 1);
    rs_hasher_finish(checkpoints->pending->hasher);
    checkpoints->pending->first = checkpoints->pending->rows = 0;
}

void rs_checkpoints_rejected(rs_checkpoints *checkpoints, const rs_row *row)
{
    checkpoints->pending[row->writer].rejected++;
}

rs_status rs_checkpoints_record(rs_checkpoints *checkpoints, rs_writer *writer,
                                const rs_outcome_log *outcome_log, int64_t journal_run,
                                rs_error *err)
{
    const rs_context *context = checkpoints->context;
    pending *next = &checkpoints->pending[writer->number];
    /* Another writer's record will vouch for this one's rejects, so this one must own to them. */
    const bool needed = writer->batch.wrote || (next->rejected && checkpoints->plan->writers > 1);
    if (!checkpoints->plan->resumable || !needed || !next->first)
        return RS_OK;
    rs_resume_record record = {
        .writer = writer->number,
        .writers = checkpoints->plan->writers,
        .first = next->first,
        .last = checkpoints->position,
        .rows_digest = rs_hasher_finish(next->hasher),
        .job_digest = context->spec->digest,
        .timestamp = context->timestamp.bytes,
        .rows = next->rows,
        .rejected = next->rejected,
        .journal_run = journal_run,
    };
    record.rejects_path = rs_outcome_log_rejects_kept(outcome_log, &record.rejects_bytes);
    *next = (pending){.hasher = next->hasher};
    checkpoints->is_left = true;
    rs_status status = rs_writer_begin(writer, err);
    if (status != RS_OK)
        return status;
    rs_batch_note_write(&writer->batch);
    status = rs_state_make(writer->connection.state, RS_STATE_RESUME, err);
    const uint64_t updated =
        writer->batch.counts.outcomes[RS_UPDATED] - writer->batch.committed.outcomes[RS_UPDATED];
    if (status == RS_OK && updated && context->spec->guard.max_updated.given)
        status = rs_resume_add_updated(writer->connection.state, &checkpoints->owner, updated,
                                       journal_run, err);
    if (status == RS_OK && checkpoints->missing_log)
        status =
            rs_missing_log_save(checkpoints->missing_log, writer->connection.state, &record, err);
    return status == RS_OK
               ? rs_resume_add(writer->connection.state, &checkpoints->owner, &record, err)
               : status;
}

bool rs_checkpoints_resume(const rs_checkpoints *checkpoints)
{
    return checkpoints->count > 0;
}

bool rs_checkpoints_ran_after(const rs_checkpoints *checkpoints)
{
    return checkpoints->count && checkpoints->records->last == 0;
}

rs_status rs_checkpoints_record_after(rs_checkpoints *checkpoints, rs_writer *writer,
                                      int64_t journal_run, rs_error *err)
{
    if (!checkpoints->plan->resumable || rs_checkpoints_ran_after(checkpoints))
        return RS_OK;
    const rs_resume_record of_no_rows = {.writers = 1,
                                         .rows_digest = rs_digest_of((rs_text){"", 0}),
                                         .job_digest = checkpoints->context->spec->digest,
                                         .timestamp = checkpoints->context->timestamp.bytes,
                                         .journal_run = journal_run};
    rs_state *state = writer->connection.state;
    checkpoints->is_left = true;
    const rs_status status = rs_state_make(state, RS_STATE_RESUME, err);
    return status == RS_OK ? rs_resume_add(state, &checkpoints->owner, &of_no_rows, err) : status;
}

rs_status rs_checkpoints_journal(const rs_checkpoints *checkpoints, rs_writer *writer,
                                 rs_error *err)
{
    rs_state *state = writer->connection.state;
    rs_arena arena = {0};
    rs_edits deletes;
    rs_status status = rs_resume_as_deletes(&deletes, state, &checkpoints->owner, &arena, err);
    for (size_t i = 0; status == RS_OK && i < deletes.count; i++)
        status = rs_journal_pairs(writer->journal, state, &(rs_edits){&deletes.items[i], 1}, err);
    rs_arena_free(&arena);
    return status;
}

bool rs_checkpoints_is_left(const rs_checkpoints *checkpoints)
{
    return checkpoints->is_left && rs_inputs_are_recorded(checkpoints->context);
}

bool rs_checkpoints_is_void(const rs_checkpoints *checkpoints)
{
    return checkpoints->is_void && rs_checkpoints_is_left(checkpoints);
}

rs_status rs_checkpoints_clear(rs_checkpoints *checkpoints, rs_state *state, rs_error *err)
{
    const bool was_left = rs_checkpoints_is_left(checkpoints);
    checkpoints->is_left = checkpoints->is_void = false;
    return was_left ? rs_resume_clear(state, &checkpoints->owner, err) : RS_OK;
}

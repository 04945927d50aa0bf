/* The trail of records that lets an interrupted run go on, exactly once. */
#include "engine/run/resume.h"

#include "state/resume.h"

#include <inttypes.h>

enum { CLAIM_WAIT_MS = 5000 };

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

struct rs_trail {
    rs_setup *setup;
    const rs_plan *plan;
    rs_arena arena;
    rs_resume_owner owner;
    bool is_left, is_void;

    rs_resume_record *records; /* By first position. */
    size_t count, reached;
    stretch *open;
    size_t open_count, open_capacity;
    bool differs;
    rs_unique *unique; /* While verifying. */

    uint64_t line; /* Of the last row that was verified. */

    rs_checkpoint *checkpoint; /* Or NULL. */
    pending *pending;          /* By writer. */
    uint64_t position;
};

static uint64_t print_item(const rs_item *item, const rs_shape *shape, uint64_t hash)
{
    for (size_t i = 0; i < shape->field_count; i++) {
        const rs_value *cell = &item->cells[i];
        hash += cell->kind;
        if (rs_value_has_bytes(cell))
            hash = rs_hash(rs_value_bytes(cell), hash);
        else
            hash = rs_hash((rs_text){"", 0},
                           cell->kind == RS_NULL ? hash : hash ^ (uint64_t)cell->integer);
    }
    for (size_t i = 0; i < shape->part_count; i++) {
        hash = rs_hash((rs_text){"", 0}, hash + item->parts[i].count);
        for (size_t j = 0; j < item->parts[i].count; j++)
            hash = print_item(&item->parts[i].items[j], &shape->parts[i], hash);
    }
    return hash;
}

uint64_t rs_row_fingerprint(rs_row *row, const rs_shape *shape)
{
    const rs_record *record = row->record;
    if (!row->print)
        row->print =
            record->malformed ? rs_hash(record->raw, 0) : print_item(&record->item, shape, 0);
    return row->print;
}

static void add_print(rs_hasher *hasher, rs_row *row, const rs_setup *setup)
{
    const uint64_t print = rs_row_fingerprint(row, &setup->spec->shape);
    char bytes[9] = {[8] = (char)(row->decided && row->outcome == RS_SUPERSEDED)};
    for (int i = 0; i < 8; i++)
        bytes[i] = (char)(print >> 8 * i);
    rs_hasher_add(hasher, (rs_text){bytes, sizeof bytes});
}

static rs_resume_owner owner_of(const rs_setup *setup)
{
    return (rs_resume_owner){setup->spec->name, setup->root->table->name,
                             rs_source_describe(setup->source)->identity, setup->options.shard,
                             setup->options.shards};
}

rs_status rs_trail_claim(rs_setup *setup, const rs_plan *plan, rs_error *err)
{
    const rs_resume_owner owner = owner_of(setup);
    if (!owner.source)
        return RS_OK;
    const char *name = rs_arena_format(&setup->arena, "run\n%s\n%s\n%s\n%u/%u", owner.job,
                                       owner.table, owner.source, owner.shard, owner.shards);
    bool held = false;
    const rs_status status = rs_store_claim(&held, setup->store, name, CLAIM_WAIT_MS, err);
    if (status == RS_OK && !held)
        return rs_fail(err, RS_EBUSY, setup->spec->path, "wait for that run to end, or stop it",
                       "job \"%s\" is already running on this source", owner.job);
    if (status != RS_OK || plan->writers == 1)
        return status;
    /* Any writer's commit may outlive the process, and the next run must see its record. */
    setup->shared_claim = name;
    return rs_store_share_claim(setup->store, name, true, err);
}

static int by_first(const void *a, const void *b)
{
    const uint64_t left = ((const rs_resume_record *)a)->first;
    const uint64_t right = ((const rs_resume_record *)b)->first;
    return (left > right) - (left < right);
}

static rs_status load(rs_trail *trail, rs_state *state, rs_error *err)
{
    const rs_resume_record *records = NULL;
    const rs_status status =
        rs_resume_load(&records, &trail->count, state, &trail->owner, &trail->arena, err);
    trail->is_left = status == RS_OK && trail->count;
    trail->is_void = trail->is_left && trail->setup->options.restart;
    if (!trail->is_left || trail->is_void) {
        trail->count = 0;
        return status;
    }
    trail->records = rs_arena_take(&trail->arena, trail->count * sizeof *records);
    memcpy(trail->records, records, trail->count * sizeof *records);
    qsort(trail->records, trail->count, sizeof *records, by_first);
    struct tm utc = {0};
    if (strptime(records->timestamp, "%Y-%m-%d %H:%M:%S", &utc))
        rs_setup_set_clock(trail->setup, timegm(&utc));
    return RS_OK;
}

rs_status rs_trail_open(rs_trail **out, rs_setup *setup, const rs_plan *plan, rs_state *state,
                        rs_error *err)
{
    rs_trail *trail = rs_alloc(1, sizeof *trail);
    *trail = (rs_trail){.setup = setup, .plan = plan, .owner = owner_of(setup)};
    trail->pending = rs_arena_array(&trail->arena, plan->writers, sizeof *trail->pending);
    for (unsigned i = 0; i < plan->writers; i++)
        trail->pending[i].hasher = rs_hasher_new((rs_text){"", 0});
    const rs_status status = trail->owner.source ? load(trail, state, err) : RS_OK;
    *out = status == RS_OK ? trail : NULL;
    if (status != RS_OK)
        rs_trail_close(trail);
    return status;
}

void rs_trail_close(rs_trail *trail)
{
    if (!trail)
        return;
    for (unsigned i = 0; i < trail->plan->writers; i++)
        rs_hasher_free(trail->pending[i].hasher);
    rs_checkpoint_free(trail->checkpoint);
    free(trail->open);
    rs_arena_free(&trail->arena);
    free(trail);
}

/* Close the stretches that end before `position`, checking those being verified, and open those
 * that have begun. */
static void advance(rs_trail *trail, uint64_t position, bool verifying)
{
    for (; trail->reached < trail->count && trail->records[trail->reached].first <= position;
         trail->reached++) {
        trail->open =
            rs_grow(trail->open, &trail->open_capacity, trail->open_count + 1, sizeof(stretch));
        trail->open[trail->open_count++] = (stretch){
            &trail->records[trail->reached], verifying ? rs_hasher_new((rs_text){"", 0}) : NULL};
    }
    for (size_t i = trail->open_count; i-- > 0;) {
        const stretch ended = trail->open[i];
        if (ended.record->last >= position)
            continue;
        if (verifying) {
            const rs_digest digest = rs_hasher_finish(ended.hasher);
            trail->differs |= memcmp(&digest, &ended.record->rows_digest, sizeof digest) != 0;
            rs_hasher_free(ended.hasher);
        }
        trail->open[i] = trail->open[--trail->open_count];
    }
}

static bool covers(const rs_trail *trail, const rs_resume_record *record, const rs_row *row)
{
    return rs_writer_of(rs_row_lot(row), trail->owner.shards, record->writers) == record->writer;
}

static rs_status verify_row(void *context, rs_row *row, rs_error *err)
{
    rs_trail *trail = context;
    const rs_status status = rs_unique_sift(trail->unique, row, err);
    advance(trail, row->position, true);
    const bool ours = rs_shard_of(rs_row_lot(row), trail->owner.shards) + 1 == trail->owner.shard;
    for (size_t i = 0; ours && i < trail->open_count; i++)
        if (covers(trail, trail->open[i].record, row))
            add_print(trail->open[i].hasher, row, trail->setup);
    trail->line = row->record->line;
    /* What lies beyond the last record may be damaged, and is not to be read yet. */
    advance(trail, row->position + 1, true);
    const bool over = trail->differs || (trail->reached == trail->count && !trail->open_count);
    return status == RS_OK && over ? RS_DONE : status;
}

static rs_status start_over(rs_trail *trail, const char *what, rs_error *err)
{
    rs_setup *setup = trail->setup;
    if (rs_setup_inserts_blindly(setup))
        return rs_fail(err, RS_EJOB, rs_source_describe(setup->source)->origin->name,
                       "put it back as it was to resume, or use --restart to load every row again",
                       "an interrupted run committed %" PRIu64 " rows, but %s has changed since, "
                       "and this job could insert them twice",
                       rs_trail_rows(trail), what);
    rs_setup_notice(setup, RS_NOTICE_INFO,
                    "%s has changed since the interrupted run; starting over", what);
    trail->is_void = true;
    trail->count = 0;
    rs_setup_set_clock(setup, time(NULL));
    return RS_OK;
}

rs_status rs_trail_verify(rs_trail *trail, rs_unique *unique, rs_converter *converter,
                          rs_error *err)
{
    if (!trail->count)
        return RS_OK;
    if (memcmp(&trail->records->job_digest, &trail->setup->spec->digest, sizeof(rs_digest)) != 0)
        return start_over(trail, "the job", err);
    trail->unique = unique;
    const rs_status status =
        rs_feed_survey(trail->setup, trail->plan, converter, "checking the rows already committed",
                       verify_row, trail, err);
    advance(trail, UINT64_MAX, true);
    trail->reached = 0;
    rs_unique_rewind(unique);
    if (status != RS_OK)
        return status;
    if (trail->differs)
        return start_over(trail, "the source", err);
    rs_setup_notice(trail->setup, RS_NOTICE_INFO,
                    "resuming the run of %.*s UTC, which committed %" PRIu64 " rows",
                    (int)trail->setup->timestamp.length, trail->setup->timestamp.bytes,
                    rs_trail_rows(trail));
    return RS_OK;
}

uint64_t rs_trail_rows(const rs_trail *trail)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < trail->count; i++)
        rows += trail->records[i].rows;
    return rows;
}

uint64_t rs_trail_line(const rs_trail *trail)
{
    return trail->count ? trail->line : 0;
}

rs_checkpoint *rs_trail_checkpoint(rs_trail *trail)
{
    assert(!trail->checkpoint);
    uint64_t last = 0;
    for (size_t i = 0; i < trail->count; i++)
        last = rs_max(last, trail->records[i].last);
    return trail->checkpoint = rs_checkpoint_new(&trail->owner, last, trail->plan->resumable);
}

int64_t rs_trail_journal_run(const rs_trail *trail)
{
    return trail->count ? trail->records->journal_run : 0;
}

rs_earlier_rejects rs_trail_rejects(const rs_trail *trail)
{
    rs_earlier_rejects earlier = {0};
    for (size_t i = 0; i < trail->count; i++) {
        const rs_resume_record *record = &trail->records[i];
        earlier.count += record->rejected;
        if (record->rejects_path && record->last >= earlier.position)
            earlier = (rs_earlier_rejects){earlier.count, record->rejects_path,
                                           record->rejects_bytes, record->last};
    }
    return earlier;
}

void rs_trail_pass(rs_trail *trail, rs_row *row)
{
    bool resumed = false;
    trail->position = row->position;
    if (trail->reached < trail->count || trail->open_count)
        advance(trail, row->position, false);
    for (size_t i = 0; i < trail->open_count; i++)
        resumed |= covers(trail, trail->open[i].record, row);

    pending *next = &trail->pending[row->writer];
    if (trail->plan->resumable && (next->first || !resumed)) {
        next->first = next->first ? next->first : row->position;
        next->rows += !resumed;
        add_print(next->hasher, row, trail->setup);
    }
    if (resumed)
        rs_row_decide(row, RS_RESUMED, NULL);
}

void rs_trail_rejected(rs_trail *trail, const rs_row *row)
{
    trail->pending[row->writer].rejected++;
}

rs_status rs_trail_record(rs_trail *trail, rs_writer *writer, const rs_ledger *ledger,
                          int64_t journal_run, rs_error *err)
{
    const rs_setup *setup = trail->setup;
    pending *next = &trail->pending[writer->number];
    /* Another writer's record will vouch for this one's rejects, so this one must own to them. */
    const bool needed = writer->wrote || (next->rejected && trail->plan->writers > 1);
    if (!trail->plan->resumable || !needed || !next->first)
        return RS_OK;
    rs_resume_record record = {
        .writer = writer->number,
        .writers = trail->plan->writers,
        .first = next->first,
        .last = trail->position,
        .rows_digest = rs_hasher_finish(next->hasher),
        .job_digest = setup->spec->digest,
        .timestamp = setup->timestamp.bytes,
        .rows = next->rows,
        .rejected = next->rejected,
        .journal_run = journal_run,
    };
    record.rejects_path = rs_ledger_rejects_kept(ledger, &record.rejects_bytes);
    *next = (pending){.hasher = next->hasher};
    trail->is_left = writer->wrote = true;
    rs_status status = rs_writer_begin(writer, err);
    if (status == RS_OK)
        status = rs_state_make(writer->state, RS_STATE_RESUME, err);
    if (status == RS_OK && trail->checkpoint)
        status = rs_checkpoint_save(trail->checkpoint, writer->state, &record, err);
    return status == RS_OK ? rs_resume_add(writer->state, &trail->owner, &record, err) : status;
}

bool rs_trail_is_left(const rs_trail *trail)
{
    return trail->is_left && !trail->setup->options.dry_run;
}

bool rs_trail_is_void(const rs_trail *trail)
{
    return trail->is_void && rs_trail_is_left(trail);
}

rs_status rs_trail_clear(rs_trail *trail, rs_state *state, rs_error *err)
{
    const bool was_left = rs_trail_is_left(trail);
    trail->is_left = trail->is_void = false;
    return was_left ? rs_resume_clear(state, &trail->owner, err) : RS_OK;
}

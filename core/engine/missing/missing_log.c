/* Entries wait in a spool, and are saved in pages: each is its length, its kind and its bytes. */
#include "engine/missing/missing_log.h"

#include "scratch/spool.h"

enum { PAGE_BYTES = 256 << 10, KEPT_IN_MEMORY = 1 << 20 };

struct rs_missing_log {
    const rs_resume_owner *owner;
    uint64_t resumed_through;
    bool has_saved, needs_page;
    rs_spool *unsaved; /* NULL if the run saves nothing. */
    uint64_t unsaved_count;
    rs_buffer scratch;
};

rs_missing_log *rs_missing_log_new(const rs_resume_owner *owner, uint64_t resumed_through,
                                   bool saves)
{
    rs_missing_log *log = rs_alloc(1, sizeof *log);
    log->owner = owner;
    log->resumed_through = resumed_through;
    log->unsaved = saves ? rs_spool_new(KEPT_IN_MEMORY) : NULL;
    return log;
}

void rs_missing_log_free(rs_missing_log *log)
{
    if (!log)
        return;
    rs_spool_free(log->unsaved);
    rs_buffer_free(&log->scratch);
    free(log);
}

bool rs_missing_log_resumes(const rs_missing_log *log)
{
    return log->resumed_through > 0;
}

rs_status rs_missing_log_add(rs_missing_log *log, rs_missing_log_kind kind, rs_text entry,
                             rs_error *err)
{
    if (!log->unsaved)
        return RS_OK;
    rs_buffer *framed = &log->scratch;
    framed->length = 0;
    rs_buffer_varint(framed, entry.length);
    rs_buffer_byte(framed, (char)kind);
    rs_buffer_add(framed, entry.bytes, entry.length);
    log->unsaved_count++;
    log->needs_page = true;
    return rs_spool_add(log->unsaved, rs_buffer_view(framed), err);
}

void rs_missing_log_touch(rs_missing_log *log)
{
    log->needs_page = log->unsaved != NULL;
}

static rs_status fill_page(rs_missing_log *log, rs_error *err)
{
    rs_buffer *page = &log->scratch;
    page->length = 0;
    for (; log->unsaved_count && page->length < PAGE_BYTES; log->unsaved_count--) {
        rs_text framed;
        const rs_status status = rs_spool_next(&framed, log->unsaved, err);
        if (status != RS_OK)
            return status;
        rs_buffer_add(page, framed.bytes, framed.length);
    }
    return RS_OK;
}

rs_status rs_missing_log_save(rs_missing_log *log, rs_state *state, const rs_resume_record *record,
                              rs_error *err)
{
    if (!log->needs_page)
        return RS_OK;
    rs_status status = rs_state_make(state, RS_STATE_RESUME_MISSING, err);
    /* Pages may have outlived their records, if someone deleted those. */
    if (status == RS_OK && !log->has_saved && !rs_missing_log_resumes(log))
        status = rs_resume_clear_pages(state, log->owner, err);
    log->has_saved = true;
    rs_resume_page page = {.last = record->last, .journal_run = record->journal_run};
    rs_spool_rewind(log->unsaved);
    for (; status == RS_OK && log->needs_page; page.number++) {
        status = fill_page(log, err);
        log->needs_page = log->unsaved_count > 0;
        page.bytes = rs_buffer_view(&log->scratch);
        if (status == RS_OK)
            status = rs_resume_add_page(state, log->owner, &page, err);
    }
    rs_spool_clear(log->unsaved);
    return status;
}

typedef struct {
    rs_missing_log_state *result;
    uint64_t resumed_through;
    rs_missing_log_fn *visit;
    void *context;
} loading;

static rs_status load_page(void *context, const rs_resume_page *page, rs_error *err)
{
    const loading *load = context;
    rs_missing_log_state *result = load->result;
    result->found = true;
    result->current = page->last == load->resumed_through;
    rs_status status = RS_OK;
    for (rs_text rest = page->bytes; status == RS_OK && result->sound && rest.length;) {
        uint64_t length = 0;
        result->sound = rs_text_varint(&length, &rest) && length < rest.length;
        if (!result->sound)
            break;
        status = load->visit(&result->sound, load->context, (rs_missing_log_kind)rest.bytes[0],
                             (rs_text){rest.bytes + 1, length}, err);
        rest = (rs_text){rest.bytes + 1 + length, rest.length - 1 - length};
    }
    return status;
}

rs_status rs_missing_log_load(rs_missing_log_state *out, const rs_missing_log *log, rs_state *state,
                              rs_missing_log_fn *visit, void *context, rs_error *err)
{
    *out = (rs_missing_log_state){.sound = true};
    loading load = {out, log->resumed_through, visit, context};
    return rs_resume_scan_pages(state, log->owner, load_page, &load, err);
}

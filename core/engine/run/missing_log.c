/* Entries wait in a spool, and are saved in pages: each is its length, its kind and its bytes. */
#include "engine/run/missing_log.h"

#include "scratch/spool.h"

enum { PAGE_BYTES = 256 << 10, KEPT_IN_MEMORY = 1 << 20 };

struct rs_checkpoint {
    const rs_resume_owner *owner;
    uint64_t resumed_through;
    bool has_saved, needs_page;
    rs_spool *unsaved; /* NULL if the run saves nothing. */
    uint64_t unsaved_count;
    rs_buffer scratch;
};

rs_checkpoint *rs_checkpoint_new(const rs_resume_owner *owner, uint64_t resumed_through, bool saves)
{
    rs_checkpoint *checkpoint = rs_alloc(1, sizeof *checkpoint);
    checkpoint->owner = owner;
    checkpoint->resumed_through = resumed_through;
    checkpoint->unsaved = saves ? rs_spool_new(KEPT_IN_MEMORY) : NULL;
    return checkpoint;
}

void rs_checkpoint_free(rs_checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    rs_spool_free(checkpoint->unsaved);
    rs_buffer_free(&checkpoint->scratch);
    free(checkpoint);
}

bool rs_checkpoint_resumes(const rs_checkpoint *checkpoint)
{
    return checkpoint->resumed_through > 0;
}

rs_status rs_checkpoint_add(rs_checkpoint *checkpoint, rs_checkpoint_kind kind, rs_text entry,
                            rs_error *err)
{
    if (!checkpoint->unsaved)
        return RS_OK;
    rs_buffer *framed = &checkpoint->scratch;
    framed->length = 0;
    rs_buffer_varint(framed, entry.length);
    rs_buffer_byte(framed, (char)kind);
    rs_buffer_add(framed, entry.bytes, entry.length);
    checkpoint->unsaved_count++;
    checkpoint->needs_page = true;
    return rs_spool_add(checkpoint->unsaved, rs_buffer_view(framed), err);
}

void rs_checkpoint_touch(rs_checkpoint *checkpoint)
{
    checkpoint->needs_page = checkpoint->unsaved != NULL;
}

static rs_status fill_page(rs_checkpoint *checkpoint, rs_error *err)
{
    rs_buffer *page = &checkpoint->scratch;
    page->length = 0;
    for (; checkpoint->unsaved_count && page->length < PAGE_BYTES; checkpoint->unsaved_count--) {
        rs_text framed;
        const rs_status status = rs_spool_next(&framed, checkpoint->unsaved, err);
        if (status != RS_OK)
            return status;
        rs_buffer_add(page, framed.bytes, framed.length);
    }
    return RS_OK;
}

rs_status rs_checkpoint_save(rs_checkpoint *checkpoint, rs_state *state,
                             const rs_resume_record *record, rs_error *err)
{
    if (!checkpoint->needs_page)
        return RS_OK;
    rs_status status = rs_state_make(state, RS_STATE_RESUME_MISSING, err);
    /* Pages may have outlived their records, if someone deleted those. */
    if (status == RS_OK && !checkpoint->has_saved && !rs_checkpoint_resumes(checkpoint))
        status = rs_resume_clear_pages(state, checkpoint->owner, err);
    checkpoint->has_saved = true;
    rs_resume_page page = {.last = record->last, .journal_run = record->journal_run};
    rs_spool_rewind(checkpoint->unsaved);
    for (; status == RS_OK && checkpoint->needs_page; page.number++) {
        status = fill_page(checkpoint, err);
        checkpoint->needs_page = checkpoint->unsaved_count > 0;
        page.bytes = rs_buffer_view(&checkpoint->scratch);
        if (status == RS_OK)
            status = rs_resume_add_page(state, checkpoint->owner, &page, err);
    }
    rs_spool_clear(checkpoint->unsaved);
    return status;
}

typedef struct {
    rs_checkpoint_facts *facts;
    uint64_t resumed_through;
    rs_checkpoint_fn *visit;
    void *context;
} loading;

static rs_status load_page(void *context, const rs_resume_page *page, rs_error *err)
{
    const loading *load = context;
    rs_checkpoint_facts *facts = load->facts;
    facts->found = true;
    facts->current = page->last == load->resumed_through;
    rs_status status = RS_OK;
    for (rs_text rest = page->bytes; status == RS_OK && facts->sound && rest.length;) {
        uint64_t length = 0;
        facts->sound = rs_text_varint(&length, &rest) && length < rest.length;
        if (!facts->sound)
            break;
        status = load->visit(&facts->sound, load->context, (rs_checkpoint_kind)rest.bytes[0],
                             (rs_text){rest.bytes + 1, length}, err);
        rest = (rs_text){rest.bytes + 1 + length, rest.length - 1 - length};
    }
    return status;
}

rs_status rs_checkpoint_load(rs_checkpoint_facts *out, const rs_checkpoint *checkpoint,
                             rs_state *state, rs_checkpoint_fn *visit, void *context, rs_error *err)
{
    *out = (rs_checkpoint_facts){.sound = true};
    loading load = {out, checkpoint->resumed_through, visit, context};
    return rs_resume_scan_pages(state, checkpoint->owner, load_page, &load, err);
}

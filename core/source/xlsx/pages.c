/* A long run of bytes, behind a direct-mapped cache whose pages go to disk only when evicted. */
#include "source/xlsx/pages.h"

#include "scratch/spool.h"

#include <errno.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

typedef struct {
    uint64_t number;
    bool is_unsaved;
    char bytes[PAGE_BYTES];
} page;

struct rs_pages {
    page **slots;
    size_t slot_count;
    uint64_t length;
    int fd; /* -1 until a page is evicted. */
};

rs_pages *rs_pages_new(size_t memory_bytes)
{
    const size_t slot_count = rs_max(memory_bytes / PAGE_BYTES, 1);
    rs_pages *pages = rs_alloc(1, sizeof *pages);
    *pages = (rs_pages){rs_alloc(slot_count, sizeof(page *)), slot_count, 0, -1};
    return pages;
}

void rs_pages_free(rs_pages *pages)
{
    if (!pages)
        return;
    for (size_t i = 0; i < pages->slot_count; i++)
        free(pages->slots[i]);
    if (pages->fd >= 0)
        close(pages->fd);
    free(pages->slots);
    free(pages);
}

uint64_t rs_pages_length(const rs_pages *pages)
{
    return pages->length;
}

static rs_status replace(rs_pages *pages, page *slot, uint64_t number, rs_error *err)
{
    const rs_status status = pages->fd < 0 ? rs_scratch_file(&pages->fd, err) : RS_OK;
    if (status != RS_OK)
        return status;
    errno = ENOSPC; /* What a short write means. */
    if (slot->is_unsaved &&
        pwrite(pages->fd, slot->bytes, PAGE_BYTES, (off_t)slot->number * PAGE_BYTES) != PAGE_BYTES)
        return rs_fail_errno(err, RS_EIO, NULL, "write a temporary file");
    if (number * PAGE_BYTES < pages->length &&
        pread(pages->fd, slot->bytes, PAGE_BYTES, (off_t)number * PAGE_BYTES) != PAGE_BYTES)
        return rs_fail_errno(err, RS_EIO, NULL, "read a temporary file");
    slot->number = number;
    slot->is_unsaved = false;
    return RS_OK;
}

static rs_status fetch(page **out, rs_pages *pages, uint64_t offset, rs_error *err)
{
    const uint64_t number = offset / PAGE_BYTES;
    page **slot = &pages->slots[number % pages->slot_count];
    if (!*slot) {
        *slot = rs_alloc(1, sizeof **slot);
        (*slot)->number = number;
    }
    *out = *slot;
    return (*slot)->number == number ? RS_OK : replace(pages, *slot, number, err);
}

rs_status rs_pages_add(rs_pages *pages, const void *bytes, size_t length, rs_error *err)
{
    for (size_t done = 0; done < length;) {
        page *last;
        const rs_status status = fetch(&last, pages, pages->length, err);
        if (status != RS_OK)
            return status;
        const size_t within = pages->length % PAGE_BYTES;
        const size_t count = rs_min(length - done, PAGE_BYTES - within);
        memcpy(last->bytes + within, (const char *)bytes + done, count);
        last->is_unsaved = true;
        pages->length += count;
        done += count;
    }
    return RS_OK;
}

rs_status rs_pages_read(void *out, rs_pages *pages, uint64_t offset, size_t length, rs_error *err)
{
    for (size_t done = 0; done < length;) {
        page *found;
        const rs_status status = fetch(&found, pages, offset + done, err);
        if (status != RS_OK)
            return status;
        const size_t within = (offset + done) % PAGE_BYTES;
        const size_t count = rs_min(length - done, PAGE_BYTES - within);
        memcpy((char *)out + done, found->bytes + within, count);
        done += count;
    }
    return RS_OK;
}

/* Raw records that a parser has pushed out and the reader has yet to ask for. */
#include "source/backlog.h"

#include "base/bounds.h"

typedef struct {
    uint64_t line;
    size_t length;
} heading;

void rs_backlog_begin(rs_backlog *backlog, uint64_t line)
{
    if (backlog->head) {
        backlog->whole -= backlog->head;
        memmove(backlog->bytes.bytes, backlog->bytes.bytes + backlog->head, backlog->whole);
        backlog->head = 0;
    }
    const heading head = {.line = line};
    backlog->bytes.length = backlog->whole;
    rs_buffer_add(&backlog->bytes, &head, sizeof head);
}

void rs_backlog_end(rs_backlog *backlog)
{
    const size_t length = backlog->bytes.length - backlog->whole - sizeof(heading);
    memcpy(backlog->bytes.bytes + backlog->whole + offsetof(heading, length), &length,
           sizeof length);
    backlog->whole = backlog->bytes.length;
}

bool rs_backlog_overflows(const rs_backlog *backlog)
{
    return backlog->bytes.length - backlog->whole > RS_MAX_RECORD_BYTES + sizeof(heading) ||
           backlog->bytes.length > 3 * RS_MAX_RECORD_BYTES;
}

bool rs_backlog_take(rs_text *record, uint64_t *line, rs_backlog *backlog)
{
    if (backlog->head == backlog->whole)
        return false;
    heading head;
    memcpy(&head, backlog->bytes.bytes + backlog->head, sizeof head);
    *record = (rs_text){backlog->bytes.bytes + backlog->head + sizeof head, head.length};
    *line = head.line;
    backlog->head += sizeof head + head.length;
    return true;
}

/* Show a part of a workbook as if each mc:AlternateContent in it were just its first branch. */
#include "source/xlsx/alternate.h"

#include <string.h>

/* A workbook's own elements nearly all start with a small letter, which rules out most at once. */
static bool is_branch(const char *name)
{
    return name[0] < 'a' && (strcmp(name, "Choice") == 0 || strcmp(name, "Fallback") == 0);
}

static bool is_wrapper(const char *name)
{
    return is_branch(name) || (name[0] == 'A' && strcmp(name, "AlternateContent") == 0);
}

static rs_status on_start(void *context, const rs_tag *tag, rs_error *err)
{
    rs_alternate *self = context;
    if (self->after_branch && !self->hidden_depth && is_branch(tag->name))
        self->hidden_depth = tag->depth;
    if (self->hidden_depth)
        return RS_OK;
    self->after_branch = false;
    if (is_wrapper(tag->name)) {
        self->wrappers++;
        return RS_OK;
    }
    if (!self->wrappers)
        return self->handlers->start(self->context, tag, err);
    rs_tag shown = *tag;
    shown.depth -= self->wrappers;
    return self->handlers->start(self->context, &shown, err);
}

static rs_status on_text(void *context, rs_text piece, rs_error *err)
{
    const rs_alternate *self = context;
    if (self->hidden_depth || !self->handlers->text)
        return RS_OK;
    return self->handlers->text(self->context, piece, err);
}

static rs_status on_end(void *context, const char *name, size_t depth, rs_error *err)
{
    rs_alternate *self = context;
    if (self->hidden_depth) {
        self->hidden_depth = depth == self->hidden_depth ? 0 : self->hidden_depth;
        return RS_OK;
    }
    self->after_branch = is_branch(name);
    if (is_wrapper(name)) {
        self->wrappers--;
        return RS_OK;
    }
    if (!self->handlers->end)
        return RS_OK;
    return self->handlers->end(self->context, name, depth - self->wrappers, err);
}

const rs_sax_handlers rs_alternate_handlers = {.start = on_start, .text = on_text, .end = on_end};

/* Find where a job names the fields of its source's records, and rename one everywhere. */
#include "advise/draft/field_uses.h"

#include "base/text.h"
#include "expr/expr.h"
#include "job/derives.h"
#include "source/names.h"

typedef struct {
    rs_arena *arena;
    rs_field_names used;
    rs_draft_edit *edit; /* NULL unless a field is being renamed. */
    const char *from, *to;

    /* The expression that is being read. */
    const rs_element *element;
    const char *text;
    rs_buffer renamed; /* Its first `copied` bytes, with the new name. */
    size_t copied;
} walk;

static rs_status any_variable(const char **value, void *context, const char *name, rs_error *err)
{
    (void)context, (void)name, (void)err;
    *value = "";
    return RS_OK;
}

rs_expr *rs_draft_parse(const char *text, bool variables, rs_arena *arena)
{
    rs_expr *tree = NULL;
    rs_error ignored;
    rs_syntax syntax = {
        .columns = true, .variable = variables ? any_variable : NULL, .stand_ins = true};
    return rs_expr_parse(&tree, NULL, text, &syntax, arena, &ignored) == RS_OK ? tree : NULL;
}

/* $DATE$ is a keyword, but $date$ is a field, and finds the one called DATE. */
void rs_field_reference(rs_buffer *out, const char *name)
{
    rs_arena arena = {0};
    const size_t start = out->length;
    rs_buffer_quoted(out, rs_text_of(name), '$');
    const rs_expr *read_back = rs_draft_parse(rs_buffer_string(out) + start, false, &arena);
    if (!read_back || read_back->op != RS_OP_FIELD)
        for (size_t i = start; i < out->length; i++)
            out->bytes[i] = rs_ascii_lower(out->bytes[i]);
    rs_arena_free(&arena);
}

static bool same_field(const char *a, const char *b)
{
    return rs_field_alike(rs_text_of(a), rs_text_of(b));
}

/* Record a use of `name`, and say whether it is to be renamed. */
static bool note_use(walk *self, const char *name)
{
    if (strstr(name, "${") || rs_derive_find(self->element, name))
        return false;
    rs_field_names *used = &self->used;
    size_t at = 0;
    while (at < used->count && !same_field(used->at[at], name))
        at++;
    if (at == used->count) {
        used->at = rs_arena_append(self->arena, used->at, used->count, sizeof *used->at);
        used->at[used->count++] = rs_arena_strdup(self->arena, name);
    }
    return self->edit && same_field(name, self->from);
}

static void visit_node(rs_expr *node, void *context)
{
    walk *self = context;
    if (node->op != RS_OP_FIELD || !note_use(self, node->name))
        return;
    const char *start = strchr(self->text + node->offset, '$'), *end = strchr(start + 1, '$');
    while (end[1] == '$')
        end = strchr(end + 2, '$');
    rs_buffer_add(&self->renamed, self->text + self->copied,
                  (size_t)(start - self->text) - self->copied);
    rs_field_reference(&self->renamed, self->to);
    self->copied = (size_t)(end + 1 - self->text);
}

/* The text is changed in place, so that its spacing and its variables stay. */
static void visit_expression(walk *self, rs_element *element, const char *setting, const char *text)
{
    self->text = text;
    self->copied = self->renamed.length = 0;
    rs_expr_walk(rs_draft_parse(text, true, self->arena), visit_node, self);
    if (self->copied == 0 || self->edit->status != RS_OK)
        return;
    rs_buffer_text(&self->renamed, text + self->copied);
    self->edit->status =
        rs_element_set(element, setting, rs_buffer_string(&self->renamed), self->edit->err);
}

static void visit_element(walk *self, rs_element *element)
{
    const char *name = rs_element_name(element);
    if (strcmp(name, "source") == 0 ||
        (strcmp(name, "child") == 0 && rs_element_get(element, "each")))
        return;
    self->element = element;
    const rs_setting *setting;
    for (size_t i = 0; (setting = rs_setting_at(name, i)); i++) {
        const char *value = rs_element_get(element, setting->name);
        const rs_setting_kind kind = setting->kind;
        if (value && kind == RS_SETTING_FIELD && note_use(self, value))
            rs_draft_edit_set(self->edit, element, setting->name, self->to);
        else if (value && (kind == RS_SETTING_EXPRESSION || kind == RS_SETTING_QUALIFICATION))
            visit_expression(self, element, setting->name, value);
    }
    for (rs_element *child = rs_element_child(element, NULL); child;
         child = rs_element_next(child, NULL))
        visit_element(self, child);
}

rs_field_names rs_fields_used(const rs_job *job, rs_arena *arena)
{
    walk self = {.arena = arena};
    visit_element(&self, rs_job_root(job));
    return self.used;
}

void rs_draft_edit_rename(rs_draft_edit *edit, rs_job *job, const char *from, const char *to)
{
    walk self = {.arena = &edit->arena, .edit = edit, .from = from, .to = to};
    visit_element(&self, rs_job_root(job));
    rs_buffer_free(&self.renamed);
}

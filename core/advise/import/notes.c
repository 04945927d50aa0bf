/* Record why a step is refused, and how the job will differ from it. */
#include "advise/import/ktr.h"

void rs_ktr_refuse(rs_ktr *ktr, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!ktr->step->refusal)
        ktr->step->refusal = rs_ktr_vformat(ktr, format, arguments);
    va_end(arguments);
}

void rs_ktr_refuse_any(rs_ktr *ktr, const xmlNode *node, const rs_ktr_unsupported *unsupported)
{
    static const char *const off[] = {"", "N", "no", "false", "0", "none"};
    for (; unsupported->path; unsupported++) {
        bool on = true;
        for (size_t i = 0; i < RS_COUNT(off); i++)
            on &= !rs_ktr_is(ktr, node, unsupported->path, off[i]);
        if (on)
            rs_ktr_refuse(ktr, "it %s (%s)", unsupported->does, unsupported->path);
    }
}

void rs_ktr_note(rs_ktr *ktr, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = rs_ktr_vformat(ktr, format, arguments);
    va_end(arguments);
    if (ktr->step)
        note = rs_ktr_format(ktr, "\"%s\": %s", ktr->step->name, note);
    for (size_t i = 0; i < ktr->notes.count; i++)
        if (strcmp(ktr->notes.items[i], note) == 0)
            return;
    rs_ktr_push(&ktr->arena, &ktr->notes, note);
}

void rs_ktr_set(rs_ktr *ktr, rs_element *element, const char *setting, const char *value)
{
    rs_error err;
    if (value && *value && rs_element_set(element, setting, value, &err) != RS_OK)
        rs_ktr_refuse(ktr, "%s", err.message);
}

size_t rs_ktr_collect_refusals(rs_ktr *ktr)
{
    rs_import *import = ktr->import;
    const char *file = ktr->caller ? rs_ktr_format(ktr, "%s: ", basename(ktr->path)) : "";
    size_t count = 0;
    for (size_t i = 0; i < ktr->step_count; i++) {
        const rs_ktr_step *step = &ktr->steps[i];
        if (!step->refusal)
            continue;
        rs_ktr_push(
            &import->arena, &import->refusals,
            rs_ktr_format(ktr, "%s\"%s\" (%s): %s", file, step->name, step->type, step->refusal));
        rs_ktr_push(&import->arena, &import->refused_types, step->type);
        count++;
    }
    return count;
}

/* What the list of formats says of each. */
#include "job/formats.h"

#include "job/terms.h"

#include <fnmatch.h>

#define CHOICE(constant, type, label, help, ...) {#type, label, help},
const rs_choice rs_source_choices[] = {RS_FORMATS(CHOICE){0}};

#define FORMAT(constant, type, label, help, suffixes, traits) {"*.@(" suffixes ")?(.gz)", traits},
static const struct {
    const char *pattern;
    unsigned traits;
} formats[] = {RS_FORMATS(FORMAT)};

const char *rs_source_type_name(rs_source_type type)
{
    return rs_source_choices[type].value;
}

bool rs_source_has(rs_source_type type, unsigned traits)
{
    return formats[type].traits & traits;
}

bool rs_source_named_has(const char *name, unsigned traits)
{
    for (size_t type = 0; name && type < RS_COUNT(formats); type++)
        if (strcmp(name, rs_source_choices[type].value) == 0)
            return formats[type].traits & traits;
    return false;
}

bool rs_source_type_of(rs_source_type *type, const char *path)
{
    for (size_t i = 0; i < RS_COUNT(formats); i++) {
        if ((formats[i].traits & RS_IS_FILE) &&
            fnmatch(formats[i].pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0) {
            *type = (rs_source_type)i;
            return true;
        }
    }
    return false;
}

bool rs_name_is_zip(const char *path)
{
    return fnmatch("*.zip", path, FNM_CASEFOLD) == 0;
}

bool rs_name_is_source(const char *path)
{
    rs_source_type type;
    return rs_source_type_of(&type, path) || rs_name_is_zip(path);
}

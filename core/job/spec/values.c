/* Read the settings of a resolved job's elements as typed values. */
#include "base/text.h"
#include "job/spec/build.h"

uint64_t rs_element_number(const rs_element *element, const char *type, const char *setting)
{
    const char *text =
        element ? rs_element_value(element, setting) : rs_setting_find(type, setting)->fallback;
    return text ? strtoull(text, NULL, 10) : 0;
}

bool rs_element_says(const rs_element *element, const char *setting, const char *value)
{
    return rs_text_equal(rs_text_of(rs_element_value(element, setting)), rs_text_of(value));
}

int rs_element_rank(const rs_element *element, const char *setting)
{
    return rs_choice_rank(rs_setting_find(rs_element_name(element), setting),
                          rs_element_value(element, setting));
}

rs_limit rs_element_limit(const rs_element *element, const char *setting)
{
    const char *text = rs_element_value(element, setting);
    return text ? (rs_limit){true, strchr(text, '%'), rs_limit_amount(text)} : (rs_limit){0};
}

void *rs_element_array(const rs_element *parent, const char *name, size_t size)
{
    size_t count = 0;
    for (const rs_element *e = rs_element_child(parent, name); e; e = rs_element_next(e, name))
        count++;
    return rs_arena_array(&parent->job->arena, count + 1, size);
}

/* Look things up in the settings table, and check a value against its setting's kind. */
#include "job/table.h"

#include "base/text.h"
#include "job/url.h"

#include <errno.h>
#include <inttypes.h>

static const char digits[] = "0123456789";

const rs_element_entry *rs_element_entry_find(const char *name)
{
    const rs_element_entry *entry = NULL;
    for (size_t i = 0; (entry = rs_element_entry_at(i)); i++)
        if (strcmp(entry->about.name, name) == 0)
            break;
    return entry;
}

const rs_setting_entry *rs_setting_entry_find(const rs_element_entry *element, const char *name)
{
    for (size_t i = 0; element && i < element->setting_count; i++)
        if (strcmp(element->settings[i].about.name, name) == 0)
            return &element->settings[i];
    return NULL;
}

int rs_child_rank(const rs_element_entry *parent, const char *child)
{
    for (int i = 0; parent->children && parent->children[i]; i++)
        if (strcmp(parent->children[i], child) == 0)
            return i;
    return -1;
}

int rs_choice_rank(const rs_setting *setting, const char *value)
{
    for (int i = 0; value && setting->choices && setting->choices[i].value; i++)
        if (strcmp(setting->choices[i].value, value) == 0)
            return i;
    return -1;
}

const rs_setting *rs_setting_at(const char *element, size_t index)
{
    const rs_element_entry *entry = rs_element_entry_find(element);
    return entry && index < entry->setting_count ? &entry->settings[index].about : NULL;
}

const rs_setting *rs_setting_find(const char *element, const char *name)
{
    const rs_setting_entry *entry = rs_setting_entry_find(rs_element_entry_find(element), name);
    return entry ? &entry->about : NULL;
}

const rs_element_type *rs_element_type_at(const char *parent, size_t index)
{
    const rs_element_entry *entry = rs_element_entry_find(parent);
    for (size_t i = 0; entry && entry->children && entry->children[i]; i++)
        if (i == index)
            return &rs_element_entry_find(entry->children[i])->about;
    return NULL;
}

bool rs_setting_is_content(const rs_setting_entry *setting)
{
    return strcmp(setting->about.name, RS_CONTENT) == 0;
}

bool rs_setting_is_expression(const rs_setting_entry *setting)
{
    return setting->about.kind == RS_SETTING_EXPRESSION ||
           setting->about.kind == RS_SETTING_QUALIFICATION;
}

int64_t rs_setting_most(const rs_setting_entry *setting)
{
    return setting->most ? setting->most : INT32_MAX;
}

/* strtod() would take its decimal mark from the locale. */
double rs_limit_amount(const char *limit)
{
    double amount = 0, scale = 1;
    bool fraction = false;
    for (; *limit && *limit != '%'; limit++) {
        if (*limit != '.')
            amount = amount * 10 + (*limit - '0');
        if (fraction)
            scale *= 10;
        fraction |= *limit == '.';
    }
    return amount / scale;
}

static bool is_number(const char *value, int64_t least, int64_t most)
{
    if (!*value || value[strspn(value, digits)])
        return false;
    errno = 0;
    const long long number = strtoll(value, NULL, 10);
    return errno == 0 && number >= least && number <= most;
}

static bool is_percentage(const char *value)
{
    const char *end = value + strspn(value, digits);
    if (end > value && *end == '.')
        end += 1 + strspn(end + 1, digits);
    return end > value && strcmp(end, "%") == 0 && rs_limit_amount(value) <= 100;
}

int64_t rs_duration_seconds(const char *duration)
{
    static const char units[] = "smhd";
    static const int64_t seconds[] = {1, 60, 3600, 86400};
    const size_t length = strspn(duration, digits);
    const char *unit = duration[length] ? strchr(units, duration[length]) : NULL;
    if (length < 1 || length > 9 || !unit || duration[length + 1])
        return -1;
    return strtoll(duration, NULL, 10) * seconds[unit - units];
}

static bool is_character(const char *value)
{
    rs_text text = rs_text_of(value);
    return text.length && rs_text_next(&text) >= 0 && text.length == 0;
}

/* Whether the value fits, apart from being a choice. Says in `wanted` what would. */
static bool fits(const rs_setting_entry *setting, const char *value, rs_buffer *wanted)
{
    switch (setting->about.kind) {
    case RS_SETTING_FLAG:
    case RS_SETTING_CHOICE:
        return false;
    case RS_SETTING_NUMBER:
        rs_buffer_format(wanted, "a whole number from %" PRId64, setting->least);
        if (!setting->most && is_number(value, INT32_MAX, INT64_MAX))
            rs_buffer_format(wanted, " to %d", INT32_MAX);
        return is_number(value, setting->least, rs_setting_most(setting));
    case RS_SETTING_LIMIT:
        rs_buffer_text(wanted, "a number of rows, or a percentage up to 100%");
        return is_number(value, 0, INT64_MAX) || is_percentage(value);
    case RS_SETTING_DURATION:
        rs_buffer_text(wanted, "a whole number and s, m, h or d, such as 26h");
        return rs_duration_seconds(value) >= 0;
    case RS_SETTING_CHARACTER:
        rs_buffer_text(wanted, "one character");
        return is_character(value);
    case RS_SETTING_URL:
        rs_buffer_text(wanted, "sqlite:PATH or a postgresql://, mariadb://, mysql://, "
                               "arsystem:// or odbc: URL");
        return rs_url_is_known(value);
    case RS_SETTING_PATH:
    case RS_SETTING_FIELD:
    case RS_SETTING_TABLE:
    case RS_SETTING_COLUMN:
        rs_buffer_text(wanted, "a name");
        return *value;
    case RS_SETTING_TEXT:
    case RS_SETTING_EXPRESSION:
    case RS_SETTING_QUALIFICATION:
        break;
    }
    return true;
}

static rs_status refuse(const rs_setting *setting, const char *value, rs_buffer *wanted,
                        const char *where, rs_error *err)
{
    rs_nearest nearest = {.typed = value};
    for (const rs_choice *choice = setting->choices; choice && choice->value; choice++) {
        const char *joint = !wanted->length ? "" : choice[1].value ? ", " : " or ";
        rs_buffer_format(wanted, "%s\"%s\"", joint, choice->value);
        rs_nearest_offer(&nearest, choice->value);
    }
    rs_buffer hint = {0};
    if (nearest.best)
        rs_buffer_format(&hint, "did you mean \"%s\"?", nearest.best);
    /* What is not a URL of ours may keep its password anywhere, so it is not quoted. */
    if (setting->kind == RS_SETTING_URL)
        rs_error_set(err, RS_EJOB, where, NULL, "url must be %s", rs_buffer_string(wanted));
    else
        rs_error_set(err, RS_EJOB, where, rs_buffer_string(&hint), "%s=\"%.200s\" must be %s",
                     setting->name, value, rs_buffer_string(wanted));
    rs_buffer_free(&hint);
    return RS_EJOB;
}

rs_status rs_setting_check(const rs_setting_entry *setting, const char *value, const char *where,
                           rs_error *err)
{
    rs_buffer wanted = {0};
    rs_status status = RS_OK;
    if (rs_choice_rank(&setting->about, value) < 0 && !fits(setting, value, &wanted))
        status = refuse(&setting->about, value, &wanted, where, err);
    rs_buffer_free(&wanted);
    return status;
}

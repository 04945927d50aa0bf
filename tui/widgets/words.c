/* Text for people: formatted strings, counts and values. */
#include "widgets/words.h"

#include "widgets/safe.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

void *allocate(size_t size)
{
    return checked(calloc(1, size ? size : 1));
}

void *extend(void *items, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0; /* The capacity is always a power of two. */
    return checked(is_full ? reallocarray(items, count ? 2 * count : 1, size) : items);
}

char *text_copy(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *text_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_replace(char **slot, char *text)
{
    free(*slot);
    *slot = text;
}

void text_append(char **slot, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *more = text_vformat(format, arguments);
    va_end(arguments);
    text_replace(slot, text_format("%s%s", text_or(*slot, ""), more));
    free(more);
}

bool text_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct phrase number(uint64_t count)
{
    if (count < 1000)
        return phrase("%" PRIu64, count);
    return phrase("%s,%03" PRIu64, number(count / 1000).text, count % 1000);
}

struct phrase counted(uint64_t count, const char *noun)
{
    return phrase("%s %s%s", number(count).text, noun, count == 1 ? "" : "s");
}

struct phrase duration(double seconds)
{
    long whole = (long)(seconds + 0.5);
    if (whole < 3600)
        return phrase("%ld:%02ld", whole / 60, whole % 60);
    return phrase("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
}

static bool needs_quotes(rs_text value)
{
    return value.length == 0 || value.bytes[0] == ' ' || value.bytes[value.length - 1] == ' ' ||
           (value.length == 4 && memcmp(value.bytes, "NULL", 4) == 0);
}

struct phrase shown(rs_text value)
{
    if (!value.bytes)
        return phrase("NULL");
    char text[sizeof(struct phrase) - 8] = "";
    size_t at = 0, length = 0;
    while (at < value.length && length + sizeof(struct safe_glyph) < sizeof text) {
        struct safe_glyph glyph;
        at += safe_next(&glyph, value.bytes + at, value.length - at);
        length += (size_t)snprintf(text + length, sizeof text - length, "%s", glyph.text);
    }
    const char *quote = needs_quotes(value) ? "\"" : "";
    return phrase("%s%s%s%s", quote, text, at < value.length ? "..." : "", quote);
}

struct phrase shell_word(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*word && !word[strspn(word, plain)])
        return phrase("%s", word);
    struct phrase inside = {""};
    for (const char *at = word; *at; at++)
        inside = *at == '\'' ? phrase("%s'\\''", inside.text) : phrase("%s%c", inside.text, *at);
    return phrase("'%s'", inside.text);
}

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

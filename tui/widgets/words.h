/* Text for people: formatted strings, counts and values. Allocation aborts when memory is gone. */
#ifndef WIDGETS_WORDS_H
#define WIDGETS_WORDS_H

#include <rowsmith/common.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array)             (sizeof(array) / sizeof((array)[0]))
#define FORMATS(format_, first_) __attribute__((format(printf, format_, first_)))

/* `size` zeroed bytes. */
void *allocate(size_t size) __attribute__((returns_nonnull));

/* Make room for one more item after the `count` in an array that only this function has sized. */
void *extend(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* These three give strings to free. A copy of NULL is NULL. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) FORMATS(1, 2) __attribute__((returns_nonnull));
char *text_vformat(const char *format, va_list arguments) FORMATS(1, 0)
    __attribute__((returns_nonnull));

/* Free *slot and put `text` there, taking it over. */
void text_replace(char **slot, char *text);

/* Add to *slot, which may be NULL. */
void text_append(char **slot, const char *format, ...) FORMATS(2, 3);

/* NULL equals only NULL. */
bool text_same(const char *a, const char *b);

static inline const char *text_or(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

/* What follows a path's last slash. */
const char *path_name(const char *path);

/* A short text that is returned by value, so `number(n).text` lasts until its statement ends. */
struct phrase {
    char text[1024];
};

struct phrase phrase(const char *format, ...) FORMATS(1, 2);

/* "1,234". */
struct phrase number(uint64_t count);

/* "1 row", "2 rows". */
struct phrase counted(uint64_t count, const char *noun);

/* "0:15", "1:02:03". */
struct phrase duration(double seconds);

/* A value, escaped. NULL is the bare word; text that is empty, padded or that word is quoted. */
struct phrase shown(rs_text value);

/* A word quoted for the shell. */
struct phrase shell_word(const char *word);

/* Milliseconds on a clock that never goes back. */
int64_t clock_ms(void);

#endif

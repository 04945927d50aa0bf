/* Make column names from field names, and judge how alike two names are. */
#include "advise/draft/names.h"

#include "base/buffer.h"
#include "base/text.h"
#include "value/unicode.h"

#include <rowsmith/advise.h>

enum { SHORTEST_STEM = 3 };

/* Short forms that are not simply the start of their word. */
static const struct {
    const char *brief, *full;
} short_forms[] = {
    {"no", "number"},    {"nr", "number"},       {"nbr", "number"},      {"qty", "quantity"},
    {"amt", "amount"},   {"dt", "date"},         {"cd", "code"},         {"nm", "name"},
    {"tel", "phone"},    {"telephone", "phone"}, {"dept", "department"}, {"mgr", "manager"},
    {"acct", "account"}, {"ccy", "currency"},    {"identifier", "id"},   {"zip", "postcode"},
};

static const char *const small_words[] = {"at", "on", "of", "is", "the", "date", NULL};
static const char *const key_words[] = {"id",  "key",  "code", "number", "symbol",
                                        "sku", "uuid", "ref",  NULL};

static bool is_among(const char *word, const char *const *list)
{
    while (*list && strcmp(*list, word) != 0)
        list++;
    return *list != NULL;
}

/* Beyond ASCII, all is taken for a letter but the blocks of punctuation and symbols. */
static bool is_word_character(int32_t c)
{
    static const int32_t others[][2] = {
        {0x80, 0xbf},     {0xd7, 0xd7},     {0xf7, 0xf7},     {0x2000, 0x2bff}, {0x3000, 0x3004},
        {0x3008, 0x3020}, {0xfe00, 0xff0f}, {0xff1a, 0xff20}, {0xfff0, 0xffff}, {0x1f000, 0x1ffff}};
    if (c < 0x80)
        return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    for (size_t i = 0; i < RS_COUNT(others); i++)
        if (c >= others[i][0] && c <= others[i][1])
            return false;
    return true;
}

bool rs_name_is_savable(rs_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        const unsigned char byte = (unsigned char)text.bytes[i];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r')
            return false;
    }
    return true;
}

const char *rs_name_plain(const char *text, rs_arena *arena)
{
    rs_text rest = rs_text_lower(arena, rs_text_trim(rs_text_of(text)));
    char *name = rs_arena_array(arena, rest.length + 2, 1);
    size_t length = 0;
    name[0] = '_';
    while (rest.length > 0) {
        const char *start = rest.bytes;
        if (is_word_character(rs_text_next(&rest)))
            while (start < rest.bytes)
                name[length++] = *start++;
        else
            name[length++] = '_';
    }
    return name;
}

char *rs_draft_name(const char *text)
{
    rs_arena arena = {0};
    char *name = rs_strdup(rs_name_plain(text, &arena));
    rs_arena_free(&arena);
    return name;
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* "customerID" and "IDNumber" each have two words. */
static bool starts_a_word(const char *name, size_t at)
{
    return at > 0 && is_upper(name[at]) &&
           (is_lower(name[at - 1]) || (is_upper(name[at - 1]) && is_lower(name[at + 1])));
}

static const char *in_full(const char *word)
{
    for (size_t i = 0; i < RS_COUNT(short_forms); i++)
        if (strcmp(word, short_forms[i].brief) == 0)
            return short_forms[i].full;
    return word;
}

rs_words rs_words_of(const char *name, rs_arena *arena)
{
    rs_buffer text = {0};
    for (size_t i = 0; name[i]; i++) {
        if (starts_a_word(name, i))
            rs_buffer_byte(&text, '_');
        rs_buffer_byte(&text, name[i]);
    }
    const char *rest = rs_name_plain(rs_buffer_string(&text), arena);
    rs_words words = {0};
    text.length = 0;
    for (rest += strspn(rest, "_"); *rest; rest += strspn(rest, "_")) {
        size_t length = strcspn(rest, "_");
        words.words = rs_arena_append(arena, words.words, words.count, sizeof *words.words);
        words.words[words.count++] = in_full(rs_arena_copy(arena, rest, length));
        rs_buffer_add(&text, rest, length);
        rest += length;
    }
    words.joined = rs_arena_strdup(arena, words.count > 0 ? rs_buffer_string(&text) : name);
    rs_buffer_free(&text);
    return words;
}

/* Equal, or one is the other's start: "emp", "hire". But "item1" is not "item12". */
static bool same_word(const char *a, const char *b)
{
    size_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    const char *more = a[at] ? a + at : b + at;
    return !*more || ((!a[at] || !b[at]) && at >= SHORTEST_STEM && !strpbrk(more, "0123456789"));
}

typedef struct {
    size_t shared, small, other;
} coverage;

static coverage cover(const rs_words *name, const rs_words *by)
{
    coverage found = {0};
    for (size_t i = 0; i < name->count; i++) {
        bool shared = false;
        for (size_t j = 0; !shared && j < by->count; j++)
            shared = same_word(name->words[i], by->words[j]);
        if (shared)
            found.shared++;
        else if (is_among(name->words[i], small_words))
            found.small++;
        else
            found.other++;
    }
    return found;
}

rs_likeness rs_words_compare(const rs_words *a, const rs_words *b)
{
    if (strcmp(a->joined, b->joined) == 0)
        return RS_NAMES_SAME;
    coverage of_a = cover(a, b);
    if (of_a.shared == 0)
        return RS_NAMES_UNLIKE;
    coverage of_b = cover(b, a);
    if (of_a.other > 0 && of_b.other > 0)
        return RS_NAMES_UNLIKE;
    if (of_a.other + of_b.other > 0)
        return of_a.other + of_b.other > 2 ? RS_NAMES_UNLIKE : RS_NAMES_OVERLAP;
    return of_a.small + of_b.small > 0 ? RS_NAMES_CLOSE : RS_NAMES_AKIN;
}

bool rs_words_suggest_key(const rs_words *name)
{
    return name->count > 0 && is_among(name->words[name->count - 1], key_words);
}

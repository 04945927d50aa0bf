/* Which characters a column can hold, and which texts it finds equal.
 *
 * Both are learnt from the server, a block of characters at a time. Under the usual collations a
 * text's weight is those of its characters in a row, so that keys can be matched in memory. */
#include "base/text.h"
#include "store/mysql/driver.h"

#include <fnmatch.h>

enum { BLOCK = 0x2000, PLANE = 0x10000, WEIGHED_PLANES = 3, SURROGATES = 0xd800, PRIVATE = 0xe000 };

typedef enum {
    UNKNOWN,     /* Letters may combine, or be compared on several levels. */
    BY_CODE,     /* No two characters are equal. */
    FIRST_PLANE, /* All characters beyond the first plane are equal to each other. */
    ALL_PLANES
} comparison;

struct rs_my_collation {
    rs_my_collation *next;
    const char *name, *character_set;
    comparison comparison;
    bool pads;        /* It ignores spaces at the end. */
    bool all_planes;  /* It holds characters beyond the first plane. */
    bool *lacks;      /* For each character of the first plane; NULL if it holds them all. */
    uint32_t weighed; /* How many characters have weights. */
    uint32_t *starts; /* Where in `weights` each one's starts, and the one before's ends. */
    const char *weights;
};

static comparison comparison_of(const char *name, bool is_mariadb)
{
    static const struct {
        const char *pattern;
        comparison how;
    } known[] = {
        {"*_bin", BY_CODE},
        {"utf8*_general_ci", FIRST_PLANE},
        {"utf8*_general_nopad_ci", FIRST_PLANE},
        {"utf8*_unicode_ci", FIRST_PLANE},
        {"utf8*_unicode_nopad_ci", FIRST_PLANE},
        {"latin?_general_c?", FIRST_PLANE},
        {"latin1_swedish_*ci", FIRST_PLANE},
        {"cp125?_general_c?", FIRST_PLANE},
        {"ascii_general_*ci", FIRST_PLANE},
    };
    for (size_t i = 0; i < RS_COUNT(known); i++)
        if (fnmatch(known[i].pattern, name, 0) == 0)
            return known[i].how;
    return !is_mariadb && strcmp(name, "utf8mb4_0900_ai_ci") == 0 ? ALL_PLANES : UNKNOWN;
}

/* A tab ends each character's weight, so it is weighed apart. */
static bool is_sent(uint32_t character)
{
    return character != '\t' && (character < SURROGATES || character >= PRIVATE);
}

static rs_status ask_about_block(rs_answer *out, rs_my *my, const char *sql, uint32_t first,
                                 uint32_t end, rs_error *err)
{
    rs_buffer text = {0}, query = {0};
    for (uint32_t character = first; character < end; character++) {
        if (is_sent(character)) {
            text.length += rs_utf8_encode(rs_buffer_room(&text, 4), character);
            rs_buffer_byte(&text, '\t');
        }
    }
    rs_buffer_text(&query, "SET @characters = ");
    rs_my_add_text(&query, rs_buffer_view(&text));
    rs_buffer_format(&query, "; %s", sql);
    const rs_status status =
        rs_my_ask(out, &my->base, rs_buffer_string(&query), NULL, &my->scratch, err);
    rs_buffer_free(&text);
    rs_buffer_free(&query);
    return status;
}

/* What the set lacks comes back as a question mark, or as some other character. */
static rs_status learn_characters(rs_my_collation *c, rs_my *my, rs_error *err)
{
    const char *sql =
        rs_arena_format(&my->scratch, "SELECT CONVERT(CONVERT(@characters USING %s) USING utf8mb4)",
                        c->character_set);
    c->lacks = rs_arena_array(&my->base.arena, PLANE, sizeof *c->lacks);
    rs_status status = RS_OK;
    for (uint32_t first = 0; status == RS_OK && first < PLANE; first += BLOCK) {
        rs_answer answer;
        status = ask_about_block(&answer, my, sql, first ? first : 1, first + BLOCK, err);
        rs_text back = rs_text_of(status == RS_OK ? answer.cells[0] : NULL);
        for (uint32_t character = first ? first : 1; back.length; character++) {
            if (is_sent(character)) {
                c->lacks[character] = rs_text_next(&back) != (int32_t)character;
                rs_text_next(&back);
            }
        }
    }
    return status;
}

static void add_from_hex(rs_buffer *out, const char *hex, size_t digits)
{
    for (size_t i = 0; i < digits; i += 2) {
        const int high = hex[i] - (hex[i] > '9' ? 'A' - 10 : '0');
        rs_buffer_byte(out, (char)(high << 4 | (hex[i + 1] - (hex[i + 1] > '9' ? 'A' - 10 : '0'))));
    }
}

/* False unless `hex` is a weight and then the `tab`'s for just these characters. */
static bool split_weights(rs_buffer *out, uint32_t *starts, uint32_t first, uint32_t end,
                          const char *hex, const char *tab)
{
    const size_t unit = strlen(tab);
    const char *const last = hex + strlen(hex);
    for (uint32_t character = first; character < end; character++) {
        if (character == '\t')
            add_from_hex(out, tab, unit);
        for (bool more = is_sent(character); more; hex += unit) {
            if (hex + unit > last)
                return false;
            more = memcmp(hex, tab, unit) != 0;
            add_from_hex(out, hex, more ? unit : 0);
        }
        starts[character + 1] = (uint32_t)out->length;
    }
    return hex == last;
}

static rs_status learn_weights(rs_my_collation *c, rs_my *my, const char *tab, rs_error *err)
{
    const char *sql = rs_arena_format(
        &my->scratch, "SELECT hex(weight_string(CONVERT(@characters USING %s) COLLATE %s))",
        c->character_set, c->name);
    c->weighed = c->comparison == ALL_PLANES ? WEIGHED_PLANES * PLANE : PLANE + 1;
    c->starts = rs_arena_array(&my->base.arena, c->weighed + 1, sizeof *c->starts);
    rs_buffer weights = {0};
    rs_status status = RS_OK;
    for (uint32_t first = 0; c->comparison != UNKNOWN && first < c->weighed; first += BLOCK) {
        const uint32_t end = (uint32_t)rs_min(first + BLOCK, c->weighed);
        rs_answer answer;
        status = ask_about_block(&answer, my, sql, first, end, err);
        if (status != RS_OK || !answer.cells[0] ||
            !split_weights(&weights, c->starts, first, end, answer.cells[0], tab))
            c->comparison = UNKNOWN;
    }
    c->weights = rs_arena_copy(&my->base.arena, rs_buffer_string(&weights), weights.length);
    rs_buffer_free(&weights);
    return status;
}

static rs_status learn(rs_my_collation *c, rs_my *my, rs_error *err)
{
    const char *set = c->character_set;
    const char *sql = rs_arena_format(&my->scratch,
                                      "SELECT CONVERT('a' USING %s) COLLATE %s = 'a ',"
                                      " hex(weight_string(CONVERT('\t' USING %s) COLLATE %s))",
                                      set, c->name, set, c->name);
    rs_answer answer;
    rs_status status = rs_my_ask(&answer, &my->base, sql, NULL, &my->scratch, err);
    if (status != RS_OK)
        return status;
    c->pads = rs_cell_is_true(answer.cells[0]);
    c->all_planes = strcmp(set, "utf8mb4") == 0 || strncmp(set, "utf16", strlen("utf16")) == 0 ||
                    strcmp(set, "utf32") == 0 || strcmp(set, "gb18030") == 0;
    if (strncmp(set, "utf", strlen("utf")) != 0)
        status = learn_characters(c, my, err);
    if (status == RS_OK && c->comparison >= FIRST_PLANE)
        status = learn_weights(c, my, answer.cells[1], err);
    return status;
}

rs_status rs_my_collation_find(const rs_my_collation **out, rs_my *my, const char *name,
                               rs_error *err)
{
    for (*out = my->collations; *out; *out = (*out)->next)
        if (strcmp((*out)->name, name) == 0)
            return RS_OK;
    rs_arena *arena = &my->base.arena;
    rs_my_collation *c = rs_arena_take(arena, sizeof *c);
    *c = (rs_my_collation){.next = my->collations,
                           .name = name,
                           .character_set = rs_arena_copy(arena, name, strcspn(name, "_")),
                           .comparison = comparison_of(name, my->is_mariadb)};
    const rs_status status = learn(c, my, err);
    if (status == RS_OK)
        *out = my->collations = c;
    rs_arena_reset(&my->scratch);
    return status;
}

static bool has(const rs_my_collation *c, int32_t character)
{
    return character >= PLANE ? c->all_planes
                              : character >= 0 && !(c->lacks && c->lacks[character]);
}

bool rs_my_collation_holds(const rs_my_collation *collation, rs_text text)
{
    while (text.length && (collation->lacks || !collation->all_planes))
        if (!has(collation, rs_text_next(&text)))
            return false;
    return true;
}

bool rs_my_collation_is_known(const rs_my_collation *collation)
{
    return collation->comparison != UNKNOWN;
}

bool rs_my_collation_is_exact(const rs_my_collation *collation)
{
    return collation->comparison == BY_CODE && !collation->pads;
}

static rs_text weight_of(const rs_my_collation *c, uint32_t character)
{
    return (rs_text){c->weights + c->starts[character],
                     c->starts[character + 1] - c->starts[character]};
}

/* Beyond the planes that are weighed, only tags and variation selectors have no weight. */
static bool is_ignored(uint32_t character)
{
    return character == 0xe0001 || (character >= 0xe0020 && character <= 0xe007f) ||
           (character >= 0xe0100 && character <= 0xe01ef);
}

static void add_weight(rs_buffer *out, const rs_my_collation *c, uint32_t character)
{
    if (character < c->weighed || c->comparison == FIRST_PLANE) {
        const rs_text weight = weight_of(c, (uint32_t)rs_min(character, c->weighed - 1));
        rs_buffer_add(out, weight.bytes, weight.length);
    } else if (!is_ignored(character)) {
        /* As the Unicode Collation Algorithm weighs a character that it does not list. */
        const uint32_t high = 0xfbc0 + (character >> 15), low = (character & 0x7fff) | 0x8000;
        rs_buffer_add(out, (char[]){(char)(high >> 8), (char)high, (char)(low >> 8), (char)low}, 4);
    }
}

/* The weights follow a byte that starts no packed value, and their length. */
static void add_weights(rs_buffer *out, const rs_my_collation *c, rs_text text)
{
    rs_buffer_add(out, "\xff....", 5);
    const size_t start = out->length;
    while (text.length) {
        const int32_t character = rs_text_next(&text);
        add_weight(out, c, character < 0 ? 0 : (uint32_t)character);
    }
    const rs_text space = weight_of(c, ' ');
    while (c->pads && out->length > start &&
           memcmp(out->bytes + out->length - space.length, space.bytes, space.length) == 0)
        out->length -= space.length;
    for (size_t i = 0; i < 4; i++)
        out->bytes[start - 1 - i] = (char)((out->length - start) >> 8 * i);
}

void rs_my_collation_key(rs_buffer *out, const rs_my_collation *collation, rs_text text)
{
    assert(collation->comparison != UNKNOWN);
    if (collation->comparison != BY_CODE && rs_my_collation_holds(collation, text)) {
        add_weights(out, collation, text);
        return;
    }
    while (collation->pads && text.length && text.bytes[text.length - 1] == ' ')
        text.length--;
    const rs_value value = rs_value_text(text.bytes, text.length);
    rs_value_pack(out, &value);
}

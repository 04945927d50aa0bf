/* Match the names that a job uses with those that a source has. */
#include "source/names.h"

#include "base/memory.h"
#include "base/text.h"
#include "value/unicode.h"

bool rs_field_alike(rs_text a, rs_text b)
{
    return rs_text_same_letters(rs_text_trim(a), rs_text_trim(b));
}

/* The search starts at `likely`, since most files of a source have the same columns. */
static size_t find_free(const rs_names *all, const bool *taken, const char *name, size_t likely,
                        bool (*fits)(rs_text, rs_text))
{
    for (size_t tried = 0; tried < all->count; tried++) {
        const size_t place = (likely + tried) % all->count;
        if (!taken[place] && fits(rs_text_of(all->names[place]), rs_text_of(name)))
            return place;
    }
    return all->count;
}

void rs_names_merge(size_t *places, rs_names *all, const char *const *names, size_t count,
                    rs_arena *arena)
{
    const size_t none = all->count;
    bool *taken = rs_alloc(none + 1, sizeof *taken);
    for (size_t i = 0; i < count; i++) {
        places[i] = find_free(all, taken, names[i], i, rs_text_equal);
        taken[places[i]] = true;
    }
    for (size_t i = 0; i < count; i++) {
        if (places[i] == none)
            places[i] = find_free(all, taken, names[i], i, rs_field_alike);
        taken[places[i]] = true;
    }
    free(taken);
    for (size_t i = 0; arena && i < count; i++) {
        if (places[i] != none)
            continue;
        all->names = rs_arena_append(arena, all->names, all->count, sizeof *all->names);
        places[i] = all->count++;
        all->names[places[i]] = names[i];
    }
}

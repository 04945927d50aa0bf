/* Pair fields with columns by their names, and where those do not decide it, by their values. */
#include "advise/draft/field_matching.h"

#include "advise/draft/names.h"
#include "advise/profile/catalog.h"
#include "advise/profile/profile.h"
#include "advise/profile/type_inference.h"
#include "base/text.h"
#include "engine/bind/schema_diff.h"
#include "source/header.h"

#include <stdio.h>

/* A score is an rs_likeness with bonuses. Shared values alone count for less than any likeness. */
enum { SHARED_VALUES = 1, SAME_SPELLING = 2, TOP_SCORE = RS_NAMES_SAME + SAME_SPELLING + 1 };
enum { DISTINCTIVE_BYTES = 4, DISTINCTIVE_VALUES = 3, MAX_REMOTE_NAME = 56 };

/* What to call the field when comparing names: a part's own value goes by the part's name. */
static const char *title_of(const rs_field_info *field)
{
    if (strcmp(field->name, ".") != 0)
        return field->name;
    if (!field->part)
        return "value";
    const char *slash = strrchr(field->part, '/');
    return slash ? slash + 1 : field->part;
}

bool rs_field_is_gap(const rs_field_info *field)
{
    return !field->filled && rs_header_lacks_name(field->name);
}

bool rs_field_is_usable(const rs_profile *profile, const rs_field_info *field, const char *part)
{
    if (!rs_field_is_in(field, part) || rs_field_is_gap(field) ||
        !rs_name_is_savable(rs_text_of(field->name)))
        return false;
    for (const rs_field_info *other = profile->fields;
         other < profile->fields + profile->field_count; other++)
        if (other != field && strcmp(other->name, field->name) == 0 && rs_field_is_in(other, part))
            return false;
    return true;
}

/* Short values agree by chance. */
bool rs_field_shares_values(const rs_profile *profile, const rs_field_info *field,
                            const rs_table_info *table, size_t column)
{
    size_t distinctive = 0, shared = 0;
    rs_text previous = {0};
    for (size_t row = 0; row < table->sample_rows; row++) {
        rs_text value = table->sample[row * table->column_count + column];
        if (value.length < DISTINCTIVE_BYTES || rs_text_equal(value, previous))
            continue;
        previous = value;
        distinctive++;
        shared += rs_profile_has_value(profile, field, value);
    }
    return shared >= DISTINCTIVE_VALUES && shared * 2 > distinctive;
}

bool rs_field_could_convert(const rs_field_info *field, const rs_column_info *column)
{
    rs_type type = rs_type_called(column->type);
    const rs_reading *reading = rs_reading_for(field, type);
    bool may_be_labels = type == RS_TYPE_INTEGER && column->parent_table && !field->more_values;
    return field->filled == 0 || may_be_labels || (reading && reading->fits * 2 > field->filled);
}

typedef struct {
    const rs_profile *profile;
    const rs_table_info *table;
    rs_field_matches field_matches;
    bool *taken;           /* By field: it is paired, or cannot be. */
    unsigned char *scores; /* By column, then field. */
} contest;

static unsigned char *score_at(const contest *game, size_t column, size_t field)
{
    return &game->scores[column * game->profile->field_count + field];
}

static unsigned score(const contest *game, size_t column, const rs_field_info *field,
                      rs_likeness likeness)
{
    const rs_column_info *info = &game->table->columns[column];
    if (info->computed || info->checksum)
        return 0;
    if (likeness == RS_NAMES_SAME)
        return likeness + (rs_name_alike(field->name, info->name) ? SAME_SPELLING : 0U) +
               (strcmp(field->name, info->name) == 0);
    if (info->automatic || !rs_field_could_convert(field, info))
        return 0;
    return likeness +
           (rs_field_shares_values(game->profile, field, game->table, column) ? SHARED_VALUES : 0U);
}

/* Whether another free field suits the column as well, or another free column the field. */
static bool is_tied(const contest *game, size_t column, size_t field)
{
    unsigned points = *score_at(game, column, field);
    for (size_t f = 0; f < game->profile->field_count; f++)
        if (f != field && !game->taken[f] && *score_at(game, column, f) >= points)
            return true;
    for (size_t c = 0; c < game->field_matches.count; c++)
        if (c != column && !game->field_matches.at[c].field && *score_at(game, c, field) >= points)
            return true;
    return false;
}

static void pair_best(contest *game, size_t column, unsigned points)
{
    rs_field_match *field_match = &game->field_matches.at[column];
    for (size_t f = 0; !field_match->field && f < game->profile->field_count; f++) {
        if (game->taken[f] || *score_at(game, column, f) != points ||
            (points < RS_NAMES_SAME && is_tied(game, column, f)))
            continue;
        game->taken[f] = true;
        field_match->field = &game->profile->fields[f];
        if (points < RS_NAMES_SAME)
            field_match->why = points == SHARED_VALUES
                                   ? "The column already holds the field's values."
                                   : "The names are alike.";
    }
}

rs_field_matches rs_match_fields(const rs_profile *profile, const char *part,
                                 const rs_table_info *table, rs_arena *arena)
{
    size_t fields = profile->field_count, columns = table->column_count;
    contest game = {
        .profile = profile,
        .table = table,
        .field_matches = {rs_arena_array(arena, columns, sizeof(rs_field_match)), columns},
        .taken = rs_arena_array(arena, fields, sizeof *game.taken),
        .scores = rs_arena_array(arena, columns * fields, 1)};
    rs_words *titles = rs_arena_array(arena, fields, sizeof *titles);
    for (size_t f = 0; f < fields; f++) {
        game.taken[f] = !rs_field_is_usable(profile, &profile->fields[f], part);
        titles[f] = rs_words_of(title_of(&profile->fields[f]), arena);
    }
    for (size_t c = 0; c < columns; c++) {
        game.field_matches.at[c] =
            (rs_field_match){.name = table->columns[c].name, .column = &table->columns[c]};
        rs_words name = rs_words_of(table->columns[c].name, arena);
        for (size_t f = 0; f < fields; f++)
            if (!game.taken[f])
                *score_at(&game, c, f) = (unsigned char)score(&game, c, &profile->fields[f],
                                                              rs_words_compare(&titles[f], &name));
    }
    for (unsigned points = TOP_SCORE; points > 0; points--)
        for (size_t c = 0; c < columns; c++)
            pair_best(&game, c, points);
    return game.field_matches;
}

static bool is_free(const char *name, rs_field_matches field_matches, const char *taken,
                    bool remote)
{
    static const char *const system_columns[] = {"ctid", "tableoid", "xmin",
                                                 "xmax", "cmin",     "cmax"};
    for (size_t i = 0; remote && i < RS_COUNT(system_columns); i++)
        if (strcmp(name, system_columns[i]) == 0)
            return false;
    for (size_t i = 0; i < field_matches.count; i++)
        if (strcmp(name, field_matches.at[i].name) == 0)
            return false;
    return strcmp(name, RS_USUAL_CHECKSUM_COLUMN) != 0 && !(taken && rs_name_alike(name, taken));
}

/* Cut the name, between two characters, to what a server keeps, with room for a number. */
static const char *shorten(const char *name, rs_arena *arena)
{
    size_t length = rs_min(strlen(name), MAX_REMOTE_NAME);
    while (((unsigned char)name[length] & 0xc0) == 0x80)
        length--;
    return rs_arena_copy(arena, name, length);
}

rs_field_matches rs_match_fields_to_new_columns(const rs_profile *profile, const char *part,
                                                const rs_catalog *catalog, const char *taken,
                                                rs_arena *arena)
{
    bool remote = rs_catalog_is_remote(catalog);
    rs_field_matches field_matches = {
        rs_arena_array(arena, profile->field_count, sizeof(rs_field_match)), 0};
    for (size_t f = 0; f < profile->field_count; f++) {
        const rs_field_info *field = &profile->fields[f];
        if (!rs_field_is_usable(profile, field, part))
            continue;
        const char *stem = rs_name_plain(title_of(field), arena);
        stem = remote ? shorten(stem, arena) : stem;
        const char *name = stem;
        for (unsigned number = 2; !is_free(name, field_matches, taken, remote); number++)
            name = rs_arena_format(arena, "%s_%u", stem, number);
        field_matches.at[field_matches.count++] = (rs_field_match){.name = name, .field = field};
    }
    return field_matches;
}

rs_field_match *rs_field_match_of(rs_field_matches field_matches, const rs_field_info *field)
{
    for (size_t i = 0; i < field_matches.count; i++)
        if (field_matches.at[i].field == field)
            return &field_matches.at[i];
    return NULL;
}

/* Of two tables that take as many fields, the likelier leaves fewer columns unfilled. */
static int likeliest_first(const void *left, const void *right)
{
    const rs_rank *a = left, *b = right;
    if (a->matched != b->matched)
        return a->matched > b->matched ? -1 : 1;
    if (a->matched > 0 && a->table->column_count != b->table->column_count)
        return a->table->column_count < b->table->column_count ? -1 : 1;
    return (a->table > b->table) - (a->table < b->table);
}

size_t rs_draft_rank(rs_rank *ranks, const rs_profile *profile, const rs_catalog *catalog)
{
    rs_arena arena = {0};
    size_t count = 0, fields = 0;
    while (fields < profile->field_count && !profile->fields[fields].part)
        fields++;
    for (size_t i = 0; i < catalog->table_count; i++) {
        if (catalog->tables[i].is_view)
            continue;
        rs_rank *rank = &ranks[count++];
        *rank = (rs_rank){.table = &catalog->tables[i], .reason = "no likely match"};
        rs_field_matches field_matches = rs_match_fields(profile, NULL, rank->table, &arena);
        for (size_t c = 0; c < field_matches.count; c++)
            rank->matched += field_matches.at[c].field != NULL;
        if (rank->matched > 0)
            snprintf(rank->reason, sizeof rank->reason,
                     "%zu of %zu source columns %s a likely match", rank->matched, fields,
                     rank->matched == 1 ? "has" : "have");
        rs_arena_reset(&arena);
    }
    rs_arena_free(&arena);
    if (count > 1)
        qsort(ranks, count, sizeof *ranks, likeliest_first);
    return count;
}

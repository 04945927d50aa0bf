/* Guess where a JSON file's records are, from its start. */
#include "source/json/guess.h"

#include "base/text.h"
#include "source/cell_kind.h"

enum { ENOUGH_BYTES = 4 << 20, LONG_LIST = 50 };

typedef struct rs_json_list list;

void rs_json_lists_add(rs_json_lists *lists, const rs_walk *walk, char first)
{
    if (first != '{' || walk->depth == 0 || !walk->frames[walk->depth - 1].is_array)
        return;
    rs_arena_reset(&lists->scratch);
    const char *path = rs_walk_path(walk, &lists->scratch);
    size_t at = 0;
    while (at < lists->count && strcmp(lists->lists[at].path, path) != 0)
        at++;
    if (at == RS_MAX_JSON_LISTS || !*path)
        return;
    if (at == lists->count) {
        lists->lists[lists->count++].path = rs_arena_strdup(&lists->arena, path);
        for (size_t i = 0; i < walk->depth; i++)
            lists->lists[at].depth += walk->frames[i].is_array;
    }
    lists->lists[at].count++;
}

static bool has_usual_name(const list *candidate)
{
    static const char *const usual[] = {"data",  "items",   "results",  "records", "rows",
                                        "value", "entries", "features", "hits",    "result"};
    for (size_t i = 0; i < RS_COUNT(usual); i++)
        if (rs_name_alike(strrchr(candidate->path, '/') + 1, usual[i]))
            return true;
    return false;
}

/* Of the lists that lie in no other, the longest; a usual name counts for more than length. */
static const list *likeliest(const rs_json_lists *lists)
{
    const list *best = NULL;
    size_t best_score = 0;
    for (const list *each = lists->lists; each < lists->lists + lists->count; each++) {
        const size_t score = each->count * (has_usual_name(each) ? LONG_LIST : 1);
        if (!best || each->depth < best->depth ||
            (each->depth == best->depth && score > best_score)) {
            best = each;
            best_score = score;
        }
    }
    return best;
}

const char *rs_json_lists_suggest(const rs_json_lists *lists, const char *typed)
{
    rs_nearest nearest = {.typed = typed};
    for (size_t i = 0; i < lists->count; i++)
        rs_nearest_offer(&nearest, lists->lists[i].path);
    const list *best = likeliest(lists);
    return nearest.best ? nearest.best : best ? best->path : NULL;
}

void rs_json_lists_free(rs_json_lists *lists)
{
    rs_arena_free(&lists->arena);
    rs_arena_free(&lists->scratch);
}

/* What the outermost object has beside its lists. */
typedef struct {
    size_t scalars; /* Not counting those that describe a response or a page. */
    size_t objects;
    bool has_id, has_number;
} own_values;

static void count_member(own_values *own, rs_text name, char first)
{
    static const char paging[] =
        " count total page pages limit offset next previous status success ";
    own->objects += first == '{';
    if (first == '{' || first == '[' || rs_text_has_word(name, paging))
        return;
    own->scalars++;
    own->has_id |= rs_text_alike(name, rs_text_of("id"));
    own->has_number |= rs_text_has_word(name, " id no nr number ");
}

/* An order with its lines is a record: it has an ID, or more to say than its list has items. */
static bool is_wrapped(const list *best, own_values own)
{
    if (best->count < LONG_LIST && (own.has_id || (own.has_number && !has_usual_name(best))))
        return false;
    return has_usual_name(best) || best->count > own.scalars;
}

/* False if the file is anything but one object. */
static bool survey(rs_json_lists *lists, own_values *own, rs_walk *walk)
{
    rs_error met_again_later;
    char first;
    for (bool begun = false; rs_walk_next(&first, walk, &met_again_later) == RS_OK; begun = true) {
        if (walk->depth == 0 && (begun || first != '{'))
            return false;
        if (walk->depth == 1)
            count_member(own, rs_buffer_view(&walk->frames[0].name), first);
        rs_json_lists_add(lists, walk, first);
        if (walk->at.offset > ENOUGH_BYTES || rs_walk_enter(walk, &met_again_later) != RS_OK)
            break;
    }
    return true;
}

/* Beside a list with a usual name, the others are links, errors and the like. */
static const char *doubt_about(const list *best, const rs_json_lists *lists, rs_arena *arena)
{
    for (const list *each = lists->lists; each < lists->lists + lists->count; each++)
        if (each != best && each->depth == best->depth && !has_usual_name(best))
            return rs_arena_format(arena, RS_OTHER_RECORDS, best->path, each->path);
    return NULL;
}

void rs_json_guess_record(rs_reader *reader)
{
    rs_walk walk = {.reader = reader, .at = reader->input.start};
    rs_json_lists lists = {0};
    own_values own = {0};
    rs_layout *layout = &reader->layout;
    const bool is_one_object = survey(&lists, &own, &walk);
    const list *best = is_one_object ? likeliest(&lists) : NULL;
    if (best && is_wrapped(best, own)) {
        layout->record = rs_arena_strdup(reader->arena, best->path);
        layout->doubt = doubt_about(best, &lists, reader->arena);
    } else if (is_one_object && own.objects > 1 && !own.scalars) {
        layout->doubt = "The file is one object, and is read as one row. If its members are the "
                        "records or the columns, export it as an array of records.";
    }
    rs_json_lists_free(&lists);
    rs_walk_free(&walk);
}

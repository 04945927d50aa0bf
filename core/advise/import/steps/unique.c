/* Sorts and the steps that drop repeated rows. A job reads in source order, so a sort can only be
 * dropped, and only if it does not choose among the rows of a key. */
#include "advise/import/ktr.h"

/* Those that can tell one row from another. With none listed, the whole row counts. */
static rs_ktr_fields listed_keys(rs_ktr *ktr, const xmlNode *step)
{
    rs_ktr_fields keys = {0};
    const xmlNode *first = rs_ktr_find(step, "fields/field");
    if (!first && ktr->has_unknown_fields)
        rs_ktr_refuse(ktr, "only the database knows which fields it compares; name them");
    for (size_t i = 0; !first && i < ktr->fields.count; i++)
        if (!ktr->fields.items[i].constant)
            rs_ktr_append(ktr, &keys, rs_ktr_use(ktr, ktr->fields.items[i].name));
    for (const xmlNode *node = first; node; node = rs_ktr_next(node)) {
        const rs_ktr_field key = rs_ktr_use(ktr, rs_ktr_text(ktr, node, "name"));
        if (!key.constant)
            rs_ktr_append(ktr, &keys, key);
    }
    return keys;
}

static const rs_ktr_field *first_outside(const rs_ktr_fields *some, const rs_ktr_fields *all)
{
    for (size_t i = 0; i < some->count; i++)
        if (!rs_ktr_contains(all, &some->items[i]))
            return &some->items[i];
    return NULL;
}

static void check_case(rs_ktr *ktr, const xmlNode *step)
{
    for (const xmlNode *node = rs_ktr_find(step, "fields/field"); node; node = rs_ktr_next(node)) {
        const rs_ktr_field key = rs_ktr_field_called(ktr, rs_ktr_text(ktr, node, "name"));
        const bool any_case = rs_ktr_yes(ktr, node, "case_insensitive") ||
                              rs_ktr_is(ktr, node, "case_sensitive", "N");
        const bool one_case =
            strncmp(key.formula, "UPPER(", 6) == 0 || strncmp(key.formula, "LOWER(", 6) == 0;
        if (any_case && !one_case && (key.type == RS_TYPE_TEXT || key.type == RS_TYPE_AUTO))
            rs_ktr_refuse(ktr, "it compares \"%s\" in any letter case", key.name);
    }
}

void rs_ktr_unique_hashed(rs_ktr *ktr, const xmlNode *step)
{
    if (ktr->unique)
        rs_ktr_refuse(ktr, "a job drops repeated rows once, and \"%s\" already does",
                      ktr->unique->name);
    if (rs_ktr_number(ktr, step, "copies") > 1)
        rs_ktr_refuse(ktr, "each of its copies sees only some rows");
    check_case(ktr, step);
    ktr->unique = ktr->step;
    ktr->keys = listed_keys(ktr, step);
    const rs_ktr_field *chooser = first_outside(&ktr->sort_keys, &ktr->keys);
    if (chooser && !ktr->sort->refusal)
        ktr->sort->refusal =
            rs_ktr_format(ktr, "its order of \"%s\" decides which row \"%s\" keeps", chooser->name,
                          ktr->step->name);
    if (rs_ktr_yes(ktr, step, "reject_duplicate_row"))
        rs_ktr_note(ktr, "repeated rows are counted as superseded, not rejected");
}

void rs_ktr_unique_sorted(rs_ktr *ktr, const xmlNode *step)
{
    if (rs_ktr_yes(ktr, step, "count_rows"))
        rs_ktr_refuse(ktr, "it counts the rows of each key (count_rows)");
    rs_ktr_unique_hashed(ktr, step);
    if (first_outside(&ktr->keys, &ktr->sort_keys))
        rs_ktr_note(ktr, "repeated rows are dropped even where they are not neighbours");
}

void rs_ktr_sort(rs_ktr *ktr, const xmlNode *step)
{
    if (rs_ktr_yes(ktr, step, "unique_rows"))
        rs_ktr_unique_hashed(ktr, step);
    /* An earlier sort still orders the rows that this one finds equal. */
    const rs_ktr_fields keys = listed_keys(ktr, step);
    for (size_t i = 0; i < keys.count; i++)
        rs_ktr_append(ktr, &ktr->sort_keys, keys.items[i]);
    ktr->sort = ktr->step;
}

static bool are_match_keys(const rs_ktr *ktr, const rs_ktr_fields *keys)
{
    return !first_outside(keys, &ktr->match_keys) && !first_outside(&ktr->match_keys, keys);
}

static void add_unique(rs_ktr *ktr)
{
    rs_element *unique = rs_element_add(rs_job_root(ktr->job), "unique");
    rs_ktr_set(ktr, unique, "keep", "first");
    rs_ktr_note(ktr, "rows whose key fields are all NULL do not count as repeats of each other");
    if (ktr->keys.count == 0)
        rs_ktr_refuse(ktr, "it compares no field of the source");
    if (are_match_keys(ktr, &ktr->keys))
        return;
    for (size_t i = 0; i < ktr->keys.count; i++) {
        const rs_ktr_field *key = &ktr->keys.items[i];
        if (!key->source)
            rs_ktr_refuse(ktr, "\"%s\" is computed, and its fields are not the table's keys",
                          key->name);
        else if (key->type != RS_TYPE_TEXT && key->type != RS_TYPE_AUTO)
            rs_ktr_note(ktr, "\"%s\" is compared as the source spells it", key->name);
        rs_ktr_set(ktr, rs_element_add(unique, "key"), "field", key->source);
    }
}

void rs_ktr_finish_unique(rs_ktr *ktr)
{
    if ((ktr->step = ktr->unique))
        add_unique(ktr);
    if (!(ktr->step = ktr->sort))
        return;
    const bool matches =
        rs_element_child(rs_element_child(rs_job_root(ktr->job), "target"), "match");
    const bool one_a_key = ktr->unique && !first_outside(&ktr->keys, &ktr->match_keys);
    const bool chooses = matches && !one_a_key && first_outside(&ktr->sort_keys, &ktr->match_keys);
    rs_ktr_note(ktr, "dropped, so rows are written in source order%s",
                chooses ? "; if a key repeats, another of its rows may now win" : "");
}

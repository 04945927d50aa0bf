/* Choose how one field is converted for its column. No choice may lose what the source says. */
#include "advise/draft/draft_edit.h"
#include "advise/draft/names.h"
#include "advise/profile/catalog.h"
#include "advise/profile/profile.h"
#include "advise/profile/type_inference.h"
#include "base/text.h"
#include "value/unicode.h"

#include <inttypes.h>
#include <rowsmith/propose.h>

enum { MAX_INVENTED_LABELS = 20 };

typedef struct {
    rs_draft_edit *edit;
    rs_element *map;
    const rs_field_match *field_match;
    const rs_field_info *field;
    const rs_type_counts *evidence;
} choice;

static void set(const choice *self, const char *setting, const char *value)
{
    rs_draft_edit_set(self->edit, self->map, setting, value);
}

/* Whole numbers show no marks, so they take the file's: 350 today may be 12.000 tomorrow. */
static rs_notation notation_of(const choice *self, const rs_reading *reading)
{
    const rs_number_count *plain = &self->evidence->numbers[RS_POINT];
    if (!reading->decimal && !reading->grouping && plain->whole == plain->fits)
        return *rs_profile_notation(self->edit->options->profile);
    return (rs_notation){.decimal = reading->decimal, .grouping = reading->grouping};
}

static void set_formats(const choice *self, const rs_reading *reading)
{
    static const char *const negatives[] = {
        [RS_NEGATIVE_TRAILING] = "trailing", [RS_NEGATIVE_BRACKETS] = "brackets"};
    const bool is_number = rs_type_is_number(rs_type_called(reading->type));
    const rs_notation notation = is_number ? notation_of(self, reading) : (rs_notation){0};
    set(self, "format", reading->format);
    set(self, "decimal", notation.decimal);
    set(self, "grouping", notation.grouping);
    set(self, "currency", is_number ? self->evidence->currency : NULL);
    set(self, "negative", is_number ? negatives[self->evidence->negative] : NULL);
}

static bool has_formats(const rs_reading *reading)
{
    return reading->format || reading->decimal || reading->grouping;
}

/* Say what the conversion does to values, beyond changing how they are written. */
static void note_changes(const choice *self)
{
    rs_draft_edit *edit = self->edit;
    const char *stated = rs_element_get(self->map, "type");
    const rs_column_info *column = self->field_match->column;
    const rs_type type = rs_type_called(stated ? stated : column ? column->type : "text");
    if (self->evidence->guarded)
        rs_draft_edit_note(edit, RS_NOTE_GUESS, self->field_match,
                           "A value written like =\"007\" is read as 007.");
    if (rs_element_get(self->map, "currency"))
        rs_draft_edit_note(edit, RS_NOTE_GUESS, self->field_match, "The sign %s is dropped.",
                           self->evidence->currency);
    if (rs_element_get(self->map, "negative"))
        rs_draft_edit_note(edit, RS_NOTE_GUESS, self->field_match, "A number %s is negative.",
                           self->evidence->negative == RS_NEGATIVE_BRACKETS
                               ? "in brackets"
                               : "with a minus after it");
    const rs_type_counts *counts = self->evidence;
    if (counts->shortened && counts->shortened + counts->numbers[RS_POINT].whole >= counts->values)
        rs_draft_edit_note(
            edit, RS_NOTE_WARNING, self->field_match,
            "Values like 1.23457E+12 may be long numbers whose last digits a spreadsheet "
            "has dropped. If so, export them again as text.");
    if (type == RS_TYPE_DATETIME && self->evidence->moved)
        rs_draft_edit_note(edit, RS_NOTE_GUESS, self->field_match,
                           "Its times have offsets, and are stored in UTC.");
}

static void note(const choice *self, rs_note_kind kind, const char *text)
{
    const char *why = self->field_match->why;
    rs_draft_edit_note(self->edit, why && kind == RS_NOTE_REASON ? RS_NOTE_GUESS : kind,
                       self->field_match, "%s%s%s", why ? why : "", why ? " " : "", text);
}

static void note_kept_as_text(const choice *self, rs_note_kind kind, const char *reason)
{
    note(self, kind, rs_arena_format(&self->edit->arena, "%s It is kept as text.", reason));
}

static bool lacks_century(const rs_reading *reading)
{
    return reading->format && strstr(reading->format, "%y");
}

static bool has_value(const choice *self, const char *value)
{
    return rs_profile_has_value(self->edit->options->profile, self->field, rs_text_of(value));
}

/* Whether 3.10 comes with 3.1 or 3.9, as versions and sections do, and no 3.05 shows a fraction. */
static bool counts_past_nine(const choice *self)
{
    rs_arena *arena = &self->edit->arena;
    bool found = false;
    for (size_t i = 0; i < self->field->value_count; i++) {
        const char *value = self->field->values[i].value.bytes, *point = strchr(value, '.');
        if (point && ((point[1] == '0' && point[2]) || strlen(point) > strlen(".10")))
            return false;
        if (!point || strcmp(point, ".10") != 0)
            continue;
        const int whole = (int)(point - value);
        found |= has_value(self, rs_arena_format(arena, "%.*s.1", whole, value)) ||
                 has_value(self, rs_arena_format(arena, "%.*s.9", whole, value));
    }
    return found;
}

/* Why a field whose values all fit as numbers may be something else; or NULL. */
static const char *doubt_numbers(const choice *self)
{
    const rs_type_counts *evidence = self->evidence;
    if (evidence->currency)
        return NULL;
    if (evidence->negative == RS_NEGATIVE_BRACKETS)
        return "Brackets may or may not make its numbers negative.";
    if (evidence->negative == RS_NEGATIVE_TRAILING && !evidence->trailing_after_mark)
        return "A dash after its numbers may or may not be a minus.";
    return counts_past_nine(self) ? "As numbers, 1.1 and 1.10 would be the same." : NULL;
}

/* How the type could make one key of two; or NULL. */
static const char *doubt_key(const choice *self, rs_type type)
{
    if (type == RS_TYPE_REAL || type == RS_TYPE_DECIMAL)
        return "As numbers, 1.1 and 1.10 would be one key.";
    if (type == RS_TYPE_BOOLEAN)
        return "As true and false, Y and T would be one key.";
    if (type == RS_TYPE_INTEGER && self->evidence->not_plain_integer)
        return "As numbers, 1,000 and 1000 would be one key.";
    return NULL;
}

static void choose_for_new_column(const choice *self)
{
    const rs_field_info *field = self->field;
    const rs_reading *best = &field->readings[0];
    rs_type type = rs_type_called(best->type);
    bool is_fraction = type == RS_TYPE_REAL || type == RS_TYPE_DECIMAL;
    const char *doubt = rs_type_is_number(type) ? doubt_numbers(self) : NULL;
    const char *merges = self->field_match->is_key ? doubt_key(self, type) : NULL;
    if (self->evidence->guarded) {
        note_kept_as_text(self, RS_NOTE_REASON, "Its values are guarded against being converted.");
    } else if (field->ambiguous) {
        note_kept_as_text(self, RS_NOTE_ASK_FORMAT, field->evidence);
    } else if (best->fits < field->filled) {
        note_kept_as_text(self, RS_NOTE_GUESS, field->evidence);
    } else if (lacks_century(best)) {
        note_kept_as_text(self, RS_NOTE_GUESS, "Its dates have no century.");
    } else if (merges) {
        note_kept_as_text(self, RS_NOTE_REASON, merges);
    } else if (doubt) {
        note_kept_as_text(self, RS_NOTE_GUESS, doubt);
    } else {
        /* SQLite can keep an exact decimal only as text, which neither sorts nor sums. */
        if (is_fraction && rs_catalog_is_remote(self->edit->options->catalog))
            type = RS_TYPE_DECIMAL;
        set(self, "type", type == RS_TYPE_TEXT ? NULL : rs_type_name(type));
        set_formats(self, best);
        note(self, has_formats(best) ? RS_NOTE_GUESS : RS_NOTE_REASON, field->evidence);
    }
}

static rs_text sampled(const rs_table_info *table, size_t row, size_t column)
{
    return table->sample[row * table->column_count + column];
}

/* Whether each value that the column is known to hold is a date as a run would write it. */
static bool holds_only_dates(const choice *self, rs_type type)
{
    const rs_table_info *table = self->edit->existing;
    size_t column = (size_t)(self->field_match->column - table->columns);
    for (size_t row = 0; row < table->sample_rows; row++) {
        rs_text stored = sampled(table, row, column);
        rs_value value = rs_value_text(stored.bytes, stored.length);
        rs_reject_reason reason = {0};
        if (stored.bytes && !(rs_convert(&value, &value, &(rs_conversion){.type = type},
                                         &self->edit->arena, &reason) &&
                              rs_text_equal(rs_value_bytes(&value), stored)))
            return false;
    }
    return true;
}

/* SQLite has no type for dates, so a text column may well be meant for them. */
static void choose_for_text_column(const choice *self)
{
    const rs_reading *best = &self->field->readings[0];
    rs_type type = rs_type_called(best->type);
    bool is_date = type == RS_TYPE_DATE || type == RS_TYPE_DATETIME;
    bool has_date_types = rs_catalog_is_remote(self->edit->options->catalog);
    if (!is_date || has_date_types || lacks_century(best) || !holds_only_dates(self, type)) {
        note(self, RS_NOTE_REASON, "The column takes text as it is.");
    } else if (self->field->ambiguous) {
        note_kept_as_text(self, RS_NOTE_ASK_FORMAT, self->field->evidence);
    } else {
        set(self, "type", best->type);
        set_formats(self, best);
        note(self, RS_NOTE_GUESS, self->field->evidence);
    }
}

static bool same_label(rs_text a, rs_text b)
{
    return a.bytes && b.bytes && rs_text_same_letters(rs_text_trim(a), rs_text_trim(b));
}

/* How many of the field's rows have a value that the code table has in `column`. */
static uint64_t rows_found(const rs_field_info *field, const rs_table_info *codes, size_t column)
{
    uint64_t found = 0;
    for (size_t i = 0; i < field->value_count; i++) {
        size_t row = 0;
        while (row < codes->sample_rows &&
               !same_label(field->values[i].value, sampled(codes, row, column)))
            row++;
        found += row < codes->sample_rows ? field->values[i].rows : 0;
    }
    return found;
}

/* False, adding nothing, if the label is blank, cannot be saved, or is there already. */
static bool add_label(const choice *self, rs_text label, rs_text value)
{
    rs_arena *arena = &self->edit->arena;
    label = label.bytes ? rs_text_trim(label) : label;
    if (label.length == 0 || !value.bytes || !rs_name_is_savable(label))
        return false;
    for (const rs_element *other = rs_element_child(self->map, "option"); other;
         other = rs_element_next(other, "option"))
        if (same_label(label, rs_text_of(rs_element_get(other, "label"))))
            return false;
    rs_element *option = rs_element_add(self->map, "option");
    rs_draft_edit_set(self->edit, option, "label", rs_arena_copy(arena, label.bytes, label.length));
    rs_draft_edit_set(self->edit, option, "value", rs_arena_copy(arena, value.bytes, value.length));
    return true;
}

/* Where the column points at a small table, the field may hold that table's names for its keys. */
static bool copy_labels(const choice *self)
{
    const rs_catalog *catalog = self->edit->options->catalog;
    const rs_column_info *column = self->field_match->column;
    const rs_table_info *codes = rs_catalog_table(catalog, column->parent_table);
    if (!codes || codes == self->edit->existing ||
        !rs_catalog_properties(catalog, codes)->sample_is_whole)
        return false;
    size_t key = rs_table_info_find(codes, column->parent_column), labels = key;
    if (key == RS_NO_COLUMN)
        return false;
    uint64_t most = rs_max(rows_found(self->field, codes, key), self->field->filled / 2);
    for (size_t i = 0; i < codes->column_count; i++) {
        uint64_t found = rows_found(self->field, codes, i);
        labels = found > most ? i : labels;
        most = rs_max(most, found);
    }
    if (labels == key)
        return false;
    set(self, "type", rs_type_name(RS_TYPE_ENUM));
    size_t count = 0;
    for (size_t row = 0; row < codes->sample_rows; row++)
        count += add_label(self, sampled(codes, row, labels), sampled(codes, row, key));
    note(self, most < self->field->filled ? RS_NOTE_GUESS : RS_NOTE_REASON,
         rs_arena_format(&self->edit->arena,
                         "%zu labels are copied from table %s; %" PRIu64 " of %" PRIu64
                         " values are among them.",
                         count, codes->name, most, self->field->filled));
    return true;
}

/* Where another table numbers the field's words, invented numbers would contradict it. */
static bool borrow_labels(const choice *self)
{
    const rs_catalog *catalog = self->edit->options->catalog;
    rs_lookup lookup;
    if (!rs_lookup_guess(&lookup, catalog, self->edit->existing, self->field_match->column,
                         self->field))
        return false;
    const rs_table_info *codes = rs_catalog_table(catalog, lookup.table);
    const size_t labels = rs_table_info_find(codes, lookup.search);
    const size_t key = rs_table_info_find(codes, lookup.result);
    for (size_t row = 0; row < codes->sample_rows; row++)
        add_label(self, sampled(codes, row, labels), sampled(codes, row, key));
    note(self, RS_NOTE_GUESS,
         rs_arena_format(&self->edit->arena,
                         "The labels are copied from table %s, which has these words.",
                         codes->name));
    return true;
}

/* A few words that repeat, bound for an integer column with no codes of its own yet. */
static bool invent_labels(const choice *self)
{
    const rs_field_info *field = self->field;
    if (self->evidence->guarded || field->more_values || field->value_count > MAX_INVENTED_LABELS ||
        field->value_count == field->filled || self->field_match->column->parent_table ||
        self->edit->existing->rows > 0)
        return false;
    set(self, "type", rs_type_name(RS_TYPE_ENUM));
    if (borrow_labels(self))
        return true;
    for (size_t i = 0, count = 0; i < field->value_count; i++)
        count += add_label(self, field->values[i].value,
                           rs_text_of(rs_arena_format(&self->edit->arena, "%zu", count)));
    note(self, RS_NOTE_GUESS, "The labels are the values seen, numbered from the commonest.");
    return true;
}

static bool choose_for_words(const choice *self)
{
    if (rs_type_called(self->field->readings[0].type) != RS_TYPE_BOOLEAN)
        return invent_labels(self);
    set(self, "type", rs_type_name(RS_TYPE_BOOLEAN));
    note(self, RS_NOTE_GUESS, "Its values are true or false, and are stored as 1 or 0.");
    return true;
}

static bool has_rival(const rs_field_info *field, const rs_reading *reading)
{
    return field->ambiguous && (reading == &field->readings[0] || reading == &field->readings[1]);
}

/* Say how the column's type suits a field that looks like something else. */
static void note_other_reading(const choice *self, rs_type type, const rs_reading *reading)
{
    const rs_field_info *field = self->field;
    rs_arena *arena = &self->edit->arena;
    uint64_t misfits = field->filled - (reading ? reading->fits : 0);
    if (type == RS_TYPE_ATTACH && !reading)
        note(self, RS_NOTE_WARNING, "Text needs a format to become bytes: base64, hex or file.");
    else if (!reading || misfits > 0)
        note(self, RS_NOTE_WARNING,
             rs_arena_format(arena, "%" PRIu64 " of %" PRIu64 " values do not look like %s.",
                             misfits, field->filled, self->field_match->column->declared));
    else if (rs_type_is_number(type) && rs_type_called(field->readings[0].type) == RS_TYPE_TEXT)
        note(self, RS_NOTE_WARNING, field->evidence);
    else
        note(self, has_formats(reading) ? RS_NOTE_GUESS : RS_NOTE_REASON,
             rs_arena_format(arena, "Every value fits %s.", reading->label));
}

static void choose_for_typed_column(const choice *self, rs_type type)
{
    const rs_field_info *field = self->field;
    const rs_reading *reading = rs_reading_for(field, type);
    if (field->filled == 0 && rs_type_is_number(type))
        set_formats(self, &(rs_reading){.type = rs_type_name(type)});
    if (field->filled == 0 || has_rival(field, reading)) {
        note(self, field->filled == 0 ? RS_NOTE_REASON : RS_NOTE_ASK_FORMAT, field->evidence);
        return;
    }
    if (!reading && type == RS_TYPE_INTEGER && choose_for_words(self))
        return;
    if (reading)
        set_formats(self, reading);
    if (!reading || reading != &field->readings[0])
        note_other_reading(self, type, reading);
    else if (reading->fits < field->filled || has_formats(reading))
        note(self, RS_NOTE_GUESS, field->evidence);
    else
        note(self, RS_NOTE_REASON, field->evidence);
}

static void choose_for_existing_column(const choice *self)
{
    if (copy_labels(self))
        return;
    rs_type type = rs_type_called(self->field_match->column->type);
    if (type == RS_TYPE_TEXT)
        choose_for_text_column(self);
    else
        choose_for_typed_column(self, type);
}

void rs_draft_edit_map(rs_draft_edit *edit, rs_element *map, const rs_field_match *field_match)
{
    const choice self = {edit, map, field_match, field_match->field,
                         rs_profile_evidence(edit->options->profile, field_match->field)};
    set(&self, "from", field_match->field->name);
    set(&self, "to", field_match->name);
    set(&self, "guarded", self.evidence->guarded ? "yes" : NULL);
    if (field_match->column)
        choose_for_existing_column(&self);
    else
        choose_for_new_column(&self);
    note_changes(&self);
}

rs_status rs_draft_reading(rs_element *map, const rs_profile *profile, const rs_field_info *field,
                           const rs_reading *reading, rs_error *err)
{
    rs_draft_edit edit = {.options = &(rs_draft_options){.profile = profile}, .err = err};
    const choice self = {&edit, map, NULL, field, rs_profile_evidence(profile, field)};
    set(&self, "type", reading->type);
    set_formats(&self, reading);
    return edit.status;
}

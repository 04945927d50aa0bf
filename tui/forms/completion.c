/* The choices that complete what is being typed. */
#include "forms/completion.h"

#include "model/call_site.h"
#include "model/job_tree.h"
#include "model/metadata.h"

#include <ctype.h>
#include <fnmatch.h>

enum { FEWEST_ESTIMATED = 2000 }; /* Rows of a SQLite table. */

static bool is_named(const char *path, const char *pattern)
{
    return fnmatch(pattern, path_name(path), FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

bool looks_like_source(const char *path)
{
    return rs_name_is_source(path) || is_named(path, "*.@(ktr|hpl)");
}

bool looks_like_database(const char *path)
{
    return is_named(path, "*.@(db|db3|sqlite|sqlite3)");
}

struct phrase field_samples(const rs_field_info *field)
{
    struct phrase samples = {""};
    for (size_t i = 0; i < field->value_count && i < 4; i++)
        samples = phrase("%s%s%s", samples.text, i ? ", " : "", shown(field->values[i].value).text);
    return samples;
}

/* The field of the nearest column before `column` that has one, or NULL. */
static const rs_field_info *previous_field(const struct metadata *metadata, const rs_element *table,
                                           const char *column)
{
    const rs_table_info *info = metadata_table(metadata, table);
    const rs_column_info *at = column ? table_info_column(info, column) : NULL;
    const rs_field_info *field = NULL;
    while (at && at > info->columns && !field)
        field =
            metadata_field(metadata, table, rs_element_get(table_map(table, (--at)->name), "from"));
    return field;
}

static void offer_derives(const rs_job *job, struct picker *picker, const char *mark)
{
    const rs_element *derive = rs_element_child(rs_job_root(job), "derive");
    for (; derive; derive = rs_element_next(derive, "derive"))
        if (rs_element_get(derive, "name"))
            picker_offer(picker, quoted_name(rs_element_get(derive, "name"), mark).text, NULL,
                         phrase("= %s", text_or(rs_element_get(derive, RS_CONTENT), "")).text);
}

/* By field, the column that it fills, or NULL. Free the array. */
static const char **columns_filled(const struct metadata *metadata, const rs_element *table)
{
    const rs_profile *profile = metadata->profile;
    const char **columns = allocate((profile->field_count + 1) * sizeof *columns);
    for (const rs_element *map = rs_element_child(table, "map"); map;
         map = rs_element_next(map, "map")) {
        const rs_field_info *field = metadata_field(metadata, table, rs_element_get(map, "from"));
        if (field)
            columns[field - profile->fields] = rs_element_get(map, "to");
    }
    return columns;
}

void completion_add_fields(const struct app *app, struct picker *picker, const rs_element *table,
                           const char *column)
{
    const rs_profile *profile = app->metadata->profile;
    if (!profile)
        return;
    const rs_field_info *previous = previous_field(app->metadata, table, column);
    size_t first = previous ? (size_t)(previous - profile->fields) + 1 : 0;
    const char **filled = columns_filled(app->metadata, table);
    for (size_t i = 0; i < profile->field_count; i++) {
        size_t at = (first + i) % profile->field_count;
        const rs_field_info *field = &profile->fields[at];
        if (!filled[at] && field_is_within(field, table))
            picker_offer(picker, field->name, NULL, field_samples(field).text);
    }
    offer_derives(app->open_job->job, picker, "");
    for (size_t i = 0; i < profile->field_count; i++)
        if (filled[i])
            picker_offer(
                picker, profile->fields[i].name, NULL,
                phrase("(fills %s) %s", filled[i], field_samples(&profile->fields[i]).text).text);
    free(filled);
}

static bool is_offered(const struct picker *picker, const char *value)
{
    for (size_t i = 0; i < picker->count; i++)
        if (text_same(picker->choices[i].value, value))
            return true;
    return false;
}

void completion_add_typed_field(struct picker *picker)
{
    size_t cursor = picker->list.cursor;
    if (!*picker->entry.text || is_offered(picker, picker->entry.text))
        return;
    picker_add(picker, picker->entry.text, NULL, "as typed");
    if (picker->touched)
        picker->list.cursor = cursor;
}

/* A group of fields may repeat in a later file, even if it does not in this one. */
static void offer_groups(struct picker *picker, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct phrase group = phrase("%.*s", (int)(slash - path), path);
        if (!is_offered(picker, group.text))
            picker_offer(picker, group.text, NULL,
                         "one row for each; it does not repeat in this source");
    }
}

void completion_add_parts(const struct metadata *metadata, struct picker *picker,
                          const rs_element *table)
{
    const rs_profile *profile = metadata->profile;
    struct phrase within = table_part(table);
    size_t length = strlen(within.text);
    for (size_t i = 0; profile && i < profile->part_count; i++) {
        const char *part = profile->parts[i];
        if (length == 0 || (strncmp(part, within.text, length) == 0 && part[length] == '/'))
            picker_offer(picker, part + (length ? length + 1 : 0), NULL, "one row for each");
    }
    for (size_t i = 0; profile && i < profile->field_count; i++)
        if (field_is_within(&profile->fields[i], table))
            offer_groups(picker, profile->fields[i].name);
}

/* Any typed text could name a new table, so this choice does not move the cursor. */
void completion_add_new_table(const struct metadata *metadata, struct picker *picker,
                              const char *untyped_name)
{
    size_t cursor = picker->list.cursor;
    const char *typed = picker->entry.text;
    bool is_form = metadata_is_of_forms(metadata);
    char *name = is_form ? text_copy(typed) : rs_draft_name(*typed ? typed : untyped_name);
    if (metadata->catalog && *name && !rs_catalog_table(metadata->catalog, name))
        picker_add(picker, name, phrase("%s (%s)", name, is_form ? "form" : "new table").text,
                   is_form ? "its fields are read from the server"
                           : "created from the source's fields when you run");
    picker->list.cursor = cursor;
    free(name);
}

struct phrase table_size(const rs_catalog *catalog, const rs_table_info *table)
{
    bool is_estimate = strstr(catalog->name, "://") ? table->rows > table->sample_rows
                                                    : table->rows >= FEWEST_ESTIMATED;
    return phrase("%s%s", is_estimate ? "about " : "", counted(table->rows, "row").text);
}

static void offer_rank(struct picker *picker, const rs_catalog *catalog, const rs_rank *rank)
{
    picker_offer(picker, rank->table->name, NULL,
                 phrase("%s; %s", table_size(catalog, rank->table).text, rank->reason).text);
}

void completion_add_ranked_tables(const struct app *app, struct picker *picker)
{
    const struct metadata *metadata = app->metadata;
    if (!metadata->catalog || !metadata->profile)
        return;
    rs_rank *ranks = allocate(metadata->catalog->table_count * sizeof *ranks);
    size_t count = rs_draft_rank(ranks, metadata->profile, metadata->catalog), next = 0;
    for (; next < count && (ranks[next].matched > 0 || *picker->entry.text); next++)
        offer_rank(picker, metadata->catalog, &ranks[next]);
    completion_add_new_table(app->metadata, picker, source_stem(app->open_job->job).text);
    for (; next < count; next++)
        offer_rank(picker, metadata->catalog, &ranks[next]);
    free(ranks);
}

void completion_add_tables(const struct metadata *metadata, struct picker *picker, const char *mark)
{
    const rs_catalog *catalog = metadata->catalog;
    for (size_t i = 0; catalog && i < catalog->table_count; i++)
        picker_offer(picker, quoted_name(catalog->tables[i].name, mark).text, NULL,
                     table_size(catalog, &catalog->tables[i]).text);
}

/* A table that does not exist yet has the columns that are mapped. */
static void offer_columns(struct picker *picker, const rs_table_info *info, const rs_element *table,
                          const char *mark)
{
    for (size_t i = 0; info && i < info->column_count; i++)
        picker_offer(picker, quoted_name(info->columns[i].name, mark).text, NULL,
                     phrase("column, %s", info->columns[i].declared).text);
    const rs_element *map = info ? NULL : rs_element_child(table, "map");
    for (; map; map = rs_element_next(map, "map"))
        picker_offer(picker, quoted_name(text_or(rs_element_get(map, "to"), ""), mark).text, NULL,
                     "column");
}

/* Where the name or string that ends at the cursor starts. */
static size_t word_start(const struct entry *entry)
{
    char open = '\0';
    size_t start = 0;
    for (size_t at = 0; at < entry->cursor; at++) {
        char byte = entry->text[at];
        if (!open && strchr("'\"$", byte) && !(byte == '$' && entry->text[at + 1] == '{')) {
            open = byte;
            start = at;
        } else if (open ? byte == open : !isalnum((unsigned char)byte) && byte != '_') {
            open = '\0';
            start = at + 1;
        }
    }
    return start;
}

/* The arguments of DBLOOKUP and XREFLOOKUP. Pairs of a value and a column follow the result. */
enum { LOOKUP_VALUE, LOOKUP_CONNECTION, LOOKUP_TABLE, LOOKUP_COLUMN, LOOKUP_RESULT };

static bool wants_lookup_name(const struct call_site *site)
{
    bool is_value = site->argument == LOOKUP_VALUE ||
                    (site->argument > LOOKUP_RESULT && (site->argument - LOOKUP_RESULT) % 2);
    return site->signature && strstr(site->signature, "\"table\"") && !is_value;
}

static void offer_connections(const rs_job *job, struct picker *picker, const char *mark)
{
    const rs_element *connection = rs_element_child(rs_job_root(job), "connection");
    for (; connection; connection = rs_element_next(connection, "connection"))
        if (rs_element_get(connection, "name"))
            picker_offer(picker, quoted_name(rs_element_get(connection, "name"), mark).text, NULL,
                         database_name(connection).text);
}

/* Only the target's database has been read. */
static void offer_lookup_names(const struct app *app, struct picker *picker,
                               const struct call_site *site)
{
    const rs_catalog *catalog = app->metadata->catalog;
    if (site->argument == LOOKUP_CONNECTION) {
        picker_offer(picker, "\"\"", NULL, "the target's database");
        offer_connections(app->open_job->job, picker, "\"");
    } else if (!catalog || *call_site_string(site, LOOKUP_CONNECTION).text) {
        return;
    } else if (site->argument == LOOKUP_TABLE) {
        completion_add_tables(app->metadata, picker, "\"");
    } else {
        offer_columns(picker, rs_catalog_table(catalog, call_site_string(site, LOOKUP_TABLE).text),
                      NULL, "\"");
    }
}

static void offer_words(const struct app *app, struct picker *picker, const rs_element *table,
                        bool with_columns)
{
    static const char *const keywords[] = {"$NULL$", "$USER$", "$DATE$", "$TIMESTAMP$"};
    const struct entry *entry = &picker->entry;
    size_t start = word_start(entry);
    if (start == entry->cursor && start > 0 && !strchr(" (,", entry->text[start - 1]))
        return;
    picker_begin_word(picker, start);
    struct call_site site = call_site_at(entry->text, start);
    if (wants_lookup_name(&site))
        offer_lookup_names(app, picker, &site);
    if (wants_lookup_name(&site) || (start < entry->cursor && entry->text[start] == '"'))
        return;
    const struct metadata *metadata = app->metadata;
    if (with_columns)
        offer_columns(picker, metadata_table(metadata, table), table, "'");
    const rs_profile *profile = metadata->profile;
    for (size_t i = 0; profile && i < profile->field_count; i++)
        if (field_is_within(&profile->fields[i], table))
            picker_offer(picker, quoted_name(profile->fields[i].name, "$").text, NULL,
                         field_samples(&profile->fields[i]).text);
    offer_derives(app->open_job->job, picker, "$");
    for (size_t i = 0; i < COUNT(keywords); i++)
        picker_offer(picker, keywords[i], NULL, "keyword");
    const char *function;
    for (size_t i = 0; (function = rs_expression_function_at(i)); i++)
        picker_offer(picker, phrase("%s(", function).text, NULL, rs_expression_signature(function));
}

static void offer_formats(const struct metadata *metadata, struct picker *picker,
                          const rs_element *map)
{
    const rs_field_info *field =
        metadata_field(metadata, rs_element_parent(map), rs_element_get(map, "from"));
    for (size_t i = 0; field && i < field->reading_count; i++) {
        const rs_reading *reading = &field->readings[i];
        if (reading->format)
            picker_offer(picker, reading->format, NULL,
                         phrase("%s: reads %s of %s", reading->label, number(reading->fits).text,
                                number(field->filled).text)
                             .text);
    }
}

static void offer_encodings(struct picker *picker)
{
    static const char *const common[] = {"UTF-8", "windows-1252", "ISO-8859-1", "UTF-16", "CP932"};
    for (size_t i = 0; i < COUNT(common); i++)
        picker_offer(picker, common[i], NULL, NULL);
}

static void offer_column_names(const struct app *app, struct picker *picker,
                               const rs_element *table, const char *setting)
{
    const struct metadata *metadata = app->metadata;
    if (text_same(setting, "parent"))
        table = rs_element_parent(table);
    const rs_table_info *info = metadata_table(metadata, table);
    if (text_same(setting, "alternate") && metadata->catalog)
        info = rs_catalog_table(
            metadata->catalog,
            element_resolved(job_target(app->open_job->job), "alternate-table").text);
    offer_columns(picker, info, table, "");
}

void completion_add_for_setting(const struct app *app, struct picker *picker, rs_element *element,
                                const rs_setting *setting)
{
    const rs_element *table = enclosing_table(element);
    for (const rs_choice *choice = setting->choices; choice && choice->value; choice++)
        picker_offer(picker, choice->value, choice->label, choice->help);
    if (text_same(setting->name, "each"))
        completion_add_parts(app->metadata, picker, rs_element_parent(table));
    else if (text_same(setting->name, "format"))
        offer_formats(app->metadata, picker, element);
    else if (text_same(setting->name, "encoding"))
        offer_encodings(picker);
    else if (text_same(setting->name, "connection"))
        offer_connections(app->open_job->job, picker, "");
    else if (setting->kind == RS_SETTING_FIELD)
        completion_add_fields(app, picker, table, NULL);
    else if (setting->kind == RS_SETTING_TABLE)
        completion_add_tables(app->metadata, picker, "");
    else if (setting->kind == RS_SETTING_COLUMN)
        offer_column_names(app, picker, table, setting->name);
    else if (setting->kind == RS_SETTING_PATH || setting->kind == RS_SETTING_URL)
        picker_offer_files(picker, NULL);
    else if (setting->kind == RS_SETTING_EXPRESSION || setting->kind == RS_SETTING_QUALIFICATION)
        offer_words(app, picker, table, setting->kind == RS_SETTING_QUALIFICATION);
}

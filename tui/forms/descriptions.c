/* Descriptions of the job, from its metadata. */
#include "forms/descriptions.h"

#include "forms/labels.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "shell/frame.h"

#include <inttypes.h>

enum { FAILURES_SHOWN = 3, SAMPLES_SHOWN = 30 };

/* A drop folder is empty whenever its files have been loaded and archived. */
static bool awaits_file(const struct metadata *metadata)
{
    return metadata->source_error.status != RS_OK &&
           strstr(metadata->source_error.message, "no file is waiting");
}

void describe_source(const struct metadata *metadata, struct lines *lines)
{
    const rs_profile *profile = metadata->profile;
    if (profile)
        lines_add(lines, STYLE_PLAIN, "%s%s, %s%s%s", profile->complete ? "" : "at least ",
                  counted(profile->rows, "row").text, counted(profile->field_count, "field").text,
                  *text_or(profile->dialect, "") ? ", " : "", text_or(profile->dialect, ""));
    if (awaits_file(metadata))
        lines_add(lines, STYLE_PLAIN, "Nothing new: no file is waiting at %s.",
                  metadata->source_error.where);
    else if (metadata->source_error.status != RS_OK)
        lines_error(lines, &metadata->source_error);
    else if (!profile)
        describe_progress(lines, metadata->sampling, "Reading");
}

void describe_database(const struct metadata *metadata, struct lines *lines)
{
    if (metadata->reading_catalog)
        describe_progress(lines, metadata->reading_catalog, "Opening");
    else if (metadata->database_error.status != RS_OK)
        lines_error(lines, &metadata->database_error);
    else if (metadata->catalog && !metadata->catalog->exists)
        lines_add(lines, STYLE_PLAIN, "a new file, made when you run the job");
    else if (metadata->catalog && metadata_is_of_forms(metadata))
        lines_add(lines, STYLE_PLAIN, "logged in; only read until you run the job");
    else if (metadata->catalog)
        lines_add(lines, STYLE_PLAIN, "%s; only read until you run the job",
                  counted(metadata->catalog->table_count, "table").text);
}

struct phrase mapping_origin(const rs_element *map)
{
    if (element_is(map, "derive"))
        return phrase("= %s", text_or(rs_element_get(map, RS_CONTENT), ""));
    const char *formula = rs_element_get(map, "formula");
    if (formula)
        return phrase("= %s", formula);
    return phrase("%s", text_or(rs_element_get(map, "from"), "(no source)"));
}

/* Says so when the figures are not of the whole source. */
static struct phrase extent(const struct metadata *metadata)
{
    if (metadata->trial->complete)
        return phrase("%s", "");
    return phrase(" in the first %s", counted(metadata->trial->rows, "row").text);
}

static void add_example(struct lines *lines, const rs_example *example, struct phrase where)
{
    lines_row(lines, example->reason ? STYLE_BAD : STYLE_PLAIN,
              phrase("%c %s", example->reason ? '!' : ' ', where.text).text,
              shown(example->before).text, "->",
              example->reason ? phrase("rejected: %s", example->reason).text
                              : shown(example->after).text,
              NULL);
}

static void add_examples(struct lines *lines, const rs_map_trial *trial)
{
    for (size_t i = 0; i < trial->failures.count && i < FAILURES_SHOWN; i++)
        add_example(lines, &trial->failures.items[i],
                    phrase("line %" PRIu64, trial->failures.items[i].line));
    bool by_value = text_same(trial->type, "enum") || text_same(trial->type, "boolean");
    const rs_examples *examples = by_value ? &trial->values : &trial->first;
    for (size_t i = 0; i < examples->count && i < SAMPLES_SHOWN; i++) {
        const rs_example *example = &examples->items[i];
        if (!example->reason)
            add_example(lines, example,
                        by_value ? counted(example->rows, "row")
                                 : phrase("line %" PRIu64, example->line));
    }
}

bool mapping_fails(const rs_map_trial *trial)
{
    if (trial && trial->problem)
        return !strstr(trial->problem, "only a preview");
    return trial && trial->failed;
}

void describe_mapping(const struct app *app, struct lines *lines, const rs_element *map)
{
    bool is_derive = element_is(map, "derive");
    const char *column = text_or(rs_element_get(map, is_derive ? "name" : "to"), "");
    const rs_map_trial *trial = metadata_trial(app, map);
    struct phrase count_text = {""};
    bool lacks_labels =
        !is_derive && element_says(map, "type", "enum") && !rs_element_child(map, "option");
    if (trial && !trial->problem && !lacks_labels)
        count_text =
            phrase("%s convert, %s fail%s", number(trial->converted).text,
                   trial->failed ? number(trial->failed).text : "none",
                   phrase("%s%s", trial->failed == 1 ? "s" : "", extent(app->metadata).text).text);
    bool is_formula = is_derive || rs_element_get(map, "formula");
    lines_add(lines, STYLE_STRONG, "%s %s%s    %s", column, is_formula ? "" : "<- ",
              mapping_origin(map).text, count_text.text);
    if (is_derive && !rs_element_get(map, RS_CONTENT))
        lines_add(lines, STYLE_PLAIN, "Its values appear here once it has a formula.");
    else if (trial && trial->problem)
        lines_split(lines, mapping_fails(trial) ? STYLE_BAD : STYLE_PLAIN, trial->problem);
    else if (lacks_labels)
        lines_add(lines, STYLE_WARNING, "There are no labels, so each value is stored unchanged.");
    if (!is_derive)
        notes_describe(app->open_job, lines, rs_element_parent(map), column);
    if (trial)
        add_examples(lines, trial);
}

void describe_match(const struct app *app, struct lines *lines)
{
    const struct metadata *metadata = app->metadata;
    const rs_match_trial *match = metadata->trial ? metadata->trial->match : NULL;
    if (!match)
        return;
    if (match->problem) {
        lines_split(lines, STYLE_BAD, match->problem);
        return;
    }
    if (match->index)
        lines_add(lines, STYLE_GOOD, "Uses the index %s.", match->index);
    else if (metadata_table(metadata, job_target(app->open_job->job)))
        lines_add(lines, STYLE_WARNING, "No index covers it, so a large table will be slow.");
    lines_add(lines, match->several ? STYLE_WARNING : STYLE_PLAIN,
              "Finds one row for %s, none for %s and several for %s%s.",
              counted(match->one, "key").text, number(match->none).text,
              number(match->several).text, extent(metadata).text);
    if (match->keyless)
        lines_add(lines, STYLE_WARNING, "No key in %s.", counted(match->keyless, "row").text);
    if (match->repeated)
        lines_add(lines, STYLE_WARNING, "The source repeats %s: %s.",
                  counted(match->repeated, "key").text, match->repeats);
}

static const rs_rule_trial *rule_trial(const struct app *app, const rs_element *rule)
{
    const rs_trial *trial = app->metadata->trial;
    size_t place = 0;
    for (const rs_element *at = rs_element_child(rs_element_parent(rule), "require"); at != rule;
         at = rs_element_next(at, "require"))
        place++;
    return trial && place < trial->rule_count ? &trial->rules[place] : NULL;
}

struct phrase rule_breaches(const struct app *app, const rs_element *rule)
{
    const rs_rule_trial *trial = rule_trial(app, rule);
    if (!trial || trial->problem)
        return (struct phrase){""};
    return phrase("%s break%s it%s", trial->broken ? counted(trial->broken, "row").text : "no row",
                  trial->broken > 1 ? "" : "s", extent(app->metadata).text);
}

void describe_rule(const struct app *app, struct lines *lines, const rs_element *rule)
{
    const rs_rule_trial *trial = rule_trial(app, rule);
    if (!trial || !rs_element_get(rule, RS_CONTENT))
        return;
    if (trial->problem)
        lines_split(lines, STYLE_WARNING, trial->problem);
    else if (trial->broken)
        lines_add(lines, STYLE_WARNING, "Now %s; the first is on line %" PRIu64 ".",
                  rule_breaches(app, rule).text, trial->first_line);
    else
        lines_add(lines, STYLE_GOOD, "Now %s.", rule_breaches(app, rule).text);
}

static void describe_job_error(struct lines *lines, const rs_error *err)
{
    rs_error labelled = labels_in_error(err, NULL);
    lines_error(lines, &labelled);
}

static bool lacks_key(const rs_element *target)
{
    return target && !rs_element_child(target, "match") && !rs_element_why_not(target, "match");
}

bool describe_problem(const struct app *app, struct lines *lines)
{
    const struct metadata *metadata = app->metadata;
    const rs_error *errors[] = {&metadata->source_error, &metadata->database_error,
                                &metadata->job_error};
    for (size_t i = 0; i < COUNT(errors); i++) {
        if (errors[i]->status == RS_OK ||
            (errors[i] == &metadata->source_error && awaits_file(metadata)))
            continue;
        if (errors[i] == &metadata->job_error && lacks_key(job_target(app->open_job->job)))
            lines_add(lines, STYLE_BAD,
                      "There is no key: m in Fields makes one, and Append in Rules needs none.");
        else if (errors[i] == &metadata->job_error)
            describe_job_error(lines, errors[i]);
        else
            lines_error(lines, errors[i]);
        return true;
    }
    if (!metadata->catalog && metadata->reading_catalog && !metadata_is_imminent(metadata))
        describe_progress(lines, metadata->reading_catalog, "Opening the database");
    else if (metadata->interrupted_rows)
        lines_add(lines, STYLE_WARNING, "A run was interrupted after %s. R resumes or restarts it.",
                  counted(metadata->interrupted_rows, "row").text);
    else if (awaits_file(metadata))
        lines_add(lines, STYLE_PLAIN, "Nothing new: no file is waiting. o tries another file.");
    else
        return false;
    return true;
}

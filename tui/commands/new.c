/* rowsmith new: draft a job from a source and a table, as the workbench would. */
#include "commands/new_source.h"
#include "commands/output.h"
#include "commands/prepare.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum operand { SOURCE, DATABASE, TABLE };

struct draft {
    rs_job *job;
    rs_catalog *catalog;
    rs_profile *profile;
    rs_advice *layout, *advice;
    rs_lacks *lacks;
};

static const char *file_of(const char *path_or_url)
{
    return rs_url_file(path_or_url) ? rs_url_file(path_or_url) : path_or_url;
}

static rs_status check_arguments(const struct arguments *args, rs_error *err)
{
    const char *output = option_value(args, OPT_OUTPUT), *source = args->operands[SOURCE];
    const char *database = file_of(args->operands[DATABASE]);
    if (option_given(args, OPT_KEY) && option_given(args, OPT_APPEND))
        return usage_error(err, "leave out one of them", "--append takes no --key");
    if (same_file(output, file_of(source)) || same_file(output, database) ||
        strcmp(output, database) == 0)
        return usage_error(err, "name another file", "the job would replace %s", output);
    return RS_OK;
}

static rs_status survey(struct draft *draft, struct call *call, rs_error *err)
{
    const struct arguments *args = &call->args;
    rs_status status = rs_draft_database(draft->job, args->operands[DATABASE], err);
    if (status == RS_OK)
        status = new_draft_source(draft->job, args->operands[SOURCE], call, err);
    if (status == RS_OK)
        status = rs_draft_layout(&draft->layout, draft->job, RS_ALL_ROWS, call->monitor, err);
    if (status == RS_OK)
        status = rs_catalog_read(&draft->catalog, draft->job, NULL, args->operands[TABLE],
                                 call->monitor, err);
    if (status == RS_OK)
        status =
            rs_profile_read(&draft->profile, draft->job, RS_ALL_ROWS, false, call->monitor, err);
    if (status != RS_OK || !draft->profile->damage)
        return status;
    *err = *draft->profile->damage;
    return err->status;
}

static rs_status draft_target(struct draft *draft, struct call *call, rs_error *err)
{
    const struct arguments *args = &call->args;
    const char **keys = calloc(args->option_count, sizeof *keys);
    if (!keys)
        abort();
    rs_profile_limit_memory(draft->profile, option_memory_bytes(args));
    rs_draft_options options = {.profile = draft->profile,
                                .catalog = draft->catalog,
                                .table = args->operands[TABLE],
                                .keys = keys,
                                .append = option_given(args, OPT_APPEND),
                                .sure_key = true,
                                .journal = true,
                                .monitor = call->monitor};
    for (; option_nth(args, OPT_KEY, options.key_count); options.key_count++)
        keys[options.key_count] = option_nth(args, OPT_KEY, options.key_count);
    rs_element_add(rs_job_root(draft->job), "log");
    const rs_status status = rs_draft_target(&draft->advice, draft->job, &options, err);
    free(keys);
    return status;
}

static bool takes_text(const rs_catalog *catalog, const rs_note *note)
{
    const rs_table_info *table = rs_catalog_table(catalog, note->table);
    for (size_t i = 0; table && i < table->column_count; i++)
        if (strcmp(table->columns[i].name, note->column) == 0)
            return strcmp(table->columns[i].type, "text") == 0;
    return true;
}

/* The command is not interactive, so a question that has no safe default is an error. */
static rs_status refuse_questions(const struct draft *draft, const char *table, rs_error *err)
{
    const rs_profile *profile = draft->profile;
    const bool has_map =
        rs_element_child(rs_element_child(rs_job_root(draft->job), "target"), "map");
    if (!has_map && profile->part_count && (!profile->field_count || profile->fields[0].part))
        return usage_error(err,
                           "export one object or element a row, with a name for each value; "
                           "or give the path of the records with --record",
                           "the records have no single values to map: \"%s\" repeats in them",
                           profile->parts[0]);
    if (!has_map && profile->rows && profile->malformed == profile->rows && !profile->field_count)
        return usage_error(err, "export one object a line, or one array of objects",
                           "no record of the source is a well-formed JSON object");
    if (!has_map)
        return usage_error(err, "check the table's name and --header",
                           "no source field matches a column of table \"%s\"", table);
    for (size_t i = 0; i < draft->advice->count; i++) {
        const rs_note *note = &draft->advice->notes[i];
        if (note->kind == RS_NOTE_ASK_KEY)
            return usage_error(err,
                               "name one with --key FIELD, or use --append to insert every row",
                               "%s", note->text);
        if (note->kind == RS_NOTE_ASK_FORMAT && !takes_text(draft->catalog, note))
            return usage_error(err, "choose its format in the workbench: rowsmith SOURCE DATABASE",
                               "field \"%s\" is ambiguous: %s", note->field, note->text);
    }
    return RS_OK;
}

/* Saving moves a job, so a copy is saved: later messages then name paths as they were typed. */
static rs_status save(const rs_job *job, const char *path, rs_error *err)
{
    rs_job *copy = rs_job_copy(job);
    rs_status status = rs_job_validate(copy, err);
    if (status == RS_OK)
        status = rs_job_save(copy, path, err);
    rs_job_free(copy);
    return status;
}

static void report_note(struct call *call, const rs_note *note)
{
    static const char *const kinds[] = {[RS_NOTE_REASON] = "reason",
                                        [RS_NOTE_GUESS] = "guess",
                                        [RS_NOTE_WARNING] = "warning",
                                        [RS_NOTE_ASK_FORMAT] = "warning",
                                        [RS_NOTE_ASK_KEY] = "warning"};
    json_object(&call->json, NULL);
    json_string(&call->json, "kind", kinds[note->kind]);
    json_string(&call->json, "field", note->field);
    json_string(&call->json, "column", note->column);
    json_string(&call->json, "text", note->text);
    json_end(&call->json);
    if (note->kind == RS_NOTE_REASON && !option_given(&call->args, OPT_DEBUG))
        return;
    remark(call, "%s: %s%s%s%s%s", kinds[note->kind], note->field ? note->field : "",
           note->field && note->column ? " -> " : "", note->column ? note->column : "",
           note->field || note->column ? ": " : "", note->text);
}

static void report(const struct draft *draft, struct call *call)
{
    const char *path = option_value(&call->args, OPT_OUTPUT);
    const rs_element *target = rs_element_child(rs_job_root(draft->job), "target");
    size_t maps = 0;
    for (rs_element *map = rs_element_child(target, "map"); map; map = rs_element_next(map, "map"))
        maps++;
    json_string(&call->json, "job", path);
    json_count(&call->json, "read", draft->profile->rows);
    json_array(&call->json, "notes");
    for (size_t i = 0; i < draft->layout->count; i++)
        report_note(call, &draft->layout->notes[i]);
    for (size_t i = 0; i < draft->advice->count; i++)
        report_note(call, &draft->advice->notes[i]);
    json_end(&call->json);

    char *shown = rs_url_without_password(call->args.operands[DATABASE]);
    if (strcmp(shown, call->args.operands[DATABASE]) != 0)
        remark(call,
               "warning: the password is not saved; give it in PGPASSWORD, ~/.pgpass or MYSQL_PWD");
    free(shown);
    say(call, "Wrote %s: %zu field%s mapped, from %" PRIu64 " row%s.", path, maps, plural(maps),
        draft->profile->rows, plural(draft->profile->rows));
}

static rs_status prepare(struct draft *draft, struct call *call, rs_error *err)
{
    const char *path = option_value(&call->args, OPT_OUTPUT);
    const bool create = option_given(&call->args, OPT_CREATE);
    const rs_status status = rs_job_prepare(&draft->lacks, draft->job, create, call->monitor, err);
    if (status != RS_OK) {
        call->exit = EXIT_STOPPED;
        snprintf(call->state_after_failure, sizeof call->state_after_failure,
                 "The job was written; the database is as it was.");
        return status;
    }
    report_lacks(call, draft->lacks, create);
    for (size_t i = 0; !create && i < draft->lacks->count; i++)
        say(call, "Still missing: %s.", draft->lacks->items[i].what);
    say(call, "Next: rowsmith %s %s", create || draft->lacks->count == 0 ? "preview" : "prepare",
        path);
    return RS_OK;
}

static rs_status run_new(struct call *call, rs_error *err)
{
    struct draft draft = {.job = rs_job_new()};
    rs_status status = check_arguments(&call->args, err);
    if (status == RS_OK)
        status = survey(&draft, call, err);
    if (status == RS_OK)
        status = draft_target(&draft, call, err);
    if (status == RS_OK)
        status = refuse_questions(&draft, call->args.operands[TABLE], err);
    if (status == RS_OK)
        status = save(draft.job, option_value(&call->args, OPT_OUTPUT), err);
    if (status == RS_OK) {
        report(&draft, call);
        status = prepare(&draft, call, err);
    }
    rs_lacks_free(draft.lacks);
    rs_advice_free(draft.advice);
    rs_advice_free(draft.layout);
    rs_profile_free(draft.profile);
    rs_catalog_free(draft.catalog);
    rs_job_free(draft.job);
    return status;
}

const struct command new_command = {
    .name = "new",
    .operands = "SOURCE DATABASE TABLE",
    .summary = "Draft a job that loads a source into a table, new or not",
    .details = "It reads the whole source, and says what it had to guess. Without --key or\n"
               "--append, the key is that of one of the table's unique indexes.",
    .options = TAKES(OPT_KEY) | TAKES(OPT_APPEND) | TAKES(OPT_FROM) | TAKES(OPT_QUERY) |
               TAKES(OPT_TYPE) | TAKES(OPT_MEMBER) | TAKES(OPT_HEADER) | TAKES(OPT_SEPARATOR) |
               TAKES(OPT_ENCODING) | TAKES(OPT_RECORD) | TAKES(OPT_SHEET) | TAKES(OPT_CREATE) |
               TAKES(OPT_OUTPUT) | TAKES(OPT_MEMORY) | TAKES(OPT_DEBUG),
    .required = TAKES(OPT_OUTPUT),
    .run = run_new,
};

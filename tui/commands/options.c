/* The command line: every option, declared once, and what was given for each. */
#include "commands/options.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* getopt_long() gives this plus the id for a long option, clear of the letters. */
enum { FIRST_LONG = 256 };

/* Read the digits at *text and step past them. Gives 0 if there are none, or too many. */
static uint64_t read_number(const char **text)
{
    if (!isdigit((unsigned char)**text))
        return 0;
    char *end = NULL;
    errno = 0;
    const uint64_t number = strtoull(*text, &end, 10);
    *text = end;
    return errno ? 0 : number;
}

/* Gives 0 if the text is not a size. */
static size_t read_size(const char *text)
{
    static const struct {
        const char *name;
        unsigned shift;
    } units[] = {{"", 20},   {"K", 10},   {"KB", 10}, {"KiB", 10}, {"M", 20},
                 {"MB", 20}, {"MiB", 20}, {"G", 30},  {"GB", 30},  {"GiB", 30}};
    const uint64_t number = read_number(&text);
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strcasecmp(text, units[i].name) == 0 && number <= SIZE_MAX >> units[i].shift)
            return (size_t)number << units[i].shift;
    }
    return 0;
}

static bool read_shard(unsigned *shard, unsigned *shards, const char *text)
{
    const uint64_t share = read_number(&text);
    if (*text++ != '/')
        return false;
    const uint64_t shares = read_number(&text);
    *shard = (unsigned)share;
    *shards = (unsigned)shares;
    return !*text && share >= 1 && share <= shares && shares <= INT_MAX;
}

static bool is_definition(const char *text)
{
    return *text != '=' && strchr(text, '=');
}

static bool is_number(const char *text)
{
    return read_number(&text) > 0 && !*text;
}

static bool is_size(const char *text)
{
    return read_size(text) > 0;
}

static bool is_shard(const char *text)
{
    unsigned shard = 0, shards = 0;
    return read_shard(&shard, &shards, text);
}

/* Standard output is the summary's, and nobody wants a file called "-". */
static bool is_file(const char *text)
{
    return strcmp(text, "-") != 0;
}

static bool is_file_type(const char *text)
{
    return fnmatch("@(csv|fixed|xlsx|json|xml)", text, FNM_EXTMATCH) == 0;
}

static bool is_when(const char *text)
{
    return strcmp(text, "auto") == 0 || strcmp(text, "always") == 0 || strcmp(text, "never") == 0;
}

const struct option_spec option_specs[OPT_COUNT] = {
    [OPT_DEFINE] = {"define", .letter = 'D', .value = "NAME=VALUE",
                    .help = "Give a job variable its value; may be repeated",
                    .accepts = is_definition, .example = "BATCH=500"},
    [OPT_SOURCE] = {"source", .value = "PATH",
                    .help = "Read this instead of the job's source; - is stdin"},
    [OPT_DATABASE] = {"database", .value = "PATH|URL",
                      .help = "Use this SQLite file or URL as the target"},
    [OPT_KEY] = {"key", .value = "KEY",
                 .help = "new: a field to match on; history: a value to find"},
    [OPT_APPEND] = {"append", .help = "Insert every row, with no key"},
    [OPT_FROM] = {"from", .value = "TABLE", .help = "SOURCE is a database; read this table of it"},
    [OPT_QUERY] = {"query", .value = "SQL", .help = "SOURCE is a database; read what this selects"},
    [OPT_TYPE] = {"type", .value = "TYPE",
                  .help = "Read the source as csv, fixed, xlsx, json or xml",
                  .accepts = is_file_type, .example = "json"},
    [OPT_MEMBER] = {"member", .value = "GLOB", .help = "The members of the zip file to read"},
    [OPT_SEPARATOR] = {"separator", .value = "CHAR",
                       .help = "What parts the cells: a character, or tab"},
    [OPT_RECORD] = {"record", .value = "PATH", .help = "Where the records are in JSON or XML"},
    [OPT_HEADER] = {"header", .value = "LINE|no",
                    .help = "The line that names the source's fields"},
    [OPT_ENCODING] = {"encoding", .value = "NAME",
                      .help = "The source's encoding, if it is not UTF-8"},
    [OPT_SHEET] = {"sheet", .value = "NAME", .help = "The workbook's sheet to read"},
    [OPT_CREATE] = {"create", .help = "Also create what the database lacks"},
    [OPT_OUTPUT] = {"output", .letter = 'o', .value = "JOB",
                    .help = "Write the job to this file, replacing it"},
    [OPT_PRINT] = {"print", .help = "Show the SQL and change nothing"},
    [OPT_OWN_TABLES] = {"own-tables", .help = "Also create all of Rowsmith's own tables"},
    [OPT_LINE] = {"line", .value = "N", .help = "The source line on which the row starts",
                  .accepts = is_number, .example = "2"},
    [OPT_RUN] = {"run", .value = "N", .help = "Show what this run changed; 1 is the newest",
                 .accepts = is_number, .example = "1"},
    [OPT_REPAIR] = {"repair", .help = "Clear each checksum that does not match its row"},
    [OPT_DRY_RUN] = {"dry-run", .help = "Show what would happen and change nothing"},
    [OPT_IN_PLACE] = {"in-place", .help = "Preview in the database itself, then roll back"},
    [OPT_READ_ONLY] = {"read-only", .help = "Preview with SELECT only; writes are simulated"},
    [OPT_REJECTS] = {"rejects", .value = "FILE", .help = "Write the rejected rows to this file",
                     .accepts = is_file, .example = "rejects.csv"},
    [OPT_CHANGES] = {"changes", .value = "FILE",
                     .help = "Write a JSON line for each row, except unchanged", .accepts = is_file,
                     .example = "changes.jsonl"},
    [OPT_REVIEWED] = {"reviewed", .value = "FILE",
                      .help = "Commit only the changes that a preview wrote here",
                      .accepts = is_file, .example = "changes.jsonl"},
    [OPT_RESTART] = {"restart", .help = "Ignore an interrupted run and start over"},
    [OPT_SHARD] = {"shard", .value = "K/N", .help = "Load only shard K of N", .accepts = is_shard,
                   .example = "1/4"},
    [OPT_MEMORY] = {"memory", .value = "SIZE",
                    .help = "Use the disk beyond this much (default 512M)", .accepts = is_size,
                    .example = "2G"},
    [OPT_PLAIN] = {"plain", .help = "Turn off optimisations; the result is the same"},
    [OPT_VERBOSE] = {"verbose", .help = "Show each request to AR System, and its answer"},
    [OPT_COLOR] = {"color", .value = "WHEN", .help = "Use colour: auto, always or never",
                   .accepts = is_when, .example = "never"},
    [OPT_MOUSE] = {"mouse", .help = "Use the mouse for the wheel, tabs and key bar"},
    [OPT_JSON] = {"json", .help = "Print the result as one JSON object"},
    [OPT_QUIET] = {"quiet", .letter = 'q', .help = "Print nothing if the exit code is 0"},
    [OPT_DEBUG] = {"debug", .help = "Also print each row not loaded and each guess"},
    [OPT_HELP] = {"help", .letter = 'h', .help = "Show this help"},
    [OPT_VERSION] = {"version", .letter = 'V',
                     .help = "Show the version and the optional features"},
};

rs_status usage_error(rs_error *err, const char *hint, const char *format, ...)
{
    *err = (rs_error){.status = RS_EJOB};
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    snprintf(err->hint, sizeof err->hint, "%s", hint ? hint : "");
    return RS_EJOB;
}

/* The table as getopt_long() wants it. */
struct getopt_tables {
    struct option names[OPT_COUNT + 1];
    char letters[2 * OPT_COUNT + 2];
};

static struct getopt_tables getopt_tables(void)
{
    struct getopt_tables tables = {.letters = ":"};
    size_t length = 1;
    for (int id = 0; id < OPT_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        tables.names[id] = (struct option){
            spec->name, spec->value ? required_argument : no_argument, NULL, FIRST_LONG + id};
        if (spec->letter)
            tables.letters[length++] = spec->letter;
        if (spec->letter && spec->value)
            tables.letters[length++] = ':';
    }
    return tables;
}

/* Gives OPT_COUNT for a code that is no option's. */
static enum option_id option_for(int code)
{
    int id = 0;
    while (id < OPT_COUNT && code != FIRST_LONG + id && (!code || code != option_specs[id].letter))
        id++;
    return (enum option_id)id;
}

/* Record what getopt_long() has just found in `word`. */
static rs_status take_option(struct arguments *args, uint64_t taken, int code, const char *word,
                             rs_error *err)
{
    const bool faulty = code == '?' || code == ':';
    const enum option_id id = option_for(faulty ? optopt : code);
    if (id == OPT_COUNT && optopt)
        return usage_error(err, NULL, "there is no option -%c", optopt);
    if (id == OPT_COUNT)
        return usage_error(err, NULL, "there is no option %.*s", (int)strcspn(word, "="), word);

    const struct option_spec *spec = &option_specs[id];
    if (!(taken & TAKES(id)))
        return usage_error(err, NULL, "--%s does not apply to this command", spec->name);
    if (faulty && !spec->value)
        return usage_error(err, NULL, "--%s takes no value", spec->name);
    if (faulty || (spec->value && !*optarg))
        return usage_error(err, NULL, "--%s needs %s", spec->name, spec->value);
    /* The value is not echoed: a mistyped -D may hold a password. */
    if (spec->accepts && !spec->accepts(optarg))
        return usage_error(err, NULL, "--%s needs %s, such as %s", spec->name, spec->value,
                           spec->example);
    args->options[args->option_count++] = (struct given_option){id, spec->value ? optarg : ""};
    return RS_OK;
}

rs_status arguments_parse(struct arguments *out, uint64_t taken, int argc, char **argv,
                          rs_error *err)
{
    *out = (struct arguments){0};
    const struct getopt_tables tables = getopt_tables();
    rs_status status = RS_OK;
    rs_error later;
    int code = 0;
    while ((code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1) {
        struct given_option *room = reallocarray(out->options, out->option_count + 1, sizeof *room);
        if (!room)
            abort();
        out->options = room;
        if (take_option(out, taken, code, argv[optind - 1], status ? &later : err) != RS_OK)
            status = RS_EJOB;
    }
    out->operands = argv + optind;
    out->operand_count = (size_t)(argc - optind);
    return status;
}

void arguments_free(struct arguments *args)
{
    free(args->options);
}

const char *option_nth(const struct arguments *args, enum option_id id, size_t index)
{
    for (size_t i = 0; i < args->option_count; i++) {
        if (args->options[i].id == id && index-- == 0)
            return args->options[i].value;
    }
    return NULL;
}

const char *option_value(const struct arguments *args, enum option_id id)
{
    for (size_t i = args->option_count; i-- > 0;) {
        if (args->options[i].id == id)
            return args->options[i].value;
    }
    return NULL;
}

bool option_given(const struct arguments *args, enum option_id id)
{
    return option_value(args, id) != NULL;
}

uint64_t option_number(const struct arguments *args, enum option_id id)
{
    const char *text = option_value(args, id);
    return text ? read_number(&text) : 0;
}

size_t option_memory_bytes(const struct arguments *args)
{
    const char *text = option_value(args, OPT_MEMORY);
    return text ? read_size(text) : 0;
}

void option_shard(unsigned *shard, unsigned *shards, const struct arguments *args)
{
    const char *text = option_value(args, OPT_SHARD);
    if (!text || !read_shard(shard, shards, text))
        *shard = *shards = 0;
}

/* The command line: every option, declared once, and what was given for each. */
#ifndef TUI_COMMANDS_OPTIONS_H
#define TUI_COMMANDS_OPTIONS_H

#include <rowsmith.h>

/* In the order that --help lists them. */
enum option_id {
    OPT_DEFINE,
    OPT_SOURCE,
    OPT_DATABASE,
    OPT_KEY,
    OPT_APPEND,
    OPT_FROM,
    OPT_QUERY,
    OPT_TYPE,
    OPT_MEMBER,
    OPT_HEADER,
    OPT_SEPARATOR,
    OPT_ENCODING,
    OPT_SHEET,
    OPT_RECORD,
    OPT_CREATE,
    OPT_OUTPUT,
    OPT_PRINT,
    OPT_OWN_TABLES,
    OPT_LINE,
    OPT_RUN,
    OPT_REPAIR,
    OPT_DRY_RUN,
    OPT_IN_PLACE,
    OPT_READ_ONLY,
    OPT_REJECTS,
    OPT_CHANGES,
    OPT_REVIEWED,
    OPT_RESTART,
    OPT_SHARD,
    OPT_MEMORY,
    OPT_PLAIN,
    OPT_VERBOSE,
    OPT_COLOR,
    OPT_MOUSE,
    OPT_JSON,
    OPT_QUIET,
    OPT_DEBUG,
    OPT_HELP,
    OPT_VERSION,
    OPT_COUNT
};

/* A set of options has one bit for each. */
#define TAKES(id) (UINT64_C(1) << (id))

struct option_spec {
    const char *name;
    char letter;       /* Or 0. */
    const char *value; /* What --help calls its value; NULL for a flag. */
    const char *help;
    bool (*accepts)(const char *value); /* NULL takes any value but an empty one. */
    const char *example;                /* A value that `accepts` takes. */
};

extern const struct option_spec option_specs[OPT_COUNT];

/* The texts are borrowed from argv. */
struct arguments {
    struct given_option {
        enum option_id id;
        const char *value;
    } * options;
    size_t option_count;
    char *const *operands;
    size_t operand_count;
};

/* Read argv[1] onwards, refusing options that are not in `taken`. It reads on past a mistake, so
 * that --json is honoured when one is reported. Call arguments_free() whatever the result. */
rs_status arguments_parse(struct arguments *out, uint64_t taken, int argc, char **argv,
                          rs_error *err);
void arguments_free(struct arguments *args);

bool option_given(const struct arguments *args, enum option_id id);

/* The last value given, or NULL. */
const char *option_value(const struct arguments *args, enum option_id id);

/* For an option that repeats: its value number `index`, from 0, or NULL after the last. */
const char *option_nth(const struct arguments *args, enum option_id id, size_t index);

/* These give 0 for an option that was not given. */
uint64_t option_number(const struct arguments *args, enum option_id id);
size_t option_memory_bytes(const struct arguments *args);
void option_shard(unsigned *shard, unsigned *shards, const struct arguments *args);

/* Describe a mistake on the command line. Gives RS_EJOB. `hint` may be NULL. */
__attribute__((format(printf, 3, 4))) rs_status usage_error(rs_error *err, const char *hint,
                                                            const char *format, ...);

#endif

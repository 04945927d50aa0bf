/* What a headless command is, and what it is given to work with. */
#ifndef TUI_COMMANDS_COMMAND_H
#define TUI_COMMANDS_COMMAND_H

#include "commands/json.h"
#include "commands/options.h"

#include <rowsmith.h>
#include <stdio.h>

enum exit_code {
    EXIT_DONE = 0,
    EXIT_STOPPED = 1,
    EXIT_WRONG = 2,  /* Nothing was written. */
    EXIT_FLAGGED = 3 /* Done, but some rows need attention. */
};

/* One use of a command. */
struct call {
    struct arguments args; /* Already checked against the command's declaration. */
    rs_monitor *monitor;   /* Hand it to the engine: signals cancel it, and the bar reads it. */
    struct json json;      /* Add members; the object is opened and closed for you. */
    enum exit_code exit;   /* Set it only where the status does not tell: see `run` below. */
    void *own;             /* For the command's callbacks, which are given the call. */
    char state_after_failure[512]; /* If not empty, printed after the error: the state that the
                               failure left. */

    /* For output.c. */
    FILE *results, *remarks;
    struct held {
        char *bytes;
        size_t length;
    } held_results, held_remarks;
    struct progress *progress;
};

struct command {
    const char *name;
    const char *operands; /* Such as "SOURCE DATABASE TABLE": that many must be given. "[JOB]..."
                           * takes any number. */
    const char *summary;  /* One line, for the list of commands. */
    const char *details;  /* More for its own --help, wrapped by hand; or NULL. */
    uint64_t options;     /* TAKES() of each, besides --json, --quiet and --help. */
    uint64_t required;    /* Those that must be given. */

    /* A failure is printed for you. Unless call->exit was set, RS_EJOB exits with EXIT_WRONG and
     * any other failure with EXIT_STOPPED. */
    rs_status (*run)(struct call *call, rs_error *err);
};

#define EVERY_COMMAND_OPTIONS (TAKES(OPT_JSON) | TAKES(OPT_QUIET) | TAKES(OPT_HELP))

/* table.c: every command, in the order that --help lists them, then NULL. */
extern const struct command *const commands[];

/* NULL if there is none of that name. */
const struct command *command_named(const char *name);

/* command.c: parse the words after argv[0], run the command and give its exit code. A signal that
 * stopped it is raised again instead. */
int command_main(const struct command *command, int argc, char **argv);

/* Report a command line that names no command, and give the exit code. */
int command_refuse(const rs_error *err, bool as_json);

/* job.c: load the job that the first operand names, with JOB_OPTIONS applied. */
#define JOB_OPTIONS (TAKES(OPT_DEFINE) | TAKES(OPT_SOURCE) | TAKES(OPT_DATABASE))
rs_status call_load_job(rs_job **out, struct call *call, rs_error *err);

/* The engine's options as the command line sets them, with call_notice() and the call as its
 * context. */
rs_run_options call_run_options(struct call *call);

/* Print one of the engine's notices. */
void call_notice(void *context, rs_notice kind, const char *text);

/* Whether both paths exist and lead to one file. */
bool same_file(const char *a, const char *b);

#endif

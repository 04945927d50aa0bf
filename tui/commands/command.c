/* Runs a headless command: its arguments, signals, errors and exit code. */
#include "commands/command.h"

#include "commands/help.h"
#include "commands/output.h"
#include "commands/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const int stop_signals[] = {SIGHUP, SIGINT, SIGTERM};

/* Shared with the signal handler. */
static _Atomic(rs_monitor *) cancelled_by_signal;
static _Atomic(struct call *) running;
static atomic_int caught_signal;

static void on_signal(int number)
{
    caught_signal = number;
    rs_monitor_cancel(cancelled_by_signal);
}

/* An allocation that fails calls abort() itself, so this interrupts no other work of its thread.
 * After any other abort it returns, and the process ends as usual. */
static void on_abort(int number)
{
    (void)number;
    if (errno != ENOMEM)
        return;
    output_out_of_memory(running);
    _exit(EXIT_STOPPED);
}

/* No SA_RESTART, so that a wait for input ends. What nohup ignores stays ignored. */
static void handle_stop_signals(void (*handler)(int))
{
    for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++) {
        struct sigaction before;
        if (sigaction(stop_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &(struct sigaction){.sa_handler = handler}, NULL);
    }
}

/* Otherwise a file opened later would get a closed stream's descriptor and be printed into. Each
 * placeholder is open in the wrong direction, so that using it still fails. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

static size_t count_words(const char *text)
{
    size_t words = 1;
    for (; *text; text++)
        words += *text == ' ';
    return words;
}

static rs_status check_arguments(const struct command *command, const struct arguments *args,
                                 rs_error *err)
{
    const bool takes_any = *command->operands == '[';
    const size_t wanted = takes_any ? args->operand_count : count_words(command->operands);
    if (args->operand_count < wanted)
        return usage_error(err, NULL, "%s needs %s", command->name, command->operands);
    if (args->operand_count > wanted)
        return usage_error(err, NULL, "%s takes only %s, but was given %zu operands", command->name,
                           command->operands, args->operand_count);
    for (int id = 0; id < OPT_COUNT; id++) {
        if (command->required & TAKES(id) && !option_given(args, (enum option_id)id))
            return usage_error(err, NULL, "%s needs --%s %s", command->name, option_specs[id].name,
                               option_specs[id].value);
    }
    return RS_OK;
}

static rs_status run_watched(const struct command *command, struct call *call, rs_error *err)
{
    fill_closed_streams();
    cancelled_by_signal = call->monitor = rs_monitor_new();
    handle_stop_signals(on_signal);
    /* A closed pipe or a file size limit is then a failed write, which is reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!option_given(&call->args, OPT_QUIET))
        call->progress = progress_start(call->monitor);
    running = call;
    struct sigaction before;
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = (int)SA_RESETHAND},
              &before);
    const rs_status status = command->run(call, err);
    sigaction(SIGABRT, &before, NULL);
    running = NULL;
    progress_stop(call->progress);
    call->progress = NULL;
    return status == RS_DONE ? RS_OK : status;
}

/* Report the end of the call, and release it. */
static int finish(struct call *call, rs_status status, const rs_error *err)
{
    if (status != RS_OK) {
        output_error(call, err);
        if (call->exit != EXIT_STOPPED)
            call->exit = status == RS_EJOB ? EXIT_WRONG : EXIT_STOPPED;
    }
    if (!output_close(call) && status == RS_OK) {
        fputs("rowsmith: the work itself is done; only its report is lost\n", stderr);
        call->exit = EXIT_STOPPED;
    }
    handle_stop_signals(SIG_DFL);
    rs_monitor_free(call->monitor);
    arguments_free(&call->args);
    /* A signal that came too late to stop the work must not say that it was rolled back. */
    if (caught_signal && status != RS_OK)
        raise(caught_signal);
    return (int)call->exit;
}

int command_main(const struct command *command, int argc, char **argv)
{
    struct call call = {0};
    rs_error err = {0};
    rs_status status =
        arguments_parse(&call.args, command->options | EVERY_COMMAND_OPTIONS, argc, argv, &err);
    if (option_given(&call.args, OPT_HELP)) {
        arguments_free(&call.args);
        help_command(command);
        return output_flush() ? EXIT_DONE : EXIT_STOPPED;
    }
    if (status == RS_OK)
        status = check_arguments(command, &call.args, &err);
    output_open(&call);
    if (status == RS_OK)
        status = run_watched(command, &call, &err);
    else
        snprintf(err.hint, sizeof err.hint, "see `rowsmith %s --help`", command->name);
    return finish(&call, status, &err);
}

int command_refuse(const rs_error *err, bool as_json)
{
    struct call call = {.json.stream = as_json ? stdout : NULL};
    output_open(&call);
    return finish(&call, RS_EJOB, err);
}

/* What a command prints: results, remarks and errors. */
#include "commands/output.h"

#include "commands/progress.h"
#include "widgets/safe.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void put_line(struct call *call, FILE *stream, const char *bytes, size_t length)
{
    if (!stream)
        return;
    progress_hide(call->progress);
    /* Keep the order where both streams go to one file. */
    if (stream == stderr && call->results == stdout)
        fflush(stdout);
    safe_print(stream, bytes, length);
    fputc('\n', stream);
    progress_allow(call->progress);
}

static void put_lines(struct call *call, FILE *stream, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");
        put_line(call, stream, text, length);
        text += length + (text[length] == '\n');
    }
}

__attribute__((format(printf, 3, 0))) static void put_formatted(struct call *call, FILE *stream,
                                                                const char *format, va_list values)
{
    char *text = NULL;
    const int length = vasprintf(&text, format, values);
    if (length < 0)
        abort();
    put_line(call, stream, text, (size_t)length);
    free(text);
}

void say(struct call *call, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    put_formatted(call, call->results, format, values);
    va_end(values);
}

void say_lines(struct call *call, const char *text)
{
    put_lines(call, call->results, text);
}

void remark(struct call *call, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    put_formatted(call, call->remarks, format, values);
    va_end(values);
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static FILE *hold(struct held *held)
{
    FILE *stream = open_memstream(&held->bytes, &held->length);
    if (!stream)
        abort();
    return stream;
}

static void release(FILE *stream, struct held *held, FILE *destination)
{
    if (!stream)
        return;
    if (fclose(stream) == 0 && destination)
        fwrite(held->bytes, 1, held->length, destination);
    free(held->bytes);
}

void output_open(struct call *call)
{
    const bool quiet = option_given(&call->args, OPT_QUIET);
    /* Whole lines, so that the output of shards that share a log does not interleave. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    call->remarks = quiet ? hold(&call->held_remarks) : stderr;
    if (option_given(&call->args, OPT_JSON))
        call->json.stream = stdout;
    else
        call->results = quiet ? hold(&call->held_results) : stdout;
    json_object(&call->json, NULL);
}

void output_error(struct call *call, const rs_error *err)
{
    char text[sizeof err->where + sizeof err->message + sizeof "rowsmith: "];
    const int prefix = snprintf(text, sizeof text, "%s", *err->where ? "" : "rowsmith: ");
    snprintf(text + prefix, sizeof text - (size_t)prefix, "%s%s%s", err->where,
             *err->where ? ": " : "", err->message);
    put_lines(call, call->remarks, text);
    if (*err->hint)
        remark(call, "hint: %s", err->hint);
    put_lines(call, call->remarks, call->state_after_failure);

    while (call->json.depth > 1)
        json_end(&call->json);
    json_string(&call->json, "error", text + prefix);
    if (*err->hint)
        json_string(&call->json, "hint", err->hint);
}

void output_out_of_memory(struct call *call)
{
    static const char message[] = "out of memory";
    static const char hint[] =
        "give a lower --memory, or let the process have more (see `ulimit -v`)";
    progress_hide(call->progress);
    /* Never unlocked, so that only the first thread to run out says so. */
    flockfile(stderr);
    fprintf(stderr, "rowsmith: %s\nhint: %s\nStopped. Only what was already committed is kept.\n",
            message, hint);
    while (call->json.depth > 1)
        json_end(&call->json);
    json_string(&call->json, "error", message);
    json_string(&call->json, "hint", hint);
    json_end(&call->json);
    fflush(stdout);
}

bool output_close(struct call *call)
{
    while (call->json.depth > 0)
        json_end(&call->json);
    if (option_given(&call->args, OPT_QUIET)) {
        const bool wanted = call->exit != EXIT_DONE;
        release(call->remarks, &call->held_remarks, wanted ? stderr : NULL);
        release(call->results, &call->held_results, wanted ? stdout : NULL);
    }
    return output_flush();
}

bool output_flush(void)
{
    errno = EIO;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    fprintf(stderr, "rowsmith: cannot write to standard output: %s\n", strerror(errno));
    return false;
}

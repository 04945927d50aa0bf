/* Asks for a PostgreSQL connection step by step. */
#include "forms/server_prompt.h"

#include "shell/dialog.h"

#include <ctype.h>

enum step { STEP_HOST, STEP_PORT, STEP_DATABASE, STEP_USER, STEP_PASSWORD, STEP_COUNT };

static const struct {
    const char *title, *help;
} steps[STEP_COUNT] = {
    {"Host", "The server's name, or the folder of its socket."},
    {"Port", "Left empty, it is 5432."},
    {"Database", "Left empty, it has the user's name."},
    {"User", "Left empty, it is your own name."},
    {"Password",
     "It is used now and never saved; a replay takes it from ~/.pgpass or $PGPASSWORD."},
};

struct interview {
    size_t step, step_count;
    struct phrase answers[STEP_COUNT]; /* As a URL spells them. */
    void (*then)(struct bench *bench, const char *url);
};

static struct phrase percent_encoded(const char *text)
{
    struct phrase result = {""};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        result = phrase((*at < 128 && isalnum(*at)) || strchr("-._~", *at) ? "%s%c" : "%s%%%02X",
                        result.text, *at);
    return result;
}

static char *url_of(const struct phrase *answers)
{
    const char *user = answers[STEP_USER].text, *password = answers[STEP_PASSWORD].text;
    const char *port = answers[STEP_PORT].text;
    return text_format("postgresql://%s%s%s%s%s%s%s/%s", user, *password ? ":" : "", password,
                       *user || *password ? "@" : "", answers[STEP_HOST].text, *port ? ":" : "",
                       port, answers[STEP_DATABASE].text);
}

static void ask_step(struct bench *bench, const struct interview *interview);

static rs_status accept(struct bench *bench, const char *text, void *context, rs_error *err)
{
    struct interview *interview = context;
    if (interview->step == STEP_PORT && text[strspn(text, "0123456789")])
        return refuse(err, "A port is a number.");
    if (interview->step == STEP_HOST && !*text)
        return refuse(err, "Name the server: localhost is this machine.");
    interview->answers[interview->step++] = percent_encoded(text);
    if (interview->step < interview->step_count) {
        ask_step(bench, interview);
        return RS_OK;
    }
    char *url = url_of(interview->answers);
    interview->then(bench, url);
    free(url);
    return RS_OK;
}

static void ask_step(struct bench *bench, const struct interview *interview)
{
    size_t step = interview->step;
    struct interview *copy = allocate(sizeof *copy);
    *copy = *interview;
    struct phrase title = phrase("PostgreSQL, step %zu of %zu: %s", step + 1, interview->step_count,
                                 steps[step].title);
    dialog_prompt(bench, &(struct prompt){.title = title.text,
                                          .help = steps[step].help,
                                          .secret = step == STEP_PASSWORD,
                                          .accept = accept,
                                          .context = copy});
}

void server_ask(struct bench *bench, bool with_password,
                void (*then)(struct bench *bench, const char *url))
{
    ask_step(bench, &(struct interview){.step_count = with_password ? STEP_COUNT : STEP_PASSWORD,
                                        .then = then});
}

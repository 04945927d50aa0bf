/* Asks for a connection to a server step by step. */
#include "forms/server_prompt.h"

#include "shell/dialog.h"

#include <assert.h>
#include <ctype.h>

enum step { STEP_HOST, STEP_PORT, STEP_DATABASE, STEP_USER, STEP_PASSWORD, STEP_COUNT };

static const char *const titles[STEP_COUNT] = {"Host", "Port", "Database", "User", "Password"};

static const struct server_kind {
    const char *choice, *title, *scheme;
    const char *help[STEP_COUNT]; /* NULL for a step that it does not have. */
} kinds[] = {
    {CHOICE_POSTGRES,
     "PostgreSQL",
     "postgresql",
     {"The server's name, or the folder of its socket.", "Default: 5432.",
      "Default: the user name.", "Default: your login name.",
      "It is used now and never saved; a replay takes it from ~/.pgpass or $PGPASSWORD."}},
    {CHOICE_MARIADB,
     "MariaDB or MySQL",
     "mariadb",
     {"The server's name, or the path of its socket.", "Default: 3306.",
      "The one that holds the table.", "Default: your login name.",
      "It is used now and never saved; a replay takes it from $MYSQL_PWD."}},
    {CHOICE_AR_SYSTEM,
     "AR System",
     "arsystem",
     {"The name in the server's certificate.", "That of the REST API. Default: 443.", NULL,
      "The login name.",
      "It is used now and never saved; a replay takes it from $ARSYSTEM_PASSWORD."}},
};

static const struct server_kind *kind_of(const char *choice)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (text_same(choice, kinds[i].choice))
            return &kinds[i];
    return NULL;
}

bool is_server_choice(const char *text)
{
    return kind_of(text) != NULL;
}

struct server_form {
    const struct server_kind *kind;
    size_t step, step_count;
    struct phrase answers[STEP_COUNT]; /* Percent-encoded. */
    void (*then)(struct app *app, const char *url);
};

static struct phrase percent_encoded(const char *text)
{
    struct phrase result = {""};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        result = phrase((*at < 128 && isalnum(*at)) || strchr("-._~", *at) ? "%s%c" : "%s%%%02X",
                        result.text, *at);
    return result;
}

static char *url_of(const char *scheme, const struct phrase *answers)
{
    const char *user = answers[STEP_USER].text, *password = answers[STEP_PASSWORD].text;
    const char *port = answers[STEP_PORT].text;
    return text_format("%s://%s%s%s%s%s%s%s/%s", scheme, user, *password ? ":" : "", password,
                       *user || *password ? "@" : "", answers[STEP_HOST].text, *port ? ":" : "",
                       port, answers[STEP_DATABASE].text);
}

static void ask_step(struct app *app, const struct server_form *server_form);

static rs_status accept(struct app *app, const char *text, void *context, rs_error *err)
{
    struct server_form *server_form = context;
    if (server_form->step == STEP_PORT && text[strspn(text, "0123456789")])
        return refuse(err, "A port is a number.");
    if (server_form->step == STEP_HOST && !*text)
        return refuse(err, "Name the server: localhost is this machine.");
    server_form->answers[server_form->step++] = percent_encoded(text);
    if (server_form->step == STEP_DATABASE && !server_form->kind->help[STEP_DATABASE])
        server_form->step++;
    if (server_form->step < server_form->step_count) {
        ask_step(app, server_form);
        return RS_OK;
    }
    char *url = url_of(server_form->kind->scheme, server_form->answers);
    server_form->then(app, url);
    free(url);
    return RS_OK;
}

static void ask_step(struct app *app, const struct server_form *server_form)
{
    size_t step = server_form->step;
    struct server_form *copy = allocate(sizeof *copy);
    *copy = *server_form;
    size_t skipped = !server_form->kind->help[STEP_DATABASE];
    struct phrase title = phrase("%s, step %zu of %zu: %s", server_form->kind->title,
                                 step + 1 - (step > STEP_DATABASE ? skipped : 0),
                                 server_form->step_count - skipped, titles[step]);
    dialog_prompt(app, &(struct prompt){.title = title.text,
                                        .help = server_form->kind->help[step],
                                        .secret = step == STEP_PASSWORD,
                                        .accept = accept,
                                        .context = copy});
}

void server_prompt_open(struct app *app, const char *choice, bool with_password,
                        void (*then)(struct app *app, const char *url))
{
    const struct server_kind *kind = kind_of(choice);
    assert(kind);
    ask_step(app, &(struct server_form){.kind = kind,
                                        .step_count = with_password ? STEP_COUNT : STEP_PASSWORD,
                                        .then = then});
}

/* Connections: the job's databases, to add, edit, test and browse. */
#include "forms/completion.h"
#include "forms/editor.h"
#include "forms/server_prompt.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/task.h"
#include "screens/screens.h"
#include "shell/dialog.h"
#include "shell/frame.h"
#include "widgets/list.h"

enum { NAME_WIDTH = 14, SAMPLE_WIDTH = 24 };

struct test {
    char *name; /* NULL for the target's connection. */
    struct phrase database;
    unsigned epoch; /* The metadata's epoch when the test was made. */
    rs_catalog *catalog;
    rs_error err;
};

struct connections {
    struct list list;
    struct task *testing;
    struct test *tested;
};

static struct connections *self(const struct app *app)
{
    return app->ui->states[SCREEN_CONNECTIONS];
}

static rs_element *connection_at(const rs_job *job, size_t index)
{
    rs_element *connection = rs_element_child(rs_job_root(job), "connection");
    for (; index > 0; index--)
        connection = rs_element_next(connection, "connection");
    return connection;
}

static rs_element *current(const struct app *app)
{
    return connection_at(app->open_job->job, self(app)->list.cursor);
}

static const struct test *current_test(const struct app *app)
{
    const struct test *test = self(app)->tested;
    return test && text_same(test->database.text, database_name(current(app)).text) ? test : NULL;
}

static void start_test(struct app *app);

static void update(struct app *app, struct area area)
{
    size_t count = 0;
    while (connection_at(app->open_job->job, count))
        count++;
    list_fit(&self(app)->list, count, area.height - 1);
    const struct test *test = current_test(app);
    bool is_stale = !test || test->epoch != app->metadata->epoch;
    if (count && is_stale && !self(app)->testing && !app->ui->dialog)
        start_test(app);
}

static bool key(struct app *app, struct key pressed)
{
    bool moved = list_key(&self(app)->list, pressed.code);
    if (moved)
        task_cancel(&self(app)->testing);
    return moved;
}

static void draw(const struct app *app, struct area area)
{
    const struct list *list = &self(app)->list;
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_STRONG, "Connections");
    for (size_t i = list->top; i < list_end(list); i++) {
        const rs_element *connection = connection_at(app->open_job->job, i);
        pen = list_line(list, i, &area);
        pen_cell(&pen, NAME_WIDTH, STYLE_STRONG,
                 text_or(rs_element_get(connection, "name"), "(the target)"));
        pen_text(&pen, STYLE_PLAIN, database_name(connection).text);
    }
}

static void describe(const struct app *app, struct lines *detail)
{
    const struct test *test = current_test(app);
    if (self(app)->testing || !test)
        describe_progress(detail, self(app)->testing, "Connecting");
    else if (!test->catalog)
        lines_error(detail, &test->err);
    else if (!test->catalog->exists)
        lines_add(detail, STYLE_WARNING, "There is no such file yet.");
    else
        lines_add(detail, STYLE_GOOD, "Connected: %s.",
                  counted(test->catalog->table_count, "table").text);
    for (size_t i = 0; test && test->catalog && i < test->catalog->table_count; i++) {
        const rs_table_info *table = &test->catalog->tables[i];
        lines_row(detail, STYLE_PLAIN, phrase("  %s", table->name).text,
                  table->is_view ? "view" : table_size(test->catalog, table).text, NULL);
    }
}

static void hint(const struct app *app, struct lines *message)
{
    (void)app;
    lines_add(message, STYLE_PLAIN,
              "SQL sources and lookups use named connections. No password is saved.");
}

static void free_test(void *data)
{
    struct test *test = data;
    if (!test)
        return;
    rs_catalog_free(test->catalog);
    free(test->name);
    free(test);
}

static rs_status run_test(struct task *task, rs_error *err)
{
    struct test *test = task->data;
    return rs_catalog_read(&test->catalog, task->job, test->name, NULL, task->monitor, err);
}

static void take_test(struct app *app, struct task *task)
{
    struct connections *connections = self(app);
    free_test(connections->tested);
    connections->tested = task->data;
    connections->tested->err = task->err;
    task->data = NULL;
}

static void start_test(struct app *app)
{
    static const struct task_kind kind = {
        .work = run_test, .finish = take_test, .release = free_test};
    struct test *test = allocate(sizeof *test);
    test->name = text_copy(rs_element_get(current(app), "name"));
    test->database = database_name(current(app));
    test->epoch = app->metadata->epoch;
    task_start(app, &self(app)->testing, &kind, test);
}

static void offer_tables(struct app *app, struct picker *picker, void *context)
{
    (void)context;
    const rs_catalog *catalog = current_test(app)->catalog;
    for (size_t i = 0; i < catalog->table_count; i++)
        picker_offer(picker, catalog->tables[i].name, NULL,
                     table_size(catalog, &catalog->tables[i]).text);
}

static rs_status show_table(struct app *app, const char *name, void *context, rs_error *err)
{
    (void)context;
    const rs_table_info *table = rs_catalog_table(current_test(app)->catalog, name);
    if (!table)
        return refuse(err, "There is no such table.");
    struct lines lines = {0};
    lines_row(&lines, STYLE_KEY, "Column", "Declared", "First rows", NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        const rs_column_info *column = &table->columns[i];
        struct phrase values = {""};
        for (size_t row = 0; row < table->sample_rows && row < 3; row++)
            values = phrase(
                "%s%s%s", values.text, row ? " | " : "",
                clipped(shown(table->sample[row * table->column_count + i]).text, SAMPLE_WIDTH)
                    .text);
        lines_row(&lines, STYLE_PLAIN,
                  phrase("%s%s", column->name, column->required ? "*" : "").text,
                  phrase("%s%s", column->declared,
                         column->primary  ? ", key"
                         : column->unique ? ", unique"
                                          : "")
                      .text,
                  values.text, NULL);
    }
    dialog_show(
        app->ui,
        phrase("%s, %s", table->name, table_size(current_test(app)->catalog, table).text).text,
        &lines);
    return RS_OK;
}

static void browse(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Look at table",
                                        .strict = true,
                                        .offer = offer_tables,
                                        .accept = show_table});
}

static rs_status add_named(struct app *app, const char *name, void *database, rs_error *err)
{
    rs_element *connection = rs_element_add(rs_job_root(app->open_job->job), "connection");
    rs_status status = rs_element_set(connection, "name", *name ? name : NULL, err);
    if (status == RS_OK)
        status = setting_change(app, connection, "url", database, err);
    if (status != RS_OK) {
        rs_element_remove(connection);
        return status;
    }
    self(app)->list.cursor = self(app)->list.count;
    return RS_OK;
}

static rs_status make_target(struct app *app, const char *name, void *database, rs_error *err)
{
    if (*name || !job_connection(app->open_job->job))
        return add_named(app, name, database, err);
    return setting_change(app, job_connection(app->open_job->job), "url", database, err);
}

static void ask_name(struct app *app, const char *database)
{
    dialog_prompt(
        app,
        &(struct prompt){
            .title = "Name",
            .help =
                "The name for SQL sources and lookups to use. With no name, it becomes the target.",
            .accept = make_target,
            .context = text_copy(database)});
}

static void offer_databases(struct app *app, struct picker *picker, void *context)
{
    (void)app, (void)context;
    picker_offer(picker, CHOICE_POSTGRES, NULL, "step by step");
    picker_offer(picker, CHOICE_MARIADB, NULL, "step by step");
    picker_offer(picker, CHOICE_AR_SYSTEM, NULL, "step by step; experimental");
    picker_offer_files(picker, looks_like_database);
}

static rs_status accept_database(struct app *app, const char *text, void *context, rs_error *err)
{
    (void)context;
    if (!*text)
        return refuse(err, "Type a path or a URL, or choose from the list.");
    if (is_server_choice(text))
        server_prompt_open(app, text, false, ask_name);
    else
        ask_name(app, text);
    return RS_OK;
}

static void add(struct app *app)
{
    dialog_prompt(app, &(struct prompt){.title = "Add a connection",
                                        .help = "A SQLite file, a server's URL, or odbc:STRING.",
                                        .offer = offer_databases,
                                        .accept = accept_database});
}

static void edit(struct app *app)
{
    editor_open(app, current(app), "url");
}

static void drop(struct app *app)
{
    rs_element_remove(current(app));
}

static const char *needs_connection(const struct app *app)
{
    return current(app) ? NULL : "There is no connection; + adds one.";
}

static const char *needs_named(const struct app *app)
{
    return rs_element_get(current(app), "name") ? NULL : "The target's connection is needed.";
}

static const char *needs_tables(const struct app *app)
{
    bool is_known = !self(app)->testing && current_test(app) && current_test(app)->catalog;
    return is_known ? NULL : "This connection is not open; t tries again.";
}

static const struct action actions[] = {
    {"edit-connection", KEYS_ENTER, "Edit", "Change this connection", needs_connection, edit},
    {"add", '+', "Add", "Add a connection, or choose another target", NULL, add},
    {"test", 't', "Test", "Connect again, and list the tables", needs_connection, start_test},
    {"browse", 'b', "Browse", "Look at a table's columns and first rows", needs_tables, browse},
    {"remove", 'd', "Remove", "Remove this connection", needs_named, drop},
    {"done", KEYS_ESCAPE, "Back", "Go back", NULL, screen_back},
    {0},
};

static void release(void *state)
{
    struct connections *connections = state;
    task_cancel(&connections->testing);
    free_test(connections->tested);
}

const struct screen connections_screen = {
    .title = "Connections",
    .is_outside_tabs = true,
    .actions = actions,
    .state_size = sizeof(struct connections),
    .release = release,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};

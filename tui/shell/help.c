/* The help page. */
#include "shell/help.h"

#include "shell/dialog.h"
#include "shell/screen.h"

static void add_help(struct lines *lines, const char *heading, const struct action *actions)
{
    lines_row(lines, STYLE_KEY, "", heading, "", NULL);
    for (const struct action *action = actions; action->name; action++)
        lines_row(lines, STYLE_PLAIN, action->key ? key_label(action->key).text : "",
                  *action->name ? phrase(":%s", action->name).text : "", action->help, NULL);
    lines_row(lines, STYLE_PLAIN, "", "", "", NULL);
}

void help_show(struct app *app)
{
    static const char *const widget_keys[][2] = {
        {"In lists", "Arrows or h j k l move; PgUp and PgDn turn a page; Home, End, g and G go to "
                     "the ends."},
        {"In text", "Ctrl-A and Ctrl-E go to the ends; Ctrl-U, Ctrl-K and Ctrl-W delete to the "
                    "start, to the end and a word; Tab completes; Esc restores the old value."},
    };
    const struct screen *screen = screen_current(app->ui);
    struct lines lines = {0};
    add_help(&lines, screen->title, screen->actions);
    add_help(&lines, "Everywhere", app->ui->global_actions);
    for (size_t i = 0; i < COUNT(widget_keys); i++)
        lines_row(&lines, STYLE_PLAIN, widget_keys[i][0], widget_keys[i][1], NULL);
    dialog_show(app->ui, "Help", &lines);
}

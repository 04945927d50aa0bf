/* The frame around every screen. */
#include "shell/frame.h"

#include "model/job_tree.h"
#include "model/runner.h"
#include "model/task.h"
#include "model/undo_stack.h"
#include "shell/dialog.h"
#include "shell/keybar.h"
#include "shell/screen.h"

enum {
    MAIN_WIDTH = 78,
    TABS_WIDTH = 52,
    LEAST_WIDTH = 60,
    LEAST_HEIGHT = 15,
    SIDE_BY_SIDE_WIDTH = 120,
    PROGRESS_DELAY_MS = 150
};

struct layout {
    struct area top, body, main, divider, detail, message, keys;
};

/* A long message takes its room from the detail pane where that is below the list, so that the list
 * stays still. */
static struct layout lay_out(const struct screen *screen, struct area whole, int message_height)
{
    struct layout layout = {.top = area_take_top(&whole, screen->draw_title ? 2 : 3),
                            .keys = area_take_bottom(&whole, 1)};
    int detail_height = (whole.height - 2) * 3 / 8 - (message_height - 1);
    layout.message = area_take_bottom(&whole, message_height + 1);
    layout.body = whole;
    if (screen->describe && whole.width >= SIDE_BY_SIDE_WIDTH) {
        layout.detail =
            area_take_right(&whole, clamp(whole.width - MAIN_WIDTH - 1, 0, whole.width * 3 / 8));
        layout.divider = area_take_right(&whole, 1);
    } else if (screen->describe && !screen->detail_is_extra && detail_height > 0) {
        layout.detail = area_take_bottom(&whole, detail_height);
        layout.divider = area_take_bottom(&whole, 1);
    }
    layout.main = whole;
    return layout;
}

static const char *mode_label(const rs_element *target)
{
    const rs_choice *choice =
        setting_choice(rs_setting_find("target", "mode"), element_resolved(target, "mode").text);
    return choice ? choice->label : "";
}

static void draw_title(const struct open_job *open_job, struct pen pen)
{
    const rs_element *target = job_target(open_job->job);
    if (!target) {
        pen_text(&pen, STYLE_STRONG, "Rowsmith: new job");
        return;
    }
    pen_right(&pen, STYLE_PLAIN,
              phrase("%s%s", open_job->path ? path_name(open_job->path) : "not saved",
                     undo_stack_has_unsaved(open_job) ? " *" : "")
                  .text);
    struct phrase database = database_name(job_connection(open_job->job));
    if (!*database.text)
        database = phrase("%s", text_or(rs_element_get(job_connection(open_job->job), "url"), ""));
    database.text[strcspn(database.text, "?")] = '\0';
    pen_format(&pen, STYLE_STRONG, "%s -> %s:%s", source_name(open_job->job).text,
               path_name(database.text), element_resolved(target, "table").text);
    struct phrase mode = phrase("   %s", mode_label(target));
    if (text_width(mode.text) < pen.right - pen.x)
        pen_text(&pen, STYLE_PLAIN, mode.text);
}

/* Where the title of a screen outside the tabs would be cut, the other tabs give up their words. */
static struct phrase tab_label(const struct ui *ui, int tab, int width)
{
    const struct screen *screen = screen_current(ui);
    const char *title = screen_of(ui, (enum screen_id)tab)->title;
    if (!screen->is_outside_tabs)
        return phrase(tab == (int)ui->tab ? "[%d %s]" : " %d %s ", tab + 1, title);
    return TABS_WIDTH + text_width(screen->title) + 2 <= width ? phrase(" %d %s ", tab + 1, title)
                                                               : phrase(" %d ", tab + 1);
}

static void draw_tabs(struct app *app, struct pen pen)
{
    if (!job_target(app->open_job->job)) {
        pen_text(&pen, STYLE_FAINT, "Nothing is written until you run the job.");
        return;
    }
    if (pass_is_active(app->runner->run) && app->ui->screen != SCREEN_RUN)
        pen_right(&pen, STYLE_WARNING, "a run is under way");
    const struct screen *screen = screen_current(app->ui);
    const int width = pen.right - pen.x;
    for (int tab = 0; tab < TAB_COUNT; tab++) {
        bool is_current = !screen->is_outside_tabs && tab == (int)app->ui->tab;
        int left = pen.x;
        pen_text(&pen, is_current ? STYLE_CHOSEN : STYLE_PLAIN,
                 tab_label(app->ui, tab, width).text);
        if (!app->ui->dialog)
            input_add_hotspot(&app->ui->input, (struct hotspot){pen.y, left, pen.x++, '1' + tab});
        else
            pen.x++;
    }
    if (screen->is_outside_tabs)
        pen_format(&pen, STYLE_CHOSEN, "[%s]", screen->title);
}

void describe_progress(struct lines *lines, const struct task *task, const char *doing)
{
    if (!task)
        return;
    rs_progress progress = rs_monitor_read(task->monitor);
    struct phrase amount = phrase("%s", progress.read ? counted(progress.read, "row").text : "");
    if (progress.fraction > 0)
        amount = phrase("%d%%", (int)(progress.fraction * 100));
    lines_add(lines, STYLE_WARNING, "%s... %s", doing, text_or(progress.activity, amount.text));
}

static bool shows_progress(const struct tasks *tasks)
{
    return tasks->awaited && clock_ms() - tasks->awaited->started_ms > PROGRESS_DELAY_MS;
}

/* Fill `message`, and give its height on screen. */
static int compose_message(struct lines *message, const struct app *app, struct area whole)
{
    const struct screen *screen = screen_current(app->ui);
    if (shows_progress(app->tasks))
        describe_progress(message, app->tasks->awaited, app->tasks->awaited->kind->doing);
    else if (app->messages->notice.count)
        lines_append(message, &app->messages->notice);
    else if (screen->hint && !app->ui->dialog) /* A hint tells of the screen's keys. */
        screen->hint(app, message);
    return clamp(lines_height(message, whole.width), 1,
                 whole.height > 3 ? (whole.height - 1) / 3 : 1);
}

static void update_screen(struct app *app, int message_height)
{
    enum screen_id updated;
    do {
        updated = app->ui->screen;
        const struct screen *screen = screen_of(app->ui, updated);
        struct layout layout = lay_out(screen, canvas_area(), message_height);
        app->ui->detail_area = layout.detail;
        screen->update(app, layout.main);
    } while (app->ui->screen != updated);
}

/* The message is made from the screen's state, so its height is known only after an update. */
void frame_update(struct app *app)
{
    struct lines message = {0};
    update_screen(app, app->messages->height);
    int height = compose_message(&message, app, canvas_area());
    if (height != app->messages->height)
        update_screen(app, height);
    app->messages->height = height;
    lines_clear(&message);
}

static void draw_message(const struct app *app, struct area area)
{
    struct lines message = {0};
    compose_message(&message, app, canvas_area());
    area_rule(area_take_top(&area, 1));
    lines_draw(&message, area, 0);
    lines_clear(&message);
}

static void draw_body(const struct app *app, const struct layout *layout)
{
    const struct screen *screen = screen_current(app->ui);
    screen->draw(app, layout->main);
    if (!layout->detail.height)
        return;
    struct lines detail = {.compact = true};
    screen->describe(app, &detail);
    if (detail.count)
        area_rule(layout->divider);
    lines_draw(&detail, layout->detail, 0);
    if (layout->divider.height == 1 && !app->ui->dialog &&
        lines_height(&detail, layout->detail.width) > layout->detail.height) {
        struct area divider = layout->divider;
        struct pen pen = area_line(&divider);
        pen_right(&pen, STYLE_FAINT, " v shows all ");
    }
    lines_clear(&detail);
}

static void draw_whole(struct app *app, struct area whole)
{
    struct layout layout = lay_out(screen_current(app->ui), whole, app->messages->height);
    if (screen_current(app->ui)->draw_title) {
        screen_current(app->ui)->draw_title(app, area_line(&layout.top));
    } else {
        draw_title(app->open_job, area_line(&layout.top));
        draw_tabs(app, area_line(&layout.top));
    }
    area_rule(layout.top);
    draw_body(app, &layout);
    struct pen key_bar = area_line(&layout.keys);
    draw_message(app, layout.message);
    if (app->ui->dialog)
        dialog_draw(app->ui, layout.body, layout.main, key_bar);
    else if (shows_progress(app->tasks))
        ui_draw_key(app->ui, &key_bar, KEYS_ESCAPE, "Stop");
    else
        keybar_draw(app, key_bar);
}

void frame_draw(struct app *app)
{
    struct area whole = canvas_area();
    canvas_begin();
    app->ui->input.hotspot_count = 0;
    if (whole.width >= LEAST_WIDTH && whole.height >= LEAST_HEIGHT) {
        draw_whole(app, whole);
    } else {
        struct pen pen = area_line(&whole);
        pen_format(&pen, STYLE_WARNING, "Window too small: needs %dx%d", LEAST_WIDTH, LEAST_HEIGHT);
    }
    canvas_show();
}

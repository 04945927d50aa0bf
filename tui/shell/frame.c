/* The frame round every screen. */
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
    LEAST_WIDTH = 60,
    LEAST_HEIGHT = 15,
    SIDE_BY_SIDE_WIDTH = 120,
    PATIENCE_MS = 150
};

struct layout {
    struct area top, body, main, divider, detail, message, keys;
};

/* A long message takes its room from the detail pane where that is below the list, so that the list
 * stays still. */
static struct layout lay_out(const struct screen *screen, struct area whole, int message_height)
{
    struct layout layout = {.top = area_take_top(&whole, 3), .keys = area_take_bottom(&whole, 1)};
    int detail_height = (whole.height - 2) * 3 / 8 - (message_height - 1);
    layout.message = area_take_bottom(&whole, message_height + 1);
    layout.body = whole;
    if (screen->describe && whole.width >= SIDE_BY_SIDE_WIDTH) {
        layout.detail =
            area_take_right(&whole, clamp(whole.width - MAIN_WIDTH - 1, 0, whole.width * 3 / 8));
        layout.divider = area_take_right(&whole, 1);
    } else if (screen->describe && detail_height > 0) {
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

static void draw_title(const struct bench *bench, struct pen pen)
{
    const rs_element *target = job_target(bench->job);
    if (!target) {
        pen_text(&pen, STYLE_STRONG, "Rowsmith: new job");
        return;
    }
    pen_right(&pen, STYLE_PLAIN,
              phrase("%s%s", bench->path ? path_name(bench->path) : "not saved",
                     edits_unsaved(bench) ? " *" : "")
                  .text);
    struct phrase database = database_name(job_connection(bench->job));
    if (!*database.text)
        database = phrase("%s", text_or(rs_element_get(job_connection(bench->job), "url"), ""));
    database.text[strcspn(database.text, "?")] = '\0';
    pen_format(&pen, STYLE_STRONG, "%s -> %s:%s", source_name(bench->job).text,
               path_name(database.text), element_resolved(target, "table").text);
    pen_format(&pen, STYLE_PLAIN, "   %s", mode_label(target));
}

static void draw_tabs(struct bench *bench, struct pen pen)
{
    if (!job_target(bench->job)) {
        pen_text(&pen, STYLE_FAINT, "Nothing is written until you run the job.");
        return;
    }
    if (pass_is_active(bench->passes->run) && bench->screen != SCREEN_RUN)
        pen_right(&pen, STYLE_WARNING, "a run is under way");
    for (int tab = 0; tab < TAB_COUNT; tab++) {
        bool is_current = tab == (int)bench->tab;
        int left = pen.x;
        pen_format(&pen, is_current ? STYLE_CHOSEN : STYLE_PLAIN,
                   is_current ? "[%d %s]" : " %d %s ", tab + 1,
                   screen_of((enum screen_id)tab)->title);
        if (!bench->dialog)
            input_add_hotspot(&bench->input, (struct hotspot){pen.y, left, pen.x++, '1' + tab});
        else
            pen.x++;
    }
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

static bool is_kept_waiting(const struct bench *bench)
{
    return bench->awaited && clock_ms() - bench->awaited->started_ms > PATIENCE_MS;
}

/* Fill `message`, and give its height on screen. */
static int compose_message(struct lines *message, const struct bench *bench, struct area whole)
{
    const struct screen *screen = screen_of(bench->screen);
    if (is_kept_waiting(bench))
        describe_progress(message, bench->awaited, bench->awaited->kind->doing);
    else if (bench->notice.count)
        lines_append(message, &bench->notice);
    else if (screen->hint)
        screen->hint(bench, message);
    return clamp(lines_height(message, whole.width), 1,
                 whole.height > 3 ? (whole.height - 1) / 3 : 1);
}

static void update_screen(struct bench *bench, int message_height)
{
    enum screen_id updated;
    do {
        updated = bench->screen;
        const struct screen *screen = screen_of(updated);
        screen->update(bench, lay_out(screen, canvas_area(), message_height).main);
    } while (bench->screen != updated);
}

/* The message is made from the screen's state, so its height is known only after an update. */
void frame_update(struct bench *bench)
{
    struct lines message = {0};
    update_screen(bench, bench->message_height);
    int height = compose_message(&message, bench, canvas_area());
    if (height != bench->message_height)
        update_screen(bench, height);
    bench->message_height = height;
    lines_clear(&message);
}

static void draw_message(const struct bench *bench, struct area area)
{
    struct lines message = {0};
    compose_message(&message, bench, canvas_area());
    area_rule(area_take_top(&area, 1));
    lines_draw(&message, area, 0);
    lines_clear(&message);
}

static void draw_body(const struct bench *bench, const struct layout *layout)
{
    const struct screen *screen = screen_of(bench->screen);
    screen->draw(bench, layout->main);
    if (!screen->describe)
        return;
    struct lines detail = {.compact = true};
    screen->describe(bench, &detail);
    if (detail.count)
        area_rule(layout->divider);
    lines_draw(&detail, layout->detail, 0);
    if (layout->divider.height == 1 && !bench->dialog &&
        lines_height(&detail, layout->detail.width) > layout->detail.height) {
        struct area divider = layout->divider;
        struct pen pen = area_line(&divider);
        pen_right(&pen, STYLE_FAINT, " v shows all ");
    }
    lines_clear(&detail);
}

static void draw_whole(struct bench *bench, struct area whole)
{
    struct layout layout = lay_out(screen_of(bench->screen), whole, bench->message_height);
    draw_title(bench, area_line(&layout.top));
    draw_tabs(bench, area_line(&layout.top));
    area_rule(layout.top);
    draw_body(bench, &layout);
    struct pen key_bar = area_line(&layout.keys);
    draw_message(bench, layout.message);
    if (bench->dialog)
        dialog_draw(bench, layout.body, key_bar);
    else if (is_kept_waiting(bench))
        draw_key(bench, &key_bar, KEYS_ESCAPE, "Stop");
    else
        keybar_draw(bench, key_bar);
}

void frame_draw(struct bench *bench)
{
    struct area whole = canvas_area();
    canvas_begin();
    bench->input.hotspot_count = 0;
    if (whole.width >= LEAST_WIDTH && whole.height >= LEAST_HEIGHT) {
        draw_whole(bench, whole);
    } else {
        struct pen pen = area_line(&whole);
        pen_format(&pen, STYLE_WARNING, "Window too small: needs %dx%d", LEAST_WIDTH, LEAST_HEIGHT);
    }
    canvas_show();
}

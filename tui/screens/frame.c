/* The frame round every screen. */
#include "screens/frame.h"

#include "screens/dialog.h"
#include "screens/edits.h"
#include "screens/keybar.h"
#include "screens/pass.h"
#include "screens/screen.h"
#include "screens/setting.h"
#include "screens/task.h"
#include "screens/tree.h"

enum {
    MAIN_WIDTH = 78,
    LEAST_WIDTH = 60,
    LEAST_HEIGHT = 15,
    SIDE_BY_SIDE_WIDTH = 120,
    PATIENCE_MS = 150
};

struct layout {
    struct area top, body, main, divider, detail, bottom;
};

static struct layout lay_out(const struct screen *screen, struct area whole)
{
    struct layout layout = {.top = area_take_top(&whole, 3), .bottom = area_take_bottom(&whole, 3)};
    layout.body = whole;
    if (screen->describe && whole.width >= SIDE_BY_SIDE_WIDTH) {
        layout.detail =
            area_take_right(&whole, clamp(whole.width - MAIN_WIDTH - 1, 0, whole.width * 3 / 8));
        layout.divider = area_take_right(&whole, 1);
    } else if (screen->describe) {
        layout.detail = area_take_bottom(&whole, whole.height * 3 / 8);
        layout.divider = area_take_bottom(&whole, 1);
    }
    layout.main = whole;
    return layout;
}

void frame_update(struct bench *bench)
{
    enum screen_id updated;
    do {
        updated = bench->screen;
        screen_of(updated)->update(bench, lay_out(screen_of(updated), canvas_area()).main);
    } while (bench->screen != updated);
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

/* A long message grows upwards, over the screen. */
static void draw_message(const struct bench *bench, struct area above_keys)
{
    const struct screen *screen = screen_of(bench->screen);
    struct lines hint = {0};
    if (is_kept_waiting(bench))
        describe_progress(&hint, bench->awaited, bench->awaited->kind->doing);
    else if (!bench->notice.count && screen->hint)
        screen->hint(bench, &hint);
    const struct lines *message = hint.count ? &hint : &bench->notice;
    int height = clamp(lines_height(message, above_keys.width), 1, above_keys.height / 3);
    struct area area = area_take_bottom(&above_keys, height);
    area_blank(area);
    lines_draw(message, area, 0);
    area_rule(area_take_bottom(&above_keys, 1));
    lines_clear(&hint);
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
    struct layout layout = lay_out(screen_of(bench->screen), whole);
    draw_title(bench, area_line(&layout.top));
    draw_tabs(bench, area_line(&layout.top));
    area_rule(layout.top);
    draw_body(bench, &layout);
    struct area last = area_take_bottom(&whole, 1);
    struct pen key_bar = area_line(&last);
    draw_message(bench, whole);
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

/* Prompts, questions and pages of text. */
#include "shell/dialog.h"

#include <limits.h>

enum { WIDEST_QUESTION = 72 };

/* A prompt has room for this many choices even if it then covers the detail pane. */
enum { LEAST_CHOICES = 7, LEAST_COMPLETIONS = 4 };

struct dialog {
    char *title;
    struct lines lines; /* A prompt's help, or the text of a question or a page. */
    void *context;

    struct prompt prompt; /* Only a prompt has an `accept`. */
    struct picker picker;
    struct lines remarks;

    struct answer answers[4]; /* A page has none. */
    size_t answer_count, focus;
    struct list scroll; /* Of the first screen line that is shown. */
};

static void free_dialog(struct dialog *dialog)
{
    if (!dialog)
        return;
    free(dialog->title);
    free(dialog->context);
    lines_clear(&dialog->lines);
    lines_clear(&dialog->remarks);
    picker_clear(&dialog->picker);
    free(dialog);
}

void dialog_close(struct ui *ui)
{
    free_dialog(ui->dialog);
    ui->dialog = NULL;
}

static struct dialog *open_dialog(struct ui *ui, const char *title, void *context)
{
    dialog_close(ui);
    ui->dialog = allocate(sizeof *ui->dialog);
    ui->dialog->title = text_copy(title);
    ui->dialog->context = context;
    return ui->dialog;
}

static void refresh_prompt(struct app *app, struct dialog *dialog)
{
    picker_begin(&dialog->picker);
    if (dialog->prompt.offer)
        dialog->prompt.offer(app, &dialog->picker, dialog->context);
    lines_clear(&dialog->remarks);
    if (dialog->prompt.review)
        dialog->prompt.review(app, &dialog->remarks, dialog->picker.entry.text, dialog->context);
}

void dialog_prompt(struct app *app, const struct prompt *prompt)
{
    struct dialog *dialog = open_dialog(app->ui, prompt->title, prompt->context);
    dialog->prompt = *prompt;
    lines_split(&dialog->lines, STYLE_PLAIN, text_or(prompt->help, ""));
    dialog->picker.strict = prompt->strict;
    dialog->picker.entry.secret = prompt->secret;
    dialog->picker.list.height = LEAST_CHOICES;
    dialog->picker.is_preset = prompt->text != NULL;
    entry_set(&dialog->picker.entry, prompt->text);
    refresh_prompt(app, dialog);
    if (prompt->strict)
        entry_set(&dialog->picker.entry, ""); /* The text has placed the cursor in the list. */
}

void dialog_show(struct ui *ui, const char *title, struct lines *lines)
{
    open_dialog(ui, title, NULL)->lines = *lines;
    *lines = (struct lines){0};
}

void dialog_ask(struct ui *ui, const char *title, struct lines *lines, const struct answer *answers,
                void *context)
{
    dialog_show(ui, title, lines);
    struct dialog *dialog = ui->dialog;
    dialog->context = context;
    for (; answers->key; answers++)
        dialog->answers[dialog->answer_count++] = *answers;
    dialog->focus = dialog->answer_count;
    dialog->answers[dialog->answer_count++] = (struct answer){KEYS_ESCAPE, "Cancel", NULL};
    input_discard(&ui->input);
}

static void accept(struct app *app, struct dialog *dialog)
{
    struct picker *picker = &dialog->picker;
    const struct choice *choice = picker_choice(picker);
    if (!choice && picker->strict)
        return;
    bool only_completes = choice && (!picker->whole || !*path_name(choice->value)) &&
                          *choice->value && !picker->strict;
    picker_take(picker);
    if (only_completes) {
        refresh_prompt(app, dialog);
        return;
    }
    rs_error err;
    app->ui->dialog = NULL;
    if (dialog->prompt.accept(app, picker->entry.text, dialog->context, &err) == RS_OK) {
        free_dialog(dialog);
        return;
    }
    app->ui->dialog = dialog;
    refresh_prompt(app, dialog);
    if (!dialog->remarks.count || dialog->remarks.items[0].style == STYLE_GOOD) {
        lines_clear(&dialog->remarks);
        lines_error(&dialog->remarks, &err);
    }
}

static void prompt_key(struct app *app, struct dialog *dialog, struct key key)
{
    if (key.code == KEYS_ENTER) {
        accept(app, dialog);
    } else if (key.code == KEYS_ESCAPE) {
        void (*cancel)(struct app *) = dialog->prompt.cancel;
        dialog_close(app->ui);
        if (cancel)
            cancel(app);
    } else if (picker_key(&dialog->picker, key) == PICKER_EDITED) {
        refresh_prompt(app, dialog);
    }
}

static void question_key(struct app *app, struct dialog *dialog, int code)
{
    size_t count = dialog->answer_count;
    if (code == KEYS_TAB || code == KEYS_RIGHT)
        dialog->focus = (dialog->focus + 1) % count;
    if (code == KEYS_BACK_TAB || code == KEYS_LEFT)
        dialog->focus = (dialog->focus + count - 1) % count;
    for (size_t i = 0; i < count; i++) {
        if (code != dialog->answers[i].key && (code != KEYS_ENTER || i != dialog->focus))
            continue;
        app->ui->dialog = NULL;
        if (dialog->answers[i].run)
            dialog->answers[i].run(app, dialog->context);
        free_dialog(dialog);
        return;
    }
}

void dialog_key(struct app *app, struct key key)
{
    struct dialog *dialog = app->ui->dialog;
    if (key.code == KEYS_CONTROL('C'))
        key.code = KEYS_ESCAPE;
    if (dialog->prompt.accept)
        prompt_key(app, dialog, key);
    else if (key.pasted || list_key(&dialog->scroll, key.code == ' ' ? KEYS_PAGE_DOWN : key.code))
        return;
    else if (dialog->answer_count)
        question_key(app, dialog, key.code);
    else if (key.code == KEYS_ESCAPE || key.code == KEYS_ENTER || key.code == 'q' ||
             key.code == '?')
        dialog_close(app->ui);
}

static struct area clear_band(struct area body, int width, int height)
{
    struct area box = area_take_top(&body, height);
    area_blank(box); /* Hides the screen on both sides of the box. */
    box.width = clamp(width, 0, body.width);
    box.x += (body.width - box.width) / 2;
    return box;
}

static void draw_prompt_keys(struct ui *ui, struct pen *key_bar)
{
    const struct picker *picker = &ui->dialog->picker;
    if (picker->count || !picker->strict)
        ui_draw_key(ui, key_bar, KEYS_ENTER, picker->strict ? "Choose" : "Accept");
    if (picker->count && !picker->strict)
        ui_draw_key(ui, key_bar, KEYS_TAB, "Complete");
    ui_draw_key(ui, key_bar, KEYS_ESCAPE, "Cancel");
    if (picker->count > (picker->choosing ? picker->list.cursor + 1 : 0))
        ui_draw_key(ui, key_bar, KEYS_DOWN, "Next choice");
    if (picker->entry.cursor > 0)
        ui_draw_key(ui, key_bar, KEYS_CONTROL('U'), "Clear");
}

/* It sits at the top, so that the detail pane can show what the text does as it is typed. */
static void draw_prompt(struct ui *ui, struct area body, int list_height)
{
    const struct dialog *dialog = ui->dialog;
    struct picker *picker = &ui->dialog->picker;
    int help = lines_height(&dialog->lines, body.width - 2);
    int remarks = lines_height(&dialog->remarks, body.width - 2);
    int others = help + 1 + remarks + 2;
    int room =
        clamp(list_height - others, picker->whole ? LEAST_CHOICES : LEAST_COMPLETIONS, INT_MAX);
    int choices = clamp((int)picker->count, picker->strict, room);
    struct area inside = area_box(area_take_top(&body, others + choices), dialog->title);
    lines_draw(
        &dialog->lines,
        area_take_top(&inside, clamp(inside.height - 1 - clamp(remarks + choices, 0, 3), 0, help)),
        0);
    struct pen text = area_line(&inside);
    lines_draw(&dialog->remarks, area_take_top(&inside, remarks), 0);
    picker->list.height = (size_t)clamp(inside.height, 1, INT_MAX);
    picker_draw_choices(picker, inside);
    if (picker->strict && !picker->count) {
        struct pen pen = area_line(&inside);
        pen_text(&pen, STYLE_WARNING, "No choice matches that text.");
    }
    pen_text(&text, STYLE_KEY, picker->strict ? "Narrow: " : ": ");
    entry_draw(&picker->entry, text);
}

static void draw_buttons(struct ui *ui, struct pen pen)
{
    const struct dialog *dialog = ui->dialog;
    for (size_t i = dialog->answer_count; i-- > 0;) {
        const struct answer *answer = &dialog->answers[i];
        bool focused = i == dialog->focus;
        int right = pen.right;
        pen_right(&pen, focused ? STYLE_CHOSEN : STYLE_PLAIN,
                  phrase(focused ? ">[ %s %s ]<" : " [ %s %s ] ", key_label(answer->key).text,
                         answer->label)
                      .text);
        input_add_hotspot(&ui->input, (struct hotspot){pen.y, pen.right, right, answer->key});
        if (focused)
            pen_cursor(&(struct pen){pen.y, pen.right + 1, right, false});
    }
}

static void draw_text(struct ui *ui, struct area body, struct pen *key_bar)
{
    struct dialog *dialog = ui->dialog;
    bool asks = dialog->answer_count > 0;
    int width = asks ? clamp(WIDEST_QUESTION, 0, body.width) : body.width;
    int height = lines_height(&dialog->lines, width - 2);
    struct area inside = area_box(asks ? clear_band(body, width, height + 4) : body, dialog->title);
    if (asks) {
        struct area buttons = area_take_bottom(&inside, 1);
        draw_buttons(ui, area_line(&buttons));
    }
    int hidden = clamp(height - inside.height, 0, height);
    list_fit(&dialog->scroll, (size_t)hidden + 1, inside.height);
    lines_draw(&dialog->lines, inside, (int)dialog->scroll.cursor);
    for (size_t i = 0; i < dialog->answer_count; i++)
        ui_draw_key(ui, key_bar, dialog->answers[i].key, dialog->answers[i].label);
    if (!asks)
        ui_draw_key(ui, key_bar, KEYS_ESCAPE, "Close");
    if (dialog->scroll.cursor < (size_t)hidden)
        ui_draw_key(ui, key_bar, KEYS_PAGE_DOWN, "More");
    if (dialog->scroll.cursor > 0)
        ui_draw_key(ui, key_bar, KEYS_PAGE_UP, "Back up");
}

void dialog_draw(struct ui *ui, struct area body, struct area list, struct pen key_bar)
{
    if (ui->dialog->prompt.accept || ui->dialog->answer_count)
        body.width = list.width;
    if (!ui->dialog->prompt.accept) {
        draw_text(ui, body, &key_bar);
        return;
    }
    draw_prompt(ui, body, list.height);
    draw_prompt_keys(ui, &key_bar);
}

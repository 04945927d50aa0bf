/* The qualification builder. The job's text is the only state: each update splits it into rows, and
 * each action joins them again. */
#include "forms/qualification.h"

#include "forms/completion.h"
#include "forms/conditions.h"
#include "forms/descriptions.h"
#include "forms/setting.h"
#include "model/job_tree.h"
#include "shell/dialog.h"

enum { JOIN_WIDTH = 4, COMPARISON_WIDTH = 6, LEAST_COLUMN = 10 };

struct builder {
    struct conditions conditions;
    struct list list;
    enum condition_part part; /* The one that Enter changes. */
};

/* The part that a prompt changes. Its row is one past the last if it is being added. */
struct change {
    size_t row;
    enum condition_part part;
    struct phrase new_column;
};

static struct builder *self(const struct app *app)
{
    return app->ui->states[SCREEN_QUALIFICATION];
}

static const char *written(const struct app *app)
{
    return rs_element_get(rs_element_child(job_target(app->open_job->job), "match"), RS_CONTENT);
}

static rs_element *need_match(struct app *app)
{
    return rs_element_add(job_target(app->open_job->job), "match");
}

static void type_text(struct app *app)
{
    setting_edit(app, need_match(app), rs_setting_find("match", RS_CONTENT));
}

void qualification_open(struct app *app)
{
    self(app)->part = PART_VALUE;
    if (conditions_parse(&self(app)->conditions, written(app)))
        screen_show(app, SCREEN_QUALIFICATION);
    else
        type_text(app);
}

/* Typing, or an undo, may leave what rows cannot show. */
static void update(struct app *app, struct area area)
{
    struct builder *builder = self(app);
    if (!conditions_parse(&builder->conditions, written(app)) && !app->ui->dialog)
        screen_back(app);
    list_fit(&builder->list, builder->conditions.count, area.height - 2);
}

static bool key(struct app *app, struct key pressed)
{
    struct builder *builder = self(app);
    if (pressed.code == KEYS_LEFT || pressed.code == 'h' || pressed.code == KEYS_BACK_TAB)
        builder->part = (builder->part + PART_COUNT - 1) % PART_COUNT;
    else if (pressed.code == KEYS_RIGHT || pressed.code == 'l' || pressed.code == KEYS_TAB)
        builder->part = (builder->part + 1) % PART_COUNT;
    else
        return list_key(&builder->list, pressed.code);
    return true;
}

static struct phrase bare_name(const char *quoted)
{
    struct phrase name = {""};
    for (const char *at = quoted + 1; at[0] && at[1]; at += 1 + (*at == '\''))
        name = phrase("%s%c", name.text, *at);
    return name;
}

static void draw_row(struct pen pen, const struct builder *builder, size_t at, const int *widths)
{
    const struct condition *row = &builder->conditions.rows[at];
    pen_cell_right(&pen, JOIN_WIDTH, STYLE_KEY, !at ? "" : row->after_or ? "OR" : "AND");
    for (enum condition_part part = 0; part < PART_COUNT; part++) {
        bool is_chosen = at == builder->list.cursor && part == builder->part;
        struct phrase text =
            part == PART_COLUMN ? bare_name(row->parts[part]) : phrase("%s", row->parts[part]);
        pen_cell(&pen, widths[part], is_chosen ? STYLE_STRONG : STYLE_PLAIN,
                 phrase(is_chosen ? "[%s]" : " %s", text.text).text);
    }
}

static void draw(const struct app *app, struct area area)
{
    static const char *const headings[PART_COUNT] = {" Column", " Is", " Value"};
    const struct builder *builder = self(app);
    int widths[PART_COUNT] = {LEAST_COLUMN, COMPARISON_WIDTH, area.width};
    for (size_t i = 0; i < builder->conditions.count; i++)
        widths[PART_COLUMN] =
            clamp(wider(widths[PART_COLUMN], builder->conditions.rows[i].parts[PART_COLUMN]), 0,
                  area.width / 3);
    struct pen pen = area_line(&area);
    pen_text(&pen, STYLE_STRONG, "Match a stored row when");
    pen = area_line(&area);
    pen_column(&pen, JOIN_WIDTH);
    for (size_t i = 0; i < PART_COUNT; i++)
        pen_cell(&pen, widths[i], STYLE_FAINT, headings[i]);
    for (size_t i = builder->list.top; i < list_end(&builder->list); i++) {
        pen = list_line(&builder->list, i, &area);
        list_draw_more(&builder->list, i, &pen);
        draw_row(pen, builder, i, widths);
    }
}

static void describe(const struct app *app, struct lines *detail)
{
    if (!written(app))
        return;
    lines_add(detail, STYLE_STRONG, "%s", written(app));
    describe_match(app, detail);
}

static void hint(const struct app *app, struct lines *message)
{
    const struct conditions *conditions = &self(app)->conditions;
    size_t ors = 0;
    for (size_t i = 0; i < conditions->count; i++)
        ors += conditions->rows[i].after_or;
    if (!conditions->count)
        lines_add(message, STYLE_WARNING, "There is no condition; + adds one.");
    else if (ors && ors + 1 < conditions->count)
        lines_add(message, STYLE_PLAIN, "AND is worked out before OR. For brackets, press t.");
    else
        lines_add(message, STYLE_PLAIN, "Left and Right choose the part that Enter changes.");
}

static void store(struct app *app)
{
    char *text = conditions_text(&self(app)->conditions);
    setting_put(app, need_match(app), RS_CONTENT, text);
    free(text);
}

static void offer(struct app *app, struct picker *picker, void *context)
{
    const struct change *change = context;
    rs_element *target = job_target(app->open_job->job);
    if (change->part == PART_COLUMN)
        completion_add_for_setting(app, picker, target, rs_setting_find("map", "to"));
    else if (change->part == PART_VALUE)
        completion_add_for_setting(app, picker, target, rs_setting_find("map", "formula"));
    else
        for (const rs_choice *choice = condition_comparisons; choice->value; choice++)
            picker_offer(picker, choice->value, NULL, choice->help);
}

static rs_status check_value(const struct app *app, const char *text, size_t *offset, rs_error *err)
{
    rs_status status = rs_expression_check(offset, app->open_job->job, text, true, err);
    char *quoted = status == RS_OK ? NULL : strstr(err->message, ":\n");
    if (quoted)
        *quoted = '\0'; /* The text is on the screen already. */
    return status;
}

static void review(struct app *app, struct lines *remarks, const char *text, void *context)
{
    (void)context;
    size_t offset = 0;
    rs_error err;
    if (!*text || check_value(app, text, &offset, &err) == RS_OK)
        return;
    lines_point(remarks, (rs_text){text, strlen(text)}, offset, 0);
    lines_add(remarks, STYLE_BAD, "%s%s%s", err.message, *err.hint ? "; " : "", err.hint);
}

static rs_status accept(struct app *app, const char *text, void *context, rs_error *err)
{
    const struct change *change = context;
    struct builder *builder = self(app);
    size_t offset;
    if (change->part == PART_VALUE && check_value(app, text, &offset, err) != RS_OK)
        return err->status;
    if (change->row == builder->conditions.count)
        *conditions_add(&builder->conditions) =
            (struct condition){.parts = {text_copy(change->new_column.text), text_copy("=")}};
    text_replace(&builder->conditions.rows[change->row].parts[change->part],
                 text_copy(change->part == PART_COLUMN ? quoted_name(text, "'").text : text));
    builder->list.cursor = change->row;
    store(app);
    return RS_OK;
}

static struct prompt prompt_for(struct change change, const char *text)
{
    static const char *const titles[PART_COUNT] = {"Column", "Comparison", "Value"};
    bool is_value = change.part == PART_VALUE;
    return (struct prompt){.title = titles[change.part],
                           .help =
                               is_value ? "A $field$, a \"text\", a number or a formula." : NULL,
                           .text = text,
                           .strict = !is_value,
                           .offer = offer,
                           .review = is_value ? review : NULL,
                           .accept = accept,
                           .context = memcpy(allocate(sizeof change), &change, sizeof change)};
}

static void change_part(struct app *app)
{
    const struct builder *builder = self(app);
    const char *text = builder->conditions.rows[builder->list.cursor].parts[builder->part];
    struct phrase column = bare_name(text);
    struct prompt prompt =
        prompt_for((struct change){.row = builder->list.cursor, .part = builder->part},
                   builder->part == PART_COLUMN ? column.text : text);
    dialog_prompt(app, &prompt);
}

/* The value starts as what fills the column. */
static rs_status ask_new_value(struct app *app, const char *column, void *context, rs_error *err)
{
    (void)context, (void)err;
    const rs_element *map = table_map(job_target(app->open_job->job), column);
    const char *field = rs_element_get(map, "from");
    struct phrase quoted = quoted_name(text_or(field, ""), "$");
    struct prompt prompt = prompt_for(
        (struct change){self(app)->conditions.count, PART_VALUE, quoted_name(column, "'")},
        field ? quoted.text : rs_element_get(map, "formula"));
    dialog_prompt(app, &prompt);
    return RS_OK;
}

static void add(struct app *app)
{
    struct prompt prompt = prompt_for((struct change){.part = PART_COLUMN}, NULL);
    prompt.accept = ask_new_value;
    dialog_prompt(app, &prompt);
}

static void delete_row(struct app *app)
{
    conditions_remove(&self(app)->conditions, self(app)->list.cursor);
    store(app);
}

static void toggle_join(struct app *app)
{
    struct condition *row = &self(app)->conditions.rows[self(app)->list.cursor];
    row->after_or = !row->after_or;
    store(app);
}

static const char *needs_row(const struct app *app)
{
    return self(app)->conditions.count ? NULL : "There is no condition; + adds one.";
}

static const char *needs_later_row(const struct app *app)
{
    return self(app)->list.cursor ? NULL : "The first condition follows no AND or OR.";
}

static const struct action actions[] = {
    {"change", KEYS_ENTER, "Change", "Change this part; Left and Right choose another", needs_row,
     change_part},
    {"add", '+', "Add", "Add a condition", NULL, add},
    {"delete", 'd', "Delete", "Delete this condition", needs_row, delete_row},
    {"and-or", 'o', "AND/OR", "Switch between AND and OR", needs_later_row, toggle_join},
    {"type", 't', "Type it", "Edit the qualification as text", NULL, type_text},
    {"done", KEYS_ESCAPE, "Done", "Go back; changes are kept, and u undoes them", NULL,
     screen_back},
    {0},
};

static void release(void *state)
{
    conditions_clear(&((struct builder *)state)->conditions);
}

const struct screen qualification_screen = {
    .title = "Qualification",
    .actions = actions,
    .state_size = sizeof(struct builder),
    .release = release,
    .shows_trial = true,
    .own_keys_first = true,
    .update = update,
    .key = key,
    .draw = draw,
    .describe = describe,
    .hint = hint,
};

/* Columns: a fixed-width file's fields, set on a ruler over its first lines. */
#include "screens/ruler.h"

#include "model/job_tree.h"
#include "model/messages.h"
#include "model/open_job.h"
#include "model/task.h"
#include "shell/dialog.h"
#include "shell/frame.h"

/* Places in a line count characters from 0; the job's `start` counts from 1. */
struct ruler {
    rs_contents *lines;
    int cursor, left, length;
};

static struct ruler *self(const struct app *app)
{
    return app->ui->states[SCREEN_RULER];
}

static int number_of(const rs_element *field, const char *setting)
{
    long value = strtol(element_resolved(field, setting).text, NULL, 10);
    return value > INT32_MAX / 2 ? INT32_MAX / 2 : (int)value;
}

static int start_of(const rs_element *field)
{
    return number_of(field, "start") - 1;
}

static int end_of(const rs_element *field)
{
    return start_of(field) + number_of(field, "width");
}

static rs_element *first_field(const struct app *app)
{
    return rs_element_child(job_source(app->open_job->job), "field");
}

/* NULL if no field has that place. */
static rs_element *field_at(const struct app *app, int place)
{
    rs_element *field = first_field(app);
    while (field && (place < start_of(field) || place >= end_of(field)))
        field = rs_element_next(field, "field");
    return field;
}

/* The nearest start of a field after the cursor, or before it; else `otherwise`. */
static int next_start(const struct app *app, bool forward, int otherwise)
{
    int cursor = self(app)->cursor, best = -1;
    for (rs_element *field = first_field(app); field; field = rs_element_next(field, "field")) {
        int start = start_of(field);
        if (forward ? start > cursor && (best < 0 || start < best) : start < cursor && start > best)
            best = start;
    }
    return best < 0 ? otherwise : best;
}

static void place_field(rs_element *field, int start, int end)
{
    rs_error cannot_fail;
    rs_element_set(field, "start", phrase("%d", start + 1).text, &cannot_fail);
    rs_element_set(field, "width", phrase("%d", end - start).text, &cannot_fail);
}

static bool is_taken(const struct app *app, const char *name)
{
    rs_element *field = first_field(app);
    while (field && !text_same(rs_element_get(field, "name"), name))
        field = rs_element_next(field, "field");
    return field;
}

static void add_field(struct app *app, int start, int end)
{
    int suffix = start + 1;
    while (is_taken(app, phrase("from_%d", suffix).text))
        suffix++;
    rs_element *field = rs_element_add(job_source(app->open_job->job), "field");
    rs_error cannot_fail;
    rs_element_set(field, "name", phrase("from_%d", suffix).text, &cannot_fail);
    place_field(field, start, end);
}

static bool is_at_start(const struct app *app)
{
    const rs_element *field = field_at(app, self(app)->cursor);
    return field && start_of(field) == self(app)->cursor;
}

static void split(struct app *app)
{
    const struct ruler *ruler = self(app);
    rs_element *field = field_at(app, ruler->cursor);
    add_field(app, ruler->cursor,
              field ? end_of(field) : next_start(app, true, ruler->length + RS_LAST_FIELD_ROOM));
    if (field)
        place_field(field, start_of(field), ruler->cursor);
}

/* Remove the field that starts at the cursor, giving its characters to any that ends there. */
static void join(struct app *app)
{
    rs_element *field = field_at(app, self(app)->cursor),
               *before = field_at(app, self(app)->cursor - 1);
    if (before && before != field)
        place_field(before, start_of(before), end_of(field));
    rs_element_remove(field);
}

/* Move the start of the field under the cursor, and with it the end of the one before. */
static void move_start(struct app *app, int step)
{
    rs_element *field = field_at(app, self(app)->cursor);
    int start = start_of(field) + step;
    rs_element *before = field_at(app, start_of(field) - 1);
    if (before)
        place_field(before, start_of(before), start);
    place_field(field, start, end_of(field));
    self(app)->cursor = start;
}

static void move_left(struct app *app)
{
    move_start(app, -1);
}

static void move_right(struct app *app)
{
    move_start(app, 1);
}

static rs_status accept_name(struct app *app, const char *text, void *context, rs_error *err)
{
    (void)context;
    rs_element *field = field_at(app, self(app)->cursor);
    struct phrase old = phrase("%s", text_or(rs_element_get(field, "name"), ""));
    if (!*text || text_same(text, old.text))
        return RS_OK;
    if (is_taken(app, text) || job_derive(app->open_job->job, text))
        return refuse(err, "Another field has that name.");
    rs_status status = rs_element_set(field, "name", text, err);
    return status == RS_OK ? rs_rename_field(app->open_job->job, old.text, text, err) : status;
}

static void ask_name(struct app *app)
{
    const char *name = rs_element_get(field_at(app, self(app)->cursor), "name");
    dialog_prompt(app,
                  &(struct prompt){.title = "Field name", .text = name, .accept = accept_name});
}

static const char *needs_field(const struct app *app)
{
    return field_at(app, self(app)->cursor) ? NULL : "No field is under the cursor.";
}

static const char *needs_place_to_split(const struct app *app)
{
    return is_at_start(app) ? "A field starts here already." : ruler_needs_fixed_source(app);
}

static const char *needs_start(const struct app *app)
{
    return is_at_start(app) ? NULL : "No field starts here.";
}

static const char *needs_boundary(const struct app *app)
{
    return text_or(needs_start(app),
                   field_at(app, self(app)->cursor - 1) ? NULL : "No field ends here.");
}

static const char *needs_room_before(const struct app *app)
{
    if (needs_field(app))
        return needs_field(app);
    int start = start_of(field_at(app, self(app)->cursor));
    const rs_element *before = field_at(app, start - 1);
    return start > (before ? start_of(before) + 1 : 0) ? NULL : "This field cannot start earlier.";
}

static const char *needs_room_after(const struct app *app)
{
    const rs_element *field = field_at(app, self(app)->cursor);
    return field && number_of(field, "width") < 2 ? "This field cannot start later."
                                                  : needs_field(app);
}

/* Take one character off the front of a line that is not at its end. */
static rs_text next_character(const char **line)
{
    rs_text character = {*line, 1};
    while (((unsigned char)character.bytes[character.length] & 0xc0) == 0x80)
        character.length++;
    *line += character.length;
    return character;
}

static void update(struct app *app, struct area area)
{
    struct ruler *ruler = self(app);
    ruler->cursor = clamp(ruler->cursor, 0, ruler->length);
    ruler->left = clamp(ruler->left, ruler->cursor - area.width + 4, ruler->cursor);
}

static bool key(struct app *app, struct key pressed)
{
    struct ruler *ruler = self(app);
    if (pressed.code == KEYS_LEFT || pressed.code == 'h')
        ruler->cursor = clamp(ruler->cursor - 1, 0, ruler->length);
    else if (pressed.code == KEYS_RIGHT || pressed.code == 'l')
        ruler->cursor = clamp(ruler->cursor + 1, 0, ruler->length);
    else if (pressed.code == KEYS_UP || pressed.code == KEYS_DOWN)
        ruler->cursor = next_start(app, pressed.code == KEYS_DOWN, ruler->cursor);
    else if (pressed.code == KEYS_HOME || pressed.code == 'g')
        ruler->cursor = 0;
    else if (pressed.code == KEYS_END || pressed.code == 'G')
        ruler->cursor = clamp(ruler->length - 1, 0, ruler->length);
    else
        return false;
    return true;
}

static void draw_names(const struct app *app, struct pen line)
{
    const struct ruler *ruler = self(app);
    const rs_element *current = field_at(app, ruler->cursor);
    for (rs_element *field = first_field(app); field; field = rs_element_next(field, "field")) {
        struct pen pen = line;
        pen.x = clamp(line.x + start_of(field) - ruler->left, line.x, line.right);
        pen.right = clamp(line.x + end_of(field) - ruler->left, line.x, line.right);
        pen_text(&pen, STYLE_KEY, start_of(field) >= ruler->left ? "|" : "");
        pen_text(&pen, field == current ? STYLE_STRONG : STYLE_KEY,
                 text_or(rs_element_get(field, "name"), ""));
    }
}

static void draw_scale(const struct ruler *ruler, struct pen pen)
{
    for (int place = ruler->left + 1; pen.x < pen.right; place++) {
        struct phrase mark =
            place % 10 ? phrase("%s", place % 5 ? "." : "+") : phrase("%d", place / 10 % 10);
        if (place == ruler->cursor + 1)
            pen_text(&pen, STYLE_CHOSEN, "v");
        else
            pen_text(&pen, STYLE_FAINT, mark.text);
    }
}

/* Each character takes one cell, so that the columns stay under the ruler. */
static void draw_line(const struct ruler *ruler, struct pen pen, const char *line, int from, int to)
{
    for (int place = 0; pen.x < pen.right && (*line || place <= ruler->cursor); place++) {
        rs_text character = *line ? next_character(&line) : (rs_text){" ", 1};
        enum style style = place == ruler->cursor        ? STYLE_CHOSEN
                           : place >= from && place < to ? STYLE_STRONG
                                                         : STYLE_PLAIN;
        if (place >= ruler->left)
            pen_bytes(&pen, style, bytes_width(character) == 1 ? character : (rs_text){"?", 1});
    }
}

static void draw(const struct app *app, struct area area)
{
    const struct ruler *ruler = self(app);
    const rs_element *field = field_at(app, ruler->cursor);
    int from = field ? start_of(field) : 0, to = field ? end_of(field) : 0;
    draw_names(app, area_line(&area));
    draw_scale(ruler, area_line(&area));
    for (size_t i = 0; ruler->lines && i < ruler->lines->count && area.height > 0; i++)
        draw_line(ruler, area_line(&area), ruler->lines->texts[i], from, to);
}

static void hint(const struct app *app, struct lines *message)
{
    int cursor = self(app)->cursor;
    const rs_element *field = field_at(app, cursor);
    if (field)
        lines_add(message, STYLE_PLAIN,
                  "Character %d, in %s (%d to %d). Up and Down go from field to field.", cursor + 1,
                  text_or(rs_element_get(field, "name"), ""), start_of(field) + 1, end_of(field));
    else
        lines_add(message, STYLE_PLAIN, "Character %d is in no field. Space starts one here.",
                  cursor + 1);
}

static rs_status read_lines(struct task *task, rs_error *err)
{
    return rs_contents_read(task->data, task->job, RS_CONTENTS_LINES, task->monitor, err);
}

static void release(void *state)
{
    rs_contents_free(((struct ruler *)state)->lines);
}

static void show_lines(struct app *app, struct task *task)
{
    struct ruler *ruler = self(app);
    rs_contents **lines = task->data;
    release(ruler);
    *ruler = (struct ruler){.lines = *lines};
    *lines = NULL;
    for (size_t i = 0; i < ruler->lines->count; i++) {
        int length = 0;
        for (const char *line = ruler->lines->texts[i]; *line; length++)
            next_character(&line);
        ruler->length = length > ruler->length ? length : ruler->length;
    }
    screen_show(app, SCREEN_RULER);
}

static void free_lines(void *data)
{
    rs_contents_free(*(rs_contents **)data);
    free(data);
}

void ruler_open(struct app *app)
{
    static const struct task_kind reading = {.doing = "Reading the first lines",
                                             .work = read_lines,
                                             .finish = show_lines,
                                             .release = free_lines};
    task_await_read_only(app, &reading, allocate(sizeof(rs_contents *)));
}

const char *ruler_needs_fixed_source(const struct app *app)
{
    return element_says(job_source(app->open_job->job), "type", "fixed")
               ? NULL
               : "The source's type is not Fixed width.";
}

static const struct action actions[] = {
    {"split", ' ', "Split", "Start a field here", needs_place_to_split, split},
    {"join", ' ', "Join", "Join this field to the one before", needs_boundary, join},
    {"remove", ' ', "Remove", "Remove the field that starts here", needs_start, join},
    {"name", KEYS_ENTER, "Name", "Rename this field, wherever the job uses it", needs_field,
     ask_name},
    {"start-left", '<', "Earlier", "Start this field one character earlier", needs_room_before,
     move_left},
    {"start-right", '>', "Later", "Start this field one character later", needs_room_after,
     move_right},
    {"back", KEYS_ESCAPE, "Back", "Go back to the rows", NULL, screen_back},
    {0},
};

const struct screen ruler_screen = {
    .title = "Columns",
    .actions = actions,
    .state_size = sizeof(struct ruler),
    .release = release,
    .own_keys_first = true,
    .update = update,
    .key = key,
    .draw = draw,
    .hint = hint,
};

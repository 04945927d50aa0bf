/* The grid of Fields. */
#include "screens/fields/grid.h"

#include "forms/descriptions.h"
#include "model/job_tree.h"
#include "model/metadata.h"
#include "model/notes.h"
#include "shell/ui.h"

#include <strings.h>

enum { SAMPLE_WIDTH = 16 };

/* The gaps, Match and Sum, which a derived field's formula runs across. */
enum { SAMPLE_OFFSET = 15 };

/* The marks, the gaps, Match, Sum, and the least that is kept for the first row. */
enum { FIXED_WIDTH = 34 };

struct fields_grid *fields_grid_of(const struct app *app)
{
    return app->ui->states[SCREEN_FIELDS];
}

const struct column_row *fields_grid_current(const struct app *app)
{
    const struct fields_grid *grid = fields_grid_of(app);
    return grid->count ? &grid->rows[grid->list.cursor] : NULL;
}

static void add_row(struct fields_grid *grid, struct column_row row)
{
    row.is_marked = row.name && marks_has(&grid->marks, row.table, row.name);
    grid->marked += row.is_marked;
    grid->rows = extend(grid->rows, grid->count, sizeof row);
    grid->rows[grid->count++] = row;
}

/* Mappings mostly come in their columns' order, so the one after `previous` is tried first. */
static rs_element *map_after(const rs_element *previous, const rs_element *table,
                             const char *column)
{
    rs_element *next = rs_element_next(previous, "map");
    return text_same(rs_element_get(next, "to"), column) ? next : table_map(table, column);
}

static void add_table(struct fields_grid *grid, rs_element *table, const rs_table_info *info)
{
    if (element_is(table, "child"))
        add_row(grid, (struct column_row){.table = table});
    const rs_element *previous = NULL;
    size_t listed = 0, maps = 0;
    for (size_t i = 0; info && i < info->column_count; i++) {
        const rs_column_info *column = &info->columns[i];
        rs_element *map = map_after(previous, table, column->name);
        add_row(grid, (struct column_row){table, column->name, column, .map = map});
        previous = map ? map : previous;
        listed += map != NULL;
    }
    rs_element *first = rs_element_child(table, "map");
    for (const rs_element *map = first; map; map = rs_element_next(map, "map"))
        maps++;
    for (rs_element *map = first; map && listed < maps; map = rs_element_next(map, "map")) {
        const char *name = text_or(rs_element_get(map, "to"), "");
        if (!table_info_column(info, name))
            add_row(grid, (struct column_row){table, name, .map = map});
    }
}

void fields_grid_clear(struct fields_grid *grid)
{
    free(grid->rows);
    grid->rows = NULL;
    grid->count = grid->marked = 0;
}

void fields_grid_update(struct fields_grid *grid, const struct app *app, int height)
{
    fields_grid_clear(grid);
    for (rs_element *table = job_target(app->open_job->job); table; table = next_table(table))
        add_table(grid, table, metadata_table(app->metadata, table));
    rs_element *derive = rs_element_child(rs_job_root(app->open_job->job), "derive");
    for (; derive; derive = rs_element_next(derive, "derive"))
        add_row(grid, (struct column_row){job_target(app->open_job->job), .derive = derive});
    list_fit(&grid->list, grid->count, height - 1);
}

/* The parent's column that a child's is copied from, or NULL. */
static const char *linked_to(const struct column_row *row)
{
    const rs_element *link = rs_element_child(row->table, "link");
    while (link && strcasecmp(text_or(rs_element_get(link, "to"), ""), row->column->name) != 0)
        link = rs_element_next(link, "link");
    return rs_element_get(link, "parent");
}

static bool lacks_source(const struct column_row *row)
{
    const rs_column_info *column = row->column;
    return column && column->required && !column->automatic && !column->checksum && !row->map &&
           !linked_to(row);
}

bool column_fails(const struct app *app, const struct column_row *row)
{
    const rs_element *tried = row->map ? row->map : row->derive;
    return lacks_source(row) || (tried && mapping_fails(metadata_trial(app, tried)));
}

bool column_is_request_id(const struct column_row *row)
{
    return row->column && row->column->primary &&
           element_says(rs_element_child(row->table, "match"), "by", "request-id");
}

struct phrase column_origin(const struct column_row *row)
{
    if (row->map)
        return mapping_origin(row->map);
    if (linked_to(row))
        return phrase("(parent's %s)", linked_to(row));
    if (row->column->checksum)
        return phrase("(the checksum)");
    if (row->column->automatic)
        return phrase("(automatic)");
    return phrase(lacks_source(row) ? "(needs a source)" : "(left alone)");
}

/* A strptime format as people write one. */
static struct phrase picture(const char *format)
{
    static const char letters[] = "dmYybHMS";
    static const char *const pictures[] = {"DD", "MM", "YYYY", "YY", "Mon", "hh", "mm", "ss"};
    struct phrase result = {""};
    for (const char *at = format; *at; at++) {
        const char *letter = *at == '%' && at[1] ? strchr(letters, at[1]) : NULL;
        result = letter ? phrase("%s%s", result.text, pictures[letter - letters])
                        : phrase("%s%c", result.text, *at);
        at += letter != NULL;
    }
    return result;
}

static struct phrase conversion(const struct app *app, const struct column_row *row)
{
    if (!row->map)
        return phrase("%s", "");
    const rs_map_trial *trial = metadata_trial(app, row->map);
    const char *type = text_or(rs_element_value(row->map, "type"), trial ? trial->type : NULL);
    const char *format = rs_element_get(row->map, "format");
    if (text_same(type, "enum"))
        return phrase("labels");
    return phrase("%s%s%s", text_or(type, ""), type && format ? " " : "",
                  picture(text_or(format, "")).text);
}

struct widths {
    int name, origin, conversion;
};

/* Sized by the rows in view, leaving room for the first row's value. */
static struct widths measure(const struct fields_grid *grid, const struct app *app, int width)
{
    struct widths widths = {text_width("Column"), text_width("Source"), text_width("Convert")};
    for (size_t i = grid->list.top; i < list_end(&grid->list); i++) {
        const struct column_row *row = &grid->rows[i];
        if (!row->name)
            continue;
        widths.name = wider(widths.name, phrase("%s*", row->name).text);
        widths.origin = wider(widths.origin,
                              phrase("%s%s", column_origin(row).text, row->map ? " ?" : "").text);
        widths.conversion = wider(widths.conversion, conversion(app, row).text);
    }
    while (widths.name + widths.origin + widths.conversion > width - FIXED_WIDTH) {
        int *widest = widths.origin > widths.name ? &widths.origin : &widths.name;
        --*(widths.conversion >= *widest ? &widths.conversion : widest);
    }
    return widths;
}

static void draw_samples(const struct app *app, struct pen pen, const rs_element *map)
{
    const rs_map_trial *trial = metadata_trial(app, map);
    for (size_t i = 0; trial && i < trial->first.count && pen.x < pen.right; i++) {
        const rs_example *example = &trial->first.items[i];
        int room = pen.right - pen.x;
        enum style style = example->reason        ? STYLE_BAD
                           : example->after.bytes ? STYLE_PLAIN
                                                  : STYLE_FAINT;
        pen_cell(&pen, room < 2 * SAMPLE_WIDTH ? room : SAMPLE_WIDTH, style,
                 shown(example->reason ? example->before : example->after).text);
    }
}

static void draw_row(const struct app *app, struct pen pen, const struct column_row *row,
                     struct widths widths)
{
    pen_text(&pen, STYLE_BAD, column_fails(app, row) ? "!" : " ");
    pen_text(&pen, STYLE_KEY, row->is_marked ? "#" : " ");
    struct pen name = pen_column(&pen, widths.name);
    bool is_required = row->column && row->column->required;
    name.right -= is_required;
    pen_text(&name, STYLE_STRONG, row->name);
    name.right += is_required;
    pen_text(&name, STYLE_STRONG, is_required ? "*" : "");
    struct pen source = pen_column(&pen, widths.origin);
    if (row->map && notes_has_warning(app->open_job, row->table, row->name))
        pen_right(&source, STYLE_WARNING, "?");
    pen_text(&source,
             row->map            ? STYLE_PLAIN
             : lacks_source(row) ? STYLE_BAD
                                 : STYLE_FAINT,
             column_origin(row).text);
    if (!row->map)
        return;
    pen_cell(&pen, widths.conversion, STYLE_PLAIN, conversion(app, row).text);
    bool is_id = column_is_request_id(row);
    pen_cell(&pen, 4, STYLE_KEY,
             is_id                                    ? "ID"
             : rs_draft_is_key(row->table, row->name) ? "key"
                                                      : "");
    pen_cell(&pen, 3, STYLE_PLAIN, is_id || element_says(row->map, "checksum", "no") ? " -" : " x");
    draw_samples(app, pen, row->map);
}

static void draw_derive(const struct app *app, struct pen pen, const struct column_row *row,
                        struct widths widths)
{
    pen_text(&pen, STYLE_BAD, column_fails(app, row) ? "! " : "  ");
    pen_cell(&pen, widths.name + widths.origin + widths.conversion + SAMPLE_OFFSET, STYLE_KEY,
             phrase("Derived %s %s", text_or(rs_element_get(row->derive, "name"), ""),
                    mapping_origin(row->derive).text)
                 .text);
    draw_samples(app, pen, row->derive);
}

void fields_grid_draw(const struct fields_grid *grid, const struct app *app, struct area area)
{
    struct widths widths = measure(grid, app, area.width);
    struct pen pen = area_line(&area);
    pen.x += 2;
    pen_cell(&pen, widths.name, STYLE_FAINT, "Column");
    pen_cell(&pen, widths.origin, STYLE_FAINT, "Source");
    pen_cell(&pen, widths.conversion, STYLE_FAINT, "Convert");
    if (grid->count > grid->list.height)
        pen_right(&pen, STYLE_FAINT, phrase("%zu/%zu", grid->list.cursor + 1, grid->count).text);
    pen_text(&pen, STYLE_FAINT, "Match Sum  ");
    pen_text(&pen, STYLE_FAINT,
             area.x + area.width - 1 - pen.x < 2 * SAMPLE_WIDTH ? "First row" : "First rows");
    for (size_t i = grid->list.top; i < list_end(&grid->list); i++) {
        const struct column_row *row = &grid->rows[i];
        pen = list_line(&grid->list, i, &area);
        if (row->name)
            draw_row(app, pen, row, widths);
        else if (row->derive)
            draw_derive(app, pen, row, widths);
        else
            pen_format(&pen, STYLE_KEY, "Child table %s", element_summary(row->table).text);
    }
}

/* The grid of Fields: a row for each column of each table, so that none can be missed. */
#ifndef SCREENS_FIELDS_GRID_H
#define SCREENS_FIELDS_GRID_H

#include "model/app.h"
#include "screens/fields/marks.h"
#include "widgets/list.h"

/* A row with no name heads a child table, unless it is of a derived field. */
struct column_row {
    rs_element *table;
    const char *name;
    const rs_column_info *column; /* NULL if the table has no such column yet. */
    rs_element *map;              /* NULL if nothing fills it. */
    rs_element *derive;
    bool is_marked;
};

struct fields_grid {
    struct column_row *rows;
    size_t count;
    struct list list;
    struct marks marks;
    size_t marked; /* Rows. */
};

struct fields_grid *fields_grid_of(const struct app *app);

/* The row under the cursor, or NULL. */
const struct column_row *fields_grid_current(const struct app *app);

/* The rows point into the job and the catalog, so this comes before every use. */
void fields_grid_update(struct fields_grid *grid, const struct app *app, int height);

void fields_grid_draw(const struct fields_grid *grid, const struct app *app, struct area area);
void fields_grid_clear(struct fields_grid *grid);

/* Whether some rows would be rejected on account of this column. */
bool column_fails(const struct app *app, const struct column_row *row);

/* Whether rows are matched by this column as their request ID. */
bool column_is_request_id(const struct column_row *row);

/* What fills the column, or why nothing does. */
struct phrase column_origin(const struct column_row *row);

#endif

/* The bar of keys, made from the tables of actions. */
#include "shell/keybar.h"

#include "model/runner.h"
#include "shell/screen.h"

/* A screen's first few actions come before the global ones. A disabled action is never shown. */
enum { MAIN_ACTIONS = 4, MOST_SLOTS = 32 };

/* Priority when the bar is too narrow for every key. */
enum rank { RANK_EXIT, RANK_MAIN, RANK_GLOBAL, RANK_OTHER, RANK_COUNT };

struct slot {
    const struct action *action;
    enum rank rank;
    bool fits;
};

struct bar {
    struct slot slots[MOST_SLOTS];
    size_t count;
};

static void add_slot(struct bar *bar, const struct app *app, const struct action *action,
                     enum rank rank)
{
    bool is_typed =
        screen_current(app->ui)->takes_text && action->key >= ' ' && action->key < KEYS_BACKSPACE;
    bool is_here =
        action->key == 'p' && app->ui->screen == SCREEN_PREVIEW && preview_is_current(app);
    if (!action->label || is_typed || is_here || action_for_key(app, action->key) != action)
        return;
    if (!action_why_disabled(app, action) && bar->count < MOST_SLOTS)
        bar->slots[bar->count++] = (struct slot){action, rank, false};
}

static void share_room(struct bar *bar, int room)
{
    for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
        for (struct slot *slot = bar->slots; slot < bar->slots + bar->count; slot++) {
            int width = ui_key_width(slot->action->key, slot->action->label);
            if (slot->rank != rank || width > room)
                continue;
            slot->fits = true;
            room -= width + 2;
        }
    }
}

void keybar_draw(struct app *app, struct pen pen)
{
    struct bar bar = {0};
    const struct action *own = screen_current(app->ui)->actions;
    for (const struct action *action = own; action->name; action++)
        add_slot(&bar, app, action,
                 action->key == KEYS_ESCAPE    ? RANK_EXIT
                 : action - own < MAIN_ACTIONS ? RANK_MAIN
                                               : RANK_OTHER);
    bool are_spare = screen_current(app->ui)->own_keys_first;
    for (const struct action *action = app->ui->global_actions; action->name; action++)
        add_slot(&bar, app, action,
                 action->key == '?' || action->key == 'q' ? RANK_EXIT
                 : action->key == 'u' || are_spare        ? RANK_OTHER
                                                          : RANK_GLOBAL);
    share_room(&bar, pen.right - pen.x);
    for (const struct slot *slot = bar.slots; slot < bar.slots + bar.count; slot++)
        if (slot->fits)
            ui_draw_key(app->ui, &pen, slot->action->key, slot->action->label);
}

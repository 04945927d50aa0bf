/* The bar of keys, made from the tables of actions. */
#include "shell/keybar.h"

#include "model/runner.h"
#include "shell/screen.h"

/* A screen's first few actions keep their places, faint when they are disabled. */
enum { STANDING_ACTIONS = 4, MOST_SLOTS = 32 };

/* The order in which room is given. */
enum rank { RANK_WAY_OUT, RANK_STANDING, RANK_COMMON, RANK_OTHER, RANK_COUNT };

struct slot {
    const struct action *action;
    enum rank rank;
    bool fits;
};

struct bar {
    struct slot slots[MOST_SLOTS];
    size_t count;
};

static int key_width(int code, const char *label)
{
    return text_width(key_label(code).text) + 1 + text_width(label);
}

void draw_key(struct bench *bench, struct pen *pen, int code, const char *label)
{
    int left = pen->x;
    if (left + key_width(code, label) > pen->right)
        return;
    pen_text(pen, STYLE_KEY, key_label(code).text);
    pen_format(pen, STYLE_PLAIN, " %s", label);
    input_add_hotspot(&bench->input, (struct hotspot){pen->y, left, pen->x, code});
    pen->x += 2;
}

static void add_slot(struct bar *bar, const struct bench *bench, const struct action *action,
                     enum rank rank)
{
    bool is_typed =
        screen_of(bench->screen)->takes_text && action->key >= ' ' && action->key < KEYS_BACKSPACE;
    bool is_here =
        action->key == 'p' && bench->screen == SCREEN_PREVIEW && preview_is_current(bench);
    if (!action->label || is_typed || is_here || action_for_key(bench, action->key) != action)
        return;
    bool stands = rank == RANK_STANDING && !screen_of(bench->screen)->fluid_keys;
    if ((stands || !action_why_disabled(bench, action)) && bar->count < MOST_SLOTS)
        bar->slots[bar->count++] = (struct slot){action, rank, false};
}

static void share_room(struct bar *bar, int room)
{
    for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
        for (struct slot *slot = bar->slots; slot < bar->slots + bar->count; slot++) {
            int width = key_width(slot->action->key, slot->action->label);
            if (slot->rank != rank || width > room)
                continue;
            slot->fits = true;
            room -= width + 2;
        }
    }
}

void keybar_draw(struct bench *bench, struct pen pen)
{
    struct bar bar = {0};
    const struct action *own = screen_of(bench->screen)->actions;
    for (const struct action *action = own; action->name; action++)
        add_slot(&bar, bench, action,
                 action->key == KEYS_ESCAPE        ? RANK_WAY_OUT
                 : action - own < STANDING_ACTIONS ? RANK_STANDING
                                                   : RANK_OTHER);
    for (const struct action *action = common_actions; action->name; action++)
        add_slot(&bar, bench, action,
                 action->key == '?' || action->key == 'q' ? RANK_WAY_OUT
                 : action->key == 'u'                     ? RANK_OTHER
                                                          : RANK_COMMON);
    share_room(&bar, pen.right - pen.x);
    for (const struct slot *slot = bar.slots; slot < bar.slots + bar.count; slot++) {
        const struct action *action = slot->action;
        if (slot->fits && action_why_disabled(bench, action))
            pen_format(&pen, STYLE_FAINT, "%s %s  ", key_label(action->key).text, action->label);
        else if (slot->fits)
            draw_key(bench, &pen, action->key, action->label);
    }
}

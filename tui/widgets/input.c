/* Turns what the terminal sends into keys. */
#include "widgets/input.h"

#include <curses.h>

enum { PASTE_BEGINS = KEY_MAX + 1, PASTE_ENDS };

/* Keys must work again after a paste whose end marker was lost. */
enum { PASTE_SILENCE_MS = 2000 };

/* Terminals send these whether or not their description says so. */
static const struct {
    const char *sequence;
    int code;
} common_sequences[] = {
    {"\033[200~", PASTE_BEGINS}, {"\033[201~", PASTE_ENDS}, {"\033[A", KEY_UP},
    {"\033[B", KEY_DOWN},        {"\033[C", KEY_RIGHT},     {"\033[D", KEY_LEFT},
    {"\033[H", KEY_HOME},        {"\033[1~", KEY_HOME},     {"\033[F", KEY_END},
    {"\033[4~", KEY_END},        {"\033[3~", KEY_DC},       {"\033[5~", KEY_PPAGE},
    {"\033[6~", KEY_NPAGE},      {"\033[Z", KEY_BTAB},      {"\033OP", KEY_F(1)},
};

static const struct {
    int read, code;
} translations[] = {
    {'\n', KEYS_ENTER},          {KEY_ENTER, KEYS_ENTER},
    {'\b', KEYS_BACKSPACE},      {KEY_BACKSPACE, KEYS_BACKSPACE},
    {KEY_UP, KEYS_UP},           {KEY_DOWN, KEYS_DOWN},
    {KEY_LEFT, KEYS_LEFT},       {KEY_RIGHT, KEYS_RIGHT},
    {KEY_PPAGE, KEYS_PAGE_UP},   {KEY_HOME, KEYS_HOME},
    {KEY_NPAGE, KEYS_PAGE_DOWN}, {KEY_END, KEYS_END},
    {KEY_DC, KEYS_DELETE},       {KEY_BTAB, KEYS_BACK_TAB},
    {KEY_F(1), KEYS_F1},
};

void input_start(struct input *input)
{
    *input = (struct input){0};
    for (size_t i = 0; i < COUNT(common_sequences); i++)
        if (key_defined(common_sequences[i].sequence) == 0)
            define_key(common_sequences[i].sequence, common_sequences[i].code);
}

static int read_click(const struct input *input)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return 0;
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return event.bstate & BUTTON4_PRESSED ? KEYS_UP : KEYS_DOWN;
    for (size_t i = 0; i < input->hotspot_count && event.bstate & BUTTON1_PRESSED; i++) {
        const struct hotspot *spot = &input->hotspots[i];
        if (event.y == spot->y && event.x >= spot->left && event.x < spot->right)
            return spot->code;
    }
    return 0;
}

/* The sequence of a key that we do not know is dropped whole, so that no part of it is a command.
 */
static int read_escape(void)
{
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return KEYS_ESCAPE;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return 0;
}

/* These two give 0 for what is no key. */
static int typed_code(const struct input *input, int read)
{
    for (size_t i = 0; i < COUNT(translations); i++)
        if (translations[i].read == read)
            return translations[i].code;
    if (read == KEY_MOUSE)
        return read_click(input);
    if (read == KEYS_ESCAPE)
        return read_escape();
    return read < 256 ? read : 0;
}

static int pasted_code(int read)
{
    if (read == '\n' || read == '\r' || read == '\t')
        return ' ';
    return read >= ' ' && read != KEYS_BACKSPACE && read < 256 ? read : 0;
}

static bool read_key(struct key *key, struct input *input)
{
    for (int read = getch(); read != ERR; read = getch()) {
        int64_t now_ms = clock_ms();
        if (now_ms - input->last_ms > PASTE_SILENCE_MS || read == PASTE_ENDS)
            input->pasting = false;
        input->pasting |= read == PASTE_BEGINS;
        input->last_ms = now_ms;
        key->pasted = input->pasting;
        key->code = key->pasted ? pasted_code(read) : typed_code(input, read);
        if (key->code)
            return true;
    }
    return false;
}

bool input_read(struct key *key, struct input *input)
{
    if (!input->held_count)
        return read_key(key, input);
    *key = input->held[0];
    memmove(input->held, input->held + 1, --input->held_count * sizeof *input->held);
    return true;
}

bool input_hold(struct input *input, bool cancellable)
{
    bool cancelled = false;
    for (struct key key; read_key(&key, input);) {
        if (cancellable && (key.code == KEYS_ESCAPE || key.code == KEYS_CONTROL('C')))
            cancelled = true;
        else if (input->held_count < COUNT(input->held))
            input->held[input->held_count++] = key;
    }
    if (cancelled)
        input->held_count = 0;
    return cancelled;
}

/* The keys are read, not flushed, so as to keep track of a paste that is under way. */
void input_discard(struct input *input)
{
    struct key key;
    while (input_read(&key, input))
        continue;
}

void input_add_hotspot(struct input *input, struct hotspot hotspot)
{
    if (input->hotspot_count < COUNT(input->hotspots))
        input->hotspots[input->hotspot_count++] = hotspot;
}

/* Keys that are drawn on screen and can be clicked. */
#include "shell/ui.h"

int ui_key_width(int code, const char *label)
{
    return text_width(key_label(code).text) + 1 + text_width(label);
}

void ui_draw_key(struct ui *ui, struct pen *pen, int code, const char *label)
{
    int left = pen->x;
    if (left + ui_key_width(code, label) > pen->right)
        return;
    pen_text(pen, STYLE_KEY, key_label(code).text);
    pen_format(pen, STYLE_PLAIN, " %s", label);
    input_add_hotspot(&ui->input, (struct hotspot){pen->y, left, pen->x, code});
    pen->x += 2;
}

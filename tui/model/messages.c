/* Messages to the operator. */
#include "model/messages.h"

#include <stdio.h>

void notify(struct messages *messages, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    lines_clear(&messages->notice);
    lines_add(&messages->notice, style, "%s", text);
    free(text);
}

void notify_error(struct messages *messages, const rs_error *err)
{
    lines_clear(&messages->notice);
    lines_error(&messages->notice, err);
}

rs_status refuse(rs_error *err, const char *format, ...)
{
    *err = (rs_error){.status = RS_EJOB};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    return RS_EJOB;
}

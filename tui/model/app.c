/* Messages to the operator. */
#include "model/app.h"

#include <stdio.h>

void notify(struct bench *bench, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    lines_clear(&bench->notice);
    lines_add(&bench->notice, style, "%s", text);
    free(text);
}

void notify_error(struct bench *bench, const rs_error *err)
{
    lines_clear(&bench->notice);
    lines_error(&bench->notice, err);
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

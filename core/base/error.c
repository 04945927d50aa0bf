/* Describe a failure once, where its facts are known. */
#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void rs_error_set(rs_error *err, rs_status status, const char *where, const char *hint,
                  const char *format, ...)
{
    rs_error fresh = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    snprintf(fresh.where, sizeof fresh.where, "%s", where ? where : "");
    snprintf(fresh.hint, sizeof fresh.hint, "%s", hint ? hint : "");
    *err = fresh;
}

static const char *hint_for(int code)
{
    switch (code) {
    case ENOSPC:
    case EDQUOT:
        return "free some disk space and try again";
    case EACCES:
    case EROFS:
        return "check the permissions of the file and its folder";
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
        return "check the path";
    default:
        return NULL;
    }
}

rs_status rs_fail_errno(rs_error *err, rs_status status, const char *path, const char *verb)
{
    const int code = errno;
    return rs_fail(err, status, path, hint_for(code), "cannot %s: %s", verb, strerror(code));
}

void rs_error_locate(rs_error *err, const char *file, uint64_t line)
{
    snprintf(err->where, sizeof err->where, "%.480s:%" PRIu64, file, line);
}

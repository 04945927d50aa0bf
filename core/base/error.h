/* Describe a failure once, where its facts are known. */
#ifndef RS_BASE_ERROR_H
#define RS_BASE_ERROR_H

#include <rowsmith/common.h>

#define RS_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))

/* Fill `err`. `where` and `hint` may be NULL, and any argument may point into `err`. */
void rs_error_set(rs_error *err, rs_status status, const char *where, const char *hint,
                  const char *format, ...) RS_PRINTF(5, 6);

/* rs_error_set() as an expression whose value is the status; a macro so that analysers see it. */
#define rs_fail(err, status, ...) (rs_error_set(err, status, __VA_ARGS__), (rs_status)(status))

/* Fail with "cannot `verb`: " and errno's text, at `path`. */
rs_status rs_fail_errno(rs_error *err, rs_status status, const char *path, const char *verb);

/* Set the error's place to "file:line". */
void rs_error_locate(rs_error *err, const char *file, uint64_t line);

#endif

/* The attach type: bytes that come as they are, in base64 or hex, or from a file. */
#include "base/bounds.h"
#include "base/text.h"
#include "value/attempt.h"

#include <errno.h>
#include <limits.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <sys/stat.h>

/* A copy with a NUL after it and no white space, since encoded bytes often come in lines. */
static rs_text squeeze(rs_arena *arena, rs_text text)
{
    char *copy = rs_arena_take(arena, text.length + 1), *end = copy;
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] != ' ' && (text.bytes[i] < '\t' || text.bytes[i] > '\r'))
            *end++ = text.bytes[i];
    *end = '\0';
    return (rs_text){copy, (size_t)(end - copy)};
}

static bool read_base64(rs_value *out, rs_text text, const rs_attempt *attempt)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    text = squeeze(attempt->arena, text);
    const size_t letters = strspn(text.bytes, alphabet);
    const size_t padding = strspn(text.bytes + letters, "=");
    if (letters + padding != text.length || padding > 2)
        return rs_attempt_fail(attempt, "not base64", NULL);
    if (text.length % 4 != 0)
        return rs_attempt_fail(attempt, "not base64", "it is cut short, or lacks its = padding");
    const size_t size = text.length / 4 * 3;
    unsigned char *bytes = rs_arena_take(attempt->arena, size);
    EVP_DecodeBlock(bytes, (const unsigned char *)text.bytes, (int)text.length);
    *out = rs_value_blob(bytes, size - padding);
    return true;
}

static bool read_hex(rs_value *out, rs_text text, const rs_attempt *attempt)
{
    text = squeeze(attempt->arena, text);
    const bool prefixed = strncmp(text.bytes, "0x", 2) == 0 || strncmp(text.bytes, "\\x", 2) == 0;
    const char *digits = text.bytes + (prefixed ? 2 : 0);
    const size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (digits[count] || count % 2 != 0)
        return rs_attempt_fail(attempt, "not hex", "expected pairs of the digits 0-9 and a-f");
    unsigned char *bytes = rs_arena_take(attempt->arena, count / 2);
    for (size_t i = 0; i < count / 2; i++)
        bytes[i] = (unsigned char)(OPENSSL_hexchar2int((unsigned char)digits[2 * i]) * 16 +
                                   OPENSSL_hexchar2int((unsigned char)digits[2 * i + 1]));
    *out = rs_value_blob(bytes, count / 2);
    return true;
}

static bool fail_reading(const rs_attempt *attempt, const char *detail)
{
    return rs_attempt_fail(attempt, "cannot read the attachment",
                           rs_arena_strdup(attempt->arena, detail));
}

static bool read_whole(rs_value *out, const char *path, const rs_attempt *attempt)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return fail_reading(attempt, strerror(errno));
    if (!S_ISREG(info.st_mode))
        return fail_reading(attempt, "it is not an ordinary file");
    if ((uint64_t)info.st_size > RS_MAX_RECORD_BYTES)
        return rs_attempt_fail(attempt, "the attachment is too large", "the limit is 64 MiB");
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_reading(attempt, strerror(errno));
    const size_t size = (size_t)info.st_size;
    char *bytes = rs_arena_take(attempt->arena, size + 1);
    const bool whole = fread(bytes, 1, size + 1, file) == size;
    const char *trouble = ferror(file) ? strerror(errno) : "it changed while it was read";
    fclose(file);
    if (!whole)
        return fail_reading(attempt, trouble);
    *out = rs_value_blob(bytes, size);
    return true;
}

static bool is_under(const char *path, const char *folder)
{
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* The name comes from the feed, so it is judged after every link and ".." has been followed. */
static bool read_file(rs_value *out, rs_text text, const rs_attempt *attempt)
{
    char folder[PATH_MAX], path[PATH_MAX];
    const char *name = rs_arena_copy(attempt->arena, text.bytes, text.length);
    if (!realpath(attempt->conversion->folder ? attempt->conversion->folder : ".", folder))
        return fail_reading(attempt, strerror(errno));
    if (name[0] != '/')
        name = rs_arena_format(attempt->arena, "%s/%s", folder, name);
    if (!realpath(name, path))
        return fail_reading(attempt, strerror(errno));
    if (!is_under(path, folder))
        return rs_attempt_fail(attempt, "the attachment is outside the source's folder",
                               rs_arena_format(attempt->arena, "it must be under %s", folder));
    return read_whole(out, path, attempt);
}

static const struct format {
    const char *name;
    bool (*read)(rs_value *out, rs_text text, const rs_attempt *attempt);
} formats[] = {{"base64", read_base64}, {"hex", read_hex}, {"file", read_file}};

static const char format_hint[] = "set format to \"base64\", \"hex\" or \"file\"";

static const struct format *find_format(const char *name)
{
    for (size_t i = 0; name && i < RS_COUNT(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}

rs_status rs_attach_format_check(const char *format, const char *where, rs_error *err)
{
    if (find_format(format))
        return RS_OK;
    return rs_fail(err, RS_EJOB, where, format_hint, "an attachment has no format \"%s\"", format);
}

bool rs_attempt_attach(rs_value *out, const rs_attempt *attempt)
{
    if (attempt->in.kind == RS_BLOB) {
        *out = attempt->in;
        return true;
    }
    const struct format *format = find_format(attempt->conversion->format);
    if (!format)
        return rs_attempt_fail(attempt, "not binary data", format_hint);
    rs_text text;
    return rs_attempt_text(&text, attempt) && format->read(out, text, attempt);
}

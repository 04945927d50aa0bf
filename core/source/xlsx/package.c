/* A workbook's zip archive, whose members are parsed as XML while they are inflated. */
#include "source/xlsx/package.h"

#include "base/bounds.h"
#include "base/text.h"
#include "source/xlsx/alternate.h"
#include "source/xml/parse_ahead.h"

#include <unistd.h>
#include <zip.h>

enum { PIECE_BYTES = 32 << 10 };

struct rs_package {
    const rs_reader *reader;
    zip_t *archive;
    zip_file_t *member;
    rs_parse_ahead *parser;
    rs_alternate alternate;
    uint64_t size, inflated, handled;
};

rs_status rs_fail_workbook(rs_error *err, const char *name, const char *cause)
{
    return rs_fail(err, RS_EDATA, name, "fetch it again, or open it and save it as .xlsx",
                   "the workbook is damaged or cut short: %s", cause);
}

/* An encrypted .xlsx is wrapped in the container that .xls has too. */
static rs_status refuse_container(rs_input *input, rs_error *err)
{
    static const char stream_name[] = "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e";
    const size_t length = sizeof stream_name - 1;
    do {
        if (memmem(input->window.bytes, input->window.length, stream_name, length))
            return rs_fail(err, RS_EJOB, input->name, "save it again without a password",
                           "the workbook is encrypted");
        const size_t passed = input->window.length - rs_min(input->window.length, length);
        rs_input_consume(input, (rs_place){.offset = passed});
    } while (rs_input_more(input, err) == RS_OK);
    return rs_fail(err, RS_EJOB, input->name, "save it as .xlsx, with no password",
                   "the file is an old .xls workbook, or an encrypted one, and cannot be read");
}

static rs_status open_archive(zip_t **out, rs_input *input, rs_error *err)
{
    if (rs_input_starts_with(input, rs_text_of("\xd0\xcf\x11\xe0")))
        return refuse_container(input, err);
    if (!rs_input_starts_with(input, rs_text_of("PK")))
        return rs_fail(err, RS_EJOB, input->name, "if it is text, use type=\"csv\"",
                       "the file is not an .xlsx workbook");
    int fd, code;
    const rs_status status = rs_stream_as_file(&fd, input->stream, err);
    if (status != RS_OK)
        return status;
    *out = zip_fdopen(fd, 0, &code);
    if (*out)
        return RS_OK;
    close(fd);
    return rs_fail_workbook(err, input->name, "its zip directory cannot be read");
}

rs_status rs_package_open(rs_package **out, rs_reader *reader, rs_error *err)
{
    zip_t *archive = NULL;
    const rs_status status = open_archive(&archive, &reader->input, err);
    *out = NULL;
    if (status != RS_OK)
        return status;
    *out = rs_alloc(1, sizeof **out);
    (*out)->reader = reader;
    (*out)->archive = archive;
    return RS_OK;
}

static void leave_member(rs_package *package)
{
    if (package->member)
        zip_fclose(package->member);
    rs_parse_ahead_free(package->parser);
    package->member = NULL;
    package->parser = NULL;
}

void rs_package_close(rs_package *package)
{
    if (!package)
        return;
    leave_member(package);
    zip_discard(package->archive);
    free(package);
}

static rs_status check_member(const rs_package *package, const zip_stat_t *about, rs_error *err)
{
    const char *name = package->reader->name;
    if (about->encryption_method != ZIP_EM_NONE)
        return rs_fail(err, RS_EJOB, name, "save it again without a password",
                       "the workbook is encrypted");
    if (about->size >= RS_MAX_PART_BYTES)
        return rs_fail(err, RS_EDATA, name, "export the sheet as CSV",
                       "%s inflates to the limit of 4 GiB or more", about->name);
    if (about->size > RS_MAX_INFLATION * about->comp_size)
        return rs_fail(err, RS_EDATA, name, "export the sheet as CSV",
                       "%s inflates beyond the limit of 1,000-fold", about->name);
    return RS_OK;
}

static rs_status inflate_piece(rs_buffer *piece, void *source, rs_error *err)
{
    rs_package *package = source;
    const char *name = package->reader->name;
    const zip_int64_t got =
        zip_fread(package->member, rs_buffer_room(piece, PIECE_BYTES), PIECE_BYTES);
    if (got < 0)
        return rs_fail_workbook(err, name, zip_file_strerror(package->member));
    piece->length = (size_t)got;
    package->inflated += piece->length;
    if (package->inflated > package->size)
        return rs_fail_workbook(err, name, "a part inflates beyond its stated size");
    return RS_OK;
}

rs_status rs_package_begin(rs_package *package, const char *path, const rs_sax_handlers *handlers,
                           void *context, rs_error *err)
{
    const rs_reader *reader = package->reader;
    leave_member(package);
    zip_stat_t about;
    if (zip_stat(package->archive, path, ZIP_FL_NOCASE, &about) != 0)
        return rs_fail(err, RS_EJOB, reader->name, "open it and save it as .xlsx",
                       "the file is not a whole .xlsx workbook: it has no %s", path);
    const rs_status status = check_member(package, &about, err);
    if (status != RS_OK)
        return status;
    package->member = zip_fopen_index(package->archive, about.index, 0);
    if (!package->member)
        return rs_fail_workbook(err, reader->name, zip_strerror(package->archive));
    const char *name = rs_arena_format(reader->arena, "%s(%s)", reader->name, path);
    package->alternate = (rs_alternate){.handlers = handlers, .context = context};
    package->parser = rs_parse_ahead_new(inflate_piece, package, &rs_alternate_handlers,
                                         &package->alternate, name);
    package->size = about.size;
    package->inflated = package->handled = 0;
    return RS_OK;
}

rs_status rs_package_step(rs_package *package, rs_error *err)
{
    const rs_status status = rs_monitor_check(package->reader->options->monitor, err);
    if (status != RS_OK)
        return status;
    package->handled = rs_min(package->handled + PIECE_BYTES, package->size);
    return rs_parse_ahead_step(package->parser, err);
}

double rs_package_fraction(const rs_package *package)
{
    return package->size ? (double)package->handled / (double)package->size : 1;
}

rs_status rs_package_parse(rs_package *package, const char *path, const rs_sax_handlers *handlers,
                           void *context, rs_error *err)
{
    rs_status status = rs_package_begin(package, path, handlers, context, err);
    while (status == RS_OK)
        status = rs_package_step(package, err);
    return status == RS_DONE ? RS_OK : status;
}

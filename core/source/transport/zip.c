/* A zip file whose members are a source's files. It may have come by any transport. */
#include "source/transport/zip.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "scratch/spool.h"
#include "source/stream.h"

#include <fnmatch.h>
#include <unistd.h>
#include <zip.h>

enum { PIECE_BYTES = 128 << 10 };

struct rs_zip {
    zip_t *archive;
    const char *name;
    char piece[PIECE_BYTES];
};

static rs_status fail_damaged(const char *name, const char *cause, rs_error *err)
{
    return rs_fail(err, RS_EDATA, name, "fetch the file again; `unzip -t` tests it",
                   "the zip file is damaged or incomplete: %s", cause);
}

rs_status rs_zip_open(rs_zip **out, int fd, const char *name, rs_error *err)
{
    int code = 0;
    zip_t *archive = zip_fdopen(fd, 0, &code);
    *out = NULL;
    if (!archive) {
        close(fd);
        return fail_damaged(name, "its directory cannot be read", err);
    }
    *out = rs_alloc(1, sizeof **out);
    (*out)->archive = archive;
    (*out)->name = name;
    return RS_OK;
}

size_t rs_zip_count(const rs_zip *zip)
{
    return (size_t)zip_get_num_entries(zip->archive, 0);
}

const char *rs_zip_member(const rs_zip *zip, size_t index)
{
    const char *name = zip_get_name(zip->archive, index, 0);
    return name && fnmatch("@(*/|__MACOSX/*|*.DS_Store)", name, FNM_EXTMATCH) != 0 ? name : NULL;
}

static rs_status check_member(const rs_zip *zip, const zip_stat_t *about, rs_error *err)
{
    static const char hint[] = "unpack the file first, and load what it holds";
    if (about->encryption_method != ZIP_EM_NONE)
        return rs_fail(err, RS_EJOB, zip->name, hint, "%s is encrypted", about->name);
    if (about->size >= RS_MAX_PART_BYTES)
        return rs_fail(err, RS_EDATA, zip->name, hint, "%s unpacks to the limit of 4 GiB or more",
                       about->name);
    if (about->size > RS_MIB && about->size / RS_MAX_INFLATION > about->comp_size)
        return rs_fail(err, RS_EDATA, zip->name, hint,
                       "%s unpacks beyond the limit of 1,000 times its packed size", about->name);
    return RS_OK;
}

static rs_status copy_member(int fd, rs_zip *zip, zip_file_t *member, uint64_t size,
                             rs_monitor *monitor, rs_error *err)
{
    rs_status status = RS_OK;
    for (uint64_t done = 0; status == RS_OK; status = rs_monitor_check(monitor, err)) {
        const zip_int64_t got = zip_fread(member, zip->piece, PIECE_BYTES);
        if (got < 0)
            return fail_damaged(zip->name, zip_file_strerror(member), err);
        done += (uint64_t)got;
        if (got ? done > size : done != size)
            return fail_damaged(zip->name, "a member is not of its stated size", err);
        if (!got)
            break;
        if (!rs_write_all(fd, (rs_text){zip->piece, (size_t)got}))
            return rs_fail_errno(err, RS_EIO, zip->name, "unpack it to a temporary file");
    }
    return status;
}

rs_status rs_zip_unpack(int *fd, rs_zip *zip, size_t index, rs_monitor *monitor, rs_error *err)
{
    zip_stat_t about;
    if (zip_stat_index(zip->archive, index, 0, &about) != 0)
        return fail_damaged(zip->name, zip_strerror(zip->archive), err);
    rs_status status = check_member(zip, &about, err);
    if (status != RS_OK)
        return status;
    zip_file_t *member = zip_fopen_index(zip->archive, index, 0);
    if (!member)
        return rs_fail(err, RS_EDATA, zip->name, "unpack the file first, and load what it holds",
                       "%s cannot be unpacked: %s", about.name, zip_strerror(zip->archive));
    status = rs_scratch_file(fd, err);
    if (status == RS_OK) {
        const char *activity = rs_monitor_announce(monitor, "unpacking the source");
        status = copy_member(*fd, zip, member, about.size, monitor, err);
        rs_monitor_announce(monitor, activity);
        if (status == RS_OK)
            lseek(*fd, 0, SEEK_SET);
        else
            close(*fd);
    }
    zip_fclose(member);
    return status;
}

void rs_zip_close(rs_zip *zip)
{
    if (zip)
        zip_discard(zip->archive);
    free(zip);
}

/* A stub for the zip reader in a build without libzip. */
#include "base/error.h"
#include "source/transport/zip.h"

#include <unistd.h>

static rs_status refuse(const char *name, rs_error *err)
{
    return rs_fail(err, RS_EJOB, name,
                   "install libzip (libzip-dev) and build Rowsmith again, or unpack the file",
                   "this Rowsmith was built without libzip, so it cannot read zip files");
}

rs_status rs_zip_open(rs_zip **out, int fd, const char *name, rs_error *err)
{
    *out = NULL;
    close(fd);
    return refuse(name, err);
}

size_t rs_zip_count(const rs_zip *zip)
{
    (void)zip;
    return 0;
}

const char *rs_zip_member(const rs_zip *zip, size_t index)
{
    (void)zip, (void)index;
    return NULL;
}

rs_status rs_zip_unpack(int *fd, rs_zip *zip, size_t index, rs_monitor *monitor, rs_error *err)
{
    (void)zip, (void)index, (void)monitor;
    *fd = -1;
    return refuse(NULL, err);
}

void rs_zip_close(rs_zip *zip)
{
    (void)zip;
}

/* The library's version, as configure.ac gives it. */
#include "config.h"

#include <rowsmith/common.h>

const char *rs_version(void)
{
    return PACKAGE_VERSION;
}

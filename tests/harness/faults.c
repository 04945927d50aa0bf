/* Preloaded into the program, this numbers its writes to files from 1 and spoils write FAULT_AT.
 * FAULT says how: "full" fails it and all later ones, "io" fails it alone, "kill" is SIGKILL. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* To the linker these go by the names of libc's own. */
ssize_t faulty_write(int fd, const void *bytes, size_t length) __asm__("write");
ssize_t faulty_pwrite(int fd, const void *bytes, size_t length, off_t offset) __asm__("pwrite64");
int faulty_fsync(int fd) __asm__("fsync");
int faulty_fdatasync(int fd) __asm__("fdatasync");

static bool spoils(int fd)
{
    static atomic_long writes;
    const char *fault = getenv("FAULT");
    const char *at = getenv("FAULT_AT");
    struct stat file;
    if (!fault || !at || fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    const long past = ++writes - strtol(at, NULL, 10);
    const bool full = strcmp(fault, "full") == 0;
    if (past < 0 || (past > 0 && !full))
        return false;
    if (strcmp(fault, "kill") == 0)
        raise(SIGKILL);
    errno = full ? ENOSPC : EIO;
    return true;
}

ssize_t faulty_write(int fd, const void *bytes, size_t length)
{
    return spoils(fd) ? -1 : syscall(SYS_write, fd, bytes, length);
}

ssize_t faulty_pwrite(int fd, const void *bytes, size_t length, off_t offset)
{
    return spoils(fd) ? -1 : syscall(SYS_pwrite64, fd, bytes, length, offset);
}

/* No test cuts the power, so nothing need really reach the disk. */
int faulty_fsync(int fd)
{
    return spoils(fd) ? -1 : 0;
}

int faulty_fdatasync(int fd)
{
    return faulty_fsync(fd);
}

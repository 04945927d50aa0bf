/* Pick the entries of one key type out of a known_hosts file. */
#include "net/known_hosts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const char *const types[RS_HOST_KEY_TYPES] = {
    "ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521", "ssh-rsa"};

/* An entry is HOSTS TYPE KEY. */
static const char *type_in(const char *line)
{
    line += strspn(line, " \t");
    line += strcspn(line, " \t");
    return line + strspn(line, " \t");
}

int rs_known_hosts_of_type(const char *path, size_t type)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return -1;
    int fd = -1;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        if (strncmp(type_in(line), types[type], strlen(types[type])) != 0)
            continue;
        if (fd < 0)
            fd = memfd_create("known_hosts", MFD_CLOEXEC);
        dprintf(fd, "%s", line);
    }
    free(line);
    fclose(file);
    return fd;
}

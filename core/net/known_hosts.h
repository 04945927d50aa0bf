/* The entries of a known_hosts file, one type of key at a time.
 *
 * libcurl asks the server only for the type of the first entry that fits, and takes any hashed
 * entry to fit. That may be a type which the two cannot agree on, or another server's. */
#ifndef RS_NET_KNOWN_HOSTS_H
#define RS_NET_KNOWN_HOSTS_H

#include <stddef.h>

/* The types are numbered from the most preferred. */
enum { RS_HOST_KEY_TYPES = 5 };

/* An unnamed file of the entries at `path` that have this type, to close; -1 if there are none. */
int rs_known_hosts_of_type(const char *path, size_t type);

#endif

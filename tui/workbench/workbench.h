/* The workbench: the face of Rowsmith that has a screen. */
#ifndef SCREENS_WORKBENCH_H
#define SCREENS_WORKBENCH_H

#include <stdbool.h>
#include <stddef.h>

enum workbench_color { WORKBENCH_COLOR_AUTO, WORKBENCH_COLOR_ALWAYS, WORKBENCH_COLOR_NEVER };

struct workbench_options {
    const char *const *arguments; /* None, JOB, a Kettle or Hop file, or SOURCE [DATABASE]. */
    size_t argument_count;
    const char *const *defines; /* Each is NAME=VALUE. */
    size_t define_count;
    const char *source, *database; /* These stand in for the job's own, or are NULL. */
    enum workbench_color color;    /* Automatic colour gives way to NO_COLOR. */
    bool mouse;
    size_t memory_bytes; /* 0 for the engine's default. */
};

/* Run until the operator quits, and return the exit code. A signal that ends the workbench is
 * raised again once the terminal is restored. The caller has set the locale. */
int workbench_main(const struct workbench_options *options);

#endif

/* The workbench: Rowsmith's full-screen interface. */
#ifndef WORKBENCH_WORKBENCH_H
#define WORKBENCH_WORKBENCH_H

#include "model/app.h"

/* Run until the operator quits, and return the exit code. A signal that ends the workbench is
 * raised again once the terminal is restored. The caller has set the locale. */
int workbench_main(const struct workbench_options *options);

#endif

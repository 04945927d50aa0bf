/* Look at sources and databases, and draft jobs from what is there. */
#ifndef ROWSMITH_ADVISE_H
#define ROWSMITH_ADVISE_H

#include <rowsmith/job.h>
#include <rowsmith/monitor.h>

#endif

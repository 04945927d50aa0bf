/* A sequence file, with its jobs loaded. */
#ifndef RS_JOB_SEQUENCE_H
#define RS_JOB_SEQUENCE_H

#include "job/tree.h"

#include <rowsmith/sequence.h>

typedef struct {
    rs_job *job; /* With its definitions, and without a commit size or two-phase commit. */
    const char *name;
} rs_sequence_entry;

struct rs_sequence {
    rs_arena arena;
    rs_job *file;            /* NULL for the sequence of a job that runs by itself, */
    const char *name, *path; /* and then so are these. */
    rs_sequence_entry *entries;
    size_t count; /* Never 0. */
};

/* Which of a job file's listings an entry is, from 1, and how many the sequence has. */
typedef struct {
    unsigned number, count;
} rs_turn;

rs_turn rs_sequence_turn(const rs_sequence *sequence, size_t index);

#endif

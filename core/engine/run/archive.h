/* `archive`: move the files that are recorded as loaded out of the way. */
#ifndef RS_ENGINE_RUN_ARCHIVE_H
#define RS_ENGINE_RUN_ARCHIVE_H

#include "engine/run/once.h"

/* Refuse, with RS_EJOB, an archive that is no folder, or that the job's own path reads. */
rs_status rs_archive_check(const rs_once *once, rs_context *context, rs_error *err);

/* Leave the files that came too late for an earlier job of the sequence, which reads them too. */
void rs_archive_leave_for(const rs_once *once, const rs_once *earlier,
                          const rs_source_spec *its_source);

/* Move the loaded files, never over another. Call it only once the run is committed. */
rs_status rs_archive_files(const rs_once *once, rs_context *context, rs_error *err);

#endif

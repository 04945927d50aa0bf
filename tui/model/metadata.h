/* Metadata of the job's source and database, kept up to date in the background. Each result is
 * NULL until it has been read; an error is set unless its status is RS_OK. */
#ifndef MODEL_METADATA_H
#define MODEL_METADATA_H

#include "model/row_page.h"

struct metadata {
    unsigned epoch; /* Incremented whenever the job, its source or its database changes. */
    rs_error job_error;

    rs_profile *profile; /* Of the first rows, then of them all. */
    rs_error source_error;
    const char *once_only; /* Why the source cannot be read more than once, or NULL. */
    struct row_page rows;  /* Of the profile. */

    rs_catalog *catalog;
    rs_error database_error;
    uint64_t interrupted_rows; /* Committed by a run that did not finish. */

    rs_trial *trial; /* Of the first rows, then of them all. It lags an edit by a moment. */
    unsigned trial_epoch;

    char *source_key, *database_key, *database_name;
    struct task *sampling, *profiling, *reading_catalog, *checking_resume, *running_trial;
};

/* Reload whatever has changed on disk or in the job. `edited` says that the job has changed. */
void metadata_refresh(struct app *app, bool edited);

/* Whether the target is on an AR System server, which lists no forms and creates none. */
bool metadata_is_of_forms(const struct metadata *metadata);

/* The database has been written to. */
void metadata_invalidate_database(struct app *app);

/* Take ownership of a profile of the same source that was read elsewhere, with its rows kept. */
void metadata_adopt_profile(struct app *app, rs_profile *profile);

/* Start or stop trying the mappings on the source. */
void metadata_set_trial(struct app *app, bool wanted);

/* Whether the first read has only just started, so that keys should wait for it. */
bool metadata_is_imminent(const struct metadata *metadata);

/* Why the source at `path` cannot be read repeatedly, as the workbench needs; or NULL. */
const char *why_once_only(const char *path);

/* A job with such a source can only be edited. */
const char *needs_rereadable_source(const struct metadata *metadata);

/* These give NULL for what is not known. */
const rs_table_info *metadata_table(const struct metadata *metadata, const rs_element *table);
const rs_field_info *metadata_field(const struct metadata *metadata, const rs_element *table,
                                    const char *name);
const rs_column_info *table_info_column(const rs_table_info *table, const char *name);

/* The trial of a <map> or a <derive>. */
const rs_map_trial *metadata_trial(const struct app *app, const rs_element *map);

/* Whether a field's path starts at the part of a document that fills `table`. */
bool field_is_within(const rs_field_info *field, const rs_element *table);

void metadata_close(struct app *app);

#endif

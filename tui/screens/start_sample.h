/* A sample to try the workbench on. */
#ifndef SCREENS_START_SAMPLE_H
#define SCREENS_START_SAMPLE_H

#include "model/app.h"

#define SAMPLE_SOURCE   "plants.csv"
#define SAMPLE_DATABASE "nursery.db"

/* Write the sample's source in a new temporary folder, and make that the current one. */
rs_status start_sample_create(rs_error *err);

#endif

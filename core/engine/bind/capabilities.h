/* What a job's target can do, and the settings that it therefore cannot obey. */
#ifndef RS_ENGINE_BIND_CAPABILITIES_H
#define RS_ENGINE_BIND_CAPABILITIES_H

#include "job/spec.h"
#include "store/store.h"

/* The RS_CAN_ bits that hold for every table that the job writes. */
rs_status rs_capabilities_find(unsigned *out, rs_store *store, const rs_spec *spec, rs_error *err);

/* RS_EJOB, naming the setting, if one needs a capability that is not among `can`. */
rs_status rs_capabilities_check(unsigned can, const rs_spec *spec, rs_error *err);

#endif

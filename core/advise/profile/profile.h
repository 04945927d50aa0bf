/* What drafting needs to know of a source, beyond what the public profile says. */
#ifndef RS_ADVISE_PROFILE_PROFILE_H
#define RS_ADVISE_PROFILE_PROFILE_H

#include "advise/profile/type_counts.h"

#include <rowsmith/survey.h>

/* What the values of `field`, which is one of the profile's, have shown. */
const rs_type_counts *rs_profile_evidence(const rs_profile *profile, const rs_field_info *field);

/* The notation that the file as a whole suggests for a field whose values show none. */
const rs_notation *rs_profile_notation(const rs_profile *profile);

/* How much memory a second reading of the source may fill with keys. */
size_t rs_profile_key_memory(const rs_profile *profile);

/* Whether `value` is among those kept of `field`, which is one of the profile's. */
bool rs_profile_has_value(const rs_profile *profile, const rs_field_info *field, rs_text value);

/* Whether the field starts at `part`, which is NULL for the record itself. */
bool rs_field_is_in(const rs_field_info *field, const char *part);

/* False for a pipe, which is gone once it has been read. */
bool rs_profile_can_reread(const rs_profile *profile);

#endif

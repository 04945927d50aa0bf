/* Whether the user may use Rowsmith's own tables. */
#ifndef RS_STATE_GRANTS_H
#define RS_STATE_GRANTS_H

#include "state/state.h"

/* RS_EJOB if one of the RS_STATE_ `parts` cannot be read and written, or is absent and cannot be
 * made. */
rs_status rs_state_check_privileges(rs_state *state, unsigned parts, rs_error *err);

#endif

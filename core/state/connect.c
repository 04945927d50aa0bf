/* Choose where Rowsmith's own tables live: in the target, or in a local SQLite file. */
#include "state/state.h"

#include "job/url.h"

#include <unistd.h>

rs_status rs_state_connect(rs_store *target, const char *path, rs_error *err)
{
    if (rs_store_capabilities(target, NULL) & RS_CAN_HOLD_STATE)
        return RS_OK;
    rs_arena arena = {0};
    rs_store_options options = *rs_store_options_of(target);
    options.url = rs_url_of(&arena, path);
    options.create = true;
    options.sandbox = NULL;
    /* A run that is cancelled must still record the writes that stand. */
    if (options.access == RS_ACCESS_WRITE && !options.never_commits)
        options.monitor = NULL;
    /* Only a run creates the file. To anything else a missing one is empty. */
    if (options.access == RS_ACCESS_READ && access(path, F_OK) != 0)
        options.access = RS_ACCESS_PRIVATE;
    rs_store *local = NULL;
    const rs_status status = rs_store_open(&local, &options, err);
    if (status == RS_OK)
        rs_store_attach_state(target, local);
    rs_arena_free(&arena);
    return status;
}

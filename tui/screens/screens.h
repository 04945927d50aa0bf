/* Every screen. workbench.c lists them for the shell. */
#ifndef SCREENS_SCREENS_H
#define SCREENS_SCREENS_H

#include "shell/screen.h"

extern const struct screen start_screen, source_screen, fields_screen, rules_screen, preview_screen,
    run_screen, settings_screen, connections_screen, history_screen, changes_screen, home_screen,
    sequence_screen, proposals_screen;

#endif

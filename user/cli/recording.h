/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as the user sees it: the status line, Ctrl-C, and the closing words. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include <cozctl.h>

/* Waits for the config's command too. Prints any failure itself, and returns the exit status. */
int recording_run(const struct cozctl_config *config, const char *output);

#endif

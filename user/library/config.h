/* SPDX-License-Identifier: GPL-2.0 */
/* From the caller's config to the recorder's settings. */
#ifndef LIBRARY_CONFIG_H
#define LIBRARY_CONFIG_H

#include <cozctl.h>

#include "record/settings.h"

/* Fills and checks the zeroed @settings, which are to be cleared even after a failure. */
bool config_to_settings(const struct cozctl_config *config, const struct cozctl_output *output,
			struct settings *settings, GError **err);

#endif

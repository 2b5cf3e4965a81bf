/* SPDX-License-Identifier: GPL-2.0 */
/* What the settings imply for the runs of a command. */
#ifndef RECORD_RUNS_H
#define RECORD_RUNS_H

#include "launch/launch.h"
#include "record/settings.h"

/* Before settings_check(): sets what --repeat implies. Twice is harmless. */
void runs_adjust(struct settings *settings);

struct launch_options runs_launch_options(const struct settings *settings);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What the service is asked to record when the caller has no config of its own. */
#ifndef PERFETTO_CONFIG_H
#define PERFETTO_CONFIG_H

#include <glib.h>
#include <stdbool.h>

#define CONFIG_SCHEDULER_SOURCE "linux.ftrace"

/*
 * A new TraceConfig, encoded: every switch and wake, with the names of their threads. The service
 * can't list the machine's processes without their arguments, so it does that only @with_commands.
 */
GByteArray *config_for_scheduler(bool with_commands);

#endif

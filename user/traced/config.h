/* SPDX-License-Identifier: GPL-2.0 */
/* What the service is asked to record when the caller has no config of its own. */
#ifndef TRACED_CONFIG_H
#define TRACED_CONFIG_H

#include <glib.h>

#define CONFIG_SCHEDULER_SOURCE "linux.ftrace"

/* A new TraceConfig, encoded: every switch and wake, and the names of processes and threads. */
GByteArray *config_for_scheduler(void);

#endif

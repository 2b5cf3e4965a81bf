/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Go's runtime has a thread, sysmon, that sleeps by a timer and looks whether the others need help.
 * When it wakes one, that is to go on with another's work, which never waited for that timer.
 * A JVM has several such threads.
 */
#ifndef MODEL_MONITOR_H
#define MODEL_MONITOR_H

#include "model/call_tree.h"

/* Whether the stack @node, which is a wait's, is that of such a thread. */
bool monitor_sleeps_at(const struct call_tree *tree, uint32_t node);

#endif

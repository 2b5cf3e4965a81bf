/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread that empties a session's rings into memory while their reader is busy: with a large
 * program's DWARF, say, or with a debuginfod server.
 */
#ifndef KERNEL_COLLECTOR_H
#define KERNEL_COLLECTOR_H

#include <coz_abi.h>
#include <stdint.h>

#include "base/error.h"

struct collector;

/* @rings is the mapping of the sample rings that @info describes. Both are borrowed. */
struct collector *collector_new(const struct coz_info *info, char *rings, GError **err);
void collector_free(struct collector *collector);

/* From now on, the rings of events are emptied too. */
void collector_add_events(struct collector *collector, char *rings);

/* These hand over all that has come since their last call. @consume may take any time. */
bool collector_drain(struct collector *collector,
		     void (*consume)(const struct coz_sample *sample, void *data), void *data,
		     GError **err);
void collector_drain_events(struct collector *collector,
			    void (*consume)(const struct coz_event *event, void *data), void *data);

#endif

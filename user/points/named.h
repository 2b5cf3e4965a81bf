/* SPDX-License-Identifier: GPL-2.0 */
/* The points that the user names: finds their code as the objects come in, and probes it. */
#ifndef POINTS_NAMED_H
#define POINTS_NAMED_H

#include "objects/object_sync.h"
#include "points/points.h"

struct named;

/* A domain has many programs, which are searched in a cheaper way. */
struct named *named_new(struct device *device, struct symbolizer *symbolizer,
			struct object_sync *sync, bool in_domain);
void named_free(struct named *named);

/* Adds @texts to @points. They are as -p or --latency takes them, and end with NULL or are NULL. */
bool named_add(struct named *named, struct points *points, char **texts, bool is_latency,
	       GError **err);

/* Gives the object sync the files that are named by path, so that they are probed as they start. */
bool named_add_binaries(struct named *named, GError **err);

/* Probes the objects of object_sync_ids() from index @first on. A missing name stays pending. */
bool named_search(struct named *named, unsigned int first, GError **err);

bool named_pending(const struct named *named);

/* Whether a pending name is in a library that may yet be loaded. */
bool named_may_come(const struct named *named);

/* Refuses a name that is still pending, with the nearest ones that exist. */
bool named_require(struct named *named, GError **err);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Spaces: objects for the code that a process has outside files. */
#ifndef COZ_SPACE_H
#define COZ_SPACE_H

#include "sample/mapping.h"
#include "sample/object.h"

struct pid_namespace;

struct coz_aliases {
	struct rcu_head rcu;
	u32 count;
	struct coz_alias aliases[];
};

/* These two: under the session's lock. */
int coz_space_add(struct coz_objects *objects, struct pid_namespace *ns, struct coz_space *request);
void coz_space_drop_aliases(struct coz_file *object);

/*
 * Gives a place to @mapping, which is current's, has no file and holds @address. It may shrink.
 * Interrupts must be off.
 */
void coz_space_place(struct coz_objects *objects, struct coz_mapping *mapping,
		     unsigned long address);

#endif

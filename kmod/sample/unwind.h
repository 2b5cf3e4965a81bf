/* SPDX-License-Identifier: GPL-2.0 */
/* The agent's tables of how to get from a frame to its caller. No row is ever trusted. */
#ifndef COZ_UNWIND_H
#define COZ_UNWIND_H

#include <coz_abi.h>

struct coz_objects;

struct coz_unwind_table {
	struct rcu_head rcu;
	u32 nr_rows;
	bool of_space;		/* so it may be replaced */
	struct coz_unwind_row rows[];
};

/* These two: under the session's lock. */
int coz_unwind_set(struct coz_objects *objects, const struct coz_unwind *request);
void coz_unwind_drop(struct coz_objects *objects, struct coz_unwind_table **slot);

/* NULL if the object has none. Valid for as long as interrupts stay off. */
const struct coz_unwind_table *coz_unwind_table_of(const struct coz_objects *objects, u32 id);

const struct coz_unwind_row *coz_unwind_search(const struct coz_unwind_table *table, u64 offset,
					       u32 *hint);

/* NULL if no row covers @offset. *@hint may hold anything, and spares the next call its search. */
static inline const struct coz_unwind_row *coz_unwind_find(const struct coz_unwind_table *table,
							   u64 offset, u32 *hint)
{
	size_t index = *hint;

	if (index + 1 < table->nr_rows && table->rows[index].offset <= offset &&
	    offset < table->rows[index + 1].offset)
		return &table->rows[index];
	return coz_unwind_search(table, offset, hint);
}

#endif

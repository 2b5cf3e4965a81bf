/* SPDX-License-Identifier: GPL-2.0 */
/* The agent's tables of how to get from a frame to its caller. No row is ever trusted. */
#ifndef COZ_UNWIND_H
#define COZ_UNWIND_H

#include <coz_abi.h>

struct coz_objects;
struct coz_unwind_table;

/* These two: under the session's lock. */
int coz_unwind_set(struct coz_objects *objects, const struct coz_unwind *request);
void coz_unwind_drop(struct coz_objects *objects, struct coz_unwind_table **slot);

/* NULL if no row covers @place. */
const struct coz_unwind_row *coz_unwind_find(const struct coz_objects *objects, u64 place);

#endif

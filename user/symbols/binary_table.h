/* SPDX-License-Identifier: GPL-2.0 */
/* The binaries of a session, which outlast the objects that they were met in. */
#ifndef SYMBOLS_BINARY_TABLE_H
#define SYMBOLS_BINARY_TABLE_H

#include <stdint.h>

#include "model/target.h"

struct binary_table;

/* Objects that agree in the first three, as in containers of one image, are one binary. */
struct binary {
	const char *path;
	const char *build_id;	/* either this or the next is NULL */
	const char *checksum;	/* also NULL for a large file that is out of scope */
	unsigned int objects;	/* that are of it now */
	uint64_t arrivals;	/* grows with each object that is found to be of it */
	uint64_t arrived_at;	/* when it last grew, on CLOCK_MONOTONIC */
};

/* Generated code has no files. With @by_target, each function and line counts as a binary. */
struct binary_table *binary_table_new(bool by_target);
void binary_table_free(struct binary_table *table);

/* The binary that @target is in, or NULL. */
const struct binary *binary_table_find(const struct binary_table *table,
				       const struct target *target);

/* One more object is of the binary that @target is in. */
const struct binary *binary_table_join(struct binary_table *table, const struct target *target);

/* One fewer is. Of the binaries with no object left, only the latest few hundred are kept. */
void binary_table_leave(struct binary_table *table, const struct binary *binary);

#endif

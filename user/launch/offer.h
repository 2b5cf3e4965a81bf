/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An offer is two variables at the end of the environment of one exec: LD_PRELOAD, and the path of
 * the table. The library takes them out again before any of the program's code runs, so nothing
 * inherits them. All of this is async-signal-safe, and runs both in the agent and in the library.
 */
#ifndef LAUNCH_OFFER_H
#define LAUNCH_OFFER_H

#include "launch/counter_table.h"

#define OFFER_VARIABLES		2
#define OFFER_PATH_SIZE		64
#define OFFER_PRELOAD_SIZE	1024
#define OFFER_MAX_VARIABLES	4096	/* of the program's own, since they are copied to the stack */

struct offer_source {
	struct counter_table *table;
	struct file_id library;		/* its path may come to name another file */
	char library_path[OFFER_PATH_SIZE];
	char table_path[OFFER_PATH_SIZE];
};

struct offer {
	char preload[OFFER_PRELOAD_SIZE];
	char table[sizeof(COUNTER_TABLE_VARIABLE "=") + OFFER_PATH_SIZE];
};

/* The number of pointers that offer_make() may write. */
size_t offer_room(char *const *environment);

/*
 * If @program is sure to load the library, fills @extended with @environment and the strings of
 * @offer, and returns true. Then exec it, and call offer_settle() if that fails. May change errno.
 */
bool offer_make(struct offer *offer, const struct offer_source *source, const char *program,
		char *const *environment, char **extended);
void offer_settle(const struct offer_source *source);

/* Moves an offer, if there is one, from a new program's @environment into @source. */
bool offer_accept(struct offer_source *source, char **environment);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What the critical paths of a growing call tree say about rate limits and spin-waits. */
#ifndef PLAN_PATH_CLUES_H
#define PLAN_PATH_CLUES_H

#include "model/call_tree.h"

/* Shares of the path of a point's visits. All are 0 while too little of it is known. */
struct path_makeup {
	bool is_known;
	double cpu;		/* on a CPU, or queued for one */
	double throttled;
	double timed;		/* waiting for a timer or for a request */
	double calls;		/* waiting for a disk, a reply or a device */
	double paced;		/* all that may last until a time that the program doesn't set */
};

/* A target's CPU time. */
struct path_role {
	bool is_known;
	double path_share;
	double thread_share;	/* of the time of the thread that is most in it */
};

struct path_clues;

/* @tree must outlive it. */
struct path_clues *path_clues_new(const struct call_tree *tree);
void path_clues_free(struct path_clues *clues);

/* Each takes a pass over the tree's counts. */
struct path_makeup path_clues_makeup(struct path_clues *clues, const char *point);
struct path_role path_clues_role(struct path_clues *clues, const char *point,
				 const struct target *target);
bool path_clues_only_spins(struct path_clues *clues, const struct target *target);

#endif

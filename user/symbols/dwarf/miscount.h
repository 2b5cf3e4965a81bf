/* SPDX-License-Identifier: GPL-2.0 */
/* Signs that an optimiser has left a point with no instructions that run once for each visit. */
#ifndef SYMBOLS_DWARF_MISCOUNT_H
#define SYMBOLS_DWARF_MISCOUNT_H

#include "symbols/dwarf/inline_tree.h"

enum miscount {
	MISCOUNT_NONE,
	MISCOUNT_MERGED,	/* several visits begin at one instruction */
	MISCOUNT_REPEATED,	/* its code was copied, and nothing marks where each copy begins */
	MISCOUNT_VECTORISED,
};

/* One copy of a point: a line of @host with all that it inlines, or else the inlined call @callee. */
struct point_copy {
	const struct instance *host;
	const struct instance *callee;
	const char *file;
	unsigned int line;
	bool has_marks;		/* the compiler marks each repeat, and each has a probe */
};

/* Keeps the function that it decoded last, so give it the copies in a function together. */
struct miscount_finder;

struct miscount_finder *miscount_finder_new(const struct unit *unit, const struct inline_tree *tree);
void miscount_finder_free(struct miscount_finder *finder);

/* @sites (uint64_t) are the point's probes, sorted. This never gives MISCOUNT_MERGED. */
enum miscount miscount_find(struct miscount_finder *finder, const struct point_copy *copy,
			    GArray *sites);

/* Whether @copy makes a call or a store, which an optimiser is least free to move. */
bool miscount_has_effect(struct miscount_finder *finder, const struct point_copy *copy);

#endif

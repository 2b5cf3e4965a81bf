/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An experiment is lost if a new copy of its line's binary starts. A binary that keeps being copied
 * would take every experiment, since its lines always look untried. This holds them back.
 */
#ifndef PLAN_COPIES_H
#define PLAN_COPIES_H

#include "symbols/symbolizer.h"

/* Starts zeroed. */
struct copies {
	uint64_t lost_ns;	/* the length of the last experiment that was lost */
	char *path;		/* of its binary */
	uint64_t held_back;	/* samples */
};

void copies_clear(struct copies *copies);

void copies_note_loss(struct copies *copies, const struct target *line, uint64_t length_ns);

/* @line has been sampled. True, and counted, if its binary's latest copy is too new to try it. */
bool copies_hold_back(struct copies *copies, const struct target *line, uint64_t now);

#endif

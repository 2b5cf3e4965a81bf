/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An experiment is lost if a new copy of its target's binary starts. A binary that keeps being
 * copied would take every experiment, since its code always looks untried. This holds it back.
 */
#ifndef PLAN_COPIES_H
#define PLAN_COPIES_H

#include <stdbool.h>
#include <stdint.h>

/* The copies of a target's binary that have been met. All zero if it has no binary. */
struct arrivals {
	const char *path;
	uint64_t count;
	uint64_t latest_at;
	bool is_gone;		/* no copy is left */
};

struct copies;

struct copies *copies_new(void);
void copies_free(struct copies *copies);

void copies_note_loss(struct copies *copies, const struct arrivals *binary, uint64_t length_ns);

/* Whether its latest copy is too new to try. */
bool copies_hold_back(const struct copies *copies, const struct arrivals *binary, uint64_t now);
void copies_note_sample(struct copies *copies, const struct arrivals *binary, uint64_t now);

/*
 * The whole run's samples in binaries that were too new to try, and the binary of the last loss.
 * Many copies may also be met at the start, so these are 0 and NULL until an experiment is lost.
 */
uint64_t copies_samples(const struct copies *copies);
const char *copies_path(const struct copies *copies);

#endif

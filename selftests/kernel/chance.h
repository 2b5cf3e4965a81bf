/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded choices. $SEED repeats a run, and $ROUNDS sets its length, as scripts/soak does. */
#ifndef SELFTESTS_CHANCE_H
#define SELFTESTS_CHANCE_H

#include <stdbool.h>
#include <stdint.h>

/* The harness's own limit must allow for the longest soak. The runner has a shorter one. */
#define SOAK_SECONDS	7200

/* Each thread that makes choices calls this first, with a number of its own. */
void chance_start(unsigned int stream);
uint64_t chance_word(void);
uint64_t chance_below(uint64_t limit);
bool one_in(unsigned int odds);

long rounds_or(long usual);

#endif

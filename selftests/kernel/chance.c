// SPDX-License-Identifier: GPL-2.0
#include "chance.h"

#include <stdlib.h>

static __thread unsigned short state[3];

static long setting(const char *name, long usual)
{
	const char *text = getenv(name);

	return text && *text ? atol(text) : usual;
}

void chance_start(unsigned int stream)
{
	long seed = setting("SEED", 1);

	state[0] = stream;
	state[1] = seed;
	state[2] = seed >> 16;
}

uint64_t chance_word(void)
{
	uint64_t high = (uint32_t)jrand48(state);

	return high << 32 | (uint32_t)jrand48(state);
}

uint64_t chance_below(uint64_t limit)
{
	return erand48(state) * limit;
}

bool one_in(unsigned int odds)
{
	return !chance_below(odds);
}

long rounds_or(long usual)
{
	return setting("ROUNDS", usual);
}

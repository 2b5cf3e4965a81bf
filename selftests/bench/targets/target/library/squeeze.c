// SPDX-License-Identifier: GPL-2.0
#include "squeeze.h"

#include "../cases.h"

static DISTINCT void find_matches(int64_t turns)
{
	BURN(turns);
}

void squeeze(int64_t turns)
{
	find_matches(turns / 2);
	BURN(turns / 2);
}

void expand(int64_t turns)
{
	BURN(turns);
}

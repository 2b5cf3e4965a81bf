// SPDX-License-Identifier: GPL-2.0
#include "codec.h"

#include "../cases.h"

void decode(void)
{
	BURN(hot_turns(1800));
}

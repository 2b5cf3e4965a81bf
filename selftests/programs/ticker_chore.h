/* SPDX-License-Identifier: GPL-2.0 */
/* Part of ticker.c, apart so that a source scope has two files to choose between. */
#ifndef TICKER_CHORE_H
#define TICKER_CHORE_H

#include "../burn.h"

static __attribute__((noipa)) void chore(void)
{
	BURN(TURNS_PER_MS);	/* line: chore */
}

#endif

// SPDX-License-Identifier: GPL-2.0
/* Has the hottest line of all, and nothing waits for it. */
#include "tier.h"

#define CRUNCH_US 10000

DEFINE_BURNER(crunch) static const char line[] = THIS_LINE;

int main(int argc, char **argv)
{
	tier_init(argc, argv, line);
	for (;;)
		work_burn(burn_crunch, CRUNCH_US);
}

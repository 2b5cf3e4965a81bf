// SPDX-License-Identifier: GPL-2.0
/* Keeps one request in flight, and counts the replies. */
#include "tier.h"

#define COMPOSE_US 800

DEFINE_BURNER(compose) static const char line[] = THIS_LINE;

int main(int argc, char **argv)
{
	int proxy = tier_connect(tier_init(argc, argv, line));

	for (;;) {
		work_burn(burn_compose, COMPOSE_US);
		send_byte(proxy);
		receive_byte(proxy);
		work_done();
	}
}

// SPDX-License-Identifier: GPL-2.0
#include "tier.h"

#define ROUTE_US 1200

DEFINE_BURNER(route) static const char line[] = THIS_LINE;

int main(int argc, char **argv)
{
	int backend = tier_connect(tier_init(argc, argv, line));
	int client = tier_accept();

	for (;;) {
		receive_byte(client);
		work_burn(burn_route, ROUTE_US);
		send_byte(backend);
		receive_byte(backend);
		send_byte(client);
	}
}

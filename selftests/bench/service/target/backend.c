// SPDX-License-Identifier: GPL-2.0
/* The query is the service's bottleneck, and the control block can really speed it up. */
#include "tier.h"

#define QUERY_US	3000
#define RENDER_US	600

DEFINE_BURNER(query) static const char line[] = THIS_LINE;
DEFINE_BURNER(render)

int main(int argc, char **argv)
{
	int proxy;

	tier_init(argc, argv, line);
	proxy = tier_accept();
	for (;;) {
		receive_byte(proxy);
		work_burn(burn_query, QUERY_US * work_hot_share());
		work_burn(burn_render, RENDER_US);
		send_byte(proxy);
	}
}

// SPDX-License-Identifier: GPL-2.0
/* A little of all that the parsers read, in a file small enough for mutations to hit it. */
#define _SDT_HAS_SEMAPHORES 1

#include <coz.h>
#include <sys/sdt.h>

[[gnu::section(".probes")]] unsigned short shop_sale_semaphore = 1;

[[gnu::noinline]] long sell(long count)
{
	volatile char goods[count] __attribute((aligned(64)));

	COZ_BEGIN("sale");
	STAP_PROBE1(shop, sale, goods);
	return goods[0];
}

long serve(long customers)
{
	long sum = 0;

	while (customers--)
		sum += sell(customers);
	__asm__ __volatile__("served: nop");
	COZ_PROGRESS;
	return sum;
}

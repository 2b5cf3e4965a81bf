// SPDX-License-Identifier: GPL-2.0

#include "model/selector.h"

void selector_init(struct selector *selector)
{
	*selector = (struct selector){
		.ranges = g_array_new(FALSE, FALSE, sizeof(struct coz_range)),
		.callers = g_array_new(FALSE, FALSE, sizeof(struct coz_range)),
		.callees = g_array_new(FALSE, FALSE, sizeof(struct coz_range)),
		.syscall = SELECTOR_ANY_SYSCALL,
	};
}

void selector_clear(struct selector *selector)
{
	g_array_unref(selector->ranges);
	g_array_unref(selector->callers);
	g_array_unref(selector->callees);
}

bool selector_is_empty(const struct selector *selector)
{
	return !selector->any_code && !selector->ranges->len &&
	       !(selector->callers->len && selector->callees->len);
}

// SPDX-License-Identifier: GPL-2.0
#include "kernel/edge_rule.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"

bool edge_rule_set(struct device *device, uint32_t point, struct coz_edge_rule rule, GError **err)
{
	struct coz_latency request = { .point = point, .rule = rule };

	return TEMP_FAILURE_RETRY(ioctl(device_fd(device), COZ_IOC_LATENCY, &request)) == 0 ||
	       error_set(err, ERROR_FAILED, "the module could not wait for long requests: %s",
			 g_strerror(errno));
}

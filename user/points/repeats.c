// SPDX-License-Identifier: GPL-2.0
#include "points/repeats.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "launch/repeater.h"
#include "profile/records.h"

static bool add_own_file(struct device *device, const char *path, uint32_t *id, GError **err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool added;

	if (fd < 0)
		return error_set(err, ERROR_FAILED, "--repeat can't read its own code in %s: %s",
				 path, g_strerror(errno));
	added = device_add_object(device, fd, id, err);
	close(fd);
	return added;
}

bool repeats_leave_out_repeater(struct device *device, struct object_sync *sync, GError **err)
{
	uint32_t id = 0;

	if (!add_own_file(device, "/proc/self/exe", &id, err))
		return false;
	object_sync_leave_out(sync, id);
	return true;
}

/* A probe, since a counter is noticed too late to be the edge of a window. */
bool repeats_count_runs(struct device *device, struct points *points, GError **err)
{
	int number = points_add_own(points, PROFILE_END_TO_END_POINT);
	struct coz_probe probe = { .point = (uint32_t)number };
	uint64_t offset;
	uint32_t id = 0;

	if (number < 0)
		return true;
	if (!add_own_file(device, repeater_finish_line(&offset), &id, err))
		return false;
	probe.place = COZ_PLACE(id, offset);
	return device_add_probe(device, &probe, err);
}

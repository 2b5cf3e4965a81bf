// SPDX-License-Identifier: GPL-2.0
#include "control.h"

#include "../burn.h"

#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define CALIBRATIONS 3

static double turns_per_ns(void)
{
	static double measured;

	if (measured)
		return measured;
	/* Interrupts only ever slow the loop, and a device that is being set up brings many. */
	for (int i = 0; i < CALIBRATIONS; i++) {
		double rate = measure_turns_per_ns();

		measured = rate > measured ? rate : measured;
	}
	return measured;
}

struct control *control_map(const char *path)
{
	int fd = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : memfd_create("control", 0);
	struct control *control;

	if (fd < 0 || posix_fallocate(fd, 0, sizeof(*control)))
		errx(1, "cannot create the control file %s; name one on a tmpfs", path ?: "");
	control = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (control == MAP_FAILED)
		err(1, "cannot map the control file %s; name one on a tmpfs", path ?: "");
	close(fd);
	if (!control->turns_per_ns)
		control->turns_per_ns = turns_per_ns();
	return control;
}

void control_unmap(struct control *control)
{
	munmap(control, sizeof(*control));
}

void control_count_visit(struct control *control)
{
	struct visits before = control->visits, after;
	struct timespec now;

	do {
		clock_gettime(CLOCK_MONOTONIC, &now);
		after.count = before.count + 1;
		after.last_us = now.tv_sec * 1000000 + now.tv_nsec / 1000;
	} while (!atomic_compare_exchange_weak(&control->visits, &before, after));
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Work that is in the kernel. Each system call fills a large buffer, so that entering the kernel is
 * a negligible part of it, and half the bytes take half the time.
 */
#include "cases.h"

#include <err.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

struct source {
	ssize_t (*fill)(size_t bytes);
	double bytes_per_us;
};

static char buffer[1 << 18];
static int zero_device;

static ssize_t fill_by_read(size_t bytes)
{
	ssize_t got;

	NAMED_LINE(read_line, got = read(zero_device, buffer, bytes));
	KEEP_FRAME();
	return got;
}

static ssize_t fill_by_pread(size_t bytes)
{
	return pread(zero_device, buffer, bytes, 0);
}

static ssize_t fill_by_getrandom(size_t bytes)
{
	return getrandom(buffer, bytes, 0);
}

static struct source reads = { .fill = fill_by_read };
static struct source preads = { .fill = fill_by_pread };
static struct source randoms = { .fill = fill_by_getrandom };

static void fetch(const struct source *source, size_t bytes)
{
	while (bytes) {
		ssize_t got = source->fill(MIN(bytes, sizeof(buffer)));

		if (got <= 0)
			err(1, "cannot fill the buffer");
		bytes -= got;
	}
}

static void calibrate(struct source *source)
{
	double bytes = 0;
	int64_t began;

	/* The first time faults the buffer in. */
	fetch(source, sizeof(buffer));
	for (began = thread_cpu_ns(); thread_cpu_ns() - began < CALIBRATION_NS;
	     bytes += sizeof(buffer))
		fetch(source, sizeof(buffer));
	source->bytes_per_us = 1e3 * bytes / (thread_cpu_ns() - began);
}

static void spend(const struct source *source, double us)
{
	fetch(source, us * source->bytes_per_us);
}

void set_up_kernel(void)
{
	zero_device = open("/dev/zero", O_RDONLY);
	if (zero_device < 0)
		err(1, "cannot open /dev/zero");
	calibrate(&reads);
	calibrate(&preads);
	calibrate(&randoms);
}

void step_kernel(void)
{
	spend(&reads, 1000 * work_hot_share());
	spend(&randoms, 1000 * work_hot_share());
	BURN(cold_turns(3000));
}

void step_syscall(void)
{
	spend(&reads, 2000 * work_hot_share());
	spend(&randoms, 1000);
	BURN(cold_turns(2000));
}

/* Both kinds of read go through vfs_read(). */
void step_kernel_function(void)
{
	spend(&reads, 1000 * work_hot_share());
	spend(&preads, 1000 * work_hot_share());
	spend(&randoms, 1000);
	BURN(cold_turns(2000));
}

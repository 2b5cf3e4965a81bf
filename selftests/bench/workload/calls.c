// SPDX-License-Identifier: GPL-2.0
/* Hot lines that do nothing but call. They are really sped up by calling less often. */
#include "workload.h"

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define CALIBRATION_CALLS	100

static char zeros[32768];
static int zero_device;

/* A macro, so that all of a caller's code belongs to the line that defines it. */
#define DEFINE_CALLER(name, succeeds)					\
const char name##_line[] = THIS_LINE;					\
static __attribute__((noipa)) void call_##name(long times)		\
{									\
	while (times--) {						\
		/* Or the compiler would make a pure call only once. */	\
		asm volatile("" : : "r"(zeros) : "memory");		\
		if (!(succeeds))					\
			errx(1, "the hot line's call failed");		\
	}								\
}

DEFINE_CALLER(libc, !memchr(zeros, 1, sizeof(zeros)))
DEFINE_CALLER(syscall, read(zero_device, zeros, sizeof(zeros)) > 0)

static double calls_per_us(void (*call)(long times))
{
	int64_t began = thread_cpu_ns();
	long calls = 0;

	for (; thread_cpu_ns() - began < CALIBRATION_NS; calls += CALIBRATION_CALLS)
		call(CALIBRATION_CALLS);
	return 1e3 * calls / (thread_cpu_ns() - began);
}

static void run_caller(const struct workload *workload, void (*call)(long times))
{
	double calls = workload->first.hot_us * calls_per_us(call);
	double owed = 0;

	for (;;) {
		/* The fraction is carried over, so that the speedup is exact. */
		owed += calls * work_hot_share();
		call((long)owed);
		owed -= (long)owed;
		work_cold(workload->first.cold_us);
		work_done();
	}
}

void run_libc(const struct workload *workload)
{
	run_caller(workload, call_libc);
}

void run_syscall(const struct workload *workload)
{
	zero_device = open("/dev/zero", O_RDONLY);
	if (zero_device < 0)
		err(1, "cannot open /dev/zero");
	run_caller(workload, call_syscall);
}

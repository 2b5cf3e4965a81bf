/* SPDX-License-Identifier: GPL-2.0 */
/* Time, and steps that must work for a test to mean anything. */
#ifndef SELFTESTS_SUPPORT_H
#define SELFTESTS_SUPPORT_H

#include <stdbool.h>
#include <stdint.h>

#define MS		1000000LL
#define SECOND		(1000 * MS)

/* Tells a hang from a wait, and measures nothing: a shared host can stand still for seconds. */
#define PATIENCE	(20 * SECOND)

/* Ends the process, and so fails the test, unless the condition holds. */
#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

/* Whether the condition comes to hold within PATIENCE. Each look takes a CPU from a worker. */
#define EVENTUALLY(condition) ({					\
	int64_t give_up_at = now() + PATIENCE;				\
	bool holds;							\
									\
	while (!(holds = (condition)) && now() < give_up_at)		\
		nap(kernel_slowness() * 2 * MS);			\
	holds;								\
})

/* For the harness's tests: @seen is within @percent of @expected. */
#define EXPECT_NEAR(expected, seen, percent) do {			\
	int64_t wanted = (expected), got = (seen);			\
									\
	EXPECT_GE(got, wanted - wanted * (percent) / 100);		\
	EXPECT_LE(got, wanted + wanted * (percent) / 100);		\
} while (0)

void require(bool holds, const char *text, const char *file, int line);
int64_t now(void);
void nap(int64_t ns);
long read_number(const char *path);
void write_text(const char *path, const char *text);
void write_number(const char *path, long number);

/* On the host's clock, a test may wait for something to happen, but must not judge how soon. */
bool clock_is_counted(void);

/* 1, or about how many times slower the kernel with sanitizers is. */
int kernel_slowness(void);

/* The module. Both give 0 or an errno. */
int try_unload(void);
int try_load(void);

#endif

// SPDX-License-Identifier: GPL-2.0
/* Leaves its work to libc, the vDSO and the kernel: an equal time from each of five lines. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TURN_NS		4000000
#define BYTES		65536
#define NUMBERS		200

/* A macro, so that the loop is on its user's line. Reading the clock is a small part of it. */
#define TAKE_TURN(times, work) do {					\
	for (long end = now() + TURN_NS; now() < end;)			\
		for (int i = 0; i < (times); i++)			\
			work;						\
} while (0)

/* Not static, and so not optimised away. */
char from[BYTES], to[BYTES];
int numbers[NUMBERS];
size_t size = BYTES;
void *block;

static __attribute__((noipa)) long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

static __attribute__((noipa)) void tick(void)
{
	asm volatile("nop");
}

/* Negated, since a tail call would take this frame off the stack. */
static int compare(const void *a, const void *b)
{
	return -memcmp(b, a, size / BYTES); /* line: compare */
}

int main(void)
{
	int zero = open("/dev/zero", O_RDONLY);
	struct timespec time;

	puts("ready");
	fflush(stdout);
	for (;;) {
		TAKE_TURN(4, memcpy(to, from, size)); /* line: memcpy */
		TAKE_TURN(2, qsort(numbers, NUMBERS, sizeof(int), compare)); /* line: qsort */
		TAKE_TURN(200, block = (free(block), malloc(2000 + i))); /* line: malloc */
		TAKE_TURN(200, clock_gettime(CLOCK_MONOTONIC, &time)); /* line: vdso */
		TAKE_TURN(4, size = read(zero, to, BYTES)); /* line: syscall */
		tick();
	}
}

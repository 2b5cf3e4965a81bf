/* SPDX-License-Identifier: GPL-2.0 */
/* Ioctls for the fuzzer: valid ones, damaged a little so that they get past the first check. */
#ifndef SELFTESTS_REQUESTS_H
#define SELFTESTS_REQUESTS_H

#include <coz_abi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NR_REQUESTS	(_IOC_NR(COZ_IOC_ADD_SPACE) + 1)

/* All that a request may name. */
struct request_world {
	atomic_int member;
	int cgroup;
	int program;
};

/* Small, or near a power of two. */
uint64_t odd_number(void);
void damage(void *bytes, size_t size);

/* Sends the ioctl whose number is @kind, and tells whether it was accepted. */
bool request_send(const struct request_world *world, int session, unsigned int kind);

#endif

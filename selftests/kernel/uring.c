// SPDX-License-Identifier: GPL-2.0
#include "uring.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support.h"

static void *map_uring(int fd, off_t part)
{
	void *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, part);

	REQUIRE(memory != MAP_FAILED);
	return memory;
}

void uring_open(struct uring *uring)
{
	uring->fd = syscall(SYS_io_uring_setup, 1, &uring->layout);
	uring->rings = map_uring(uring->fd, IORING_OFF_SQ_RING);
	uring->requests = map_uring(uring->fd, IORING_OFF_SQES);
}

int uring_call(struct uring *uring, struct io_uring_sqe request)
{
	atomic_uint *tail = (atomic_uint *)(uring->rings + uring->layout.sq_off.tail);
	atomic_uint *head = (atomic_uint *)(uring->rings + uring->layout.cq_off.head);
	struct io_uring_cqe *replies = (void *)(uring->rings + uring->layout.cq_off.cqes);

	uring->requests[0] = request;
	++*tail;
	REQUIRE(syscall(SYS_io_uring_enter, uring->fd, 1, 0, IORING_ENTER_SQ_WAKEUP, NULL, 0) == 1);
	REQUIRE(syscall(SYS_io_uring_enter, uring->fd, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 0);
	return replies[(*head)++ % uring->layout.cq_entries].res;
}

/* SPDX-License-Identifier: GPL-2.0 */
/* An io_uring that takes one request at a time. */
#ifndef SELFTESTS_URING_H
#define SELFTESTS_URING_H

#include <linux/io_uring.h>

struct uring {
	int fd;
	char *rings;
	struct io_uring_sqe *requests;
	struct io_uring_params layout;
};

/* With the flags that are in its layout. */
void uring_open(struct uring *uring);

/* Waits for the request's result. */
int uring_call(struct uring *uring, struct io_uring_sqe request);

#endif

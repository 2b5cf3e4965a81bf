/* SPDX-License-Identifier: GPL-2.0 */
/* Waits that signals neither cut short nor lengthen. A deadline is in g_get_monotonic_time(). */
#ifndef BASE_DEADLINE_H
#define BASE_DEADLINE_H

#include <stdbool.h>
#include <stdint.h>

/* A negative timeout never runs out. */
int64_t deadline_after(int64_t timeout_ms);

/* Whether @fd became readable in time. It looks at least once. */
bool deadline_await_input(int fd, int64_t deadline);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The device. A session is its descriptor; try_*() give 0 or an errno, and the rest must work. */
#ifndef SELFTESTS_SESSION_H
#define SELFTESTS_SESSION_H

#include <coz_abi.h>
#include <stdint.h>

#include "worker.h"

int try_ioctl(int session, unsigned long request, void *argument);
int try_add_target(int session, pid_t pid);
int try_add_flagged_probe(int session, uint64_t place, uint32_t point, uint32_t flags);
int try_add_probe(int session, uint64_t place, uint32_t point);
int try_clear_point(int session, uint32_t point);
int try_extend(int session, uint64_t ns);

int session_open(void);
int session_open_on(const struct worker *target);
struct coz_info session_info(int session);
struct coz_status session_status(int session);
uint64_t session_visits(int session, uint32_t point);
void session_follow_path(int session);
void session_add_target(int session, const struct worker *target);
uint32_t session_add_object(int session, int fd);
int session_open_object(int session, uint32_t id);

/* The test's own file, which is also that of its workers. */
uint32_t session_add_program(int session);
void session_add_probe(int session, void (*function)(void), uint32_t point);

/* Begins @experiment with burn_hot() selected. A deadline of 0 stands for the longest. */
void session_begin(int session, struct coz_experiment experiment);
/* With no window point, and with any wait in that code too. */
void session_begin_unpaced(int session, int speedup_percent);
void session_begin_in_lockstep(int session, int speedup_percent);
struct coz_result session_end(int session);

/* The events that poll() reports within @timeout_ns. */
int session_poll(int session, int64_t timeout_ns);

#endif

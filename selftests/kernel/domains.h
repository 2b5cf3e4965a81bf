/* SPDX-License-Identifier: GPL-2.0 */
/* A small tree of cgroups, and sessions that have domains. */
#ifndef SELFTESTS_DOMAINS_H
#define SELFTESTS_DOMAINS_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stddef.h>

#include "worker.h"

#define TOP		"/sys/fs/cgroup"
#define OUTER		TOP "/coz-test"
#define INNER		OUTER "/inner"
#define BESIDE		TOP "/coz-test-beside"
#define MACHINE		NULL

#define NAME(text)	{ .kind = COZ_FILTER_NAME, .pattern = text }
#define NOT_NAME(text)	{ .kind = COZ_FILTER_NOT_NAME, .pattern = text }
#define NOT_PID(number)	{ .kind = COZ_FILTER_NOT_PID, .pid = number }

struct filters {
	const struct coz_filter *first;
	size_t count;
};

#define FILTERS_AT(first, count) ((struct filters){ first, count })
#define FILTERS_IN(array)	FILTERS_AT(array, sizeof(array) / sizeof(struct coz_filter))
#define FILTERS(...)		FILTERS_IN(((struct coz_filter[]){ __VA_ARGS__ }))
#define NO_FILTERS		FILTERS_AT(NULL, 0)

void cgroups_create(void);
/* Waits for the workers in them to die. */
void cgroups_remove(void);
void cgroup_move(const char *cgroup, pid_t pid);
struct worker *worker_new_in(const char *cgroup);
void worker_rename(struct worker *worker, const char *name);

struct coz_domain domain_of(const char *cgroup, struct filters filters);
int session_open_in(const char *cgroup, struct filters filters);
unsigned int session_members(int session);

/* Whether COZ_IOC_PROCESSES names it. */
bool session_lists(int session, pid_t pid);

#endif

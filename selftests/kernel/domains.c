// SPDX-License-Identifier: GPL-2.0
#include "domains.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "session.h"
#include "support.h"

#define MAX_LISTED	256

void cgroups_create(void)
{
	/* A test that failed a requirement has had no teardown. */
	cgroups_remove();
	REQUIRE(mkdir(OUTER, 0755) == 0 && mkdir(INNER, 0755) == 0 && mkdir(BESIDE, 0755) == 0);
}

static bool is_removed(const char *cgroup)
{
	return rmdir(cgroup) == 0 || errno == ENOENT;
}

void cgroups_remove(void)
{
	REQUIRE(EVENTUALLY(is_removed(INNER) && is_removed(OUTER) && is_removed(BESIDE)));
}

void cgroup_move(const char *cgroup, pid_t pid)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	write_number(path, pid);
}

struct worker *worker_new_in(const char *cgroup)
{
	struct worker *worker = worker_new();

	cgroup_move(cgroup, worker->pid);
	return worker;
}

static long job_rename(long name)
{
	return prctl(PR_SET_NAME, name);
}

/* @name must be a literal, which the worker has at the same address. */
void worker_rename(struct worker *worker, const char *name)
{
	REQUIRE(worker_call(worker, job_rename, (long)name) == 0);
}

struct coz_domain domain_of(const char *cgroup, struct filters filters)
{
	struct coz_domain domain = {
		.filters = (uintptr_t)filters.first,
		.nr_filters = filters.count,
		.cgroup = COZ_WHOLE_MACHINE,
	};

	if (cgroup) {
		domain.cgroup = open(cgroup, O_RDONLY | O_CLOEXEC);
		REQUIRE(domain.cgroup >= 0);
	}
	return domain;
}

int session_open_in(const char *cgroup, struct filters filters)
{
	struct coz_domain domain = domain_of(cgroup, filters);
	int session = session_open();

	REQUIRE(try_ioctl(session, COZ_IOC_SET_DOMAIN, &domain) == 0);
	if (cgroup)
		close(domain.cgroup);
	return session;
}

unsigned int session_members(int session)
{
	return session_status(session).members;
}

bool session_lists(int session, pid_t pid)
{
	pid_t pids[MAX_LISTED];
	struct coz_processes list = { .pids = (uintptr_t)pids, .room = MAX_LISTED };

	REQUIRE(try_ioctl(session, COZ_IOC_PROCESSES, &list) == 0 && list.count <= MAX_LISTED);
	for (uint32_t i = 0; i < list.count; i++)
		if (pids[i] == pid)
			return true;
	return false;
}

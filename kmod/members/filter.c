// SPDX-License-Identifier: GPL-2.0
#include <linux/pid.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "members/filter.h"

static bool is_valid(const struct coz_filter *filter)
{
	if (filter->kind == COZ_FILTER_NOT_PID)
		return !filter->pattern[0];
	return filter->kind < COZ_FILTER_NOT_PID && !filter->pid &&
	       memchr(filter->pattern, '\0', sizeof(filter->pattern));
}

static struct pid *get_process(pid_t number, struct pid_namespace *pid_ns)
{
	struct pid *pid;

	rcu_read_lock();
	pid = find_pid_ns(number, pid_ns);
	pid = pid_task(pid, PIDTYPE_TGID) ? get_pid(pid) : NULL;
	rcu_read_unlock();
	return pid;
}

int coz_filters_get(struct coz_filters *filters, const struct coz_domain *request,
		    struct pid_namespace *pid_ns)
{
	if (request->nr_filters > COZ_MAX_FILTERS)
		return -EINVAL;
	if (copy_from_user(filters->list, u64_to_user_ptr(request->filters),
			   request->nr_filters * sizeof(filters->list[0])))
		return -EFAULT;
	filters->count = request->nr_filters;

	for (u32 i = 0; i < filters->count; i++) {
		if (!is_valid(&filters->list[i]))
			return -EINVAL;
		if (filters->list[i].kind != COZ_FILTER_NOT_PID)
			continue;
		filters->pids[i] = get_process(filters->list[i].pid, pid_ns);
		if (!filters->pids[i])
			return -ESRCH;
	}
	return 0;
}

void coz_filters_put(struct coz_filters *filters)
{
	for (u32 i = 0; i < filters->count; i++)
		put_pid(filters->pids[i]);
}

/* glob_match() is optional in a kernel, and gives a meaning to [, which names do contain. */
bool coz_name_matches(const char *pattern, const char *name)
{
	const char *after_wildcard = NULL, *retry_at = NULL;

	for (;;) {
		if (*pattern == '*' || *pattern == '%') {
			after_wildcard = ++pattern;
			retry_at = name;
		} else if (!*name) {
			return !*pattern;
		} else if (*pattern == *name) {
			pattern++;
			name++;
		} else if (after_wildcard) {
			pattern = after_wildcard;
			name = ++retry_at;
		} else {
			return false;
		}
	}
}

bool coz_filters_pass(const struct coz_filters *filters, const struct pid *process,
		      const char *name)
{
	bool needs_name = false, named = false;

	for (u32 i = 0; i < filters->count; i++) {
		const struct coz_filter *filter = &filters->list[i];
		bool hit = filter->kind == COZ_FILTER_NOT_PID ?
			   filters->pids[i] == process : coz_name_matches(filter->pattern, name);

		if (filter->kind == COZ_FILTER_NAME) {
			needs_name = true;
			named |= hit;
		} else if (hit) {
			return false;
		}
	}
	return named || !needs_name;
}

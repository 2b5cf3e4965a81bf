/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroups of v2, on a kernel that may have none. NULL stands for the whole machine. */
#ifndef COZ_CGROUP_H
#define COZ_CGROUP_H

#include <linux/cgroup.h>

#ifdef CONFIG_CGROUPS

static inline struct cgroup *coz_cgroup_get(int fd)
{
	return cgroup_get_from_fd(fd);
}

static inline void coz_cgroup_put(struct cgroup *cgroup)
{
	if (cgroup)
		cgroup_put(cgroup);
}

static inline bool coz_cgroups_nest(struct cgroup *a, struct cgroup *b)
{
	return !a || !b || cgroup_is_descendant(a, b) || cgroup_is_descendant(b, a);
}

/* Needs an RCU read section, for as long as it or an ancestor is used. */
static inline struct cgroup *coz_cgroup_of(struct task_struct *task)
{
	return task_dfl_cgroup(task);
}

static inline struct cgroup *coz_cgroup_parent(struct cgroup *cgroup)
{
	return cgroup_parent(cgroup);
}

#else

static inline struct cgroup *coz_cgroup_get(int fd)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void coz_cgroup_put(struct cgroup *cgroup)
{
}

static inline bool coz_cgroups_nest(struct cgroup *a, struct cgroup *b)
{
	return true;
}

static inline struct cgroup *coz_cgroup_of(struct task_struct *task)
{
	return NULL;
}

static inline struct cgroup *coz_cgroup_parent(struct cgroup *cgroup)
{
	return NULL;
}

#endif

/* Needs an RCU read section. */
static inline bool coz_cgroup_holds(struct cgroup *cgroup, struct task_struct *task)
{
	return !cgroup || task_under_cgroup_hierarchy(task, cgroup);
}

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Which quota a member is under; struct coz_cgroup_quota has the rule. */
#ifndef COZ_QUOTA_TABLE_H
#define COZ_QUOTA_TABLE_H

#include <linux/atomic.h>
#include <linux/hash.h>

#include <coz_abi.h>

#include "compat.h"

/* Starts zeroed. */
struct coz_quota_table {
	atomic64_t throttled_groups;	/* a bit for each, by a hash */
	u32 nr_named;
	struct coz_cgroup_quota named[COZ_MAX_QUOTAS - COZ_QUOTA_FIRST_NAMED];
};

/* A member's last lookup. Starts zeroed. */
struct coz_member_quota {
	u64 cgroup;
	u8 nr_named;
	u8 named;	/* the nearest of those, or COZ_QUOTA_NONE */
	u8 number;
};

/* These two need the session's lock. The second gives 0 for a number that has no name. */
int coz_quota_table_name(struct coz_quota_table *table, const struct coz_cgroup_quota *request);
u64 coz_quota_table_period(const struct coz_quota_table *table, u8 number);

static inline u64 coz_task_group_bit(const struct task_struct *task)
{
	return BIT_ULL(hash_ptr(coz_task_group(task), ilog2(BITS_PER_TYPE(u64))));
}

static inline void coz_quota_table_note_throttle(struct coz_quota_table *table,
						 const struct task_struct *task)
{
	if (!(atomic64_read(&table->throttled_groups) & coz_task_group_bit(task)))
		atomic64_or(coz_task_group_bit(task), &table->throttled_groups);
}

void coz_quota_table_search(const struct coz_quota_table *table, struct task_struct *task,
			    struct coz_member_quota *found);

/* Brings @found up to date, and returns its number. On @task's own CPU, with interrupts off. */
static inline u8 coz_quota_table_find(const struct coz_quota_table *table, struct task_struct *task,
				      struct coz_member_quota *found)
{
	/* No quota matters until one has throttled. */
	if (likely(!atomic64_read(&table->throttled_groups)))
		return COZ_QUOTA_NONE;
	coz_quota_table_search(table, task, found);
	return found->number;
}

#endif

// SPDX-License-Identifier: GPL-2.0
#include "members/cgroup.h"
#include "members/quota_table.h"

/* @count if it is not among the first @count. */
static u32 index_of(const struct coz_quota_table *table, u32 count, u64 cgroup)
{
	u32 index = 0;

	while (index < count && table->named[index].cgroup != cgroup)
		index++;
	return index;
}

int coz_quota_table_name(struct coz_quota_table *table, const struct coz_cgroup_quota *request)
{
	u32 index = index_of(table, table->nr_named, request->cgroup);

	if (!request->period_ns || request->period_ns > COZ_MAX_DEADLINE_NS)
		return -EINVAL;
	if (index == ARRAY_SIZE(table->named))
		return -ENOSPC;
	table->named[index].period_ns = request->period_ns;
	if (index < table->nr_named)
		return 0;
	table->named[index].cgroup = request->cgroup;
	/* Pairs with the acquire in coz_quota_table_search(): a name counts only once it is there. */
	smp_store_release(&table->nr_named, index + 1);
	return 0;
}

u64 coz_quota_table_period(const struct coz_quota_table *table, u8 number)
{
	return number < COZ_QUOTA_FIRST_NAMED ? 0 :
						table->named[number - COZ_QUOTA_FIRST_NAMED].period_ns;
}

static u8 nearest_named(const struct coz_quota_table *table, u32 count, struct cgroup *cgroup)
{
	for (; cgroup; cgroup = coz_cgroup_parent(cgroup)) {
		u32 index = index_of(table, count, cgroup_id(cgroup));

		if (index < count)
			return COZ_QUOTA_FIRST_NAMED + index;
	}
	return COZ_QUOTA_NONE;
}

void coz_quota_table_search(const struct coz_quota_table *table, struct task_struct *task,
			    struct coz_member_quota *found)
{
	/* Pairs with the release in coz_quota_table_name(). */
	u32 count = smp_load_acquire(&table->nr_named);
	struct cgroup *cgroup;

	rcu_read_lock();
	cgroup = coz_cgroup_of(task);
	if (cgroup && (found->cgroup != cgroup_id(cgroup) || found->nr_named != count)) {
		found->cgroup = cgroup_id(cgroup);
		found->nr_named = count;
		found->named = nearest_named(table, count, cgroup);
	}
	rcu_read_unlock();
	found->number = found->named;
	if (!found->named && (atomic64_read(&table->throttled_groups) & coz_task_group_bit(task)))
		found->number = COZ_QUOTA_UNNAMED;
}

// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "sample/space.h"

/* 0 if the process has none. Its main thread may have exited. */
static u64 memory_id_of(struct pid_namespace *ns, pid_t pid)
{
	struct task_struct *process, *thread;
	u64 id = 0;

	rcu_read_lock();
	process = pid_task(find_pid_ns(pid, ns), PIDTYPE_TGID);
	if (process && !(process->flags & PF_KTHREAD)) {
		for_each_thread(process, thread) {
			task_lock(thread);
			id = thread->mm ? coz_memory_id(thread->mm) : 0;
			task_unlock(thread);
			if (id)
				break;
		}
	}
	rcu_read_unlock();
	return id;
}

static bool is_valid(const struct coz_alias *alias, u64 reached)
{
	u32 object = COZ_PLACE_OBJECT(alias->place);

	return alias->start >= reached && alias->end > alias->start && object &&
	       object <= COZ_LAST_OBJECT &&
	       alias->end - alias->start <= COZ_MAX_OFFSET - COZ_PLACE_OFFSET(alias->place);
}

static int copy_aliases(struct coz_aliases *table, const struct coz_space *request)
{
	table->count = request->nr_aliases;
	if (copy_from_user(table->aliases, u64_to_user_ptr(request->aliases),
			   table->count * sizeof(*table->aliases)))
		return -EFAULT;
	for (u32 i = 0; i < table->count; i++) {
		if (!is_valid(&table->aliases[i], i ? table->aliases[i - 1].end : 0))
			return -EINVAL;
	}
	return 0;
}

static void replace_aliases(struct coz_file *object, struct coz_aliases *table)
{
	struct coz_aliases *old = rcu_replace_pointer(object->aliases, table, true);

	if (old)
		kfree_rcu(old, rcu);
}

void coz_space_drop_aliases(struct coz_file *object)
{
	replace_aliases(object, NULL);
}

int coz_space_add(struct coz_objects *objects, struct pid_namespace *ns, struct coz_space *request)
{
	struct coz_aliases *table;
	u64 memory_id;
	int result;

	if (request->flags || request->nr_aliases > COZ_MAX_ALIASES)
		return -EINVAL;
	memory_id = memory_id_of(ns, request->pid);
	if (!memory_id)
		return -ESRCH;
	table = kmalloc(struct_size(table, aliases, request->nr_aliases), GFP_KERNEL);
	if (!table)
		return -ENOMEM;
	result = copy_aliases(table, request) ?: coz_objects_add_space(objects, memory_id);
	if (result < 0) {
		kfree(table);
		return result;
	}
	replace_aliases(coz_objects_find(objects, result), table);
	request->id = result;
	return 0;
}

static void narrow(struct coz_mapping *mapping, u64 start, u64 end)
{
	mapping->start = max_t(u64, mapping->start, start);
	mapping->end = min_t(u64, mapping->end, end);
}

void coz_space_place(struct coz_objects *objects, struct coz_mapping *mapping,
		     unsigned long address)
{
	struct coz_file *space = coz_objects_find_space(objects, coz_memory_id(current->mm));
	u32 id = space ? READ_ONCE(space->id) : 0;
	const struct coz_aliases *table;

	if (!id)
		return;
	table = rcu_dereference_check(space->aliases, irqs_disabled());
	for (u32 i = 0; table && i < table->count; i++) {
		const struct coz_alias *alias = &table->aliases[i];

		if (address >= alias->end) {
			narrow(mapping, alias->end, U64_MAX);
		} else if (address < alias->start) {
			narrow(mapping, 0, alias->start);
		} else {
			narrow(mapping, alias->start, alias->end);
			mapping->place = alias->place + (mapping->start - alias->start);
			return;
		}
	}
	/* An offset must not carry into the object's number. */
	narrow(mapping, address & ~COZ_MAX_OFFSET, (address | COZ_MAX_OFFSET) + 1);
	mapping->place = COZ_PLACE(id, COZ_SPACE_OFFSET(mapping->start));
}

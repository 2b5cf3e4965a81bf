// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <asm/unistd.h>

#include "members/filter.h"
#include "sample/selector.h"

#define KNOWN_FLAGS \
	(COZ_SELECT_ANY_CODE | COZ_SELECT_IN_KERNEL | COZ_SELECT_SYSCALL | COZ_SELECT_PROCESS | \
	 COZ_SELECT_NO_CALLBACKS | COZ_SELECT_ONLY_WAITS)

static bool waits_are_valid(const struct coz_selector *selector)
{
	if (selector->waits == BIT(COZ_WAIT_CPU))
		return selector->flags == (COZ_SELECT_ANY_CODE | COZ_SELECT_ONLY_WAITS);
	return !(selector->waits & ~COZ_WAITS_OF_CALLS) &&
	       !(selector->waits && (selector->flags & (COZ_SELECT_IN_KERNEL | COZ_SELECT_PROCESS)));
}

bool coz_selector_is_valid(const struct coz_selector *selector)
{
	return !(selector->flags & ~KNOWN_FLAGS) && waits_are_valid(selector) &&
	       !selector->reserved && selector->nr_spins <= COZ_MAX_RANGES &&
	       max3(selector->nr_ranges, selector->nr_callers, selector->nr_callees) <=
		       COZ_MAX_RANGES &&
	       selector->syscall <= (selector->flags & COZ_SELECT_SYSCALL ? COZ_MAX_SYSCALL : 0) &&
	       memchr(selector->process, '\0',
		      selector->flags & COZ_SELECT_PROCESS ? sizeof(selector->process) : 1);
}

static int load_set(struct coz_range_set *set, struct coz_range *room, u64 pointer, u32 count)
{
	u64 reached = 0;

	if (copy_from_user(room, u64_to_user_ptr(pointer), count * sizeof(*room)))
		return -EFAULT;
	for (u32 i = 0; i < count; i++) {
		if (room[i].start < reached || room[i].end <= room[i].start)
			return -EINVAL;
		reached = room[i].end;
	}
	*set = (struct coz_range_set){ room, count };
	return 0;
}

static void replace_spins(struct coz_selection *selection, struct coz_spins *spins)
{
	struct coz_spins *old = rcu_replace_pointer(selection->spins, spins, true);

	if (old)
		kvfree_rcu(old, rcu);
}

int coz_selection_set_spins(struct coz_selection *selection, u64 pointer, u32 count)
{
	struct coz_spins *spins = NULL;
	int err;

	if (count) {
		spins = kvmalloc(struct_size(spins, ranges, count), GFP_KERNEL | __GFP_NOWARN);
		if (!spins)
			return -ENOMEM;
		err = load_set(&spins->set, spins->ranges, pointer, count);
		if (err) {
			kvfree(spins);
			return err;
		}
	}
	replace_spins(selection, spins);
	return 0;
}

void coz_selection_release(struct coz_selection *selection)
{
	replace_spins(selection, NULL);
}

static bool has_user_code(const struct coz_range_set *set)
{
	return set->count &&
	       (COZ_PLACE_OBJECT(set->ranges[0].start) != COZ_OBJECT_KERNEL ||
		set->ranges[set->count - 1].end > COZ_PLACE(COZ_OBJECT_KERNEL + 1, 0));
}

static bool has_kernel_code(const struct coz_range_set *set)
{
	for (u32 i = 0; i < set->count; i++) {
		if (set->ranges[i].end > COZ_PLACE(COZ_OBJECT_KERNEL, 0) &&
		    COZ_PLACE_OBJECT(set->ranges[i].start) <= COZ_OBJECT_KERNEL)
			return true;
	}
	return false;
}

int coz_selector_load(struct coz_selection *selection, const struct coz_selector *selector,
		      struct coz_range *room)
{
	struct coz_range *callers = room + selector->nr_ranges;
	struct coz_range *callees = callers + selector->nr_callers;
	int err = load_set(&selection->code, room, selector->ranges, selector->nr_ranges) ?:
		  load_set(&selection->callers, callers, selector->callers, selector->nr_callers) ?:
		  load_set(&selection->callees, callees, selector->callees, selector->nr_callees) ?:
		  coz_selection_set_spins(selection, selector->spins, selector->nr_spins);

	if (err)
		return err;
	selection->flags = selector->flags;
	selection->waits = selector->waits;
	selection->syscall = selector->syscall;
	selection->needs_user_frames = !(selector->flags & COZ_SELECT_ANY_CODE) &&
				       (has_user_code(&selection->code) ||
					has_user_code(&selection->callers) ||
					has_user_code(&selection->callees));
	selection->needs_kernel_frames = has_kernel_code(&selection->code) ||
					 has_kernel_code(&selection->callers) ||
					 has_kernel_code(&selection->callees);
	memcpy(selection->process, selector->process, sizeof(selection->process));
	if (strcspn(selection->process, COZ_WILDCARDS) >= TASK_COMM_LEN - 1)
		selection->process[TASK_COMM_LEN - 1] = '\0';
	return 0;
}

static bool holds(const struct coz_range_set *set, u64 place)
{
	u32 low = 0, high = set->count;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (place < set->ranges[middle].start)
			high = middle;
		else if (place >= set->ranges[middle].end)
			low = middle + 1;
		else
			return COZ_PLACE_OBJECT(place);
	}
	return false;
}

/* The innermost frame from @frame up to @end that is in @set, or NULL. */
static const u64 *find(const struct coz_range_set *set, const u64 *frame, const u64 *end)
{
	u64 start, span, missed = 0;

	if (!set->count)
		return NULL;
	start = set->ranges[0].start;
	span = set->ranges[set->count - 1].end - start;
	for (; frame < end; frame++) {
		if (*frame == missed)
			continue;
		if (*frame - start < span && holds(set, *frame))
			return frame;
		missed = *frame;
	}
	return NULL;
}

static bool is_in_syscall(const struct coz_selection *selection, int syscall)
{
	return !(selection->flags & COZ_SELECT_SYSCALL) || syscall == selection->syscall;
}

static bool meets_conditions(const struct coz_selection *selection, const struct coz_sample *sample)
{
	if ((sample->flags & COZ_SAMPLE_PROBE) || (selection->flags & COZ_SELECT_ONLY_WAITS))
		return false;
	if ((selection->flags & COZ_SELECT_IN_KERNEL) && !(sample->flags & COZ_SAMPLE_KERNEL))
		return false;
	if (!is_in_syscall(selection, sample->syscall))
		return false;
	return !(selection->flags & COZ_SELECT_PROCESS) ||
	       (!(sample->flags & COZ_SAMPLE_SOFTIRQ) &&
		coz_name_matches(selection->process, sample->name));
}

static bool is_in_code(const struct coz_selection *selection, const struct coz_sample *sample)
{
	const u64 *start = sample->frames, *end = start + sample->nr_frames;

	if (selection->flags & COZ_SELECT_NO_CALLBACKS) {
		start += sample->nr_kernel_frames;
		if (start < end)
			end = (find(&selection->callers, start, end) ?: start) + 1;
	}
	return find(&selection->code, start, end);
}

static bool has_frames(const struct coz_selection *selection, const struct coz_sample *sample)
{
	const u64 *end = sample->frames + sample->nr_frames;
	const u64 *callee;

	if ((selection->flags & COZ_SELECT_ANY_CODE) || is_in_code(selection, sample))
		return true;
	callee = find(&selection->callees, sample->frames, end);
	return callee && find(&selection->callers, callee + 1, end);
}

bool coz_is_spinning(const struct coz_selection *selection, const struct coz_sample *sample)
{
	const struct coz_spins *spins =
		rcu_dereference_check(selection->spins, rcu_read_lock_any_held());

	return sample->syscall == __NR_sched_yield ||
	       (spins && sample->nr_frames > sample->nr_kernel_frames &&
		holds(&spins->set, sample->frames[sample->nr_kernel_frames]));
}

bool coz_selects(const struct coz_selection *selection, const struct coz_sample *sample)
{
	return meets_conditions(selection, sample) && has_frames(selection, sample);
}

bool coz_selects_wait(const struct coz_selection *selection, const struct coz_sample *stack)
{
	return is_in_syscall(selection, stack->syscall) && has_frames(selection, stack);
}

bool coz_selects_syscall(const struct coz_selection *selection, int syscall)
{
	return is_in_syscall(selection, syscall) && (selection->flags & COZ_SELECT_ANY_CODE);
}

bool coz_may_select(const struct coz_selection *selection, const struct coz_sample *sample)
{
	const u64 *user = sample->frames + sample->nr_kernel_frames;

	/* No frame beyond the program's innermost counts. */
	if ((selection->flags & COZ_SELECT_NO_CALLBACKS) && !selection->callees.count &&
	    find(&selection->callers, user, sample->frames + sample->nr_frames))
		return false;
	return selection->needs_user_frames && meets_conditions(selection, sample);
}

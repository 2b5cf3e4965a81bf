/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples an experiment speeds up. */
#ifndef COZ_SELECTOR_H
#define COZ_SELECTOR_H

#include <linux/rcupdate.h>
#include <coz_abi.h>

struct coz_range_set {
	const struct coz_range *ranges;
	u32 count;
};

struct coz_spins {
	struct rcu_head rcu;
	struct coz_range_set set;
	struct coz_range ranges[];
};

/* A struct coz_selector that has been checked, and has its ranges in the kernel's memory. */
struct coz_selection {
	struct coz_range_set code;
	struct coz_range_set callers;
	struct coz_range_set callees;
	struct coz_spins __rcu *spins;	/* NULL if there are none */
	u32 flags;
	u32 waits;
	int syscall;
	bool needs_user_frames;
	bool needs_kernel_frames;
	char process[sizeof_field(struct coz_selector, process)];
};

bool coz_selector_is_valid(const struct coz_selector *selector);

static inline u32 coz_selector_nr_ranges(const struct coz_selector *selector)
{
	return selector->nr_ranges + selector->nr_callers + selector->nr_callees;
}

/*
 * @selector must be valid, and @selection zeroed. The ranges but for the spins go into @room, which
 * @selection borrows. If this succeeds, release it.
 */
int coz_selector_load(struct coz_selection *selection, const struct coz_selector *selector,
		      struct coz_range *room);

/* These two may run beside readers, but not beside each other. @count must be valid. */
int coz_selection_set_spins(struct coz_selection *selection, u64 pointer, u32 count);
void coz_selection_release(struct coz_selection *selection);

/* Ask this first: the next does not look. Needs an RCU read section. */
bool coz_is_spinning(const struct coz_selection *selection, const struct coz_sample *sample);
bool coz_selects(const struct coz_selection *selection, const struct coz_sample *sample);

/* For a wait of a kind that is selected: by its @stack, or if no user frame is needed, its call. */
bool coz_selects_wait(const struct coz_selection *selection, const struct coz_sample *stack);
bool coz_selects_syscall(const struct coz_selection *selection, int syscall);

/* Whether frames that @sample lacks could make it selected. */
bool coz_may_select(const struct coz_selection *selection, const struct coz_sample *sample);

#endif

// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "members/member.h"
#include "session/cost.h"
#include "session/session.h"

/* One call in this many is timed. The gap varies, or it could fall in step with the program. */
#define MEAN_GAP	64

/* The mean is over about this many timed calls. */
#define MEMORY		64U

/* Any more than these went on an interrupt, or on a hypervisor's other guests. */
#define MAX_HOOK_NS	(50 * NSEC_PER_USEC)
#define MAX_ENTRY_NS	(10 * NSEC_PER_USEC)

DEFINE_STATIC_KEY_FALSE(coz_cost_wanted);
DEFINE_PER_CPU(struct coz_hook_calls, coz_hook_calls);

static struct coz_cpu_cost *cost_here(const struct coz_member *member)
{
	return &this_cpu_ptr(member->session->cpus)->cost;
}

void coz_cost_note_hook(u64 began, const struct task_struct *other)
{
	u64 now = ktime_get_mono_fast_ns();
	u32 took_ns = clamp_t(s64, now - began, 0, MAX_HOOK_NS);
	struct coz_hook_calls *calls;
	struct coz_member *member;
	unsigned long flags;

	local_irq_save(flags);
	calls = this_cpu_ptr(&coz_hook_calls);
	calls->next_timed = calls->count + MEAN_GAP / 2 + hash_64(now, ilog2(MEAN_GAP));
	member = coz_member_find(current) ?: coz_member_find(other);
	if (member) {
		calls->timed = min(calls->timed + 1, MEMORY);
		calls->mean_ns = DIV_ROUND_CLOSEST((calls->timed - 1) * calls->mean_ns + took_ns,
						   calls->timed);
		if (static_branch_unlikely(&coz_cost_wanted))
			cost_here(member)->hook_ns += MEAN_GAP * took_ns;
	}
	local_irq_restore(flags);
}

/* A trap returns with interrupts off, so a sample that falls due then is taken just after it. */
static bool follows_probe(const struct coz_member *member, const struct coz_sample *sample)
{
	unsigned long address = instruction_pointer(task_pt_regs(current));

	return member->probed_at && !(sample->flags & (COZ_SAMPLE_KERNEL | COZ_SAMPLE_PROBE)) &&
	       address - member->probed_at <= COZ_MAX_INSTRUCTION_BYTES;
}

void coz_cost_note_sample(struct coz_member *member, const struct coz_sample *sample, u64 due)
{
	struct coz_cpu_cost *cost = cost_here(member);
	u64 entry_ns = clamp_t(s64, sample->time - due, 0, MAX_ENTRY_NS);

	if (follows_probe(member, sample))
		cost->after_probe_ns += sample->weight_ns;
	/* The way out of the interrupt can't be timed from here, and is much like the way in. */
	if (static_branch_unlikely(&coz_cost_wanted))
		cost->sampler_ns += ktime_get_mono_fast_ns() - sample->time + 2 * entry_ns;
}

void coz_cost_note_walk(struct coz_member *member, u64 began)
{
	u64 took_ns = coz_elapsed(began, ktime_get_mono_fast_ns());

	if (!member->clock.pausing)
		member->clock.overhead_ns += took_ns;
	if (static_branch_unlikely(&coz_cost_wanted))
		cost_here(member)->sampler_ns += took_ns;
}

int coz_cost_report(struct coz_session *session, struct coz_costs *request)
{
	struct coz_cpu_cost __user *costs = u64_to_user_ptr(request->cpus);

	lockdep_assert_held(&session->lock);
	if (request->nr_cpus > nr_cpu_ids)
		return -EINVAL;
	request->resting = session->rest.resting;
	request->rested_ns = coz_rest_total_ns(&session->rest);
	for (u32 i = 0; i < request->nr_cpus; i++) {
		struct coz_cpu_cost cost = {};

		if (cpu_possible(i)) {
			const struct coz_session_cpu *cpu = per_cpu_ptr(session->cpus, i);

			/* Each word is whole, and may be a moment old. */
			cost = data_race(cpu->cost);
			cost.sampled_ns = READ_ONCE(cpu->tally.sampled_ns);
			cost.probe_ns = READ_ONCE(cpu->tally.probe_ns);
		}
		if (copy_to_user(&costs[i], &cost, sizeof(cost)))
			return -EFAULT;
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
#include "clock/experiment.h"
#include "clock/waits.h"
#include "path/follow.h"
#include "sample/capture.h"
#include "session/cost.h"
#include "session/state.h"
#include "unexported.h"

static bool is_wanted(const struct coz_session *session)
{
	return (atomic_read(&session->told) & COZ_TOLD_PATH) && coz_state_takes_samples(session);
}

/* A sleeper's user stack has not changed, and here its mappings can be looked up. */
void coz_follow_walk_stack(struct coz_member *member)
{
	u64 id = member->stack_id;
	struct coz_session_cpu *cpu;
	struct coz_sample *stack;

	member->stack_id = 0;
	/* If it is still a member, its session is whole. */
	if ((!id && !member->guess.epoch) || coz_member_find(current) != member)
		return;
	cpu = this_cpu_ptr(member->session->cpus);
	stack = coz_capture_waiter(member, ktime_get_mono_fast_ns(), true);
	coz_wait_settle(member, stack);
	stack->link.id = id;
	if (id)
		coz_ring_write_sample(member->session->rings, &cpu->ring, &cpu->last_stack, stack);
	coz_cost_note_walk(member, stack->time);
}

static void coz_follow_stack_work(struct callback_head *work)
{
	struct coz_member *member = container_of(work, struct coz_member, stack_work);

	local_irq_disable();
	member->stack_queued = false;
	coz_follow_walk_stack(member);
	local_irq_enable();
	coz_member_put(member);
}

bool coz_follow_request_stack(struct coz_member *member)
{
	lockdep_assert_irqs_disabled();
	if (member->stack_queued)
		return true;
	if (member->task->flags & (PF_EXITING | PF_USER_WORKER))
		return false;
	/* The work can't run before interrupts are back on, so its reference is in time. */
	init_task_work(&member->stack_work, coz_follow_stack_work);
	if (!coz_task_work_add(member->task, &member->stack_work))
		return false;
	refcount_inc(&member->refs);
	member->stack_queued = true;
	return true;
}

u64 coz_follow_stack_id(struct coz_member *member, u64 now)
{
	struct coz_session *session = member->session;

	if (!member->stack_id && is_wanted(session) && coz_follow_request_stack(member))
		member->stack_id = coz_path_new_id(&this_cpu_ptr(session->cpus)->path, now, 0);
	return member->stack_id;
}

void coz_follow_write(struct coz_member *member, struct coz_session_cpu *cpu, u64 now)
{
	struct coz_session *session = member->session;
	unsigned int count = is_wanted(session) ? cpu->path.nr_samples : 0;
	u16 distortion = coz_experiment_distortion(coz_experiment_at(session, now), now);

	cpu->path.nr_samples = 0;
	for (unsigned int i = 0; i < count; i++) {
		const struct coz_bare_sample *bare = &cpu->path.samples[i];
		struct coz_sample *sample = coz_capture_bare(member, bare->time);

		sample->weight_ns = bare->weight_ns;
		sample->flags = bare->flags | distortion;
		sample->link = bare->link;
		if (bare->needs_stack)
			sample->link.stack = coz_follow_stack_id(member, now);
		coz_ring_write(session->rings, &cpu->ring, sample, sizeof(*sample), COZ_RING_WORDS);
	}
}

void coz_follow_visit(struct coz_member *member, struct coz_probe_action action, u64 now)
{
	struct coz_session_cpu *cpu = this_cpu_ptr(member->session->cpus);
	struct coz_path *path = &member->path;
	u64 began = 0;

	if (action.edge == COZ_PROBE_BEGIN) {
		coz_path_begin_request(path, action.slot, now);
		return;
	}
	/* A request that changes threads began where its path last met a begin. */
	if (action.edge)
		began = member->requests.open & BIT(action.slot) ? path->requests[action.slot] :
								   path->head.began;
	coz_path_visit(path, &cpu->path, now, action.point, action.slot, began);
	if (cpu->path.nr_samples)
		coz_follow_write(member, cpu, now);
}

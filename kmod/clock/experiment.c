// SPDX-License-Identifier: GPL-2.0
#include <linux/poll.h>
#include <linux/slab.h>

#include "clock/experiment.h"
#include "session/state.h"

/* Any more is the chance of a few samples, or a line's own work just after a probe. */
#define MAX_TRAP_NS	(50 * NSEC_PER_USEC)

static void open_window(struct coz_live_experiment *experiment, struct coz_session *session,
			u64 now, s64 paid)
{
	WRITE_ONCE(experiment->result.window, COZ_WINDOW_CUT);
	experiment->result.opened_at = now;
	experiment->paid_at_opening = paid;
	coz_session_tally(session, &experiment->result.tally);
	coz_latencies_open_window(&session->latencies, now - paid);
	WRITE_ONCE(experiment->next_edge, now + experiment->length_ns);
}

static void measure_window(struct coz_live_experiment *experiment, struct coz_session *session,
			   u64 now, s64 paid)
{
	struct coz_result *result = &experiment->result;
	u64 *counts = (u64 *)&result->tally;
	struct coz_tally closing;

	lockdep_assert_held(&experiment->lock);
	coz_session_tally(session, &closing);
	for (size_t i = 0; i < sizeof(closing) / sizeof(u64); i++)
		counts[i] = ((u64 *)&closing)[i] - counts[i];
	coz_latencies_close_window(&session->latencies, now - paid);
	result->real_ns = max_t(s64, now - result->opened_at, 0);
	result->virtual_ns = result->real_ns;
	if (!experiment->epoch.slowdown)
		result->virtual_ns -= paid - experiment->paid_at_opening;
}

static void stop(struct coz_live_experiment *experiment)
{
	WRITE_ONCE(experiment->next_edge, U64_MAX);
	WRITE_ONCE(experiment->deadline, 0);
}

static void cut_window(struct coz_live_experiment *experiment, struct coz_session *session, u64 now)
{
	if (experiment->result.window == COZ_WINDOW_CUT)
		measure_window(experiment, session, min(now, experiment->deadline),
			       atomic64_read(&experiment->epoch.total));
	stop(experiment);
}

void coz_experiment_expire(struct coz_live_experiment *experiment, struct coz_session *session,
			   u64 now)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&experiment->lock, flags);
	if (experiment->deadline && now >= experiment->deadline)
		cut_window(experiment, session, now);
	raw_spin_unlock_irqrestore(&experiment->lock, flags);
}

void coz_experiment_halt(struct coz_session *session)
{
	struct coz_live_experiment *experiment;

	rcu_read_lock();
	experiment = rcu_dereference(session->experiment);
	if (experiment) {
		raw_spin_lock_irq(&experiment->lock);
		if (experiment->deadline)
			cut_window(experiment, session, ktime_get_mono_fast_ns());
		raw_spin_unlock_irq(&experiment->lock);
	}
	rcu_read_unlock();
}

static void close_window(struct coz_live_experiment *experiment, struct coz_session *session,
			 u64 now, s64 paid)
{
	measure_window(experiment, session, now, paid);
	WRITE_ONCE(experiment->result.window, COZ_WINDOW_CLOSED);
	stop(experiment);
}

static void open_at_visit(struct coz_live_experiment *experiment, struct coz_session *session,
			  const struct coz_clock *clock)
{
	open_window(experiment, session, clock->updated, clock->paid);
	experiment->overhead_at_opening = clock->overhead_ns;
}

static void close_at_visit(struct coz_live_experiment *experiment, struct coz_session *session,
			   const struct coz_clock *clock)
{
	struct coz_result *result = &experiment->result;

	close_window(experiment, session, clock->updated, clock->paid);
	result->overhead_ns = clamp_t(s64, clock->overhead_ns - experiment->overhead_at_opening, 0,
				      max_t(s64, result->virtual_ns, 0));
}

static u64 visits_in_window(const struct coz_live_experiment *experiment,
			    const struct coz_session *session)
{
	u64 visits = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		visits += READ_ONCE(
			per_cpu_ptr(session->cpus, cpu)->tally.visits[experiment->window_point]);
	return visits - experiment->result.tally.visits[experiment->window_point];
}

void coz_experiment_visit(struct coz_live_experiment *experiment, struct coz_session *session,
			  u32 point, const struct coz_clock *clock)
{
	u64 now = clock->updated;
	bool closed = false;

	if (point != experiment->window_point || now < READ_ONCE(experiment->next_edge))
		return;

	raw_spin_lock(&experiment->lock);
	if (now >= experiment->next_edge) {
		if (experiment->result.window == COZ_WINDOW_UNOPENED)
			open_at_visit(experiment, session, clock);
		else
			closed = visits_in_window(experiment, session) >= experiment->min_visits;
	}
	if (closed)
		close_at_visit(experiment, session, clock);
	raw_spin_unlock(&experiment->lock);

	if (closed)
		wake_up_interruptible_poll(&session->poll, EPOLLIN);
}

void coz_experiment_last_exit(struct coz_live_experiment *experiment, struct coz_session *session,
			      const struct coz_clock *clock)
{
	raw_spin_lock(&experiment->lock);
	if (experiment->window_point == COZ_NO_WINDOW_POINT && experiment->deadline)
		close_window(experiment, session, clock->updated, clock->paid);
	raw_spin_unlock(&experiment->lock);
}

static struct coz_live_experiment *current_experiment(struct coz_session *session)
{
	return rcu_dereference_protected(session->experiment, lockdep_is_held(&session->lock));
}

static bool flags_are_valid(const struct coz_experiment *request)
{
	if (request->flags == COZ_EXPERIMENT_LOCKSTEP)
		return request->selector.waits != BIT(COZ_WAIT_CPU);
	return !(request->flags & ~COZ_EXPERIMENT_SLOWDOWN);
}

static bool request_is_valid(const struct coz_experiment *request)
{
	return flags_are_valid(request) &&
	       coz_selector_is_valid(&request->selector) &&
	       request->speedup <= COZ_SPEEDUP_SCALE &&
	       request->warmup_ns <= COZ_MAX_DEADLINE_NS &&
	       request->length_ns <= COZ_MAX_DEADLINE_NS &&
	       request->deadline_ns <= COZ_MAX_DEADLINE_NS &&
	       request->quota_period_ns <= COZ_MAX_DEADLINE_NS &&
	       !(request->critical_quotas & BIT_ULL(COZ_QUOTA_NONE)) &&
	       (request->window_point < COZ_MAX_POINTS ||
		request->window_point == COZ_NO_WINDOW_POINT);
}

static void open_quotas(struct coz_live_experiment *experiment, const struct coz_session *session,
			const struct coz_experiment *request)
{
	u64 unnamed_ns = request->quota_period_ns ?: COZ_DEFAULT_QUOTA_PERIOD_NS;

	raw_spin_lock_init(&experiment->quota_lock);
	experiment->epoch.critical_quotas = request->critical_quotas;
	for (u8 number = 0; number < COZ_MAX_QUOTAS; number++)
		experiment->quotas[number].period_ns =
			coz_quota_table_period(&session->quotas, number) ?: unnamed_ns;
}

/* By what samples have cost in earlier experiments. With none, the steps are the longest. */
static struct coz_steps plan_steps(const struct coz_session *session)
{
	u64 sum_ns = 0, entries_ns = 0, count = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct coz_session_cpu *part = per_cpu_ptr(session->cpus, cpu);
		u32 cost_ns = READ_ONCE(part->step_cost_ns);

		sum_ns += cost_ns;
		entries_ns += READ_ONCE(part->step_entry_ns);
		count += cost_ns > 0;
	}
	if (!count)
		return coz_steps_plan(COZ_MAX_STEP_NS, 0);
	return coz_steps_plan(div64_u64(sum_ns, count), div64_u64(entries_ns, count));
}

/* By the samples that have fallen in traps so far. */
static u32 price_trap(const struct coz_session *session)
{
	u64 sum_ns = 0, hits = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct coz_session_cpu *part = per_cpu_ptr(session->cpus, cpu);

		sum_ns += READ_ONCE(part->tally.probe_ns) + READ_ONCE(part->cost.after_probe_ns);
		hits += READ_ONCE(part->cost.hits);
	}
	return hits ? min_t(u64, div64_u64(sum_ns, hits), MAX_TRAP_NS) : 0;
}

int coz_experiment_begin(struct coz_session *session, const struct coz_experiment *request)
{
	struct coz_live_experiment *experiment;
	size_t size;
	u64 now;
	int err;

	if (!request_is_valid(request))
		return -EINVAL;
	if (current_experiment(session))
		return -EBUSY;
	if (coz_state_of(session) == COZ_STATE_DEFERRED)
		return -EAGAIN;
	size = struct_size(experiment, ranges, coz_selector_nr_ranges(&request->selector));
	experiment = kvzalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (!experiment)
		return -ENOMEM;
	err = coz_selector_load(&experiment->selection, &request->selector, experiment->ranges);
	if (err) {
		kvfree(experiment);
		return err;
	}

	now = ktime_get_mono_fast_ns();
	raw_spin_lock_init(&experiment->lock);
	open_quotas(experiment, session, request);
	experiment->deadline = now + request->deadline_ns;
	experiment->next_edge = now + request->warmup_ns;
	experiment->length_ns = request->length_ns;
	experiment->window_point = request->window_point;
	experiment->min_visits = request->min_visits;
	experiment->trap_ns = price_trap(session);
	WRITE_ONCE(session->nr_experiments, session->nr_experiments + 1);
	experiment->epoch.id = session->nr_experiments;
	experiment->epoch.began = now;
	experiment->epoch.more_cpus = request->selector.waits == BIT(COZ_WAIT_CPU);
	experiment->is_slowdown = request->flags & COZ_EXPERIMENT_SLOWDOWN;
	if (experiment->is_slowdown)
		experiment->epoch.slowdown = request->speedup;
	else
		experiment->epoch.speedup = request->speedup;
	if (request->flags & COZ_EXPERIMENT_LOCKSTEP)
		coz_enter_lockstep(&experiment->epoch, plan_steps(session));
	coz_latencies_forget_window(&session->latencies);
	raw_spin_lock_irq(&experiment->lock);
	if (experiment->window_point == COZ_NO_WINDOW_POINT)
		open_window(experiment, session, now, 0);
	/* In a session that has been stopped, no hook may see it run even for a moment. */
	if (coz_state_of(session) == COZ_STATE_STOPPING)
		cut_window(experiment, session, now);
	raw_spin_unlock_irq(&experiment->lock);
	rcu_assign_pointer(session->experiment, experiment);
	/* Whoever stops the session sees the experiment, or we see that it has been stopped. */
	smp_mb();
	if (coz_state_of(session) == COZ_STATE_STOPPING)
		coz_experiment_halt(session);
	return 0;
}

int coz_experiment_extend(struct coz_session *session, u64 deadline_ns)
{
	struct coz_live_experiment *experiment = current_experiment(session);
	int err = -ETIME;
	u64 now;

	if (deadline_ns > COZ_MAX_DEADLINE_NS)
		return -EINVAL;
	if (!experiment)
		return -ENOENT;

	raw_spin_lock_irq(&experiment->lock);
	now = ktime_get_mono_fast_ns();
	if (now < experiment->deadline) {
		WRITE_ONCE(experiment->deadline, now + deadline_ns);
		err = 0;
	}
	raw_spin_unlock_irq(&experiment->lock);
	return err;
}

int coz_experiment_amend(struct coz_session *session, const struct coz_amendment *request)
{
	struct coz_live_experiment *experiment = current_experiment(session);
	struct coz_epoch *epoch;
	int err;

	if ((request->flags & ~COZ_EXPERIMENT_LOCKSTEP) || request->nr_spins > COZ_MAX_RANGES)
		return -EINVAL;
	if (!experiment)
		return -ENOENT;
	epoch = &experiment->epoch;
	if (request->flags && (experiment->is_slowdown || epoch->more_cpus))
		return -EINVAL;
	err = coz_selection_set_spins(&experiment->selection, request->spins, request->nr_spins);
	if (!err && request->flags && !coz_in_lockstep(epoch))
		coz_enter_lockstep(epoch, plan_steps(session));
	return err;
}

int coz_experiment_end(struct coz_session *session, struct coz_result *result)
{
	struct coz_live_experiment *experiment = current_experiment(session);
	u64 now;

	if (!experiment)
		return -ENOENT;

	raw_spin_lock_irq(&experiment->lock);
	now = ktime_get_mono_fast_ns();
	if (experiment->window_point == COZ_NO_WINDOW_POINT && now < experiment->deadline)
		close_window(experiment, session, now, atomic64_read(&experiment->epoch.total));
	else if (experiment->deadline)
		cut_window(experiment, session, now);
	*result = experiment->result;
	raw_spin_unlock_irq(&experiment->lock);

	coz_experiment_discard(session);
	return 0;
}

void coz_experiment_discard(struct coz_session *session)
{
	struct coz_live_experiment *experiment = current_experiment(session);

	if (!experiment)
		return;
	RCU_INIT_POINTER(session->experiment, NULL);
	coz_selection_release(&experiment->selection);
	kvfree_rcu(experiment, rcu);
}

bool coz_experiment_has_closed(struct coz_session *session)
{
	struct coz_live_experiment *experiment;
	bool closed;

	rcu_read_lock();
	experiment = rcu_dereference(session->experiment);
	closed = experiment && READ_ONCE(experiment->result.window) == COZ_WINDOW_CLOSED;
	rcu_read_unlock();
	return closed;
}

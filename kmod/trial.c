// SPDX-License-Identifier: GPL-2.0
#include <linux/poll.h>
#include <linux/slab.h>

#include "state.h"
#include "trial.h"

static void open_window(struct coz_trial *trial, struct coz_session *session, u64 now, s64 paid)
{
	WRITE_ONCE(trial->result.window, COZ_WINDOW_CUT);
	trial->result.opened_at = now;
	trial->paid_at_opening = paid;
	coz_session_tally(session, &trial->result.tally);
	coz_flights_open_window(&session->flights, now - paid);
	WRITE_ONCE(trial->next_edge, now + trial->length_ns);
}

static void measure_window(struct coz_trial *trial, struct coz_session *session, u64 now, s64 paid)
{
	struct coz_result *result = &trial->result;
	u64 *counts = (u64 *)&result->tally;
	struct coz_tally closing;

	lockdep_assert_held(&trial->lock);
	coz_session_tally(session, &closing);
	for (size_t i = 0; i < sizeof(closing) / sizeof(u64); i++)
		counts[i] = ((u64 *)&closing)[i] - counts[i];
	coz_flights_close_window(&session->flights, now - paid);
	result->real_ns = max_t(s64, now - result->opened_at, 0);
	result->virtual_ns = result->real_ns;
	if (!trial->epoch.drag)
		result->virtual_ns -= paid - trial->paid_at_opening;
}

static void stop(struct coz_trial *trial)
{
	WRITE_ONCE(trial->next_edge, U64_MAX);
	WRITE_ONCE(trial->deadline, 0);
}

static void cut_window(struct coz_trial *trial, struct coz_session *session, u64 now)
{
	if (trial->result.window == COZ_WINDOW_CUT)
		measure_window(trial, session, min(now, trial->deadline),
			       atomic64_read(&trial->epoch.total));
	stop(trial);
}

void coz_trial_expire(struct coz_trial *trial, struct coz_session *session, u64 now)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&trial->lock, flags);
	if (trial->deadline && now >= trial->deadline)
		cut_window(trial, session, now);
	raw_spin_unlock_irqrestore(&trial->lock, flags);
}

void coz_trial_halt(struct coz_session *session)
{
	struct coz_trial *trial;

	rcu_read_lock();
	trial = rcu_dereference(session->trial);
	if (trial) {
		raw_spin_lock_irq(&trial->lock);
		if (trial->deadline)
			cut_window(trial, session, ktime_get_mono_fast_ns());
		raw_spin_unlock_irq(&trial->lock);
	}
	rcu_read_unlock();
}

static void close_window(struct coz_trial *trial, struct coz_session *session, u64 now, s64 paid)
{
	measure_window(trial, session, now, paid);
	WRITE_ONCE(trial->result.window, COZ_WINDOW_CLOSED);
	stop(trial);
}

static u64 visits_in_window(const struct coz_trial *trial, const struct coz_session *session)
{
	u64 visits = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		visits += READ_ONCE(
			per_cpu_ptr(session->cpus, cpu)->tally.visits[trial->window_point]);
	return visits - trial->result.tally.visits[trial->window_point];
}

void coz_trial_visit(struct coz_trial *trial, struct coz_session *session, u32 point,
		     const struct coz_clock *clock)
{
	u64 now = clock->updated;
	bool closed = false;

	if (point != trial->window_point || now < READ_ONCE(trial->next_edge))
		return;

	raw_spin_lock(&trial->lock);
	if (now >= trial->next_edge) {
		if (trial->result.window == COZ_WINDOW_UNOPENED)
			open_window(trial, session, now, clock->paid);
		else
			closed = visits_in_window(trial, session) >= trial->min_visits;
	}
	if (closed)
		close_window(trial, session, now, clock->paid);
	raw_spin_unlock(&trial->lock);

	if (closed)
		wake_up_interruptible_poll(&session->poll, EPOLLIN);
}

void coz_trial_last_exit(struct coz_trial *trial, struct coz_session *session,
			 const struct coz_clock *clock)
{
	raw_spin_lock(&trial->lock);
	if (trial->window_point == COZ_NO_WINDOW_POINT && trial->deadline)
		close_window(trial, session, clock->updated, clock->paid);
	raw_spin_unlock(&trial->lock);
}

static struct coz_trial *current_trial(struct coz_session *session)
{
	return rcu_dereference_protected(session->trial, lockdep_is_held(&session->lock));
}

static bool experiment_is_valid(const struct coz_experiment *experiment)
{
	return !(experiment->flags & ~COZ_EXPERIMENT_SLOWDOWN) &&
	       coz_selector_is_valid(&experiment->selector) &&
	       experiment->speedup <= COZ_SPEEDUP_SCALE &&
	       experiment->warmup_ns <= COZ_MAX_DEADLINE_NS &&
	       experiment->length_ns <= COZ_MAX_DEADLINE_NS &&
	       experiment->deadline_ns <= COZ_MAX_DEADLINE_NS &&
	       (experiment->window_point < COZ_MAX_POINTS ||
		experiment->window_point == COZ_NO_WINDOW_POINT);
}

int coz_trial_begin(struct coz_session *session, const struct coz_experiment *experiment)
{
	struct coz_trial *trial;
	u64 now;
	int err;

	if (!experiment_is_valid(experiment))
		return -EINVAL;
	if (current_trial(session))
		return -EBUSY;
	if (coz_state_of(session) == COZ_STATE_DEFERRED)
		return -EAGAIN;
	trial = kvzalloc(struct_size(trial, ranges, coz_selector_nr_ranges(&experiment->selector)),
			 GFP_KERNEL | __GFP_NOWARN);
	if (!trial)
		return -ENOMEM;
	err = coz_selector_load(&trial->selection, &experiment->selector, trial->ranges);
	if (err) {
		kvfree(trial);
		return err;
	}

	now = ktime_get_mono_fast_ns();
	raw_spin_lock_init(&trial->lock);
	trial->deadline = now + experiment->deadline_ns;
	trial->next_edge = now + experiment->warmup_ns;
	trial->length_ns = experiment->length_ns;
	trial->window_point = experiment->window_point;
	trial->min_visits = experiment->min_visits;
	WRITE_ONCE(session->nr_trials, session->nr_trials + 1);
	trial->epoch.id = session->nr_trials;
	trial->epoch.began = now;
	if (experiment->flags & COZ_EXPERIMENT_SLOWDOWN)
		trial->epoch.drag = experiment->speedup;
	else
		trial->epoch.speedup = experiment->speedup;
	coz_flights_forget_window(&session->flights);
	raw_spin_lock_irq(&trial->lock);
	if (trial->window_point == COZ_NO_WINDOW_POINT)
		open_window(trial, session, now, 0);
	/* In a session that has been stopped, no hook may see it run even for a moment. */
	if (coz_state_of(session) == COZ_STATE_STOPPING)
		cut_window(trial, session, now);
	raw_spin_unlock_irq(&trial->lock);
	rcu_assign_pointer(session->trial, trial);
	/* Whoever stops the session sees the experiment, or we see that it has been stopped. */
	smp_mb();
	if (coz_state_of(session) == COZ_STATE_STOPPING)
		coz_trial_halt(session);
	return 0;
}

int coz_trial_extend(struct coz_session *session, u64 deadline_ns)
{
	struct coz_trial *trial = current_trial(session);
	int err = -ETIME;
	u64 now;

	if (deadline_ns > COZ_MAX_DEADLINE_NS)
		return -EINVAL;
	if (!trial)
		return -ENOENT;

	raw_spin_lock_irq(&trial->lock);
	now = ktime_get_mono_fast_ns();
	if (now < trial->deadline) {
		WRITE_ONCE(trial->deadline, now + deadline_ns);
		err = 0;
	}
	raw_spin_unlock_irq(&trial->lock);
	return err;
}

int coz_trial_end(struct coz_session *session, struct coz_result *result)
{
	struct coz_trial *trial = current_trial(session);
	u64 now;

	if (!trial)
		return -ENOENT;

	raw_spin_lock_irq(&trial->lock);
	now = ktime_get_mono_fast_ns();
	if (trial->window_point == COZ_NO_WINDOW_POINT && now < trial->deadline)
		close_window(trial, session, now, atomic64_read(&trial->epoch.total));
	else if (trial->deadline)
		cut_window(trial, session, now);
	*result = trial->result;
	raw_spin_unlock_irq(&trial->lock);

	coz_trial_discard(session);
	return 0;
}

void coz_trial_discard(struct coz_session *session)
{
	struct coz_trial *trial = current_trial(session);

	if (!trial)
		return;
	RCU_INIT_POINTER(session->trial, NULL);
	kvfree_rcu(trial, rcu);
}

bool coz_trial_has_closed(struct coz_session *session)
{
	struct coz_trial *trial;
	bool closed;

	rcu_read_lock();
	trial = rcu_dereference(session->trial);
	closed = trial && READ_ONCE(trial->result.window) == COZ_WINDOW_CLOSED;
	rcu_read_unlock();
	return closed;
}

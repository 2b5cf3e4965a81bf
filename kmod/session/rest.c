// SPDX-License-Identifier: GPL-2.0
#include "clock/experiment.h"
#include "compat.h"
#include "hooks.h"
#include "points/point.h"
#include "points/probe.h"
#include "points/syscalls.h"
#include "sample/sampler.h"
#include "session/cost.h"
#include "session/rest.h"

/* Long enough for a burst of new probes to share one pass. */
#define SWEEP_DELAY	msecs_to_jiffies(10)

static void schedule_rest(struct coz_rest_state *rest, unsigned long delay)
{
	rest->due = jiffies + delay;
	mod_delayed_work(system_dfl_wq, &rest->work, delay);
}

static int begin_rest(struct coz_session *session)
{
	struct coz_rest_state *rest = &session->rest;

	if (!rest->resting) {
		coz_experiment_halt(session);
		rest->began = ktime_get_mono_fast_ns();
		WRITE_ONCE(rest->resting, true);
		WRITE_ONCE(rest->barred_points, ~rest->kept_points);
		coz_hooks_put(COZ_HOOKS_SCHEDULER);
		coz_syscalls_suspend(&session->syscalls, rest->barred_points);
	}
	return coz_probes_reapply(session);
}

static int end_rest(struct coz_session *session)
{
	struct coz_rest_state *rest = &session->rest;
	int err = coz_hooks_get(COZ_HOOKS_SCHEDULER);
	u32 barred = rest->barred_points;

	if (err)
		return err;
	err = coz_syscalls_resume(&session->syscalls, &session->latencies);
	if (err) {
		coz_hooks_put(COZ_HOOKS_SCHEDULER);
		return err;
	}
	rest->total_ns = coz_rest_total_ns(rest);
	WRITE_ONCE(rest->ended, ktime_get_mono_fast_ns());
	WRITE_ONCE(rest->resting, false);
	WRITE_ONCE(rest->barred_points, 0);
	coz_sampler_rearm_all();
	err = coz_probes_reapply(session);
	/* Requests that ended unseen would stay in flight for good. */
	coz_probes_reset_latencies(session, barred);
	return err;
}

static void rest_if_due(struct work_struct *work)
{
	struct coz_session *session = container_of(work, struct coz_session, rest.work.work);

	mutex_lock(&session->lock);
	/* The opener may have put it off while we waited for the lock. */
	if (time_after_eq(jiffies, session->rest.due))
		begin_rest(session);
	mutex_unlock(&session->lock);
}

int coz_rest_init(struct coz_session *session)
{
	INIT_DELAYED_WORK(&session->rest.work, rest_if_due);
	return coz_hooks_get(COZ_HOOKS_SCHEDULER);
}

void coz_rest_exit(struct coz_session *session)
{
	cancel_delayed_work_sync(&session->rest.work);
	if (!session->rest.resting)
		coz_hooks_put(COZ_HOOKS_SCHEDULER);
	if (session->rest.timed)
		static_branch_dec(&coz_cost_wanted);
}

int coz_rest_request(struct coz_session *session, const struct coz_rest *request)
{
	struct coz_rest_state *rest = &session->rest;
	int err = 0;

	lockdep_assert_held(&session->lock);
	if (request->after_ns > COZ_MAX_DEADLINE_NS || request->reserved)
		return -EINVAL;
	if (!rest->timed)
		static_branch_inc(&coz_cost_wanted);
	rest->timed = true;
	rest->kept_points = request->kept_points;
	if (!request->after_ns)
		return begin_rest(session);
	if (rest->resting)
		err = end_rest(session);
	schedule_rest(rest, nsecs_to_jiffies(request->after_ns) + 1);
	return err;
}

/* The kernel judges an instruction only as it sets the breakpoint, so a rest lets that in. */
int coz_rest_add_probe(struct coz_session *session, const struct coz_probe *request)
{
	struct coz_rest_state *rest = &session->rest;
	u32 barred = rest->barred_points;
	int err;

	if (request->point < COZ_MAX_POINTS)
		WRITE_ONCE(rest->barred_points, barred & ~BIT(request->point));
	err = coz_point_add_probe(session, request);
	WRITE_ONCE(rest->barred_points, barred);
	if (rest->resting)
		schedule_rest(rest, SWEEP_DELAY);
	return err;
}

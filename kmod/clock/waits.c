// SPDX-License-Identifier: GPL-2.0
#include "arch/arch.h"
#include "clock/crowd.h"
#include "clock/waits.h"
#include "sample/capture.h"

/* The quota's account is shared, so less than this waits for the next time. */
#define MIN_CHARGE_NS	200000

static struct coz_tally *tally_of(const struct coz_member *member)
{
	return &this_cpu_ptr(member->session->cpus)->tally;
}

/* The run queue's lock is held, so a stack that leaves the cached mappings is cut short. */
static void judge(struct coz_member *member, const struct coz_live_experiment *experiment)
{
	struct coz_wait_site *site = &member->path.sites[member->path.site];
	const struct coz_sample *stack = coz_capture_waiter(member, member->clock.updated, false);
	struct coz_wait_verdict *verdict = &member->verdict;
	bool selected = coz_selects_wait(&experiment->selection, stack);

	verdict->is_sure = selected || !(stack->flags & COZ_SAMPLE_CUT);
	if (verdict->is_sure || verdict->epoch != experiment->epoch.id)
		site->selected = selected;
	verdict->epoch = experiment->epoch.id;
	verdict->blocked_at = member->path.left;
}

void coz_wait_begin(struct coz_member *member, struct coz_live_experiment *experiment)
{
	const struct coz_wait_site *site = &member->path.sites[member->path.site];
	const struct coz_selection *selection = &experiment->selection;

	/* A thread that stops or dies in a call still has that call's site. */
	if (experiment->epoch.more_cpus || !(READ_ONCE(current->__state) & TASK_NORMAL))
		return;
	if (selection->needs_user_frames)
		judge(member, experiment);
	if (selection->needs_user_frames ? !site->selected :
					   !coz_selects_syscall(selection, coz_syscall_of(current)))
		return;
	coz_quota_note_gain(member->quota.number, &experiment->epoch, &member->clock);
	coz_clock_foresee_wait(&member->clock, &experiment->epoch, site->length_ns);
	tally_of(member)->foreseen_ns += COZ_FORESIGHT * site->length_ns;
}

bool coz_wait_must_make_way(struct coz_member *member, struct coz_live_experiment *experiment,
			    u32 weight_ns)
{
	if (!experiment->epoch.more_cpus || !coz_cpu_is_crowded())
		return false;
	tally_of(member)->foreseen_ns += weight_ns;
	return coz_clock_foresee_queue(&member->clock, &experiment->epoch, weight_ns);
}

void coz_wait_note_queue(struct coz_member *member, const struct coz_epoch *epoch)
{
	struct coz_session_cpu *cpu = this_cpu_ptr(member->session->cpus);

	coz_crowd_note_member(&cpu->queued, epoch->id, member->task);
	if (!cpu->queued.any)
		cpu->clock.outsiders_ready = 0;
}

static void end_queueing(struct coz_member *member, const struct coz_epoch *epoch,
			 const struct coz_absence *absence, u64 now, bool after_outsider)
{
	const struct coz_wake *wake = coz_clock_peek_wake(&member->clock, epoch);
	struct coz_session_cpu *cpu = this_cpu_ptr(member->session->cpus);
	u64 ready = max(absence->ready, epoch->began);

	if (absence->throttled_ns)
		return;
	/* To the path, a pause's sleep is no wait. */
	if (member->clock.pausing && wake)
		ready = max(ready, wake->time);
	if (!member->clock.pausing)
		cpu->tally.waited_ns += coz_elapsed(ready, now);
	/* Any speedup may save the whole of it. */
	if (epoch->speedup)
		cpu->tally.foreseen_ns += coz_elapsed(ready, now) *
					  DIV_ROUND_UP(COZ_SPEEDUP_SCALE, epoch->speedup);
	if (!after_outsider)
		return;
	/* Outsiders are not paused, so only the work that a member queued behind counts. */
	if (ready < cpu->path.left || (cpu->queued.epoch == epoch->id && cpu->queued.any))
		ready = cpu->path.left;
	coz_clock_follow_outsiders(&cpu->clock, epoch, ready, now);
}

/* Waking on a free CPU is part of the call. It is no part of a device's time. */
static u64 end_of_call(const struct coz_member *member, const struct coz_live_experiment *experiment,
		       const struct coz_absence *absence, u64 now, bool after_outsider)
{
	if (after_outsider || absence->throttled_ns ||
	    (experiment->selection.flags & COZ_SELECT_ONLY_WAITS) ||
	    this_cpu_ptr(member->session->cpus)->path.left > absence->ready)
		return absence->ended;
	return absence->ended + coz_elapsed(absence->ready, now);
}

bool coz_wait_end(struct coz_member *member, struct coz_live_experiment *experiment,
		  const struct coz_absence *absence, u64 now, bool after_outsider)
{
	struct coz_wait_verdict *verdict = &member->verdict;
	const struct coz_epoch *epoch = &experiment->epoch;
	u64 length_ns = coz_elapsed(max(absence->began, epoch->began),
				    end_of_call(member, experiment, absence, now, after_outsider));
	bool is_judged = verdict->epoch == epoch->id && verdict->blocked_at == member->path.left;
	bool selected = is_judged && member->path.sites[member->path.site].selected;
	bool is_sure = is_judged && verdict->is_sure;

	if (epoch->more_cpus) {
		end_queueing(member, epoch, absence, now, after_outsider);
		return false;
	}
	/* Pauses since it made the call were part of the wait. */
	if (absence->wait == COZ_WAIT_NETWORK && member->clock.epoch == epoch->id)
		length_ns += coz_clock_overlap(&member->clock, member->path.wake.peer);
	if (!experiment->selection.needs_user_frames) {
		selected = coz_selects_syscall(&experiment->selection, coz_syscall_of(member->task));
		is_sure = true;
	}
	if (selected) {
		coz_clock_credit_wait(&member->clock, epoch, length_ns);
		coz_quota_note_gain(member->quota.number, &experiment->epoch, &member->clock);
		tally_of(member)->waited_ns += length_ns;
	}
	if (is_sure)
		return false;
	if (member->guess.epoch != epoch->id)
		member->guess = (struct coz_wait_guess){ .epoch = epoch->id };
	member->guess.waited_ns += length_ns;
	member->guess.selected_ns += selected ? length_ns : 0;
	return true;
}

void coz_wait_settle(struct coz_member *member, const struct coz_sample *stack)
{
	struct coz_live_experiment *experiment = coz_experiment_at(member->session, stack->time);
	struct coz_wait_guess guess = member->guess;
	bool selected;
	s64 error_ns;

	member->guess.epoch = 0;
	if (!experiment || guess.epoch != experiment->epoch.id)
		return;
	selected = coz_selects_wait(&experiment->selection, stack);
	if (!selected && (stack->flags & COZ_SAMPLE_CUT))
		return;
	member->path.sites[member->path.site].selected = selected;
	error_ns = (selected ? guess.waited_ns : 0) - guess.selected_ns;
	/* A tally only grows. */
	tally_of(member)->waited_ns += max_t(s64, error_ns, 0);
	/* Unlocking the mappings may have woken a thread, and so updated the clock since the walk. */
	coz_clock_update(&member->clock, &experiment->epoch, ktime_get_mono_fast_ns());
	coz_clock_credit_wait(&member->clock, &experiment->epoch, error_ns);
	if (error_ns <= 0)
		return;
	coz_quota_note_gain(member->quota.number, &experiment->epoch, &member->clock);
	coz_clock_announce(&member->clock, &experiment->epoch);
}

void coz_wait_charge_quota(struct coz_member *member, struct coz_live_experiment *experiment)
{
	if (member->clock.used_ns - member->clock.charged_used_ns < MIN_CHARGE_NS)
		return;
	raw_spin_lock(&experiment->quota_lock);
	coz_quota_charge(&experiment->quotas[member->quota.number], &member->clock);
	raw_spin_unlock(&experiment->quota_lock);
}

bool coz_wait_end_throttle(struct coz_member *member, struct coz_live_experiment *experiment,
			   u64 throttled_ns)
{
	u8 number = member->quota.number;
	bool held;

	tally_of(member)->throttled_ns += throttled_ns;
	/* A real slowdown is paid for in real time. */
	if (experiment->epoch.slowdown)
		return false;
	raw_spin_lock(&experiment->quota_lock);
	held = coz_quota_release(&experiment->quotas[number], number, &experiment->epoch,
				 &member->clock, &this_cpu_ptr(member->session->cpus)->clock,
				 throttled_ns);
	raw_spin_unlock(&experiment->quota_lock);
	return held;
}

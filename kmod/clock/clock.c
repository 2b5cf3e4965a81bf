// SPDX-License-Identifier: GPL-2.0
#include <coz_abi.h>

#include "clock/clock.h"

/* The total is every CPU's cache line, so it moves only in steps that could cause a pause. */
#define TOTAL_STEP_NS	(COZ_MIN_PAUSE_NS / 2)

/* So is the outside's clock, which is written no more often than this. */
#define OUTSIDE_STEP_NS	TOTAL_STEP_NS

/* Enough to get from a switch to the pause, and too little to do real work in the kernel. */
#define BRIEF_STINT_NS	200000

/* A woken thread that owes more than this is too far ahead to be let run at all. */
#define MAX_DEFERRED_NS	4000000

void coz_clock_start(struct coz_clock *clock, const struct coz_epoch *epoch, u64 now, s64 paid)
{
	clock->epoch = epoch->id;
	clock->paid = paid;
	clock->overhead_ns = 0;
	clock->kernel_selected = false;
	clock->updated = now;
	clock->arrived = now;
	clock->stint_ns = 0;
	clock->waited_ns = 0;
	clock->sent = 0;
	clock->used_ns = 0;
	clock->saved_ns = 0;
	clock->charged_used_ns = 0;
	clock->charged_saved_ns = 0;
	clock->shares_until = 0;
	clock->unwasted_ns = 0;
	clock->leeway_ns = 0;
	clock->gaining_quota = 0;
	clock->foreseen = 0;
	clock->spinning_until = 0;
	clock->take_backs = READ_ONCE(epoch->take_backs);
	clock->was_selected = false;
	clock->held = false;
	clock->answering = false;
	clock->calling = false;
	clock->paid_before_pause = paid;
	memset(&clock->meter, 0, sizeof(clock->meter));
}

static __always_inline void raise_total(struct coz_epoch *epoch, s64 paid)
{
	s64 total = atomic64_read(&epoch->total);

	while (paid >= total + TOTAL_STEP_NS && !atomic64_try_cmpxchg(&epoch->total, &total, paid))
		;
}

void coz_clock_announce(const struct coz_clock *clock, struct coz_epoch *epoch)
{
	raise_total(epoch, clock->paid);
}

static __always_inline s64 saving(const struct coz_epoch *epoch, s64 ns)
{
	return div_s64(ns * epoch->speedup, COZ_SPEEDUP_SCALE);
}

static __always_inline void credit(struct coz_clock *clock, struct coz_epoch *epoch, s64 selected_ns)
{
	if (!selected_ns || !epoch->speedup)
		return;
	clock->paid += saving(epoch, selected_ns);
	clock->saved_ns += saving(epoch, selected_ns);
	if (selected_ns > 0)
		raise_total(epoch, clock->paid);
}

void coz_clock_foresee_wait(struct coz_clock *clock, struct coz_epoch *epoch, u64 length_ns)
{
	u64 until = clock->updated + COZ_FORESIGHT * length_ns;

	/* One wait at a time leads the total: the one that should end last. */
	if (!epoch->speedup ||
	    (atomic64_read(&epoch->foreseen) && until < READ_ONCE(epoch->foreseen_until)))
		return;
	clock->foreseen = (clock->paid - saving(epoch, coz_elapsed(epoch->began, clock->updated))) | 1;
	WRITE_ONCE(epoch->foreseen_until, until);
	atomic64_set(&epoch->foreseen, clock->foreseen);
}

bool coz_clock_foresee_queue(struct coz_clock *clock, struct coz_epoch *epoch, u32 weight_ns)
{
	/* To cut other stints would only shuffle the queue, and leave virtual CPUs idle. */
	if (clock->used_ns >= clock->shares_until || clock->stint_ns < weight_ns)
		return false;
	raise_total(epoch, clock->paid + saving(epoch, weight_ns));
	return coz_clock_must_pause(clock, epoch, false);
}

/* This only makes the others pause sooner, so a wrong guess or a race changes no virtual time. */
static __always_inline void follow_foreseen_wait(struct coz_epoch *epoch, u64 now)
{
	s64 foreseen = atomic64_read(&epoch->foreseen);

	if (foreseen && now < READ_ONCE(epoch->foreseen_until))
		raise_total(epoch, foreseen + saving(epoch, coz_elapsed(epoch->began, now)));
}

void coz_clock_credit_wait(struct coz_clock *clock, const struct coz_epoch *epoch, s64 selected_ns)
{
	if (clock->epoch != epoch->id)
		coz_clock_start(clock, epoch, epoch->began, 0);
	clock->paid += saving(epoch, selected_ns);
}

void coz_clock_post_wake(struct coz_clock *wakee, const struct coz_wake *wake)
{
	/* Pairs with the release in take_wake(): a full mailbox may be being read. */
	if (smp_load_acquire(&wakee->wake.epoch) == wake->epoch)
		return;
	wakee->wake.time = wake->time;
	wakee->wake.paid = wake->paid;
	wakee->wake.overhead_ns = wake->overhead_ns;
	wakee->wake.peer = wake->peer;
	wakee->wake.ids = wake->ids;
	wakee->wake.waker = wake->waker;
	wakee->wake.is_early = wake->is_early;
	/* Pairs with the acquire in coz_clock_peek_wake(): it shows full only once it is. */
	smp_store_release(&wakee->wake.epoch, wake->epoch);
}

static bool take_wake(struct coz_clock *clock, const struct coz_epoch *epoch, struct coz_wake *wake)
{
	if (!coz_clock_peek_wake(clock, epoch))
		return false;
	*wake = clock->wake;
	/* Pairs with the acquire in coz_clock_post_wake(): the next waker waits for the copy. */
	smp_store_release(&clock->wake.epoch, 0);
	return !clock->pausing;
}

/*
 * The thread has waited @waited_ns of virtual time for another, or if that is below 0, came so much
 * later. Without our costs, too, it would go on when the later of the two is ready.
 */
static void follow_overhead(struct coz_clock *clock, s64 other_ns, s64 waited_ns)
{
	clock->overhead_ns = min(clock->overhead_ns + max_t(s64, waited_ns, 0),
				 other_ns + max_t(s64, -waited_ns, 0));
}

/* Woken before it could sleep: it waited for nothing, but can't be ahead of its waker. */
static void take_early_wake(struct coz_clock *clock, const struct coz_epoch *epoch)
{
	struct coz_wake wake;

	if (!take_wake(clock, epoch, &wake) || wake.waker != COZ_WAKER_MEMBER)
		return;
	follow_overhead(clock, wake.overhead_ns, clock->paid - wake.paid);
	clock->paid = min(clock->paid, wake.paid);
}

void coz_clock_update(struct coz_clock *clock, struct coz_epoch *epoch, u64 now)
{
	s64 passed;

	if (clock->epoch != epoch->id)
		coz_clock_start(clock, epoch, now, 0);

	/* Look first: most kernels clear a wake on the stack, which every hook would pay for. */
	if (coz_clock_peek_wake(clock, epoch))
		take_early_wake(clock, epoch);

	passed = coz_elapsed(clock->updated, now);
	clock->updated = now;
	clock->used_ns += passed;
	follow_foreseen_wait(epoch, now);
	if (clock->pausing) {
		clock->paid += passed;
		clock->saved_ns += passed;
	} else {
		clock->stint_ns += passed;
		credit(clock, epoch, coz_meter_run(&clock->meter, passed));
		if (epoch->slowdown)
			clock->paid -= div_s64(passed * epoch->slowdown, COZ_SPEEDUP_SCALE);
	}
}

void coz_clock_sample(struct coz_clock *clock, struct coz_epoch *epoch, u32 weight_ns,
		      bool selected)
{
	credit(clock, epoch, coz_meter_sample(&clock->meter, weight_ns, selected));
}

void coz_clock_skip_sample(struct coz_clock *clock, struct coz_epoch *epoch, u32 weight_ns)
{
	credit(clock, epoch, coz_meter_skip(&clock->meter, weight_ns));
}

void coz_clock_step(struct coz_clock *clock, struct coz_epoch *epoch, u32 weight_ns,
		    enum coz_activity activity)
{
	/* Pairs with the release in a quota's take-back: the total is no older. */
	u32 take_backs = smp_load_acquire(&epoch->take_backs);
	s64 total = atomic64_read(&epoch->total), paid;

	/* Or it would raise the total to where it was. */
	if (clock->take_backs != take_backs)
		clock->paid = min(clock->paid, total);
	clock->take_backs = take_backs;
	/* It would go on crediting what it learnt before the lockstep. */
	if (clock->meter.ever_selected)
		memset(&clock->meter, 0, sizeof(clock->meter));
	if (activity != COZ_UNKNOWN)
		clock->was_selected = activity == COZ_SELECTED;
	if (activity == COZ_SPINNING) {
		clock->spinning_until = clock->updated + epoch->steps.hold_ns;
		return;
	}
	clock->spinning_until = 0;
	if (clock->was_selected) {
		clock->paid += saving(epoch, weight_ns);
		clock->saved_ns += saving(epoch, weight_ns);
	}
	if (READ_ONCE(epoch->worker_overhead_ns) != clock->overhead_ns)
		WRITE_ONCE(epoch->worker_overhead_ns, clock->overhead_ns);
	paid = clock->paid + epoch->steps.hold_ns;
	while (paid > total && !atomic64_try_cmpxchg(&epoch->total, &total, paid))
		;
}

s64 coz_clock_due(struct coz_clock *clock, const struct coz_epoch *epoch)
{
	s64 excused_ns;

	if (!clock->spinning_until)
		return coz_clock_debt(clock, epoch);
	if (clock->updated < clock->spinning_until)
		return clock->spinning_until - clock->updated;
	/* A pause would only take the place of spinning, and make it late when it is released. */
	clock->spinning_until = 0;
	excused_ns = atomic64_read(&epoch->total) - clock->paid;
	/* What it has wasted of a quota stays paid, or it would be due again and again. */
	if (clock->leeway_ns)
		excused_ns = max_t(s64, excused_ns, 0);
	clock->paid += excused_ns;
	clock->saved_ns += excused_ns;
	follow_overhead(clock, READ_ONCE(epoch->worker_overhead_ns), epoch->steps.period_ns);
	return 0;
}

void coz_clock_synchronise(struct coz_clock *clock, struct coz_epoch *epoch, u32 site)
{
	if (!clock->pausing)
		credit(clock, epoch, coz_meter_cut(&clock->meter, site));
}

/* A clock left too high would excuse small debts, such as a slowdown's, again and again. */
static bool is_outdated(s64 stored, s64 paid)
{
	return paid < stored || paid - stored >= TOTAL_STEP_NS;
}

void coz_clock_send_outside(struct coz_clock *clock, struct coz_epoch *epoch, u64 peer)
{
	struct coz_peer_clock *slot = &epoch->peers[hash_64(peer, COZ_PEER_BITS)];
	struct coz_outside_clock *outside = &epoch->outside;

	clock->answering = false;
	WRITE_ONCE(clock->calling, true);
	clock->called = peer;
	clock->overlap_ns = 0;
	clock->sent = 0;
	if (is_outdated(READ_ONCE(outside->paid), clock->paid)) {
		if (coz_elapsed(READ_ONCE(outside->sent), clock->updated) >= OUTSIDE_STEP_NS) {
			WRITE_ONCE(outside->paid, clock->paid);
			WRITE_ONCE(outside->sent, clock->updated);
		} else {
			clock->sent = clock->updated;
		}
	}
	if (peer && (READ_ONCE(slot->peer) != peer ||
		     is_outdated(READ_ONCE(slot->paid), clock->paid))) {
		WRITE_ONCE(slot->paid, clock->paid);
		WRITE_ONCE(slot->peer, peer);
	}
}

static s64 paid_by_peer(const struct coz_clock *clock, const struct coz_epoch *epoch, u64 peer)
{
	const struct coz_peer_clock *slot = &epoch->peers[hash_64(peer, COZ_PEER_BITS)];

	if (peer && READ_ONCE(slot->peer) == peer)
		return READ_ONCE(slot->paid);
	if (clock->sent > READ_ONCE(epoch->outside.sent))
		return clock->paid;
	return READ_ONCE(epoch->outside.paid);
}

void coz_clock_block(struct coz_clock *clock, struct coz_epoch *epoch, u32 site)
{
	coz_clock_synchronise(clock, epoch, site);
	/* An answer to a peer that was not asleep leaves no trace but this. */
	if (clock->answering && !clock->pausing)
		coz_clock_send_outside(clock, epoch, clock->peer);
}

void coz_clock_forgive(struct coz_clock *clock, const struct coz_epoch *epoch)
{
	clock->paid = max_t(s64, clock->paid, atomic64_read(&epoch->total));
	clock->held = false;
	/* Nor is it to waste quota for this time. */
	clock->leeway_ns = 0;
}

static bool has_virtual_cpus(const struct coz_epoch *epoch)
{
	return epoch->more_cpus && epoch->speedup;
}

static void start_virtual_cpus(struct coz_cpu_clock *cpu, const struct coz_epoch *epoch)
{
	if (cpu->epoch == epoch->id)
		return;
	cpu->epoch = epoch->id;
	cpu->outsiders_ns = 0;
	cpu->outsiders_ready = 0;
	coz_virtual_cpus_start(&cpu->more, epoch->began);
}

void coz_clock_leave_cpu(struct coz_clock *clock, const struct coz_epoch *epoch,
			 struct coz_cpu_clock *cpu)
{
	s64 stay;

	if (!clock->held || clock->stint_ns >= BRIEF_STINT_NS) {
		if (has_virtual_cpus(epoch)) {
			start_virtual_cpus(cpu, epoch);
			coz_virtual_cpus_leave(&cpu->more, epoch->speedup, coz_clock_read(clock),
					       clock->stint_ns);
		}
		cpu->epoch = epoch->id;
		cpu->left = clock->updated;
		cpu->paid = clock->paid;
		cpu->overhead_ns = clock->overhead_ns;
		return;
	}

	/* It came from the virtual future only to pause: for the CPU, that never happened. */
	stay = coz_elapsed(clock->arrived, clock->updated);
	cpu->left += stay;
	cpu->paid += stay;
	/* Nor did the thread wait for this CPU, as it may well wake on another. */
	if (clock->pausing)
		clock->paid += clock->waited_ns;
}

/* Applies the wake that ended a sleep, and returns when the thread began to wait for a CPU. */
static u64 end_sleep(struct coz_clock *clock, const struct coz_epoch *epoch,
		     const struct coz_wake *wake, u64 now)
{
	s64 blocked = coz_elapsed(clock->updated, wake->time);
	u64 ready = clock->updated + blocked;
	s64 paid = wake->paid;

	/* The call went on during those pauses, so they held nothing up. */
	if (wake->waker == COZ_WAKER_REPLY)
		clock->paid -= coz_clock_overlap(clock, wake->peer);
	clock->overlap_ns = 0;
	WRITE_ONCE(clock->calling, clock->calling && wake->is_early);
	if (wake->waker == COZ_WAKER_DEVICE || wake->waker == COZ_WAKER_REPLY)
		return ready;
	if (wake->waker == COZ_WAKER_OUTSIDE) {
		clock->answering = true;
		clock->peer = wake->peer;
		/* A guess may excuse a thread, but never indebt it. */
		paid = max(paid_by_peer(clock, epoch, wake->peer), clock->paid);
	} else {
		coz_clock_note_sharing(clock);
		follow_overhead(clock, wake->overhead_ns, clock->paid + blocked - paid);
	}

	if (clock->paid + blocked >= paid) {
		clock->paid = paid;
		return ready;
	}

	/* In virtual time the wake came first: there was no sleep, and nothing to wake from. */
	clock->paid += coz_elapsed(clock->updated, now);
	return now;
}

/* Before the next thread takes one. It is ready at the virtual time @ready. */
static void share_virtual_cpus(const struct coz_clock *clock, const struct coz_epoch *epoch,
			       struct coz_cpu_clock *cpu, s64 ready)
{
	/* A thread that is ahead must not take outsiders' work into the virtual future. */
	s64 began = min_t(s64, ready, cpu->left - cpu->outsiders_ns - atomic64_read(&epoch->total));

	/* The added CPUs could have begun on it during the thread's last stint. */
	began -= saving(epoch, clock->stint_ns);
	if (!cpu->outsiders_ready || began < cpu->outsiders_ready)
		cpu->outsiders_ready = began;
	coz_virtual_cpus_share(&cpu->more, epoch->speedup, cpu->outsiders_ready, cpu->outsiders_ns);
	cpu->outsiders_ns = 0;
}

/* A CPU is handed over like a lock: the thread starts when both are virtually free. */
static void hand_over(struct coz_clock *clock, const struct coz_epoch *epoch,
		      struct coz_cpu_clock *cpu, u64 ready)
{
	s64 free = cpu->paid + coz_elapsed(cpu->left, ready);

	clock->paid += coz_elapsed(ready, cpu->left);
	if (has_virtual_cpus(epoch)) {
		s64 virtually_ready = max(ready, cpu->left) - clock->paid;

		if (cpu->outsiders_ns)
			share_virtual_cpus(clock, epoch, cpu, virtually_ready);
		clock->waited_ns = coz_virtual_cpus_take(&cpu->more, epoch->speedup, virtually_ready);
	} else {
		clock->waited_ns = max_t(s64, clock->paid - free, 0);
		if (clock->waited_ns)
			follow_overhead(clock, cpu->overhead_ns, clock->waited_ns);
	}
	clock->paid -= clock->waited_ns;
}

void coz_clock_follow_outsiders(struct coz_cpu_clock *cpu, const struct coz_epoch *epoch,
				u64 from, u64 now)
{
	if (!has_virtual_cpus(epoch))
		return;
	start_virtual_cpus(cpu, epoch);
	cpu->left = now;
	cpu->outsiders_ns = coz_elapsed(from, now);
}

/* In lockstep all would have to match a pause that an outsider drew out, by keeping the CPU. */
static s64 paused_off_cpu(const struct coz_clock *clock, const struct coz_epoch *epoch, u64 now)
{
	s64 away_ns = coz_elapsed(clock->updated, now);

	if (!coz_in_lockstep(epoch))
		return away_ns;
	return min(away_ns, max_t(s64, coz_clock_debt(clock, epoch), 0) + epoch->steps.period_ns);
}

bool coz_clock_take_cpu(struct coz_clock *clock, struct coz_epoch *epoch,
			struct coz_cpu_clock *cpu, u64 now, bool crowded)
{
	struct coz_wake wake = { .waker = COZ_WAKER_DEVICE };
	u64 ready;

	if (clock->epoch != epoch->id)
		coz_clock_start(clock, epoch, epoch->began, 0);

	follow_foreseen_wait(epoch, now);
	if (clock->foreseen) {
		atomic64_cmpxchg(&epoch->foreseen, clock->foreseen, 0);
		clock->foreseen = 0;
	}
	ready = take_wake(clock, epoch, &wake) ? end_sleep(clock, epoch, &wake, now) :
						 clock->updated;
	if (clock->pausing) {
		s64 paused_ns = paused_off_cpu(clock, epoch, now);

		clock->paid += paused_ns;
		clock->unpaid_ns = coz_elapsed(clock->updated, now) - paused_ns;
		ready = now;
	}

	clock->waited_ns = 0;
	if (cpu->epoch == epoch->id)
		hand_over(clock, epoch, cpu, ready);

	clock->updated = now;
	clock->arrived = now;
	clock->stint_ns = 0;
	/*
	 * A thread that was woken for a lock or a message must take it first. If it paused, one
	 * from the virtual past could take it instead, with no wake to set that one's clock right.
	 */
	if ((wake.waker == COZ_WAKER_MEMBER || wake.waker == COZ_WAKER_OUTSIDE) &&
	    coz_clock_debt(clock, epoch) < MAX_DEFERRED_NS)
		clock->held = clock->pausing;
	else
		clock->held = clock->pausing || coz_clock_must_pause(clock, epoch, crowded);
	return clock->held;
}

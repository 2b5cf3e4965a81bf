/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The virtual clocks; docs/design.md gives the reasons for each rule.
 *
 * A thread's virtual time is now - paid, and it owes total - paid. Except for
 * coz_clock_post_wake(), a clock is used only by the CPU that runs its thread, with interrupts off.
 *
 * Pure arithmetic: this also compiles in user space.
 */
#ifndef COZ_CLOCK_H
#define COZ_CLOCK_H

#include "clock/arithmetic.h"
#include "clock/meter.h"
#include "clock/steps.h"
#include "clock/virtual_cpus.h"

/* A smaller debt waits until it has grown: a pause has a cost of its own. */
#define COZ_MIN_PAUSE_NS	40000

/* Where threads queue for the CPU a pause costs each a switch and a timer, so it waits longer. */
#define COZ_MIN_CROWDED_PAUSE_NS 1000000

/*
 * A debt of about one sample is served by spinning, while nothing else wants the CPU. So short a
 * sleep costs timers, idle transitions and cold caches, which can't all be credited.
 */
#define COZ_MAX_SPIN_NS		1500000

/* A sleeper looks again this often, so nothing has to wake it when its experiment ends. */
#define COZ_MAX_SLEEP_NS	4000000

/* A wait is expected to last at most this many times as long as the last at its site. */
#define COZ_FORESIGHT		2ULL

/* After a wake between members, each is taken to share a lock for this much more of its CPU time. */
#define COZ_SHARING_NS		32000000

#define COZ_PEER_BITS		10

/* A peer is a connection or an outside thread. Its next message follows our last one to it. */
struct coz_peer_clock {
	u64 peer;
	s64 paid;
};

/* The last message to any peer, give or take a moment. */
struct coz_outside_clock {
	u64 sent;
	s64 paid;
};

/* One experiment's time. A clock that last saw another epoch starts again from nothing. */
struct coz_epoch {
	u64 id;			/* never 0 */
	u64 began;
	u32 speedup;
	u32 slowdown;		/* a real slowdown of all code; never with a speedup */
	bool more_cpus;		/* the speedup is theirs */
	struct coz_steps steps;
	u64 critical_quotas;	/* as in struct coz_experiment */
	atomic64_t total ____cacheline_aligned;		/* the largest paid that a credit gave */
	u32 take_backs;		/* how often a quota has lowered that */
	s64 worker_overhead_ns;	/* of any one thread that the last step found at work */
	/* A selected wait that is under way: its thread's paid, less the speedup since @began. */
	atomic64_t foreseen;	/* 0 for none */
	u64 foreseen_until;
	atomic64_t gaining_quotas;	/* a bit for each under which time has been gained */
	/* Guesses, so races and collisions do no harm. The first serves for unknown peers. */
	struct coz_outside_clock outside ____cacheline_aligned;
	struct coz_peer_clock peers[1 << COZ_PEER_BITS] ____cacheline_aligned;
};

enum coz_waker {
	COZ_WAKER_MEMBER,
	COZ_WAKER_OUTSIDE,	/* another process, or the network */
	COZ_WAKER_REPLY,	/* that, answering what the thread has just sent */
	COZ_WAKER_DEVICE,	/* a timer, a disk, a kernel thread */
};

/* What a sample finds a thread doing. */
enum coz_activity { COZ_WORKING, COZ_SELECTED, COZ_SPINNING, COZ_UNKNOWN };

struct coz_wake {
	u64 epoch;		/* 0 once the wakee has taken it */
	u64 time;
	s64 paid;		/* a member waker's, like the next */
	s64 overhead_ns;
	u64 peer;		/* an outside waker; 0 if unknown */
	u64 ids;		/* a member waker's, for the trace; peer is a kernel address */
	enum coz_waker waker;
	bool is_early;		/* a reply is still to come */
};

struct coz_clock {
	u64 epoch;
	s64 paid;
	s64 overhead_ns;	/* by which our own costs have made it late; no pause follows from it */
	u64 updated;		/* when paid was last brought up to date */
	u64 arrived;		/* when it last got a CPU */
	u64 stint_ns;		/* run since then, pauses aside */
	s64 waited_ns;		/* for that CPU, in virtual time */
	s64 used_ns;		/* of CPU time */
	s64 saved_ns;		/* of that: in pauses, or virtually not needed */
	s64 charged_used_ns;	/* those two, as a quota was last charged with them */
	s64 charged_saved_ns;
	s64 shares_until;	/* as a value of used_ns; see COZ_SHARING_NS */
	s64 unwasted_ns;	/* of a critical quota, which it has been let off */
	s64 leeway_ns;		/* what it may owe with no pause; 0 unless it wastes that quota */
	u64 gaining_quota;	/* the bit that it has set in the epoch's mask, or 0 */
	s64 foreseen;		/* what it put in the epoch's, or 0 */
	u64 sent;		/* its last message out, if too soon for the outside's clock */
	u64 peer;		/* who woke it, while it is answering */
	s64 paid_before_pause;
	s64 unpaid_ns;		/* of its last time off a CPU in a pause */
	u32 take_backs;		/* the epoch's, at its last step */
	u64 called;		/* the peer of its last message out */
	s64 overlap_ns;		/* paused since then */
	bool calling;		/* it has sent something out since it last waited */
	bool answering;		/* the outside woke it, and it has sent nothing out since */
	u64 spinning_until;	/* the end of the step that found it spinning, or 0 */
	bool was_selected;	/* at the last step that could tell */
	bool kernel_selected;	/* at its last sample in the kernel */
	bool pausing;
	bool held;		/* it came to this CPU to pause, and hasn't finished */
	struct coz_wake wake;
	struct coz_meter meter;
};

/* The clock of the member that last left a CPU. */
struct coz_cpu_clock {
	u64 epoch;
	u64 left;
	s64 paid;
	s64 overhead_ns;
	struct coz_virtual_cpus more;	/* instead of paid, if the speedup is more CPUs' */
	u64 outsiders_ns;		/* of work that those have yet to be given */
	s64 outsiders_ready;		/* since members began to queue, in virtual time; or 0 */
};

void coz_clock_start(struct coz_clock *clock, const struct coz_epoch *epoch, u64 now, s64 paid);

/* Brings a running thread's clock up to @now. Call it before any other rule for that thread. */
void coz_clock_update(struct coz_clock *clock, struct coz_epoch *epoch, u64 now);

void coz_clock_sample(struct coz_clock *clock, struct coz_epoch *epoch, u32 weight_ns,
		      bool selected);

/* For a sample that could not tell where the thread was. */
void coz_clock_skip_sample(struct coz_clock *clock, struct coz_epoch *epoch, u32 weight_ns);

/* In lockstep, instead of those two. The thread is then to pause, if only for the step's hold. */
void coz_clock_step(struct coz_clock *clock, struct coz_epoch *epoch, u32 weight_ns,
		    enum coz_activity activity);

/* What it still has to pause for. This ends the step of a thread that spins, once that is over. */
s64 coz_clock_due(struct coz_clock *clock, const struct coz_epoch *epoch);

/* The thread wakes another. @site stands for the place in its program. */
void coz_clock_synchronise(struct coz_clock *clock, struct coz_epoch *epoch, u32 site);

/* The same, when it blocks. */
void coz_clock_block(struct coz_clock *clock, struct coz_epoch *epoch, u32 site);

/* After that: the wait is likely to be selected, and to take about @length_ns. */
void coz_clock_foresee_wait(struct coz_clock *clock, struct coz_epoch *epoch, u64 length_ns);

/*
 * At a sample, while threads queue that more CPUs would have run meanwhile. Returns whether it is to
 * pause, which lets them meet any lock that it holds.
 */
bool coz_clock_foresee_queue(struct coz_clock *clock, struct coz_epoch *epoch, u32 weight_ns);

/* Others are to pause for what it has been credited for a wait, or a queue. */
void coz_clock_announce(const struct coz_clock *clock, struct coz_epoch *epoch);

void coz_clock_send_outside(struct coz_clock *clock, struct coz_epoch *epoch, u64 peer);

/* For a thread that may not be paused, whose debt would otherwise spread to all it wakes. */
void coz_clock_forgive(struct coz_clock *clock, const struct coz_epoch *epoch);

void coz_clock_leave_cpu(struct coz_clock *clock, const struct coz_epoch *epoch,
			 struct coz_cpu_clock *cpu);

/*
 * Comes before the thread takes its CPU, which may take the credit back, and so announces nothing.
 * It also makes corrections.
 */
void coz_clock_credit_wait(struct coz_clock *clock, const struct coz_epoch *epoch, s64 selected_ns);

/* For more CPUs: before a thread takes @cpu, where members have queued behind outsiders since @from. */
void coz_clock_follow_outsiders(struct coz_cpu_clock *cpu, const struct coz_epoch *epoch,
				u64 from, u64 now);

/* Returns whether the thread is to pause before it goes on. */
bool coz_clock_take_cpu(struct coz_clock *clock, struct coz_epoch *epoch,
			struct coz_cpu_clock *cpu, u64 now, bool crowded);

/* Runs on the waker's CPU; wakers of one thread take turns. */
void coz_clock_post_wake(struct coz_clock *wakee, const struct coz_wake *wake);

/* The wake that the thread will take next, or NULL. Only a later epoch can overwrite it. */
static inline const struct coz_wake *coz_clock_peek_wake(const struct coz_clock *clock,
							 const struct coz_epoch *epoch)
{
	/* Pairs with the release in coz_clock_post_wake(). */
	return smp_load_acquire(&clock->wake.epoch) == epoch->id ? &clock->wake : NULL;
}

static inline void coz_clock_note_sharing(struct coz_clock *clock)
{
	clock->shares_until = clock->used_ns + COZ_SHARING_NS;
}

/* The pauses that ran beside the call which @peer answers. */
static inline s64 coz_clock_overlap(const struct coz_clock *clock, u64 peer)
{
	return clock->calling && (!peer || peer == clock->called) ? clock->overlap_ns : 0;
}

/* Hooks in the selected code are sped up with it, so only the rest of their time is overhead. */
static inline void coz_clock_add_overhead(struct coz_clock *clock, const struct coz_epoch *epoch,
					  u64 hook_ns, u64 other_ns)
{
	if (clock->kernel_selected)
		hook_ns -= div_s64(hook_ns * epoch->speedup, COZ_SPEEDUP_SCALE);
	clock->overhead_ns += hook_ns + other_ns;
}

/* An experiment may enter it as it runs, and never leaves it. Ask before reading the steps. */
static inline bool coz_in_lockstep(const struct coz_epoch *epoch)
{
	/* Pairs with the release below. */
	return smp_load_acquire(&epoch->steps.period_ns);
}

static inline void coz_enter_lockstep(struct coz_epoch *epoch, struct coz_steps steps)
{
	epoch->steps.hold_ns = steps.hold_ns;
	epoch->steps.entry_ns = steps.entry_ns;
	/* Whoever sees the period sees the rest. */
	smp_store_release(&epoch->steps.period_ns, steps.period_ns);
}

/* Virtual time, as of the last update. */
static inline s64 coz_clock_read(const struct coz_clock *clock)
{
	return clock->updated - clock->paid;
}

static inline s64 coz_clock_debt(const struct coz_clock *clock, const struct coz_epoch *epoch)
{
	return atomic64_read(&epoch->total) - clock->paid - clock->leeway_ns;
}

static inline bool coz_clock_must_pause(const struct coz_clock *clock,
					const struct coz_epoch *epoch, bool crowded)
{
	/* Or the next step would find it ahead, and it would hand that time on with the CPU. */
	if (coz_in_lockstep(epoch))
		crowded = false;
	return coz_clock_debt(clock, epoch) >=
	       (crowded ? COZ_MIN_CROWDED_PAUSE_NS : COZ_MIN_PAUSE_NS);
}

/* Between these two the thread's virtual time stands still. Update the clock before each. */
static inline void coz_clock_begin_pause(struct coz_clock *clock)
{
	if (!clock->pausing)
		clock->paid_before_pause = clock->paid;
	clock->pausing = true;
}

/* The rest of it is still to come. */
static inline void coz_clock_put_off_pause(struct coz_clock *clock)
{
	if (clock->pausing)
		clock->overlap_ns += max_t(s64, clock->paid - clock->paid_before_pause, 0);
	clock->pausing = false;
}

static inline void coz_clock_end_pause(struct coz_clock *clock)
{
	coz_clock_put_off_pause(clock);
	clock->spinning_until = 0;
	clock->held = false;
}

#endif

/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/* Part of coz_abi.h, which includes it: what to speed up, for how long, and the result. */
#ifndef COZ_ABI_EXPERIMENTS_H
#define COZ_ABI_EXPERIMENTS_H

/* Places from @start up to, but not including, @end. */
struct coz_range {
	__u64 start;
	__u64 end;
};

/*
 * What a thread that is off its CPU waits for. Who ends the wait decides that. A reply is a message
 * on a socket that the member's side connected. On a pipe, or any channel that has no sides, it is
 * a message within a latency point's request.
 */
enum coz_wait {
	COZ_WAIT_NONE,
	COZ_WAIT_DISK,
	COZ_WAIT_NETWORK,	/* for an outsider's reply, or for room to send to it */
	COZ_WAIT_TIMER,		/* a sleep or a timeout */
	COZ_WAIT_OTHER,		/* another device, or a kernel thread */
	COZ_WAIT_CPU,		/* in a run queue */
	COZ_WAIT_THROTTLED,	/* by a cgroup's quota */
	COZ_WAIT_IDLE,		/* for an outsider, and for no reply */
	COZ_WAIT_MEMBER,	/* for a lock, a message or the like */
	COZ_NR_WAITS
};

/* These are part of the call that waits. The others end when something else is done. */
#define COZ_WAITS_OF_CALLS \
	(1U << COZ_WAIT_DISK | 1U << COZ_WAIT_NETWORK | 1U << COZ_WAIT_TIMER | 1U << COZ_WAIT_OTHER)

#define COZ_SELECT_ANY_CODE	(1U << 0)	/* whatever its frames are */
#define COZ_SELECT_IN_KERNEL	(1U << 1)	/* only if it has COZ_SAMPLE_KERNEL */
#define COZ_SELECT_SYSCALL	(1U << 2)	/* only in @syscall */
#define COZ_SELECT_PROCESS	(1U << 3)	/* only if its name matches @process */
#define COZ_SELECT_NO_CALLBACKS	(1U << 4)	/* see below */
#define COZ_SELECT_ONLY_WAITS	(1U << 5)	/* and no time on a CPU */

/*
 * Which samples an experiment speeds up; all zeros select none. A sample must meet the conditions
 * in @flags. It must also have a frame in @ranges, or else a frame in @callees and another in
 * @callers that is further out, by any distance. User frames are further out than kernel frames.
 *
 * With COZ_SELECT_NO_CALLBACKS, @ranges is a library and @callers is the program that uses it. The
 * frame in @ranges must then be a user frame, and no further out than the innermost frame in
 * @callers. If there is none in @callers, it must be the innermost user frame.
 *
 * @process is a pattern like a filter's. If its first 15 bytes have no wildcard, the rest is
 * ignored, as it is in a name. A sample with COZ_SAMPLE_SOFTIRQ belongs to no process, and one with
 * COZ_SAMPLE_PROBE is never selected.
 *
 * A wait of a kind in @waits is selected by its user frames and its system call, so @waits can't go
 * with COZ_SELECT_IN_KERNEL or COZ_SELECT_PROCESS. A timer's slack is no part of a wait. COZ_WAIT_CPU
 * stands for 1 / (1 - speedup) times as many CPUs, up to COZ_MAX_CPU_FACTOR, and needs just
 * COZ_SELECT_ANY_CODE and COZ_SELECT_ONLY_WAITS.
 *
 * A thread spins if its innermost user frame is in @spins, or it is in sched_yield(). Such a sample
 * is never selected, and the thread is excused what it owes.
 */
struct coz_selector {
	__u64 ranges;		/* these four point to struct coz_range[]: */
	__u64 callers;		/* ascending, disjoint, and none empty */
	__u64 callees;
	__u64 spins;
	__u32 nr_ranges;	/* any of these four may be 0 */
	__u32 nr_callers;
	__u32 nr_callees;
	__u32 nr_spins;
	__u32 reserved;
	__u32 flags;
	__u32 syscall;		/* at most COZ_MAX_SYSCALL; 0 without its flag */
	__u32 waits;		/* 1 << enum coz_wait: of COZ_WAITS_OF_CALLS, or COZ_WAIT_CPU alone */
	char process[32];	/* ends with a 0; empty without its flag */
};

#define COZ_NO_WINDOW_POINT		0xffffffffU

/*
 * Instead of a virtual speedup, a real slowdown: every member pauses for @speedup of the CPU time
 * that it uses, in any code, and the window's virtual time is its real time. If the rate of visits
 * doesn't fall, something other than the program sets it.
 */
#define COZ_EXPERIMENT_SLOWDOWN	(1U << 0)

/*
 * For threads that meet without sleeping. All CPUs that run members are sampled at the same
 * moments, many times a millisecond, and pause there and then. That holds every member up for one
 * or two parts in COZ_STEP_PARTS of the time, which count as pauses. Threads that are never paused
 * take no part, and so seem to gain that time. Compare it with a baseline that is in lockstep too.
 * It can't go with COZ_EXPERIMENT_SLOWDOWN or COZ_WAIT_CPU.
 */
#define COZ_EXPERIMENT_LOCKSTEP	(1U << 1)
#define COZ_STEP_PARTS		8

/*
 * COZ_IOC_BEGIN: virtually speed up the time that @selector selects. EBUSY: the last
 * experiment has not been collected with COZ_IOC_END. EAGAIN: the session is deferred.
 *
 * The measured window runs from one visit of @window_point to another. It opens at the first visit
 * after @warmup_ns, and closes at the first visit that is both @length_ns and @min_visits later.
 * With COZ_NO_WINDOW_POINT it opens at once, and closes when the last member exits or at
 * COZ_IOC_END.
 *
 * Pauses stop, and all debts are dropped, when the window closes or @deadline_ns has passed,
 * whatever the caller does. COZ_IOC_EXTEND, given a pointer to a __u64, moves the deadline to that
 * long from now; ETIME if the experiment is over, ENOENT if there is none.
 *
 * A throttle shrinks as the CPU time of the members under its quota does, if it follows another by
 * one period, or up to three in a series. Else it is a fixed wait. @critical_quotas are those that
 * hold up progress in every period. Once the selected code has run outside one of them, its members
 * spin away @speedup of their CPU time, up to 90%, and all others pause as much.
 *
 * poll() gives POLLIN once the window has closed, and POLLHUP once a session with no domain has had
 * members and all have exited. It gives nothing for the deadline or for samples: use a timeout.
 */
struct coz_experiment {
	struct coz_selector selector;
	__u64 warmup_ns;	/* at most COZ_MAX_DEADLINE_NS, like the next three */
	__u64 length_ns;
	__u64 deadline_ns;
	__u64 quota_period_ns;	/* of COZ_QUOTA_UNNAMED; 0 for the kernel's default */
	__u64 critical_quotas;	/* a mask of their numbers, without COZ_QUOTA_NONE */
	__u32 window_point;
	__u32 min_visits;
	__u32 speedup;		/* 0 to COZ_SPEEDUP_SCALE */
	__u32 flags;
};

/*
 * COZ_IOC_AMEND: for a long experiment, in which threads turn out to spin or to meet often. These
 * spin loops replace its selector's. With COZ_EXPERIMENT_LOCKSTEP it goes on in lockstep, if it may
 * have that flag, and stays so to its end. ENOENT if there is no experiment.
 */
struct coz_amendment {
	__u64 spins;		/* these two as in struct coz_selector */
	__u32 nr_spins;
	__u32 flags;		/* COZ_EXPERIMENT_LOCKSTEP or 0 */
};

/* What the members did, over a window or over the whole session. */
struct coz_tally {
	__u64 samples;
	__u64 sampled_ns;	/* the CPU time that those stand for */
	__u64 selected_samples;
	__u64 selected_ns;	/* with a guess for each sample that is COZ_SAMPLE_CUT */
	__u64 probe_ns;		/* at least this part of sampled_ns went on probes */
	__u64 deep_ns;		/* in COZ_SAMPLE_DEEP samples that more frames might select */
	__u64 pauses;
	__u64 paused_ns;	/* summed over threads, like the next two */
	__u64 waited_ns;	/* in selected waits, as they end */
	__u64 foreseen_ns;	/* others pause for at most the speedup's share of this */
	__u64 throttled_ns;	/* summed over CPUs */
	__u64 queued_ns;	/* for a CPU that another member had, summed over threads */
	__u64 spinning_ns;	/* the part of sampled_ns that an experiment found spinning */
	__u64 unpausable_ns;	/* the part of it in threads that are never paused */
	__u64 hand_overs;	/* wakes of one member by another */
	__u64 preemptions;	/* of one member by another */
	__u64 visits[COZ_MAX_POINTS];
};

enum coz_window {
	COZ_WINDOW_UNOPENED, /* the window point was never visited: the rest of the result is 0 */
	COZ_WINDOW_CUT,		/* ended by the deadline or COZ_IOC_END, between two visits */
	COZ_WINDOW_CLOSED,
};

/* COZ_IOC_END: end the experiment if it still runs, and collect it. ENOENT: there is none. */
struct coz_result {
	__u32 window;		/* enum coz_window */
	__u32 reserved;
	__u64 opened_at;
	__u64 real_ns;
	__s64 virtual_ns;	/* near 100% speedup, sampling error can take this below 0 */
	__u64 overhead_ns;	/* of that, what hooks and probes added between two visits */
	struct coz_tally tally;	/* counts the closing visit, and not the opening one */
};

/*
 * COZ_IOC_NAME_QUOTA: a cgroup of v2 has a quota of its own. The module can't see which of a
 * thread's cgroups throttles it, so a member is under the quota of the nearest that has been named.
 * With none, it is under COZ_QUOTA_UNNAMED once a member in its cgroup has been throttled.
 *
 * Quotas are numbered in the order of naming. Naming one again changes only its period. ENOSPC: the
 * numbers are used up.
 */
#define COZ_QUOTA_NONE		0
#define COZ_QUOTA_UNNAMED	1
#define COZ_QUOTA_FIRST_NAMED	2

struct coz_cgroup_quota {
	__u64 cgroup;		/* its id, which is its folder's inode number */
	__u64 period_ns;	/* above 0, and at most COZ_MAX_DEADLINE_NS */
};

#endif

/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/* Part of coz_abi.h, which includes it: a session's states, status, rests and costs. */
#ifndef COZ_ABI_SESSION_H
#define COZ_ABI_SESSION_H

/*
 * A session goes through these in order, and may skip any but the first and the last. poll() gives
 * POLLOUT in every state but COZ_STATE_DEFERRED, and POLLPRI in COZ_STATE_STOPPING.
 */
enum coz_state {
	COZ_STATE_PREPARING,
	COZ_STATE_DEFERRED,	/* no sample is taken, and no experiment can begin */
	COZ_STATE_RECORDING,
	COZ_STATE_STOPPING,	/* nothing is paused: experiments are over as they begin */
	COZ_STATE_ENDED,	/* closed */
};

/*
 * COZ_IOC_READY, given a pointer to __u32 flags, leaves COZ_STATE_PREPARING, and does nothing in
 * any other state. A session is not deferred if COZ_CMD_START has come already.
 */
#define COZ_READY_DEFERRED	(1U << 0)
#define COZ_READY_PATH		(1U << 1)	/* the rings get every enum coz_sample_type */

/* COZ_IOC_SET_OUTCOME: what netlink is to say of the session once it has ended. The last counts. */
struct coz_outcome {
	__u64 experiments;	/* that the opener kept */
	__u32 error;		/* 0 for success, and else a positive errno below 4096 */
	__u32 reserved;
	char message[496];	/* ends with a 0 */
};

/* COZ_IOC_STATUS: the session so far. */
struct coz_status {
	__u32 state;		/* enum coz_state */
	__u32 members;		/* live threads */
	__u32 held_members;	/* those, and the ones that have exited but are not yet freed */
	__u32 objects;
	__u64 joined_members;
	__u64 missed_members;	/* for lack of memory, past the limit, or in another session */
	__u64 lost_samples;	/* taken, but the ring was full */
	__u64 lost_events;	/* not announced on netlink, because its queue was full */
	__u64 lost_trace_events;	/* their ring was full */
	__u64 throttles;	/* these two are 0: perf's rate limit doesn't stop our sampling */
	__u64 unthrottles;
	struct coz_tally tally;
};

/*
 * COZ_IOC_REST: the session is awake for @after_ns from now, and then rests, whatever the caller
 * does. With 0 it rests at once.
 *
 * At rest no sample is taken, the breakpoints are out, no visit is counted, and experiments are
 * over as they begin. While every session rests, so do the hooks on the scheduler, the network and
 * system calls. Members still join and leave. A new probe's breakpoint goes in for a moment, so
 * that its errors are known. Waking starts the latency figures afresh, but for those of counters,
 * whose visits are all noticed then. A process that also maps a probed file as data keeps its
 * breakpoints, which could not be put back.
 */
struct coz_rest {
	__u64 after_ns;		/* at most COZ_MAX_DEADLINE_NS */
	__u32 kept_points;	/* a mask of those that count on through the next rest to begin */
	__u32 reserved;
};

/*
 * COZ_IOC_COSTS: what the session has taken from its members so far. The hooks and the sampler are
 * timed only from the first COZ_IOC_REST on.
 */
struct coz_cpu_cost {
	__u64 sampled_ns;	/* these two as in struct coz_tally */
	__u64 probe_ns;
	__u64 after_probe_ns;	/* sampled just past a probe: at most this is the trap's return */
	__u64 hits;		/* of breakpoints */
	__u64 hook_ns;		/* estimated from some of the calls */
	__u64 sampler_ns;
};

struct coz_costs {
	__u64 cpus;		/* pointer to struct coz_cpu_cost[nr_cpus] */
	__u32 nr_cpus;		/* at most nr_rings */
	__u32 resting;		/* out: 0 or 1 */
	__u64 rested_ns;	/* out */
};

#endif

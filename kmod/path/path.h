/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rules of the critical path; docs/design.md gives the reasons for each.
 *
 * A thread's head is the latest sample that it had to come after. Except for coz_path_wake(), a
 * thread's state is used only by the CPU that runs it, with interrupts off.
 *
 * Pure arithmetic: this also compiles in user space.
 */
#ifndef COZ_PATH_H
#define COZ_PATH_H

#include <coz_abi.h>

#include "path/thinning.h"

#define COZ_PATH_SITES		8
#define COZ_PATH_PEER_BITS	10
#define COZ_WOKE_SHIFT		16

struct coz_head {
	u64 id;
	u64 began;		/* the latest request on that path */
	u32 slept_ns;		/* in its latest long sleep by a timer */
	u32 woke;		/* from that, in units of 1 << COZ_WOKE_SHIFT ns; it wraps */
};

/* A place in its program at which a thread blocks. */
struct coz_wait_site {
	u32 site;
	u32 waited_ns;		/* lately */
	u32 length_ns;		/* of the last wait, like the next */
	u8 wait;
	bool serves;		/* requests come in here, so a timeout is only more idleness */
	bool selected;		/* by the last experiment that could tell */
};

/* What ends a wait. */
struct coz_path_wake {
	u64 time;
	u64 peer;		/* an outsider, or 0 */
	u32 slack_ns;		/* by which a timer was late */
	u8 wait;
	bool is_connection;	/* the peer is, and so answers only what was sent on it */
	bool is_request;
	bool is_early;		/* the peer has only read the call, and has yet to reply */

	/* These are for COZ_WAIT_MEMBER. The last three are set if it is sampled. */
	struct coz_head head;
	u32 weight_ns;
	u64 began;
	u64 release;
};

struct coz_path {
	struct coz_head head;
	u64 arrived;		/* when it last got a CPU */
	u64 left;
	u64 joined;		/* when it last took another thread's head, or a request */
	u64 answering;		/* the peer that woke it, until it has sent something out */
	u32 own_ns;		/* lately: running, and in the waits of calls */
	u32 queued_ns;		/* lately: behind members */
	u8 lone_samples;	/* since it last blocked, woke a thread or made a visit */
	u8 site;		/* at which it last blocked */
	bool blocked;
	bool pausing;		/* it left to serve a pause, which is no wait */
	bool throttled;
	bool makes_calls;	/* it has waited for a reply */
	struct coz_path_wake wake;
	struct coz_wait_site sites[COZ_PATH_SITES];
	u64 requests[COZ_MAX_LATENCIES];	/* when each began */
};

/* A sample with no frames, for the caller to write down. */
struct coz_bare_sample {
	u64 time;
	u32 weight_ns;
	u16 flags;
	bool needs_stack;
	struct coz_link link;
};

/* A quota's last throttle on one CPU. */
struct coz_throttle {
	u64 from;
	u64 to;		/* U64_MAX while it lasts */
	u64 released;	/* when the last one that is over ended */
};

struct coz_cpu_path {
	u64 last_id;		/* the caller keeps the CPU's number in its low bits */
	struct coz_head head;	/* these four: of the member that last left */
	u64 arrived;
	u64 left;
	bool was_lone;

	unsigned int nr_samples;	/* the caller empties these after each rule */
	struct coz_bare_sample samples[5];	/* a wait, its slack, a hand-over, a throttle, a queue */
	struct coz_wait_thinning waits[COZ_NR_WAITS];
	struct coz_wait_thinning hand_overs;
	struct coz_visit_thinning visits[COZ_EXIT_POINT + 1];
	struct coz_visit_thinning requests[COZ_MAX_LATENCIES];
	struct coz_throttle throttles[COZ_MAX_QUOTAS];
};

/* The last message to an outsider. These are guesses, so races and collisions do no harm. */
struct coz_path_peers {
	struct coz_path_peer {
		u64 peer;
		u64 sent;
		struct coz_head head;
	} slots[1 << COZ_PATH_PEER_BITS];
};

/* What kept a thread off the CPU. */
struct coz_absence {
	enum coz_wait wait;	/* COZ_WAIT_NONE if it did not block */
	u64 began;		/* of the part of the wait that could be shorter */
	u64 ended;
	u64 ready;		/* to run */
	u64 throttled_ns;	/* if it is the first to run here after a throttle */
};

/* Where it waits and since when is not known, unless @parent has just made it. */
static inline void coz_path_start(struct coz_path *path, const struct coz_path *parent, u64 now)
{
	path->head = parent ? parent->head : (struct coz_head){ 0 };
	path->arrived = now;
	path->left = now;
	path->joined = now;
	path->blocked = !parent;
	path->pausing = false;
}

u64 coz_path_new_id(struct coz_cpu_path *cpu, u64 now, u64 parent);

/* A sample of its time on a CPU becomes the thread's head. */
void coz_path_sample(struct coz_path *path, struct coz_cpu_path *cpu, u64 now,
		     struct coz_link *link);

/* @site is where it blocks, or 0 if it is still runnable. */
void coz_path_leave_cpu(struct coz_path *path, struct coz_cpu_path *cpu,
			struct coz_path_peers *peers, u64 now, u32 site);

/* After that: @quota has taken the CPU from its members. */
static inline void coz_path_throttle(struct coz_cpu_path *cpu, u8 quota)
{
	cpu->throttles[quota].from = cpu->left;
	cpu->throttles[quota].to = U64_MAX;
}

/* @quota is the one that it is under, or COZ_QUOTA_NONE. */
void coz_path_take_cpu(struct coz_path *path, struct coz_cpu_path *cpu,
		       const struct coz_path_peers *peers, u64 now, u8 quota,
		       struct coz_absence *absence);

/*
 * On the waker's CPU; wakers of one thread take turns. If the wait is sampled this returns true,
 * and the caller may then set @wakee->wake.release.
 */
bool coz_path_wake(struct coz_path *waker, struct coz_path *wakee, struct coz_cpu_path *cpu,
		   u64 now);

void coz_path_send_outside(struct coz_path *path, struct coz_path_peers *peers, u64 peer, u64 now);

static inline void coz_path_begin_request(struct coz_path *path, u8 slot, u64 now)
{
	path->requests[slot] = now;
	path->head.began = now;
}

/* @began is that of the request that it ends, which is in @slot; or 0. */
void coz_path_visit(struct coz_path *path, struct coz_cpu_path *cpu, u64 now, u8 point, u8 slot,
		    u64 began);

#endif

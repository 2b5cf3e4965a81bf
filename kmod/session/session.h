/* SPDX-License-Identifier: GPL-2.0 */
/* A session is what one open /dev/coz owns. */
#ifndef COZ_SESSION_H
#define COZ_SESSION_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/wait.h>

#include <coz_abi.h>

#include "clock/clock.h"
#include "clock/crowd.h"
#include "compat.h"
#include "members/quota_table.h"
#include "path/path.h"
#include "points/counters.h"
#include "points/latency.h"
#include "points/numbered_probe.h"
#include "sample/object.h"
#include "sample/ring.h"
#include "sample/stack.h"
#include "session/rest_state.h"

/* Written only by its own CPU, with interrupts off, so that hooks share no cache line. */
struct coz_session_cpu {
	struct coz_cpu_clock clock;
	struct coz_cpu_path path;
	struct coz_ring_writer ring;
	struct coz_tally tally;
	struct coz_cpu_cost cost;
	u64 charged_hits;	/* those of @cost that are in a clock's overhead */
	u64 charged_epoch;
	u64 held_ns;		/* the part of the tally's paused_ns that was spent on this CPU */
	u32 step_cost_ns;
	u32 step_entry_ns;
	struct coz_ring_stack last_stack;
	struct coz_known_calls known_calls;
	struct coz_queued_members queued;
};

/* The system calls that have probes. */
struct coz_syscalls {
	struct coz_numbered_probes __rcu *probes;
	bool hooked;
	u32 suspended;	/* a mask of points */
};

struct coz_session {
	/* Read by the hooks, and seldom written. */
	struct coz_live_experiment __rcu *experiment;
	struct coz_trace __rcu *trace;
	struct coz_session_cpu __percpu *cpus;
	struct pid_namespace *pid_ns;
	struct pid *owner;
	void *rings;
	struct coz_path_peers *peers;
	struct net *listener_net;	/* referenced; set once, before the port */
	u32 listener_port;
	u32 id;
	atomic_t told;			/* COZ_TOLD_* */
	struct coz_domain_rule *domain;	/* set once; hooks only ask if there is one */
	struct coz_syscalls syscalls;
	struct coz_counters counters;
	struct coz_latencies latencies;
	struct coz_calls *calls;	/* NULL until a probe needs it */
	struct coz_rest_state rest;
	struct coz_quota_table quotas;

	struct coz_objects objects ____cacheline_aligned;

	/* The file holds one reference and each member one. Only the memory outlives the file. */
	struct kref refs ____cacheline_aligned;
	struct list_head members;	/* these four: under the members' lock */
	u32 nr_members;
	u64 nr_joined;
	bool closing;
	int met_newborn;		/* coz_members_use_mm() has had to guess */
	atomic_t live_members;
	atomic64_t missed_members;
	atomic64_t lost_events;
	wait_queue_head_t poll;

	struct mutex lock;		/* for ioctls: covers experiment's writers and these five */
	struct list_head probes;
	u32 nr_probes;
	struct list_head ended_watches;	/* for copies of removed breakpoints, the latest first */
	u64 nr_experiments;
	bool has_outcome;
	struct coz_outcome outcome;

	struct list_head link;
};

void coz_session_put(struct coz_session *session);

bool coz_session_may_take(const struct coz_session *session, struct task_struct *task);

void coz_session_tally(const struct coz_session *session, struct coz_tally *sum);

#endif

// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "clock/experiment.h"
#include "clock/trace.h"
#include "members/domain.h"
#include "members/member.h"
#include "points/calls.h"
#include "points/point.h"
#include "sample/release.h"
#include "session/open.h"
#include "session/registry.h"
#include "session/session.h"

static_assert(CONFIG_NR_CPUS <= 1 << COZ_ID_CPU_BITS);

/* Also unwinds a session that was only partly built. */
static void dismantle(struct coz_session *session)
{
	coz_latencies_free(&session->latencies);
	coz_calls_free(session->calls);
	coz_counters_free(&session->counters);
	coz_objects_destroy(&session->objects);
	coz_rings_free(session->rings);
	kvfree(session->peers);
	free_percpu(session->cpus);
	if (session->listener_net)
		put_net(session->listener_net);
	put_pid(session->owner);
	put_pid_ns(session->pid_ns);
	mutex_destroy(&session->lock);
	coz_session_put(session);
}

struct coz_session *coz_session_open(void)
{
	struct coz_session *session = kzalloc(sizeof(*session), GFP_KERNEL);
	int cpu, err = -ENOMEM;

	if (!session)
		return ERR_PTR(-ENOMEM);
	kref_init(&session->refs);
	mutex_init(&session->lock);
	init_waitqueue_head(&session->poll);
	INIT_LIST_HEAD(&session->members);
	INIT_LIST_HEAD(&session->probes);
	INIT_LIST_HEAD(&session->ended_watches);
	session->pid_ns = get_pid_ns(task_active_pid_ns(current));
	session->owner = get_pid(task_tgid(current));

	session->cpus = alloc_percpu(struct coz_session_cpu);
	session->rings = coz_rings_alloc();
	session->peers = kvzalloc(sizeof(*session->peers), GFP_KERNEL);
	if (session->cpus && session->rings && session->peers) {
		for_each_possible_cpu(cpu)
			per_cpu_ptr(session->cpus, cpu)->path.last_id = cpu;
		err = coz_objects_init(&session->objects, coz_release_expired);
	}
	if (!err)
		err = coz_registry_enlist(session);
	if (err) {
		dismantle(session);
		return ERR_PTR(err);
	}
	return session;
}

void coz_session_close(struct coz_session *session)
{
	struct coz_trace *trace;

	/* First, since this lets the threads run free, and a worker may have the lock for long. */
	coz_experiment_halt(session);
	mutex_lock(&session->lock);
	coz_experiment_discard(session);
	trace = coz_trace_detach(session);
	coz_points_remove(session);
	mutex_unlock(&session->lock);

	/* From here only a pause that has begun sees the session: its ->experiment and ->trace. */
	coz_members_dismiss(session);
	coz_trace_free(trace);
	coz_domain_remove(session);
	coz_registry_delist(session);
	dismantle(session);
}

// SPDX-License-Identifier: GPL-2.0
#include "hooks.h"
#include "sample/sample.h"
#include "session/registry.h"
#include "session/rest.h"
#include "session/session.h"
#include "session/status.h"
#include "uapi/events.h"

/* Covers all below, and keeps a listed session whole. */
static DEFINE_MUTEX(sessions_lock);
static LIST_HEAD(sessions);
static u32 nr_sessions;
static u32 last_id;
static struct coz_summary ended[COZ_MAX_ENDED];
static u32 nr_ended;

static int start_watching(void)
{
	int err = coz_hooks_get(COZ_HOOKS_LIFECYCLE);

	if (err)
		return err;
	err = coz_samples_start();
	if (err)
		coz_hooks_put(COZ_HOOKS_LIFECYCLE);
	return err;
}

static void stop_watching(void)
{
	coz_samples_stop();
	coz_hooks_put(COZ_HOOKS_LIFECYCLE);
}

static int watch(struct coz_session *session)
{
	int err = nr_sessions ? 0 : start_watching();

	if (err)
		return err;
	err = coz_rest_init(session);
	if (err && !nr_sessions)
		stop_watching();
	return err;
}

int coz_registry_enlist(struct coz_session *session)
{
	int err = 0;

	mutex_lock(&sessions_lock);
	if (nr_sessions == COZ_MAX_SESSIONS || last_id == U32_MAX)
		err = -ENOSPC;
	else
		err = watch(session);
	if (!err) {
		session->id = ++last_id;
		list_add_tail(&session->link, &sessions);
		nr_sessions++;
	}
	mutex_unlock(&sessions_lock);
	return err;
}

static void summarise(const struct coz_session *session, struct coz_summary *summary)
{
	summary->id = session->id;
	summary->opener = pid_nr(session->owner);
	summary->experiments = READ_ONCE(session->nr_experiments);
	summary->has_outcome = false;
	coz_session_status(session, &summary->status);
}

static void remember(const struct coz_session *session)
{
	struct coz_summary *summary = &ended[nr_ended++ % COZ_MAX_ENDED];

	summarise(session, summary);
	summary->status.state = COZ_STATE_ENDED;
	summary->status.members = 0;
	summary->has_outcome = session->has_outcome;
	summary->outcome = session->outcome;
}

void coz_registry_delist(struct coz_session *session)
{
	coz_rest_exit(session);
	mutex_lock(&sessions_lock);
	remember(session);
	list_del(&session->link);
	if (!--nr_sessions)
		stop_watching();
	mutex_unlock(&sessions_lock);
	coz_events_announce_state(session->id, COZ_STATE_ENDED);
}

static struct coz_session *first_above(u32 id)
{
	struct coz_session *session;

	lockdep_assert_held(&sessions_lock);
	list_for_each_entry(session, &sessions, link) {
		if (session->id > id)
			return session;
	}
	return NULL;
}

/* NULL if it has ended. */
static struct coz_session *find_open(u32 id)
{
	struct coz_session *session = first_above(id - 1);

	if (!id || id > last_id)
		return ERR_PTR(-ENOENT);
	return session && session->id == id ? session : NULL;
}

static int recall(u32 id, struct coz_summary *summary)
{
	for (size_t i = 0; i < COZ_MAX_ENDED; i++) {
		if (ended[i].id == id) {
			*summary = ended[i];
			return 0;
		}
	}
	return -ESTALE;
}

int coz_registry_describe(u32 id, struct coz_summary *summary)
{
	struct coz_session *session;
	int err;

	mutex_lock(&sessions_lock);
	session = find_open(id);
	err = session ? PTR_ERR_OR_ZERO(session) : recall(id, summary);
	if (session && !err)
		summarise(session, summary);
	mutex_unlock(&sessions_lock);
	return err;
}

bool coz_registry_describe_next(u32 after, struct coz_summary *summary)
{
	struct coz_session *session;

	mutex_lock(&sessions_lock);
	session = first_above(after);
	if (session)
		summarise(session, summary);
	mutex_unlock(&sessions_lock);
	return session;
}

int coz_registry_act(u32 id, void (*act)(struct coz_session *session))
{
	struct coz_session *session;

	mutex_lock(&sessions_lock);
	session = find_open(id);
	if (!IS_ERR_OR_NULL(session))
		act(session);
	mutex_unlock(&sessions_lock);
	return PTR_ERR_OR_ZERO(session);
}

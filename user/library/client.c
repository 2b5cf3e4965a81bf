// SPDX-License-Identifier: GPL-2.0
/* Each request has a connection of its own, so one thread's wait holds up no other. */
#include "library/client.h"

#include <errno.h>

#include "base/deadline.h"
#include "kernel/netlink.h"
#include "library/boundary.h"

#define SAME(ours, modules) G_STATIC_ASSERT((int)(ours) == (int)(modules))

SAME(COZCTL_CAN_PROBE, COZ_CAN_PROBE);
SAME(COZCTL_CAN_PROBE_SYSCALLS, COZ_CAN_PROBE_SYSCALLS);
SAME(COZCTL_CAN_WALK_STACKS, COZ_CAN_WALK_STACKS);
SAME(COZCTL_CAN_FOLLOW_CGROUPS, COZ_CAN_FOLLOW_CGROUPS);
SAME(COZCTL_PREPARING, COZ_STATE_PREPARING);
SAME(COZCTL_DEFERRED, COZ_STATE_DEFERRED);
SAME(COZCTL_RECORDING, COZ_STATE_RECORDING);
SAME(COZCTL_STOPPING, COZ_STATE_STOPPING);
SAME(COZCTL_ENDED, COZ_STATE_ENDED);

struct cozctl_client {
	GMutex lock;
	GSList *sessions;
};

int cozctl_client_open(const struct cozctl_client_options *options, struct cozctl_client **client)
{
	struct cozctl_client_options known;
	g_autoptr(GError) error = NULL;

	*client = NULL;
	if (options && !boundary_copy_in(&known, sizeof(known), options, "options struct", &error))
		return boundary_error(error);
	*client = g_new0(struct cozctl_client, 1);
	g_mutex_init(&(*client)->lock);
	return 0;
}

void cozctl_client_close(struct cozctl_client *client)
{
	if (!client)
		return;
	while (client->sessions)
		cozctl_session_close(client->sessions->data);
	g_mutex_clear(&client->lock);
	g_free(client);
}

void client_adopt(struct cozctl_client *client, struct cozctl_session *session)
{
	g_mutex_lock(&client->lock);
	client->sessions = g_slist_prepend(client->sessions, session);
	g_mutex_unlock(&client->lock);
}

void client_disown(struct cozctl_client *client, struct cozctl_session *session)
{
	g_mutex_lock(&client->lock);
	client->sessions = g_slist_remove(client->sessions, session);
	g_mutex_unlock(&client->lock);
}

int cozctl_client_query_module(struct cozctl_client *client G_GNUC_UNUSED,
			       struct cozctl_module_info *info)
{
	struct cozctl_module_info module = { .abi_version = COZ_ABI_VERSION };
	g_autoptr(GError) error = NULL;
	struct netlink *link;

	if (!boundary_check_out(info, "info", &error))
		return boundary_error(error);
	link = netlink_open(&error);
	if (!link)
		return boundary_error(error);
	g_strlcpy(module.version, netlink_module_version(link), sizeof(module.version));
	module.abilities = netlink_abilities(link);
	netlink_close(link);
	boundary_copy_out(info, &module, sizeof(module));
	return 0;
}

static struct cozctl_session_info info_of(const struct netlink_session *session)
{
	return (struct cozctl_session_info){
		.size = sizeof(struct cozctl_session_info),
		.id = session->id,
		.state = session->state,
		.agent_pid = session->agent_pid,
		.members = session->members,
		.experiments = session->experiments,
		.samples = session->samples,
		.lost_samples = session->lost_samples,
		.missed_members = session->missed_members,
		.lost_events = session->lost_events,
	};
}

int cozctl_client_query_sessions(struct cozctl_client *client G_GNUC_UNUSED,
				 int (*visit)(const struct cozctl_session_info *info, void *data),
				 void *data)
{
	g_autoptr(GError) error = NULL;
	struct netlink *link = netlink_open(&error);
	g_autoptr(GArray) sessions = link ? netlink_sessions(link, &error) : NULL;
	int result = 0;

	netlink_close(link);
	if (!sessions)
		return boundary_error(error);
	for (unsigned int i = 0; !result && i < sessions->len; i++) {
		struct cozctl_session_info info =
			info_of(&g_array_index(sessions, struct netlink_session, i));

		result = visit(&info, data);
	}
	return result;
}

static int tell(enum coz_command command, uint32_t id)
{
	g_autoptr(GError) error = NULL;
	struct netlink *link = netlink_open(&error);
	bool told = link && netlink_tell(link, command, id, &error);

	netlink_close(link);
	return told ? 0 : boundary_error(error);
}

int cozctl_client_start(struct cozctl_client *client G_GNUC_UNUSED, uint32_t id)
{
	return tell(COZ_CMD_START, id);
}

int cozctl_client_stop(struct cozctl_client *client G_GNUC_UNUSED, uint32_t id)
{
	return tell(COZ_CMD_STOP, id);
}

static int judge(const struct netlink_session *session, struct cozctl_result *result)
{
	const struct coz_outcome *outcome = &session->outcome;

	if (session->state != COZ_STATE_ENDED)
		return boundary_fail(ETIMEDOUT,
				     "session %u has not ended yet\nTo end it: cozctl stop %u",
				     session->id, session->id);
	if (!session->has_outcome)
		return boundary_fail(EOWNERDEAD,
				     "session %u has no result: its agent, pid %u, was killed\n"
				     "Any experiments that it had written are in its profile",
				     session->id, session->agent_pid);
	result->experiments = outcome->experiments;
	if (outcome->error)
		return boundary_fail((int)outcome->error, "%s", outcome->message);
	g_strlcpy(result->summary, outcome->message, sizeof(result->summary));
	return 0;
}

int cozctl_client_wait(struct cozctl_client *client G_GNUC_UNUSED, uint32_t id, int64_t timeout_ms,
		       struct cozctl_result *result)
{
	struct cozctl_result found = { 0 };
	struct netlink_session session;
	g_autoptr(GError) error = NULL;
	struct netlink *link;
	int verdict;

	if (result && !boundary_check_out(result, "result", &error))
		return boundary_error(error);
	link = netlink_open(&error);
	if (link && netlink_await_end(link, id, deadline_after(timeout_ms), &session, &error))
		verdict = judge(&session, &found);
	else
		verdict = boundary_error(error);
	netlink_close(link);
	if (result)
		boundary_copy_out(result, &found, sizeof(found));
	return verdict;
}

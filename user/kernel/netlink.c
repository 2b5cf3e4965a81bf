// SPDX-License-Identifier: GPL-2.0
#include "kernel/netlink.h"

#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "base/deadline.h"
#include "kernel/refusal.h"

struct netlink {
	struct nl_sock *socket;
	int family;
	uint32_t abi_version;
	uint32_t abilities;
	char *module_version;
	int refusal;	/* the errno of the last reply, which libnl would blur */
};

static const struct nla_policy policy[COZ_ATTR_MAX + 1] = {
	[COZ_ATTR_ABI_VERSION] = { .type = NLA_U32 },
	[COZ_ATTR_MODULE_VERSION] = { .type = NLA_STRING },
	[COZ_ATTR_SESSION] = { .type = NLA_U32 },
	[COZ_ATTR_PID] = { .type = NLA_U32 },
	[COZ_ATTR_MEMBERS] = { .type = NLA_U32 },
	[COZ_ATTR_EXPERIMENTS] = { .type = NLA_U64 },
	[COZ_ATTR_SAMPLES] = { .type = NLA_U64 },
	[COZ_ATTR_LOST_SAMPLES] = { .type = NLA_U64 },
	[COZ_ATTR_MISSED_MEMBERS] = { .type = NLA_U64 },
	[COZ_ATTR_LOST_EVENTS] = { .type = NLA_U64 },
	[COZ_ATTR_STATE] = { .type = NLA_U32 },
	[COZ_ATTR_ABILITIES] = { .type = NLA_U32 },
	[COZ_ATTR_ERROR] = { .type = NLA_U32 },
	[COZ_ATTR_MESSAGE] = { .type = NLA_STRING },
	[COZ_ATTR_KEPT_EXPERIMENTS] = { .type = NLA_U64 },
};

/* @result is libnl's: negative on failure. */
static bool check(int result, GError **err)
{
	if (result >= 0)
		return true;
	if (result == -NLE_OBJ_NOTFOUND && g_file_test("/sys/module/coz", G_FILE_TEST_EXISTS))
		return error_set(err, ERROR_NO_MODULE,
				 "the coz module answers only in the host's network namespace\n"
				 "Run it there, as in: sudo nsenter -t 1 -n cozctl ...");
	if (result == -NLE_OBJ_NOTFOUND)
		return refusal_no_module(err);
	if (result == -NLE_PERM || result == -NLE_NOACCESS)
		return refusal_no_permission(err);
	return error_set(err, ERROR_FAILED, "can't ask the module over netlink: %s",
			 nl_geterror(result));
}

static uint32_t u32_or_zero(const struct nlattr *attribute)
{
	return attribute ? nla_get_u32(attribute) : 0;
}

static uint64_t u64_or_zero(const struct nlattr *attribute)
{
	return attribute ? nla_get_u64(attribute) : 0;
}

static int read_module(struct nl_msg *message, void *data)
{
	struct nlattr *attributes[COZ_ATTR_MAX + 1];
	struct netlink *link = data;
	int result = genlmsg_parse(nlmsg_hdr(message), 0, attributes, COZ_ATTR_MAX, policy);

	if (result < 0)
		return result;
	link->abi_version = u32_or_zero(attributes[COZ_ATTR_ABI_VERSION]);
	link->abilities = u32_or_zero(attributes[COZ_ATTR_ABILITIES]);
	if (attributes[COZ_ATTR_MODULE_VERSION])
		link->module_version = g_strdup(nla_data(attributes[COZ_ATTR_MODULE_VERSION]));
	return NL_OK;
}

static int read_session(struct nl_msg *message, void *sessions)
{
	struct nlattr *attributes[COZ_ATTR_MAX + 1];
	struct netlink_session session;
	int result = genlmsg_parse(nlmsg_hdr(message), 0, attributes, COZ_ATTR_MAX, policy);

	if (result < 0)
		return result;
	session = (struct netlink_session){
		.id = u32_or_zero(attributes[COZ_ATTR_SESSION]),
		.state = u32_or_zero(attributes[COZ_ATTR_STATE]),
		.agent_pid = u32_or_zero(attributes[COZ_ATTR_PID]),
		.members = u32_or_zero(attributes[COZ_ATTR_MEMBERS]),
		.experiments = u64_or_zero(attributes[COZ_ATTR_EXPERIMENTS]),
		.samples = u64_or_zero(attributes[COZ_ATTR_SAMPLES]),
		.lost_samples = u64_or_zero(attributes[COZ_ATTR_LOST_SAMPLES]),
		.missed_members = u64_or_zero(attributes[COZ_ATTR_MISSED_MEMBERS]),
		.lost_events = u64_or_zero(attributes[COZ_ATTR_LOST_EVENTS]),
		.has_outcome = attributes[COZ_ATTR_ERROR],
		.outcome.error = u32_or_zero(attributes[COZ_ATTR_ERROR]),
		.outcome.experiments = u64_or_zero(attributes[COZ_ATTR_KEPT_EXPERIMENTS]),
	};
	if (attributes[COZ_ATTR_MESSAGE])
		nla_strlcpy(session.outcome.message, attributes[COZ_ATTR_MESSAGE],
			    sizeof(session.outcome.message));
	g_array_append_val(sessions, session);
	return NL_OK;
}

static bool ask(struct netlink *link, enum coz_command command, int flags,
		nl_recvmsg_msg_cb_t read_reply, void *data, GError **err)
{
	nl_socket_modify_cb(link->socket, NL_CB_VALID, NL_CB_CUSTOM, read_reply, data);
	return check(genl_send_simple(link->socket, link->family, (int)command, COZ_GENL_VERSION,
				      flags), err) &&
	       check(nl_recvmsgs_default(link->socket), err);
}

static int note_refusal(struct sockaddr_nl *sender G_GNUC_UNUSED, struct nlmsgerr *reply,
			void *link)
{
	((struct netlink *)link)->refusal = -reply->error;
	return NL_STOP;
}

static int send_about(struct netlink *link, enum coz_command command, int flags, uint32_t id)
{
	struct nl_msg *message = nlmsg_alloc();
	int result = -NLE_NOMEM;

	if (message && genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, link->family, 0, flags,
				   command, COZ_GENL_VERSION))
		result = nla_put_u32(message, COZ_ATTR_SESSION, id);
	if (result >= 0)
		result = nl_send_auto(link->socket, message);
	nlmsg_free(message);
	return result;
}

/* The description goes into @sessions; if that is NULL, only an acknowledgement is due. */
static bool ask_about(struct netlink *link, enum coz_command command, uint32_t id, GArray *sessions,
		      GError **err)
{
	int result = send_about(link, command, sessions ? 0 : NLM_F_ACK, id);

	link->refusal = 0;
	nl_socket_modify_cb(link->socket, NL_CB_VALID, NL_CB_CUSTOM, read_session, sessions);
	nl_socket_modify_err_cb(link->socket, NL_CB_CUSTOM, note_refusal, link);
	if (result >= 0)
		result = nl_recvmsgs_default(link->socket);
	if (link->refusal == ENOENT)
		return error_set(err, ERROR_NOT_FOUND,
				 "there has been no session %u since the module was loaded\n"
				 "List the open ones with: cozctl status", id);
	if (link->refusal == ESTALE)
		return error_set(err, ERROR_FORGOTTEN,
				 "session %u has ended, and only the last %d results are kept\n"
				 "See what it recorded with: cozctl report FILE", id, COZ_MAX_ENDED);
	return check(result, err);
}

static bool set_up(struct netlink *link, GError **err)
{
	if (!check(link->socket ? genl_connect(link->socket) : -NLE_NOMEM, err))
		return false;
	link->family = genl_ctrl_resolve(link->socket, COZ_GENL_NAME);
	/* Every request has a reply, so an acknowledgement would only be left unread. */
	nl_socket_disable_auto_ack(link->socket);
	if (!check(link->family, err) || !ask(link, COZ_CMD_GET_MODULE, 0, read_module, link, err))
		return false;
	return link->abi_version == COZ_ABI_VERSION || refusal_other_abi(err, link->abi_version);
}

struct netlink *netlink_open(GError **err)
{
	struct netlink *link = g_new0(struct netlink, 1);

	link->socket = nl_socket_alloc();
	if (set_up(link, err))
		return link;
	netlink_close(link);
	return NULL;
}

void netlink_close(struct netlink *link)
{
	if (!link)
		return;
	nl_socket_free(link->socket);
	g_free(link->module_version);
	g_free(link);
}

const char *netlink_module_version(const struct netlink *link)
{
	return link->module_version ? link->module_version : "unknown";
}

uint32_t netlink_abilities(const struct netlink *link)
{
	return link->abilities;
}

GArray *netlink_sessions(struct netlink *link, GError **err)
{
	GArray *sessions = g_array_new(FALSE, FALSE, sizeof(struct netlink_session));

	if (ask(link, COZ_CMD_GET_SESSIONS, NLM_F_DUMP, read_session, sessions, err))
		return sessions;
	g_array_unref(sessions);
	return NULL;
}

bool netlink_tell(struct netlink *link, enum coz_command command, uint32_t id, GError **err)
{
	return ask_about(link, command, id, NULL, err);
}

static bool describe(struct netlink *link, uint32_t id, struct netlink_session *session,
		     GError **err)
{
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(*session));

	if (!ask_about(link, COZ_CMD_GET_SESSION, id, found, err) ||
	    !check(found->len ? 0 : -NLE_MISSING_ATTR, err))
		return false;
	*session = g_array_index(found, struct netlink_session, 0);
	return true;
}

static bool subscribe(struct nl_sock *events, GError **err)
{
	int group;

	if (!check(events ? genl_connect(events) : -NLE_NOMEM, err))
		return false;
	group = genl_ctrl_resolve_grp(events, COZ_GENL_NAME, COZ_GENL_STATES);
	return check(group, err) && check(nl_socket_add_membership(events, group), err);
}

/* An event, or word that some were lost, is only the cue to ask again. */
static bool await_event(const struct nl_sock *events, int64_t deadline)
{
	int fd = nl_socket_get_fd(events);
	char ignored;

	if (g_get_monotonic_time() >= deadline || !deadline_await_input(fd, deadline))
		return false;
	while (recv(fd, &ignored, sizeof(ignored), MSG_DONTWAIT) >= 0 || errno == ENOBUFS)
		continue;
	return true;
}

bool netlink_await_end(struct netlink *link, uint32_t id, int64_t deadline,
		       struct netlink_session *session, GError **err)
{
	struct nl_sock *events = nl_socket_alloc();
	bool good = subscribe(events, err) && describe(link, id, session, err);

	while (good && session->state != COZ_STATE_ENDED && await_event(events, deadline))
		good = describe(link, id, session, err);
	nl_socket_free(events);
	return good;
}

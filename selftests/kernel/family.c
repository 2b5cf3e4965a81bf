// SPDX-License-Identifier: GPL-2.0
#include "family.h"

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>

#include "support.h"

static int64_t number_in(const struct nlattr *attribute, int type)
{
	bool wide = (type >= COZ_ATTR_EXPERIMENTS && type <= COZ_ATTR_LOST_EVENTS) ||
		    type == COZ_ATTR_KEPT_EXPERIMENTS;

	REQUIRE(nla_len(attribute) == (wide ? 8 : 4));
	return wide ? nla_get_u64(attribute) : nla_get_u32(attribute);
}

static int keep_message(struct nl_msg *raw, void *data)
{
	struct nlattr *attributes[COZ_ATTR_MAX + 1];
	struct nlmsghdr *header = nlmsg_hdr(raw);
	struct family *family = data;
	struct message *message;

	REQUIRE(family->nr_messages < MAX_MESSAGES);
	REQUIRE(genlmsg_parse(header, 0, attributes, COZ_ATTR_MAX, NULL) == 0);
	message = &family->messages[family->nr_messages++];
	*message = (struct message){ .command = genlmsg_hdr(header)->cmd };
	for (int type = COZ_ATTR_ABI_VERSION; type <= COZ_ATTR_MAX; type++) {
		if (!attributes[type])
			message->numbers[type] = -1;
		else if (type == COZ_ATTR_MODULE_VERSION)
			nla_strlcpy(message->module_version, attributes[type],
				    sizeof(message->module_version));
		else if (type == COZ_ATTR_MESSAGE)
			nla_strlcpy(message->text, attributes[type], sizeof(message->text));
		else
			message->numbers[type] = number_in(attributes[type], type);
	}
	return NL_OK;
}

void family_connect(struct family *family)
{
	family->socket = nl_socket_alloc();
	REQUIRE(family->socket && genl_connect(family->socket) == 0);
	family->id = genl_ctrl_resolve(family->socket, COZ_GENL_NAME);
	family->events_group = genl_ctrl_resolve_grp(family->socket, COZ_GENL_NAME,
						     COZ_GENL_EVENTS);
	family->states_group = genl_ctrl_resolve_grp(family->socket, COZ_GENL_NAME,
						     COZ_GENL_STATES);
	REQUIRE(family->id >= 0 && family->events_group >= 0 && family->states_group >= 0);
	nl_socket_disable_auto_ack(family->socket);
	nl_socket_disable_seq_check(family->socket);
	nl_socket_modify_cb(family->socket, NL_CB_VALID, NL_CB_CUSTOM, keep_message, family);
}

int family_subscribe(struct family *family, int group)
{
	return nl_socket_add_membership(family->socket, group);
}

static int receive(struct family *family)
{
	struct pollfd watch = { .fd = nl_socket_get_fd(family->socket), .events = POLLIN };

	family->nr_messages = 0;
	REQUIRE(poll(&watch, 1, PATIENCE / MS) == 1);
	return nl_recvmsgs_default(family->socket);
}

int family_request(struct family *family, int command)
{
	int flags = command == COZ_CMD_GET_SESSIONS ? NLM_F_DUMP : 0;

	REQUIRE(genl_send_simple(family->socket, family->id, command, COZ_GENL_VERSION, flags) > 0);
	return receive(family);
}

int family_request_with(struct family *family, int command, int attribute, const void *value,
			int size)
{
	/* These have no reply, so only an acknowledgement shows that they are done. */
	int flags = command == COZ_CMD_START || command == COZ_CMD_STOP ? NLM_F_ACK : 0;
	struct nl_msg *request = nlmsg_alloc();

	REQUIRE(request && genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family->id, 0, flags,
				       command, COZ_GENL_VERSION));
	REQUIRE(nla_put(request, attribute, size, value) == 0);
	REQUIRE(nl_send_auto(family->socket, request) > 0);
	nlmsg_free(request);
	return receive(family);
}

int family_request_on(struct family *family, int command, uint32_t session_number)
{
	return family_request_with(family, command, COZ_ATTR_SESSION, &session_number,
				   sizeof(session_number));
}

struct message family_next_event(struct family *family)
{
	REQUIRE(receive(family) == 0 && family->nr_messages == 1);
	return family->messages[0];
}

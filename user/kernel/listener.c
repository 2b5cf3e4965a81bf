// SPDX-License-Identifier: GPL-2.0
#include "kernel/listener.h"

#include <netlink/genl/genl.h>
#include <unistd.h>

/* Each event takes about 1 kB of it. */
#define BUFFER_BYTES	(4 << 20)
/* So that a storm of forks can't keep the reader from all else. */
#define MAX_BATCH	8192

struct listener {
	struct nl_sock *socket;
	void (*consume)(const struct process_event *event, void *data);
	void *data;
};

static const struct nla_policy policy[COZ_ATTR_MAX + 1] = {
	[COZ_ATTR_PID] = { .type = NLA_U32 },
	[COZ_ATTR_PARENT_PID] = { .type = NLA_U32 },
};

static int read_event(struct nl_msg *message, void *data)
{
	struct nlattr *attributes[COZ_ATTR_MAX + 1];
	struct nlmsghdr *header = nlmsg_hdr(message);
	const struct listener *listener = data;
	struct process_event event = { 0 };

	if (nlmsg_get_src(message)->nl_pid ||
	    genlmsg_parse(header, 0, attributes, COZ_ATTR_MAX, policy) || !attributes[COZ_ATTR_PID])
		return NL_SKIP;
	event.command = genlmsg_hdr(header)->cmd;
	event.pid = (pid_t)nla_get_u32(attributes[COZ_ATTR_PID]);
	if (attributes[COZ_ATTR_PARENT_PID])
		event.parent = (pid_t)nla_get_u32(attributes[COZ_ATTR_PARENT_PID]);
	listener->consume(&event, listener->data);
	return NL_OK;
}

static bool set_up(struct listener *listener, struct device *device, GError **err)
{
	struct nl_sock *socket = listener->socket;
	int result = socket ? genl_connect(socket) : -NLE_NOMEM;
	const int size = BUFFER_BYTES;

	if (result >= 0)
		result = nl_socket_set_nonblocking(socket);
	if (result < 0)
		return error_set(err, ERROR_FAILED,
				 "can't open a netlink socket: %s\nSee the limits: ulimit -a",
				 nl_geterror(result));
	/* With a smaller buffer, losses only cost a new look at every process. */
	setsockopt(nl_socket_get_fd(socket), SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size));
	nl_socket_disable_seq_check(socket);
	nl_socket_disable_msg_peek(socket);
	nl_socket_set_msg_buf_size(socket, (size_t)getpagesize());
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, read_event, listener);
	return device_listen(device, nl_socket_get_local_port(socket), err);
}

struct listener *listener_open(struct device *device, GError **err)
{
	struct listener *listener = g_new0(struct listener, 1);

	listener->socket = nl_socket_alloc();
	if (set_up(listener, device, err))
		return listener;
	listener_close(listener);
	return NULL;
}

void listener_close(struct listener *listener)
{
	if (!listener)
		return;
	nl_socket_free(listener->socket);
	g_free(listener);
}

int listener_fd(const struct listener *listener)
{
	return nl_socket_get_fd(listener->socket);
}

bool listener_drain(struct listener *listener,
		    void (*consume)(const struct process_event *event, void *data), void *data)
{
	bool whole = true;

	listener->consume = consume;
	listener->data = data;
	for (int i = 0; i < MAX_BATCH; i++) {
		int result = nl_recvmsgs_default(listener->socket);

		if (result == -NLE_AGAIN)
			break;
		whole = whole && result >= 0;
	}
	return whole;
}

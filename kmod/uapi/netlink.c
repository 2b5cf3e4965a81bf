// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <net/genetlink.h>
#include <coz_version.h>

#include "compat.h"
#include "hooks.h"
#include "session/control.h"
#include "session/registry.h"
#include "uapi/events.h"
#include "uapi/netlink.h"

#define REGISTER_TRIES	8

static struct genl_family family;

static u32 abilities(void)
{
	return COZ_CAN_PROBE | COZ_CAN_WALK_STACKS |
	       (coz_hooks_have_syscalls() ? COZ_CAN_PROBE_SYSCALLS : 0) |
	       (IS_ENABLED(CONFIG_CGROUPS) ? COZ_CAN_FOLLOW_CGROUPS : 0);
}

static bool put_module(struct sk_buff *message)
{
	return !nla_put_u32(message, COZ_ATTR_ABI_VERSION, COZ_ABI_VERSION) &&
	       !nla_put_string(message, COZ_ATTR_MODULE_VERSION, COZ_RELEASE) &&
	       !nla_put_u32(message, COZ_ATTR_ABILITIES, abilities());
}

static int put_count(struct sk_buff *message, enum coz_attribute attribute, u64 count)
{
	return nla_put_u64_64bit(message, attribute, count, COZ_ATTR_PAD);
}

static bool put_outcome(struct sk_buff *message, const struct coz_outcome *outcome)
{
	return !nla_put_u32(message, COZ_ATTR_ERROR, outcome->error) &&
	       !nla_put_string(message, COZ_ATTR_MESSAGE, outcome->message) &&
	       !put_count(message, COZ_ATTR_KEPT_EXPERIMENTS, outcome->experiments);
}

static bool put_session(struct sk_buff *message, const struct coz_summary *summary)
{
	const struct coz_status *status = &summary->status;

	return !nla_put_u32(message, COZ_ATTR_SESSION, summary->id) &&
	       !nla_put_u32(message, COZ_ATTR_STATE, status->state) &&
	       !nla_put_u32(message, COZ_ATTR_PID, summary->opener) &&
	       !nla_put_u32(message, COZ_ATTR_MEMBERS, status->members) &&
	       !put_count(message, COZ_ATTR_EXPERIMENTS, summary->experiments) &&
	       !put_count(message, COZ_ATTR_SAMPLES, status->tally.samples) &&
	       !put_count(message, COZ_ATTR_LOST_SAMPLES, status->lost_samples) &&
	       !put_count(message, COZ_ATTR_MISSED_MEMBERS, status->missed_members) &&
	       !put_count(message, COZ_ATTR_LOST_EVENTS, status->lost_events) &&
	       (!summary->has_outcome || put_outcome(message, &summary->outcome));
}

/* Describes a session, or else the module. */
static int reply_with(struct genl_info *info, const struct coz_summary *summary)
{
	struct sk_buff *reply = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, info->genlhdr->cmd);
	if (!header || !(summary ? put_session(reply, summary) : put_module(reply))) {
		nlmsg_free(reply);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

/* args[0] is the last session that fitted. */
static int dump_sessions(struct sk_buff *reply, struct netlink_callback *callback)
{
	struct coz_summary summary;

	while (coz_registry_describe_next(callback->args[0], &summary)) {
		void *header = genlmsg_put(reply, NETLINK_CB(callback->skb).portid,
					   callback->nlh->nlmsg_seq, &family, NLM_F_MULTI,
					   COZ_CMD_GET_SESSIONS);

		if (!header || !put_session(reply, &summary)) {
			genlmsg_cancel(reply, header);
			return reply->len ?: -EMSGSIZE;
		}
		genlmsg_end(reply, header);
		callback->args[0] = summary.id;
	}
	return reply->len;
}

/* Asks about both the sender and the socket's opener, so a passed socket gains nobody anything. */
static bool is_permitted(struct sk_buff *request)
{
	return netlink_capable(request, CAP_SYS_ADMIN) && capable(CAP_SYS_ADMIN);
}

static int check_bare_request(struct sk_buff *request, const struct nlmsghdr *header)
{
	if (!is_permitted(request))
		return -EPERM;
	return nlmsg_attrlen(header, GENL_HDRLEN) ? -EINVAL : 0;
}

static int on_get_module(struct sk_buff *request, struct genl_info *info)
{
	return check_bare_request(request, info->nlhdr) ?: reply_with(info, NULL);
}

static int on_dump_start(struct netlink_callback *callback)
{
	return check_bare_request(callback->skb, callback->nlh);
}

static int on_session_request(struct sk_buff *request, struct genl_info *info)
{
	struct coz_summary summary;
	u32 id;

	if (!is_permitted(request))
		return -EPERM;
	if (!info->attrs[COZ_ATTR_SESSION])
		return -EINVAL;
	id = nla_get_u32(info->attrs[COZ_ATTR_SESSION]);
	if (info->genlhdr->cmd == COZ_CMD_START)
		return coz_registry_act(id, coz_control_start);
	if (info->genlhdr->cmd == COZ_CMD_STOP)
		return coz_registry_act(id, coz_control_stop);
	return coz_registry_describe(id, &summary) ?: reply_with(info, &summary);
}

static const struct nla_policy session_policy[COZ_ATTR_SESSION + 1] = {
	[COZ_ATTR_SESSION] = { .type = NLA_U32 },
};

#define SESSION_REQUEST(command) \
	{ .cmd = (command), .doit = on_session_request, .policy = session_policy, \
	  .maxattr = COZ_ATTR_SESSION }

static const struct genl_ops operations[] = {
	{ .cmd = COZ_CMD_GET_MODULE, .doit = on_get_module },
	{ .cmd = COZ_CMD_GET_SESSIONS, .start = on_dump_start, .dumpit = dump_sessions },
	SESSION_REQUEST(COZ_CMD_GET_SESSION),
	SESSION_REQUEST(COZ_CMD_START),
	SESSION_REQUEST(COZ_CMD_STOP),
};

static const struct genl_multicast_group groups[] = {
	[COZ_GROUP_EVENTS] = { .name = COZ_GENL_EVENTS, COZ_GENL_GROUP_NEEDS_SYS_ADMIN },
	[COZ_GROUP_STATES] = { .name = COZ_GENL_STATES, COZ_GENL_GROUP_NEEDS_SYS_ADMIN },
};

static struct genl_family family __ro_after_init = {
	.name = COZ_GENL_NAME,
	.version = COZ_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

/*
 * Some kernels, 6.1 among them, let anyone subscribe to a group's number before it is given out.
 * Unregistering the family drops whoever did.
 */
int coz_netlink_init(void)
{
	coz_events_init(&family);
	for (int tries = 0; tries < REGISTER_TRIES; tries++) {
		int err = genl_register_family(&family);

		if (err || (!genl_has_listeners(&family, &init_net, COZ_GROUP_EVENTS) &&
			    !genl_has_listeners(&family, &init_net, COZ_GROUP_STATES)))
			return err;
		genl_unregister_family(&family);
	}
	pr_err("coz: some process keeps subscribing to netlink groups before they exist\n");
	return -EBUSY;
}

void coz_netlink_exit(void)
{
	coz_events_exit();
	genl_unregister_family(&family);
}

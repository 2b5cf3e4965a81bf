/* SPDX-License-Identifier: GPL-2.0 */
/* A client of the generic netlink family. Errors are libnl's: -NLE_*. */
#ifndef SELFTESTS_FAMILY_H
#define SELFTESTS_FAMILY_H

#include <coz_abi.h>
#include <netlink/errno.h>
#include <stdint.h>

#define MAX_MESSAGES	(2 * COZ_MAX_SESSIONS)

struct message {
	enum coz_command command;
	char module_version[64];
	char text[sizeof(struct coz_outcome)];	/* COZ_ATTR_MESSAGE */
	int64_t numbers[COZ_ATTR_MAX + 1];	/* by attribute; -1 if absent */
};

struct family {
	struct nl_sock *socket;
	int id;
	int events_group;
	int states_group;
	int nr_messages;
	struct message messages[MAX_MESSAGES];
};

void family_connect(struct family *family);
int family_subscribe(struct family *family, int group);

/* These replace the family's messages with those that they receive. */
int family_request(struct family *family, int command);
int family_request_with(struct family *family, int command, int attribute, const void *value,
			int size);
int family_request_on(struct family *family, int command, uint32_t session_number);
struct message family_next_event(struct family *family);

#endif

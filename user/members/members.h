/* SPDX-License-Identifier: GPL-2.0 */
/* Who is in a session: the processes that were named, or else a domain. */
#ifndef MEMBERS_MEMBERS_H
#define MEMBERS_MEMBERS_H

#include "base/messages.h"
#include "members/domain.h"

struct members;

struct members *members_new(struct device *device);
void members_free(struct members *members);

/* With all its threads and descendants. */
bool members_add(struct members *members, pid_t pid, GError **err);

/* Tells the user who is in. */
bool members_set_domain(struct members *members, const struct domain *domain,
			const struct messages *messages, GError **err);

/* The processes that were added, as pid_t. */
const GArray *members_named(const struct members *members);

/* Fails, with the nearest names, unless a member's name is one that @pattern stands for. */
bool members_find_name(const struct members *members, const char *pattern, GError **err);

/* The first one's arguments: a new list ended by NULL, and empty for a domain. */
char **members_command(const struct members *members);

/* The first one's executable, as a new string. Its own argv[0] may be a title, with secrets. */
char *members_program(const struct members *members);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Membership by rule: a cgroup or the whole machine, narrowed by filters. */
#ifndef COZ_DOMAIN_H
#define COZ_DOMAIN_H

#include <coz_abi.h>

struct cgroup;
struct coz_member;
struct coz_session;
struct task_struct;

/* Under the session's lock. */
int coz_domain_set(struct coz_session *session, struct coz_domain *request);

/* Without it, once the members have been dismissed. */
void coz_domain_remove(struct coz_session *session);

/* In an RCU read section. @parent is the current thread's member, or NULL. */
void coz_domains_meet_child(struct task_struct *child, const struct coz_member *parent);

void coz_on_rename(void *unused, struct task_struct *task, const char *name);
void coz_on_move(void *unused, struct cgroup *to, const char *path, struct task_struct *task,
		 bool whole_process);

#endif

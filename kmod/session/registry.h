/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's sessions by number: those that are open, and the last few that have ended. */
#ifndef COZ_REGISTRY_H
#define COZ_REGISTRY_H

#include <coz_abi.h>

struct coz_session;

struct coz_summary {
	u32 id;
	pid_t opener;
	u64 experiments;
	struct coz_status status;
	bool has_outcome;
	struct coz_outcome outcome;
};

/* Numbers the session. The hooks and the samplers exist only while one is enlisted. */
int coz_registry_enlist(struct coz_session *session);
void coz_registry_delist(struct coz_session *session);

/* ENOENT or ESTALE, as the ABI has them. */
int coz_registry_describe(u32 id, struct coz_summary *summary);

/* The first open session numbered above @after. False if there is none. */
bool coz_registry_describe_next(u32 after, struct coz_summary *summary);

/* Calls @act unless the session has ended. ENOENT if it never was. */
int coz_registry_act(u32 id, void (*act)(struct coz_session *session));

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the progress points and the targets that the settings name, as the objects come in. */
#ifndef RECORD_NAMES_H
#define RECORD_NAMES_H

#include "members/members.h"
#include "plan/scheduler.h"
#include "points/marked.h"
#include "points/named.h"
#include "record/settings.h"

/* All are borrowed. */
struct names_parts {
	const struct settings *settings;
	const struct members *members;
	const struct messages *messages;
	struct symbolizer *symbolizer;
	struct object_sync *sync;
	struct scheduler *scheduler;
	const struct points *points;
	struct named *named;
	struct marked *marked;
};

struct names;

struct names *names_new(const struct names_parts *parts);
void names_free(struct names *names);

/* Searches the objects that are new since the last call. A name that isn't there stays pending. */
bool names_search(struct names *names, GError **err);

/* Once a tick: gives up on what is pending, once the members, which have used @cpu_ns, have started. */
bool names_watch(struct names *names, uint64_t elapsed_ns, uint64_t cpu_ns, GError **err);

/* Whether they are still starting. */
bool names_await_start(const struct names *names, uint64_t elapsed_ns);

bool names_pending(const struct names *names);

/* Whether every named target has been found, or else any code in scope. */
bool names_have_code(const struct names *names);

/* Whether a point is in a file that no member had mapped. */
bool names_await_program(const struct names *names);

/* Whether what is pending may be in a library or a program that has yet to be loaded. */
bool names_may_come(const struct names *names);

/* Refuses a name that is still pending, with the nearest ones that exist. */
bool names_require(struct names *names, GError **err);

/* Whether that has failed because there is no point at all. */
bool names_found_no_point(const struct names *names);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What to measure, for how long, and where to write it. */
#ifndef RECORD_SETTINGS_H
#define RECORD_SETTINGS_H

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"
#include "plan/planner.h"
#include "symbols/symbolizer.h"

#define SETTINGS_MAX_WHAT_IFS	64
#define SETTINGS_ALL_SLOWDOWN	10.0

/* Lists of strings end with NULL, and may be NULL. Speedups are in percent. */
struct settings {
	char **points;			/* each [NAME=]SPEC */
	char **latencies;		/* each [NAME=]BEGIN,END[,END...] */
	char *output;			/* "-" is standard output; NULL: the caller's writer */
	uint64_t duration_ns;		/* 0: until the targets exit */
	bool until_confident;
	bool no_pause;			/* no experiments, only the critical path */
	double max_slowdown;		/* percent; 0: the default; INFINITY: no bound */
	char *fixed_line;		/* FILE:LINE, or NULL */
	char *fixed_function;
	char **what_ifs;		/* each a target, as --what-if spells it */
	enum granularity granularity;
	bool has_fixed_speedup;		/* then it is the only one in @speedups */
	unsigned int speedups[PLANNER_MAX_SPEEDUP + 1];
	size_t nr_speedups;		/* 0: the planner's own */
	uint32_t seed;
	bool end_to_end;
	char **source_scope;
	char **binary_scope;
	char **debug_dirs;
	bool defer;
	char *trace;			/* a file, or NULL */
	bool system_trace;
	bool record_command;		/* with its arguments, which may hold secrets */

	/* A domain, in place of pids. */
	bool all;
	char *cgroup;
	char **comms;
	char **excludes;		/* each a pattern or a pid */

	/* For a command. */
	char *user;
	unsigned int repeat;		/* the most runs; 0: one */
	bool count_runs;		/* as a point; set by runs_adjust() */
};

static inline bool settings_fix_code(const struct settings *settings)
{
	return settings->fixed_line || settings->fixed_function || settings->what_ifs;
}

static inline bool settings_have_domain(const struct settings *settings)
{
	return settings->all || settings->cgroup || settings->comms;
}

/* The bound that holds, in percent, or 0 for none. */
double settings_max_slowdown(const struct settings *settings);

/* The one given, or else that of the fixed line or function. */
enum granularity settings_granularity(const struct settings *settings);

/* Refuses settings that can give no profile. */
bool settings_check(const struct settings *settings, GError **err);

/* Refuses those that belong only to running processes, or only to a command. */
bool settings_check_kind(const struct settings *settings, bool for_command, GError **err);

/* A new object, for the profile's startup record. */
json_t *settings_to_json(const struct settings *settings);

/* Frees the strings. */
void settings_clear(struct settings *settings);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The state that the parts of a recording share. Private to this folder. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "launch/counters.h"
#include "objects/object_sync.h"
#include "objects/scanner.h"
#include "plan/budget.h"
#include "plan/load.h"
#include "plan/overhead.h"
#include "plan/pace.h"
#include "plan/planner.h"
#include "profile/writer.h"
#include "plan/copies.h"
#include "record/recorder.h"
#include "record/sample_file.h"
#include "symbols/elf/marks.h"

struct placed_mark {
	uint64_t places[MARK_LEVELS];
	uint64_t counter;	/* the same for all copies of one mark */
	uint32_t edge;
};

struct point {
	uint32_t number;
	char *name;
	bool is_latency;
	bool warned_of_drift;
	uint64_t hits;		/* the module's count; the session's status counts visits */
	uint64_t stride;	/* visits to a hit */
	bool overlaps;		/* its requests do, so that only a count of all gives their latency */

	/* Kept by slowdown.c: the time in which visits were counted. */
	uint64_t counted_ns;
	uint64_t counted_span_ns;	/* between the last two readings */

	/* Kept by marked.c. */
	GArray *marks;		/* struct placed_mark; NULL for a point named in the settings */
	bool has_counters;
	unsigned int level;
	uint64_t tuned_at;
	uint64_t hits_when_tuned;
};

/* One SPEC of a point named in the settings. */
struct wanted_site {
	const struct point *point;
	char *site;
	uint32_t edge;		/* COZ_PROBE_BEGIN, COZ_PROBE_END or 0 */
	bool found;
};

/* Kept by points.c. */
struct points {
	struct point list[COZ_MAX_POINTS];
	unsigned int count;
	unsigned int nr_latencies;
	bool overflowed;
	GArray *wanted;		/* struct wanted_site */
};

/* How far the names in the settings have been found in the code. Kept by names.c. */
struct names {
	bool line_found;	/* the fixed line, or else any line in scope */
	bool begun;
	bool awaits_program;	/* a point is in a file that no member had mapped */
	bool announced_wait;
};

/* Kept by samples.c. */
struct samples {
	GHashTable *counts;	/* struct target to uint64_t */
	uint64_t read;
	uint64_t cut;		/* of those, COZ_SAMPLE_CUT */
	uint64_t in_scope;
	uint64_t unreached;	/* stacks with no frame in scope */
	uint64_t unnamed;	/* those, instead, if a frame's file was gone before we could read it */
	struct sample_file *set_aside;	/* NULL until needed */
};

enum window_kind {
	WINDOW_EXPERIMENT,	/* the planner's: the only kind that is written */
	WINDOW_CONTROL,	/* at 0%, to compare a drag or a suspect line with */
	WINDOW_SLOWDOWN_CHECK,
};

struct window {
	enum window_kind kind;
	struct choice choice;	/* a check may have no line */
	struct coz_experiment experiment;
};

/* Kept by agenda.c. */
struct agenda {
	struct choice held;	/* dealt by the planner, and waiting for the budget */
	bool holding;
	bool waiting;
	bool sped_up;		/* a trial above 0% has run */
	bool drained;		/* the last window left no backlog */
	bool drag_next;
	double saved_ns;	/* the time that trials have earned for checks */
	uint64_t charged_ns;	/* for the running window's pauses */
	uint64_t misfit_ns;	/* the cheapest experiment's length, while even that can't fit */
	uint64_t misfit_at;
};

/* Kept by slowdown.c. */
struct slowdown {
	struct overhead *overhead;	/* NULL without a bound */
	bool resting;
	uint32_t kept_points;		/* a mask of those that count on through a rest */
	uint64_t rested_ns;		/* the module's count */
	uint64_t changed_at;		/* when the last rest began or ended */
	uint64_t waking_ns;		/* how long it took to end one */
	uint64_t agent_ns;		/* our own CPU time that has been charged */
	uint64_t lost_at_rest_ns;	/* to the module, during this rest */
	uint64_t awake_ns;		/* since the run began */
	uint64_t awake_span_ns;		/* between the last two readings */
	uint64_t unpolled_ns;		/* the time in which counters have not been read */
};

/* Kept by verdicts.c. */
struct verdicts {
	GPtrArray *loads;		/* struct load, by point */
	GHashTable *spins;		/* struct target to struct spin[], by point */
	const struct target *suspect;	/* a line that needs a calm window */
	const char *rate_limited[COZ_MAX_POINTS + 1];
	unsigned int nr_limited;
	GArray *spin_waits;		/* struct target */
	unsigned int limited_taken;
	unsigned int spin_waits_taken;
};

/* Kept by experiments.c. */
struct experiments {
	bool running;
	struct window window;
	struct coz_tally tally_before;
	uint64_t arrivals;	/* of the line's binary, as the window began */
	uint64_t began_at;	/* on the session's clock, like the next */
	uint64_t deadline;
	uint64_t begun;
	uint64_t written;
};

/* Kept by runs.c. */
struct runs {
	const struct launch *launch;	/* NULL without a command */
	uint64_t alive_at;
	bool told_of_exit;
};

struct session {
	const struct settings *settings;
	const struct recorder_target *target;
	struct recorder_observer observer;
	struct device *device;
	struct symbolizer *symbolizer;
	struct object_sync *sync;
	struct scanner *scanner;	/* NULL until there are members */
	struct counters *counters;	/* the launch's, or NULL */
	struct planner *planner;
	struct profile_writer *writer;
	struct tracer *tracer;		/* NULL without a trace */
	GArray *targets;		/* pid_t */
	GPtrArray *warnings;		/* for the profile's ending */

	uint64_t started_at;
	uint64_t running_at;		/* earlier samples are not the target's own */
	uint64_t now;			/* when @status was read */
	struct coz_status status;
	uint64_t lost_before;		/* samples, while we were reading the targets' files */
	struct coz_tally tally_at_probing;	/* when the probes last moved */
	bool targets_exited;
	bool warned_of_silence;
	bool warned_of_distortion;
	bool warned_of_misfit;
	bool warned_of_missed;
	unsigned int notices;		/* that the objects have had */
	enum recorder_ending ending;

	struct pace pace;
	struct budget budget;
	struct slowdown slowdown;
	struct agenda agenda;
	struct verdicts verdicts;
	struct points points;
	struct names names;
	struct runs runs;
	struct samples samples;
	struct copies copies;
	struct experiments experiments;
};

/* CLOCK_MONOTONIC, which is the module's clock too. */
static inline uint64_t session_clock(void)
{
	return (uint64_t)g_get_monotonic_time() * 1000;
}

static inline uint64_t session_elapsed(const struct session *session)
{
	return session->now - session->started_at;
}

#endif

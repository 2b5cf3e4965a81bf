/* SPDX-License-Identifier: GPL-2.0 */
/* Profiles in memory, whatever files they came from. Targets and points are known by number. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include <glib.h>
#include <stdio.h>

#include "model/stack_index.h"
#include "profile/builds.h"
#include "profile/point_set.h"
#include "profile/records.h"

#define PROFILE_SPEEDUP_SCALE	10000

/* Elements @first up to, but not including, @end of one of the profile's arrays. */
struct index_span {
	uint32_t first;
	uint32_t end;
};

/* Visits to the point, samples in the target, or requests in the bucket, whose number is @id. */
struct count {
	uint32_t id;
	uint64_t value;
};

/* The requests of one point in one experiment. */
struct latency {
	uint32_t point;
	uint64_t departures;
	int64_t flight_ns;		/* requests in flight, integrated over virtual time */
	double timed;			/* requests in the histogram; 0 if there is none */
	struct index_span buckets;
};

struct experiment {
	uint32_t target;
	uint32_t speedup;		/* 0 to PROFILE_SPEEDUP_SCALE */
	int64_t duration_ns;		/* virtual */
	uint64_t real_duration_ns;	/* 0 if unknown, like the next */
	uint64_t start_ns;
	uint64_t selected_samples;
	bool has_pauses;		/* @paused_ns is known */
	uint64_t paused_ns;		/* summed over threads */
	uint64_t selected_ns;		/* 0 if unknown, like the next */
	uint64_t sampled_ns;
	uint64_t deep_ns;		/* in stacks past the depth limit, and not selected */
	uint64_t waited_ns;		/* in the target's waits, summed over threads */
	uint64_t throttled_ns;		/* by a quota, summed over CPUs */
	uint64_t queued_ns;		/* for a CPU that another thread had, summed over threads */
	uint64_t spinning_ns;		/* of the time sampled */
	uint64_t overhead_ns;		/* the part of the duration that watching added */
	bool in_lockstep;
	bool is_partly_seen;		/* its runtime may hide some of the target's time */
	struct index_span visits;		/* never empty */
	struct index_span latencies;
	uint32_t spin_verdict;		/* the one that voids it, counted from 1; or 0 */
};

/* One run's finding that a target only waits, as the points that it then had see it. */
struct spin_verdict {
	uint32_t target;
	uint32_t run;
	struct point_set points;
};

struct run {
	uint32_t cohort;		/* runs with the same number share their baselines */
	bool end_to_end;
	bool is_guided;			/* the user named what it tried */
	bool has_tree;			/* it keeps stacks, as release 0.1.0 and Coz did not */
	bool follows_paths;		/* it would have kept any critical path that it found */
	bool no_pause;			/* it was to run no experiment */
	bool baselines_by_line;		/* as in Coz, 0% was one of the speedups drawn for a line */
	uint64_t duration_ns;		/* 0 if the run was killed */
	uint64_t rested_ns;		/* the part of it in which nothing was sampled */
	double kept_share;		/* of the samples taken, those that were not lost */
	uint64_t lost_samples;
	const char *source;		/* its file's name; like the next three, only if read from one */
	const char *command;		/* a JSON array, or NULL */
	unsigned int command_digest;	/* of all its arguments, which @command may lack */
	int64_t timestamp_ns;
	struct index_span experiments;	/* in order of time */
	struct index_span samples;
	struct index_span counts;	/* of the profile's tree */
	struct index_span totals;	/* none if part of its tree is missing */
};

/* Damage that reading passed over. */
struct left_out {
	size_t cut_lines;
	size_t killed_runs;		/* only their endings are missing */
	size_t wrapped_durations;
};

struct profile {
	GArray *runs;			/* struct run */
	GArray *experiments;		/* struct experiment */
	GArray *visits;			/* struct count */
	GArray *latencies;		/* struct latency */
	GArray *buckets;		/* struct count */
	GArray *samples;		/* struct count: those charged to a target itself */
	GArray *totals;			/* struct count: all that a tried target would select */
	struct call_tree *tree;		/* of all runs */
	struct stack_index *stacks;	/* its index */
	GPtrArray *targets;		/* struct target */
	GPtrArray *points;		/* names */
	GPtrArray *spin_waits;		/* those of @targets that a run found to be waiting */
	GArray *spin_verdicts;		/* struct spin_verdict */
	unsigned int limited_runs[PROFILE_MAX_POINTS];	/* by point: runs left out for it */
	unsigned int untrusted_runs[PROFILE_MAX_POINTS];	/* and for its latency */
	GPtrArray *notes;		/* sentences on what the data lacks */
	struct left_out left_out;

	/* If set, it is given each record that is read and used, as coz.profile/v1. */
	void (*copy_record)(const json_t *record, void *data);
	void *copy_data;

	/* If set, it is given each Perfetto trace among the files; else one is an error. */
	bool (*read_trace)(FILE *stream, const char *name, void *data, GError **err);
	void *trace_data;

	/* Private: indexes of the above. */
	GStringChunk *strings;
	GHashTable *target_numbers;
	GHashTable *point_numbers;
	GHashTable *cohort_numbers;
	GHashTable *whole_commands;	/* by name and digest, the first that was met */
	GHashTable *noted;
	GHashTable *waiting;
	GHashTable *builds;		/* by a command's first cohort: a GArray of all of its cohorts */
	unsigned int unchecked_experiments[PROFILE_MAX_POINTS];
	unsigned int other_experiments[PROFILE_MAX_POINTS];
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* A copy that lasts as long as @profile. Takes NULL. */
char *profile_intern(struct profile *profile, const char *text);

/* These give a number to what has none yet. */
uint32_t profile_target_number(struct profile *profile, const struct target *target);
uint32_t profile_point_number(struct profile *profile, const char *name);

/*
 * What a run of @program passes below. Runs that have their @whole command are told apart by that.
 * One that has only its @digest passes NULL, and goes with the first that it fits.
 */
const char *profile_command_key(struct profile *profile, const char *program, unsigned int digest,
				const char *whole);

/* End-to-end runs pass their @command, by which they form cohorts; others pass NULL. */
void profile_add_run(struct profile *profile, const char *command);

/* These add to the last run. An experiment with no visits measured nothing, and is left out. */
void profile_add_experiment(struct profile *profile, const struct experiment *experiment,
			    const struct count *visits, size_t nr_visits);
void profile_add_samples(struct profile *profile, uint32_t target, uint64_t count);
void profile_add_total(struct profile *profile, uint32_t target, uint64_t count);

/* Adds the totals of the last run's targets, from its counts. */
void profile_count_totals(struct profile *profile);

/* Adds to the last experiment. Its buckets are in the profile already. */
void profile_add_latency(struct profile *profile, const struct latency *latency);

/*
 * The last run, which is end-to-end and complete, had @builds: it is to share baselines only with
 * runs that had the same. Takes them over.
 */
void profile_settle_cohort(struct profile *profile, struct builds *builds);

/*
 * Whether the throughput of @point rests on runs that neither found a rate limit nor ruled one out.
 * Runs that could never say don't count: those of release 0.1.0, of Coz, and end-to-end ones.
 */
bool profile_rate_is_unchecked(const struct profile *profile, uint32_t point);

/* Whether the run of @experiment found that its target only waits, so that any gain is false. */
bool profile_was_waiting(const struct profile *profile, const struct experiment *experiment,
			 uint32_t point);

bool profile_has_verdicts(const struct profile *profile);

/* Whether any run could have recorded a critical path, and whether one was to record only that. */
bool profile_follows_paths(const struct profile *profile);
bool profile_has_no_pause_run(const struct profile *profile);

/* A note that is there already is not repeated. */
void profile_note(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline struct run *profile_run(const struct profile *profile, size_t index)
{
	return &g_array_index(profile->runs, struct run, index);
}

static inline struct run *profile_last_run(const struct profile *profile)
{
	return profile_run(profile, profile->runs->len - 1);
}

static inline struct experiment *profile_experiment(const struct profile *profile, size_t index)
{
	return &g_array_index(profile->experiments, struct experiment, index);
}

uint64_t profile_visits(const struct profile *profile, const struct experiment *experiment,
			uint32_t point);

/* NULL if @experiment saw no requests of @point. */
const struct latency *profile_latency(const struct profile *profile,
				      const struct experiment *experiment, uint32_t point);

#endif

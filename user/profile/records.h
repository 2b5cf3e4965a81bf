/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records of a coz.profile/v1 file, as docs/profile-format.md describes them. A record only
 * borrows what it points to, and its strings may hold any bytes.
 */
#ifndef PROFILE_RECORDS_H
#define PROFILE_RECORDS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/call_tree.h"

#define PROFILE_SCHEMA		"coz.profile/v1"
/* Every record begins with this. */
#define PROFILE_RECORD_START	"{\"schema\":\"" PROFILE_SCHEMA "\""
/* Enough digits for any speedup, and few enough that 0.35 is written as such. */
#define PROFILE_DUMP_FLAGS	(JSON_COMPACT | JSON_REAL_PRECISION(15))
#define PROFILE_END_TO_END_POINT "end-to-end"
#define PROFILE_MAX_LINE_MIB	16
#define PROFILE_MAX_LINE_BYTES	((size_t)PROFILE_MAX_LINE_MIB << 20)

/* A new object with the keys that profiles and reports give a target. */
json_t *profile_target_json(const struct target *target);

/* The reverse: @target borrows from @object. Returns NULL, or else what is wrong with a key. */
const char *profile_target_parse(const json_t *object, struct target *target);

/* The word for @kind, which is the name of the measure that it goes with. */
const char *profile_path_kind_name(enum path_kind kind);

/* An executable or a shared library. */
struct profile_object {
	const char *path;
	const char *build_id;		/* hexadecimal, or NULL */
};

struct profile_startup {
	uint64_t timestamp_ns;		/* since the Unix epoch */
	const char *const *command;	/* the target's arguments, ended by NULL; may be NULL */
	const int *targets;		/* pids */
	size_t nr_targets;
	json_t *settings;		/* an object or NULL; the reader looks at "end_to_end" */
	const struct profile_object *objects;
	size_t nr_objects;
	const unsigned int *command_digest;	/* if set, @command is only the program's name */
	bool checks_rates;		/* the run will say for which points it rules a limit out */
};

struct profile_throughput {
	const char *name;
	uint64_t delta;			/* visits; a point with none gets no line */
};

/* The requests of a latency point. Its ends are also a throughput of the same name. */
struct profile_latency {
	const char *name;
	uint64_t arrivals;
	uint64_t departures;
	uint64_t outstanding;
	int64_t flight_ns;		/* requests in flight, integrated over virtual time */
	const uint32_t *histogram;	/* COZ_LATENCY_BUCKETS; NULL if requests overlap or move */
};

/* What follows the name of the point or the line, both live and in the report. */
#define PROFILE_RATE_LIMITED_TEXT \
	"is rate-limited: really slowing the program did not lower its rate."
#define PROFILE_RATE_LIMITED_REMEDY \
	"Only its throughput gains are void. Use a closed loop, saturate it, or use --latency."
#define PROFILE_SPIN_WAIT_TEXT \
	"is a spin-wait or a background loop: it runs for as long as others take."
#define PROFILE_SPIN_WAIT_REMEDY \
	"Making it faster gains nothing. Speed up what it waits for, or make it block."
#define PROFILE_UNTRUSTED_TEXT	"can't be trusted, and is not ranked"
#define PROFILE_NO_PATH_TEXT \
	"has no critical path: a counter of Coz's doesn't tell which thread visits it, so name its line with -p."

/* Findings on whether gains are true. They hold for the whole run, wherever in it they stand. */
struct profile_verdicts {
	const char *const *rate_limited;	/* points, ended by NULL; may be NULL */
	const struct target *spin_waits;
	size_t nr_spin_waits;
	const char *const *not_rate_limited;	/* like @rate_limited, which overrules it */
	const char *const *untrusted_latencies;	/* the same */
	const char *const *untrusted_reasons;	/* for each, its cause and remedy; may be NULL */
};

struct profile_experiment {
	struct target selected;
	double virtual_speedup;		/* 0 to 1 */
	int64_t duration_ns;		/* virtual; sampling error can take it below 0 */
	uint64_t selected_samples;
	uint64_t real_duration_ns;
	uint64_t start_ns;		/* from the run's startup to the window's opening */
	uint64_t selected_ns;
	uint64_t sampled_ns;
	uint64_t paused_ns;
	const struct profile_throughput *points;
	size_t nr_points;
	const struct profile_latency *latencies;
	size_t nr_latencies;
	struct profile_verdicts verdicts;	/* those reached since the last experiment */
	uint64_t deep_ns;		/* in stacks past the depth limit, and not selected */
	const struct call_tree *tree;	/* may be NULL; only what is new in it is written */
	uint64_t waited_ns;		/* in the target's waits, summed over threads */
	uint64_t throttled_ns;		/* by a quota, summed over CPUs */
	uint64_t queued_ns;		/* for a CPU that another thread had, summed over threads */
	uint64_t spinning_ns;		/* of the time sampled */
	uint64_t overhead_ns;		/* the part of the duration that watching added */
	bool in_lockstep;
	bool is_partly_seen;		/* its runtime may hide some of the target's time */
};

enum profile_loss_counter {
	PROFILE_LOSS_AVAILABLE,
	PROFILE_LOSS_UNSUPPORTED,
	PROFILE_LOSS_READ_FAILED,
};

enum profile_terminal {
	PROFILE_COMPLETE,
	PROFILE_NOT_STARTED,
	PROFILE_STOP_FAILED,
	PROFILE_DRAIN_FAILED,
};

/* The five kinds of *_record_count must add up to at most @record_count. */
struct profile_sampling {
	uint64_t record_count;
	uint64_t sample_record_count;
	uint64_t lost_record_count;
	uint64_t lost_event_count;
	uint64_t lost_samples_record_count;
	uint64_t lost_samples_count;
	uint64_t throttle_record_count;
	uint64_t unthrottle_record_count;
	enum profile_loss_counter loss_counter_status;
	uint64_t loss_counter_value;
	enum profile_terminal terminal_status;
};

/* A new record with no fields yet, and a whole `sampling` record. */
json_t *profile_record_new(const char *event);
json_t *profile_sampling_json(const struct profile_sampling *sampling);

/* Samples charged to a line over the whole run, in experiments and between them. */
struct profile_sample {
	struct target target;
	uint64_t count;
};

/* What closes a run: its runtime, sampling and sample records. */
struct profile_ending {
	uint64_t duration_ns;		/* real time since startup */
	uint64_t rested_ns;		/* the part of it in which nothing was sampled */
	const struct profile_object *objects;	/* those met after startup */
	size_t nr_objects;
	const char *const *warnings;	/* sentences for the report, ended by NULL; may be NULL */
	struct profile_verdicts verdicts;
	uint64_t stacks;
	uint64_t stacks_unreached;	/* those with no frame in scope */
	uint64_t missed_members;	/* threads that could not be followed */
	struct profile_sampling sampling;
	const struct profile_sample *samples;	/* in any order, each line at most once */
	size_t nr_samples;
	const struct call_tree *tree;	/* as for an experiment */
};

#endif

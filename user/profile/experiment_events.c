// SPDX-License-Identifier: GPL-2.0
#include "profile/experiment_events.h"

#include <coz_abi.h>
#include <math.h>

#include "profile/tree_fields.h"
#include "profile/verdict_fields.h"

static bool is_counted(const struct reader *reader, uint32_t point)
{
	for (size_t i = 0; i < reader->nr_visits; i++) {
		if (reader->visits[i].id == point)
			return true;
	}
	return false;
}

void experiment_events_finish(struct reader *reader)
{
	/* Other profilers write no throughput line for a latency point's ends. */
	for (size_t i = 0; i < reader->nr_latencies; i++) {
		struct count ends = { reader->latencies[i].point, reader->latencies[i].departures };

		if (ends.value && !is_counted(reader, ends.id))
			reader->visits[reader->nr_visits++] = ends;
	}
	profile_add_experiment(reader->profile, &reader->experiment, reader->visits,
			       reader->nr_visits);
	for (size_t i = 0; reader->nr_visits && i < reader->nr_latencies; i++)
		profile_add_latency(reader->profile, &reader->latencies[i]);
	run_verdicts_note_visits(&reader->verdicts, reader->profile, reader->visits,
				 reader->nr_visits);
	reader->nr_visits = 0;
	reader->nr_latencies = 0;
}

bool experiment_events_begin(struct reader *reader, const json_t *record)
{
	const json_t *value = json_object_get(record, "virtual_speedup");
	struct experiment *next = &reader->experiment;
	double speedup = json_number_value(value);
	uint64_t duration, overdrawn;

	experiment_events_finish(reader);
	/* Other profilers write a time below zero as an unsigned number, too large to be an integer. */
	reader->wrapped = json_real_value(json_object_get(record, "duration_ns")) >= 0x1p63;
	reader->nr_wrapped += reader->wrapped;
	if (reader->wrapped)
		return true;
	if (!json_is_number(value) || speedup < 0 || speedup > 1)
		return damaged(reader, "\"virtual_speedup\" must be a number from 0 to 1");
	if (!field_target(reader, record, "selected", &next->target) ||
	    !field_count(reader, record, "duration_ns", &duration) ||
	    !field_count(reader, record, "selected_samples", &next->selected_samples) ||
	    !field_optional_count(reader, record, "real_duration_ns", &next->real_duration_ns) ||
	    !field_optional_count(reader, record, "start_ns", &next->start_ns) ||
	    !field_optional_count(reader, record, "paused_ns", &next->paused_ns) ||
	    !field_optional_count(reader, record, "selected_ns", &next->selected_ns) ||
	    !field_optional_count(reader, record, "sampled_ns", &next->sampled_ns) ||
	    !field_optional_count(reader, record, "deep_ns", &next->deep_ns) ||
	    !field_optional_count(reader, record, "waited_ns", &next->waited_ns) ||
	    !field_optional_count(reader, record, "throttled_ns", &next->throttled_ns) ||
	    !field_optional_count(reader, record, "queued_ns", &next->queued_ns) ||
	    !field_optional_count(reader, record, "spinning_ns", &next->spinning_ns) ||
	    !field_optional_count(reader, record, "overhead_ns", &next->overhead_ns) ||
	    !field_optional_count(reader, record, "overdrawn_ns", &overdrawn))
		return false;
	next->has_pauses = json_is_integer(json_object_get(record, "paused_ns"));
	next->in_lockstep = json_is_true(json_object_get(record, "lockstep"));
	next->is_partly_seen = json_is_true(json_object_get(record, "partly_seen"));
	next->speedup = lround(speedup * PROFILE_SPEEDUP_SCALE);
	next->duration_ns = (int64_t)duration - (int64_t)overdrawn;
	return verdict_fields_read(reader, record) && tree_fields_read(reader, record);
}

bool experiment_events_throughput(struct reader *reader, const json_t *record)
{
	const char *name = field_text(reader, record, "name");
	struct count visits;

	if (!name || !field_count(reader, record, "delta", &visits.value))
		return false;
	if (!visits.value)
		return true;
	if (!field_to_point(reader, name, &visits.id))
		return false;
	if (is_counted(reader, visits.id))
		return damaged(reader, "a point is counted twice in one experiment");
	reader->visits[reader->nr_visits++] = visits;
	return true;
}

static bool read_histogram(struct reader *reader, const json_t *pairs, struct latency *latency)
{
	GArray *buckets = reader->profile->buckets;
	struct count bucket = { 0 };

	if (pairs && !json_is_array(pairs) && !json_is_null(pairs))
		return damaged(reader, "\"histogram\" must be an array");
	latency->buckets.first = buckets->len;
	for (size_t i = 0; i < json_array_size(pairs); i++, bucket.id++) {
		json_int_t floor_ns, count;

		if (json_unpack(json_array_get(pairs, i), "[II!]", &floor_ns, &count) || count < 0)
			return damaged(reader,
				       "\"histogram\" must hold pairs of a time and a count");
		while (bucket.id < COZ_LATENCY_BUCKETS &&
		       COZ_BUCKET_FLOOR_NS(bucket.id) != (uint64_t)floor_ns)
			bucket.id++;
		if (bucket.id == COZ_LATENCY_BUCKETS)
			return damaged(reader, "\"histogram\" must name buckets by their %s",
				       "starts, in ascending order");
		bucket.value = count;
		latency->timed += (double)count;
		g_array_append_val(buckets, bucket);
	}
	latency->buckets.end = buckets->len;
	return true;
}

static bool read_flight(struct reader *reader, const json_t *record, int64_t *flight_ns)
{
	const json_t *value = json_object_get(record, "flight_ns");
	uint64_t outstanding;

	if (!field_count(reader, record, "outstanding", &outstanding))
		return false;
	*flight_ns = json_integer_value(value);
	if (value)
		return json_is_integer(value) ||
		       damaged(reader, "\"flight_ns\" must be a whole number");
	profile_note(reader->profile, "%s: %s", reader->name,
		     "latency is rough: requests in flight were counted only as experiments ended.");
	return !__builtin_mul_overflow(outstanding, reader->experiment.duration_ns, flight_ns) ||
	       damaged(reader, "\"outstanding\" is too large to be true");
}

bool experiment_events_latency(struct reader *reader, const json_t *record)
{
	const char *name = field_text(reader, record, "name");
	struct latency latency = { 0 };

	if (!name || !field_count(reader, record, "departures", &latency.departures) ||
	    !read_flight(reader, record, &latency.flight_ns) ||
	    !read_histogram(reader, json_object_get(record, "histogram"), &latency) ||
	    !field_to_point(reader, name, &latency.point))
		return false;
	for (size_t i = 0; i < reader->nr_latencies; i++) {
		if (reader->latencies[i].point == latency.point)
			return damaged(reader, "a latency is given twice in one experiment");
	}
	reader->latencies[reader->nr_latencies++] = latency;
	return true;
}

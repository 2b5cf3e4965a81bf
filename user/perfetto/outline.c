// SPDX-License-Identifier: GPL-2.0
#include "perfetto/outline.h"

#include "base/clock.h"
#include "perfetto/timeline.h"

/* So that a damaged duration can't wrap the clock. */
static uint64_t after(uint64_t time, uint64_t span)
{
	return time + MIN(span, INT64_MAX - time);
}

/* Returns when it ended. Coz gives no real duration, so the virtual one stands in. */
static uint64_t write_experiment(struct timeline *timeline, const struct profile *profile,
				 const struct experiment *experiment, uint64_t time)
{
	uint64_t real_ns = experiment->real_duration_ns ?: (uint64_t)MAX(experiment->duration_ns, 1);
	struct profile_experiment record = {
		.selected = *(struct target *)profile->targets->pdata[experiment->target],
		.virtual_speedup = (double)experiment->speedup / PROFILE_SPEEDUP_SCALE,
		.duration_ns = experiment->duration_ns,
		.real_duration_ns = after(time, real_ns) - time,
		.paused_ns = experiment->paused_ns,
	};

	timeline_experiment(timeline, time, &record);
	for (uint32_t i = experiment->visits.first; i < experiment->visits.end; i++) {
		struct count visits = g_array_index(profile->visits, struct count, i);

		timeline_rate(timeline, time, profile->points->pdata[visits.id],
			      (double)visits.value * NS_PER_SECOND / (double)real_ns);
	}
	return time + record.real_duration_ns;
}

static uint64_t write_run(struct timeline *timeline, const struct profile *profile,
			  const struct run *run, uint64_t began)
{
	uint64_t time = began;

	timeline_begin_run(timeline, began, run->command);
	for (uint32_t i = run->experiments.first; i < run->experiments.end; i++) {
		const struct experiment *experiment = profile_experiment(profile, i);

		time = write_experiment(timeline, profile, experiment,
					MAX(time, after(began, experiment->start_ns)));
	}
	time = MAX(time, after(began, run->duration_ns));
	timeline_end_run(timeline, time, 0);
	return time;
}

void outline_write(const struct profile *profile, FILE *out)
{
	struct timeline *timeline = timeline_new(out);
	uint64_t time = 0;

	for (unsigned int i = 0; i < profile->runs->len; i++)
		time = write_run(timeline, profile, profile_run(profile, i), time);
	timeline_free(timeline);
}

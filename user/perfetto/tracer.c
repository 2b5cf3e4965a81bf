// SPDX-License-Identifier: GPL-2.0
#include "perfetto/tracer.h"

#include <errno.h>
#include <inttypes.h>

#include "perfetto/file.h"
#include "perfetto/pauses.h"
#include "perfetto/system_trace.h"
#include "record/diagnosis.h"

#define RATE_PERIOD_NS	(40 * NS_PER_MS)
/* A pause outlasts its experiment by up to 4 ms, and is told of as it ends. */
#define LAST_PAUSE_US	20000

struct tracer {
	struct destination file;
	FILE *out;
	struct system_trace *system;	/* NULL without one */

	/* From the start. */
	struct timeline *timeline;
	struct pauses *pauses;
	uint64_t to_boot;
	uint64_t rated_at;
	uint64_t rated_ns[COZ_MAX_POINTS];
	uint64_t rated_visits[COZ_MAX_POINTS];
};

static void warn(const struct session *session, const char *loss, const GError *error)
{
	diagnosis_notify(session, g_strdup_printf("%s, though the profile is unharmed: %s", loss,
						  error->message));
}

static void finish_system_trace(struct session *session)
{
	struct system_trace *system = g_steal_pointer(&session->tracer->system);
	g_autoptr(GError) error = NULL;

	if (system && !system_trace_finish(system, &error))
		warn(session, "the system trace is incomplete", error);
}

/* @error, if any, is why. */
static void end_tracing(struct session *session, const GError *error)
{
	struct tracer *tracer = session->tracer;

	if (error)
		warn(session, "the trace ends here", error);
	finish_system_trace(session);
	if (!tracer->timeline && tracer->file.created)
		destination_remove(&tracer->file);
	g_clear_pointer(&tracer->pauses, pauses_free);
	g_clear_pointer(&tracer->timeline, timeline_free);
	if (tracer->out) {
		fclose(tracer->out);
		tracer->file.fd = -1;
	}
	destination_close(&tracer->file);
	g_clear_pointer(&session->tracer, g_free);
}

bool tracer_open(struct session *session, GError **err)
{
	const char *path = session->settings->trace;
	g_autoptr(GError) error = NULL;
	struct destination file;
	struct tracer *tracer;

	if (!path)
		return true;
	if (!trace_file_open(&file, path, err))
		return false;
	tracer = g_new0(struct tracer, 1);
	session->tracer = tracer;
	tracer->file = file;
	tracer->out = fdopen(file.fd, "a");
	if (!tracer->out)
		return trace_file_fail(path, errno, err);
	if (session->settings->system_trace)
		tracer->system = system_trace_prepare(tracer->out, session->settings->record_command,
						      &error);
	if (error)
		warn(session, "there will be no system trace", error);
	return device_trace(session->device, err);
}

void tracer_start(struct session *session)
{
	struct tracer *tracer = session->tracer;
	g_autoptr(GError) error = NULL;

	if (!tracer)
		return;
	if (!trace_file_empty(&tracer->file, session->settings->trace, &error)) {
		end_tracing(session, error);
		return;
	}
	tracer->timeline = timeline_new(tracer->out);
	if (tracer->system)
		system_trace_start(tracer->system);
	/* In this order, so that a delay between the two can't make it negative. */
	tracer->to_boot = -clock_read(CLOCK_MONOTONIC);
	tracer->to_boot += clock_read(CLOCK_BOOTTIME);
	tracer->pauses = pauses_new(tracer->timeline, tracer->to_boot);
}

void tracer_note_startup(struct session *session, char *const *command)
{
	struct tracer *tracer = session->tracer;
	g_autofree char *words = NULL;

	if (!tracer)
		return;
	words = command ? g_strjoinv(" ", (char **)command) : NULL;
	timeline_begin_run(tracer->timeline, session->started_at + tracer->to_boot, words);
	tracer->rated_at = session->started_at;
}

/* During a rest most points are not counted, and their last rate stands. */
static void write_rates(const struct session *session, struct tracer *tracer)
{
	if (session->now - tracer->rated_at < RATE_PERIOD_NS)
		return;
	for (unsigned int i = 0; i < session->points.count; i++) {
		const struct point *point = &session->points.list[i];
		uint64_t visits = session->status.tally.visits[i];
		uint64_t span = point->counted_ns - tracer->rated_ns[i];

		if (span < RATE_PERIOD_NS)
			continue;
		timeline_rate(tracer->timeline, tracer->rated_at + tracer->to_boot, point->name,
			      (double)(visits - tracer->rated_visits[i]) * NS_PER_SECOND / (double)span);
		tracer->rated_visits[i] = visits;
		tracer->rated_ns[i] = point->counted_ns;
	}
	tracer->rated_at = session->now;
}

static bool save(const struct session *session, GError **err)
{
	FILE *out = session->tracer->out;

	errno = 0;
	return (!fflush(out) && !ferror(out)) ||
	       trace_file_fail(session->settings->trace, errno ?: EIO, err);
}

void tracer_tick(struct session *session)
{
	const struct experiments *experiments = &session->experiments;
	struct tracer *tracer = session->tracer;
	g_autoptr(GError) error = NULL;

	if (!tracer)
		return;
	device_drain_events(session->device, pauses_take, tracer->pauses);
	if (pauses_are_many(tracer->pauses))
		pauses_flush(tracer->pauses,
			     experiments->began_at + experiments->window.experiment.warmup_ns);
	write_rates(session, tracer);
	if (tracer->system && system_trace_has_ended(tracer->system))
		finish_system_trace(session);
	if (!save(session, &error))
		end_tracing(session, error);
}

void tracer_note_experiment(struct session *session, const struct profile_experiment *experiment)
{
	uint64_t opened = session->started_at + experiment->start_ns;
	struct tracer *tracer = session->tracer;

	if (!tracer)
		return;
	timeline_experiment(tracer->timeline, opened + tracer->to_boot, experiment);
	pauses_note_window(tracer->pauses, opened, opened + experiment->real_duration_ns);
}

void tracer_note_window(struct session *session, const struct coz_result *result, bool written)
{
	static const char *const names[] = {
		[WINDOW_EXPERIMENT] = "discarded", [WINDOW_CONTROL] = "calm", [WINDOW_SLOWDOWN_CHECK] = "drag",
	};
	struct tracer *tracer = session->tracer;
	uint64_t opened;

	if (!tracer)
		return;
	opened = result->opened_at + tracer->to_boot;
	if (!written && result->window != COZ_WINDOW_UNOPENED)
		timeline_check(tracer->timeline, opened, opened + result->real_ns,
			       names[session->experiments.window.kind]);
	device_drain_events(session->device, pauses_take, tracer->pauses);
	pauses_flush(tracer->pauses, UINT64_MAX);
}

void tracer_stop(struct session *session)
{
	struct tracer *tracer = session->tracer;
	struct coz_status status = session->status;

	if (!tracer)
		return;
	if (tracer->system)
		system_trace_stop(tracer->system);
	g_usleep(LAST_PAUSE_US);
	device_drain_events(session->device, pauses_take, tracer->pauses);
	pauses_flush(tracer->pauses, UINT64_MAX);
	device_status(session->device, &status, NULL);
	timeline_end_run(tracer->timeline, session->now + tracer->to_boot, status.lost_trace_events);
	if (status.lost_trace_events)
		diagnosis_notify(session,
				 g_strdup_printf("the trace lacks %" PRIu64 " wakes or pauses, which came faster than they could be written",
						 (uint64_t)status.lost_trace_events));
}

void tracer_close(struct session *session, GError **err)
{
	g_autoptr(GError) error = NULL;

	if (!session->tracer)
		return;
	finish_system_trace(session);
	if (session->tracer->out && save(session, &error) && session->tracer->timeline)
		trace_file_check(&session->tracer->file, session->settings->trace, err);
	end_tracing(session, error);
}

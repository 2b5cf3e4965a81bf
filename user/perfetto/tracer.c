// SPDX-License-Identifier: GPL-2.0
#include "perfetto/tracer.h"

#include <errno.h>
#include <unistd.h>

#include "perfetto/file.h"
#include "perfetto/pauses.h"
#include "perfetto/system_trace.h"

#define RATE_PERIOD_NS	(40 * NS_PER_MS)
/* A pause outlasts its experiment by up to 4 ms, and is told of as it ends. */
#define LAST_PAUSE_US	20000

struct tracer {
	struct tracer_options options;
	struct device *device;
	const struct messages *messages;

	bool is_open;
	struct destination file;
	FILE *out;
	int write_error;		/* the first errno of @out */
	struct system_trace *system;	/* NULL without one */

	/* From the start. */
	struct timeline *timeline;
	struct pauses *pauses;
	uint64_t to_boot;
	uint64_t started_at;
	uint64_t rated_at;
	uint64_t rated_ns[COZ_MAX_POINTS];
	uint64_t rated_visits[COZ_MAX_POINTS];
};

struct tracer *tracer_new(const struct tracer_options *options, struct device *device,
			  const struct messages *messages)
{
	struct tracer *tracer = g_new0(struct tracer, 1);

	tracer->options = *options;
	tracer->device = device;
	tracer->messages = messages;
	return tracer;
}

void tracer_free(struct tracer *tracer)
{
	g_free(tracer);
}

bool tracer_is_open(const struct tracer *tracer)
{
	return tracer->is_open;
}

static void warn(const struct tracer *tracer, const char *loss, const GError *error)
{
	messages_warn(tracer->messages, "%s, though the profile is unharmed: %s", loss,
		      error->message);
}

static void finish_system_trace(struct tracer *tracer)
{
	struct system_trace *system = g_steal_pointer(&tracer->system);
	g_autoptr(GError) error = NULL;

	if (system && !system_trace_finish(system, &error))
		warn(tracer, "the system trace is incomplete", error);
}

/* @error, if any, is why. */
static void end_tracing(struct tracer *tracer, const GError *error)
{
	if (error)
		warn(tracer, "the trace ends here", error);
	finish_system_trace(tracer);
	if (!tracer->timeline && tracer->file.created)
		destination_remove(&tracer->file);
	g_clear_pointer(&tracer->pauses, pauses_free);
	g_clear_pointer(&tracer->timeline, timeline_free);
	if (tracer->out)
		fclose(tracer->out);
	destination_close(&tracer->file);
	tracer->is_open = false;
}

/* A stream keeps no cause when it fails as it empties a full buffer, so this does. */
static ssize_t write_out(void *data, const char *bytes, size_t size)
{
	struct tracer *tracer = data;
	size_t done = 0;

	while (done < size && !tracer->write_error) {
		ssize_t count = write(tracer->file.fd, bytes + done, size - done);

		if (count > 0)
			done += (size_t)count;
		else if (!count || errno != EINTR)
			tracer->write_error = count ? errno : EIO;
	}
	return (ssize_t)done;
}

bool tracer_open(struct tracer *tracer, GError **err)
{
	const char *path = tracer->options.path;
	g_autoptr(GError) error = NULL;

	if (!path)
		return true;
	if (!trace_file_open(&tracer->file, path, err))
		return false;
	tracer->is_open = true;
	tracer->out = fopencookie(tracer, "w", (cookie_io_functions_t){ .write = write_out });
	if (!tracer->out)
		return trace_file_fail(path, errno, err);
	if (tracer->options.system_trace)
		tracer->system = system_trace_prepare(tracer->out, tracer->options.record_command,
						      &error);
	if (error)
		warn(tracer, "there will be no system trace", error);
	return device_trace(tracer->device, err);
}

void tracer_start(struct tracer *tracer)
{
	g_autoptr(GError) error = NULL;

	if (!tracer->is_open)
		return;
	if (!trace_file_empty(&tracer->file, tracer->options.path, &error)) {
		end_tracing(tracer, error);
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

void tracer_note_startup(struct tracer *tracer, uint64_t now, char *const *command)
{
	g_autofree char *words = NULL;

	if (!tracer->is_open)
		return;
	words = command ? g_strjoinv(" ", (char **)command) : NULL;
	tracer->started_at = now;
	timeline_begin_run(tracer->timeline, now + tracer->to_boot, words);
	tracer->rated_at = now;
}

/* During a rest most points are not counted, and their last rate stands. */
static void write_rates(struct tracer *tracer, uint64_t now, const struct points *points)
{
	if (now - tracer->rated_at < RATE_PERIOD_NS)
		return;
	for (unsigned int i = 0; i < points_count(points); i++) {
		const struct point *point = points_at(points, i);
		uint64_t visits = point->visits;
		uint64_t span = point->counted_ns - tracer->rated_ns[i];

		if (span < RATE_PERIOD_NS)
			continue;
		timeline_rate(tracer->timeline, tracer->rated_at + tracer->to_boot, point->name,
			      (double)(visits - tracer->rated_visits[i]) * NS_PER_SECOND / (double)span);
		tracer->rated_visits[i] = visits;
		tracer->rated_ns[i] = point->counted_ns;
	}
	tracer->rated_at = now;
}

static bool save(const struct tracer *tracer, GError **err)
{
	fflush(tracer->out);
	return !tracer->write_error || trace_file_fail(tracer->options.path, tracer->write_error, err);
}

void tracer_tick(struct tracer *tracer, uint64_t now, const struct points *points,
		 uint64_t opens_at)
{
	g_autoptr(GError) error = NULL;

	if (!tracer->is_open)
		return;
	device_drain_events(tracer->device, pauses_take, tracer->pauses);
	if (pauses_are_many(tracer->pauses))
		pauses_flush(tracer->pauses, opens_at);
	write_rates(tracer, now, points);
	if (tracer->system && system_trace_has_ended(tracer->system))
		finish_system_trace(tracer);
	if (!save(tracer, &error))
		end_tracing(tracer, error);
}

void tracer_note_experiment(struct tracer *tracer, const struct profile_experiment *experiment)
{
	uint64_t opened = tracer->started_at + experiment->start_ns;

	if (!tracer->is_open)
		return;
	timeline_experiment(tracer->timeline, opened + tracer->to_boot, experiment);
	pauses_note_window(tracer->pauses, opened, opened + experiment->real_duration_ns);
}

void tracer_note_window(struct tracer *tracer, enum window_kind kind,
			const struct coz_result *result, bool written)
{
	static const char *const names[] = {
		[WINDOW_EXPERIMENT] = "discarded",
		[WINDOW_CONTROL] = "calm",
		[WINDOW_SLOWDOWN_CHECK] = "drag",
	};
	uint64_t opened;

	if (!tracer->is_open)
		return;
	opened = result->opened_at + tracer->to_boot;
	if (!written && result->window != COZ_WINDOW_UNOPENED)
		timeline_check(tracer->timeline, opened, opened + result->real_ns, names[kind]);
	device_drain_events(tracer->device, pauses_take, tracer->pauses);
	pauses_flush(tracer->pauses, UINT64_MAX);
}

void tracer_stop(struct tracer *tracer, uint64_t now, const struct coz_status *last)
{
	struct coz_status status = *last;

	if (!tracer->is_open)
		return;
	if (tracer->system)
		system_trace_stop(tracer->system);
	g_usleep(LAST_PAUSE_US);
	device_drain_events(tracer->device, pauses_take, tracer->pauses);
	pauses_flush(tracer->pauses, UINT64_MAX);
	device_status(tracer->device, &status, NULL);
	timeline_end_run(tracer->timeline, now + tracer->to_boot, status.lost_trace_events);
	if (status.lost_trace_events)
		messages_warn(tracer->messages,
			      "the trace lacks %llu wakes or pauses, which came faster than they could be written",
			      status.lost_trace_events);
}

void tracer_close(struct tracer *tracer, GError **err)
{
	g_autoptr(GError) error = NULL;

	if (!tracer->is_open)
		return;
	finish_system_trace(tracer);
	if (tracer->out && save(tracer, &error) && tracer->timeline)
		trace_file_check(&tracer->file, tracer->options.path, err);
	end_tracing(tracer, error);
}

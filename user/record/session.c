// SPDX-License-Identifier: GPL-2.0
#include "record/session.h"

#include "record/selection.h"
#include "record/unseen.h"
#include "symbols/kernel/kernel_symbols.h"

static struct scheduler *make_scheduler(const struct session *session)
{
	const struct coz_info *info = device_info(session->device);
	const struct settings *settings = session->settings;

	return scheduler_new(&(struct scheduler_options){
		.seed = settings->seed,
		.speedups = settings->speedups,
		.nr_speedups = settings->nr_speedups,
		.has_fixed_speedup = settings->has_fixed_speedup,
		.end_to_end = settings->end_to_end,
		.until_confident = settings->until_confident,
		.no_pause = settings->no_pause,
		.max_slowdown = settings_max_slowdown(settings),
		.rests.nr_cpus = info->nr_rings,
		.rests.sample_period_ns = info->sample_period_ns,
		.rests.charges_preparation = !session->target->launch && !settings->defer,
		.arrivals_of = selection_arrivals,
		.data = session->symbolizer,
	});
}

/* The parts that come from earlier stages. */
static void make_stages(struct session *session)
{
	const struct recorder_observer *observer = &session->observer;
	const struct settings *settings = session->settings;
	const struct launch *launch = session->target->launch;
	const struct tracer_options trace = {
		.path = settings->trace,
		.system_trace = settings->system_trace,
		.record_command = settings->record_command,
	};
	struct device *device = session->device;

	session->messages = messages_new(observer->warning, observer->note, observer->data);
	session->symbolizer = symbolizer_new((const char *const *)settings->source_scope,
					     (const char *const *)settings->binary_scope);
	session->kernel = kernel_symbols_new(device);
	symbolizer_set_kernel(session->symbolizer, session->kernel);
	symbolizer_set_granularity(session->symbolizer, settings_granularity(settings));
	session->sync = object_sync_new(device, session->symbolizer, settings->debug_dirs);
	object_sync_follow_spaces(session->sync, launch);
	session->scheduler = make_scheduler(session);
	session->members = members_new(device);
	session->linger = linger_new(launch, settings->duration_ns, session->messages);
	session->points = points_new(session->messages);
	session->named = named_new(device, session->symbolizer, session->sync,
				   settings_have_domain(settings));
	session->marked = marked_new(device, session->symbolizer, session->points,
				     launch ? launch->counters : NULL);
	session->latencies = latencies_new(device, session->points, session->messages);
	session->tracer = tracer_new(&trace, device, session->messages);
}

static void make_loop(struct session *session)
{
	double max_slowdown = settings_max_slowdown(session->settings);
	struct scheduler *scheduler = session->scheduler;
	struct device *device = session->device;

	session->monitor = monitor_new(device, scheduler, session->points, max_slowdown);
	session->caveats = caveats_new(scheduler, session->points, session->messages, max_slowdown);
	session->diagnosis = diagnosis_new(session->settings, session->messages);
	session->samples = samples_new(&(struct samples_parts){
		.device = device,
		.symbolizer = session->symbolizer,
		.kernel = session->kernel,
		.sync = session->sync,
		.scheduler = scheduler,
		.points = session->points,
		.end_to_end = session->settings->end_to_end,
	});
	session->names = names_new(&(struct names_parts){
		.settings = session->settings,
		.members = session->members,
		.messages = session->messages,
		.symbolizer = session->symbolizer,
		.sync = session->sync,
		.scheduler = scheduler,
		.points = session->points,
		.named = session->named,
		.marked = session->marked,
	});
	session->files = files_new(&(struct files_parts){
		.device = device,
		.sync = session->sync,
		.samples = session->samples,
		.marked = session->marked,
		.names = session->names,
		.in_domain = settings_have_domain(session->settings),
	});
	session->experiments = experiments_new(&(struct experiments_parts){
		.device = device,
		.symbolizer = session->symbolizer,
		.spaces = object_sync_spaces(session->sync),
		.scheduler = scheduler,
		.monitor = session->monitor,
		.samples = session->samples,
		.points = session->points,
		.marked = session->marked,
		.latencies = session->latencies,
		.caveats = session->caveats,
		.tracer = session->tracer,
	});
}

struct session *session_new(struct device *device, const struct settings *settings,
			    const struct recorder_target *target,
			    const struct recorder_observer *observer)
{
	struct session *session = g_new0(struct session, 1);

	session->settings = settings;
	session->target = target;
	session->observer = *observer;
	session->device = device;
	make_stages(session);
	make_loop(session);
	return session;
}

void session_free(struct session *session)
{
	/* This comes first, so that the members run free at once. */
	device_close(session->device);
	run_header_free(session->header);
	experiments_free(session->experiments);
	files_free(session->files);
	names_free(session->names);
	samples_free(session->samples);
	diagnosis_free(session->diagnosis);
	caveats_free(session->caveats);
	monitor_free(session->monitor);
	tracer_free(session->tracer);
	latencies_free(session->latencies);
	marked_free(session->marked);
	named_free(session->named);
	points_free(session->points);
	linger_free(session->linger);
	members_free(session->members);
	scheduler_free(session->scheduler);
	object_sync_free(session->sync);
	symbolizer_free(session->symbolizer);
	kernel_symbols_free(session->kernel);
	messages_free(session->messages);
	g_free(session);
}

void session_relay_notices(struct session *session)
{
	diagnosis_relay_notices(session->diagnosis, session->sync);
	points_find_moved(session->points, session->sync);
}

bool session_follow_files(struct session *session, GError **err)
{
	return files_follow(session->files, monitor_status(session->monitor)->lost_events,
			    monitor_started_at(session->monitor), err) &&
	       unseen_check(object_sync_spaces(session->sync), session->settings, false, err);
}

bool session_begin_experiment(struct session *session, GError **err)
{
	return experiments_begin(session->experiments, names_have_code(session->names), err);
}

// SPDX-License-Identifier: GPL-2.0
#include "record/recorder.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>

#include "kernel/procfs.h"
#include "launch/linger.h"
#include "points/repeats.h"
#include "record/deferral.h"
#include "record/diagnosis.h"
#include "record/experiments.h"
#include "record/outcome.h"
#include "record/path_run.h"
#include "record/run_ending.h"
#include "record/run_header.h"
#include "record/selection.h"
#include "symbols/kernel/kernel_symbols.h"

/* Between wake-ups: while looking for something to begin, and while there is only waiting to do. */
#define ALERT_NS	(50 * NS_PER_MS)
#define DOZING_NS	(200 * NS_PER_MS)
/* Our work may take a member's CPU, so we sleep through a window of the usual length. */
#define MEASURING_NS	(500 * NS_PER_MS)

/* With only a fair share of a CPU, we could fall ever further behind a large machine's samples. */
#define KEEPING_UP_NICE	(-10)

struct session {
	const struct settings *settings;
	const struct recorder_target *target;
	struct recorder_observer observer;

	/* Each of these knows only some of those before it. */
	struct device *device;
	struct messages *messages;
	struct kernel_symbols *kernel;
	struct symbolizer *symbolizer;
	struct object_sync *sync;
	struct scheduler *scheduler;
	struct members *members;
	struct linger *linger;
	struct points *points;
	struct named *named;
	struct marked *marked;
	struct latencies *latencies;
	struct tracer *tracer;
	struct monitor *monitor;
	struct caveats *caveats;
	struct diagnosis *diagnosis;
	struct samples *samples;
	struct names *names;
	struct files *files;
	struct experiments *experiments;
	struct run_header *header;	/* NULL until the run is about to start */
	struct profile_writer *writer;

	struct path_run path_run;
	enum recorder_ending ending;
	bool members_exited;
	bool lost_profile;
};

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

static void free_session(struct session *session)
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

static void relay_notices(struct session *session)
{
	diagnosis_relay_notices(session->diagnosis, session->sync);
}

static bool follow_files(struct session *session, GError **err)
{
	return files_follow(session->files, monitor_status(session->monitor)->lost_events,
			    monitor_started_at(session->monitor), err);
}

static bool catch_up(void *data, GError **err)
{
	struct session *session = data;
	bool found;

	if (!monitor_read_lost_events(session->monitor, err))
		return false;
	found = follow_files(session, err);
	relay_notices(session);
	return found;
}

static void on_deferred(void *data)
{
	const struct session *session = data;

	if (session->observer.deferred)
		session->observer.deferred(session->observer.data);
}

static void on_early_exit(void *data)
{
	struct session *session = data;

	session->ending = RECORDER_EXITED;
}

/* Then it reads the members' files afresh. */
static bool await_start(struct session *session, int stop_fd, GError **err)
{
	const struct deferral_observer observer = { on_deferred, catch_up, on_early_exit, session };

	return deferral_await_start(session->device, session->files, stop_fd, &observer, err) &&
	       object_sync_scan(session->sync, err) && catch_up(session, err);
}

static bool write_header(struct session *session, GError **err)
{
	bool written = run_header_write(session->header, session->sync, session->writer, err);

	monitor_start_clock(session->monitor);
	tracer_note_startup(session->tracer, monitor_now(session->monitor),
			    run_header_command(session->header));
	return written;
}

/* The module has been sampling and counting while we got ready, and none of that is the run's. */
static bool start_in_mid_flight(struct session *session, GError **err)
{
	session->header =
		run_header_new(session->settings, session->members, session->target->launch);
	if (!samples_rehearse(session->samples, err))
		return false;
	tracer_start(session->tracer);
	samples_count_from(session->samples, clock_now());
	return samples_rehearse(session->samples, err) &&
	       monitor_start_counting(session->monitor, err) && write_header(session, err);
}

static bool add_members(struct session *session, GError **err)
{
	const struct settings *settings = session->settings;
	const struct domain domain = { settings->cgroup, settings->comms, settings->excludes };

	for (size_t i = 0; i < session->target->nr_pids; i++)
		if (!members_add(session->members, session->target->pids[i], err))
			return false;
	if (session->target->nr_pids)
		return true;
	/* Most of a machine's programs are idle, but the fixed code may be in any. */
	if (!settings_fix_code(settings))
		object_sync_wait_for_samples(session->sync);
	return members_set_domain(session->members, &domain, session->messages, err);
}

static bool start_attached(struct session *session, int stop_fd, GError **err)
{
	bool defer = session->settings->defer;

	return add_members(session, err) && files_listen(session->files, err) &&
	       object_sync_scan(session->sync, err) && names_search(session->names, err) &&
	       (names_may_come(session->names) || names_require(session->names, err)) &&
	       device_ready(session->device, defer, err) &&
	       (!defer || await_start(session, stop_fd, err)) && start_in_mid_flight(session, err);
}

static bool add_command(struct session *session, const struct launch *launch, GError **err)
{
	struct device *device = session->device;

	if (launch->counters &&
	    !device_share_counters(device, counters_page(launch->counters), err))
		return false;
	if (!members_add(session->members, launch->pid, err) ||
	    !files_listen(session->files, err) ||
	    !object_sync_add_program(session->sync, launch->program, err))
		return false;
	if (!launch->repeater)
		return true;
	return repeats_leave_out_repeater(device, session->sync, err) &&
	       (!session->settings->count_runs || repeats_count_runs(device, session->points, err));
}

static bool begin_experiment(struct session *session, GError **err)
{
	return experiments_begin(session->experiments, names_have_code(session->names), err);
}

static bool start_launched(struct session *session, int stop_fd, GError **err)
{
	struct launch *launch = session->target->launch;

	if (!add_command(session, launch, err) || !names_search(session->names, err) ||
	    !device_ready(session->device, session->settings->defer, err))
		return false;
	if (session->settings->defer)
		return launch_release(launch, err) && await_start(session, stop_fd, err) &&
		       start_in_mid_flight(session, err);
	session->header = run_header_new(session->settings, session->members, launch);
	tracer_start(session->tracer);
	if (!write_header(session, err) || !begin_experiment(session, err) ||
	    !launch_release(launch, err))
		return false;
	/* Until its exec, the child was running our code. */
	samples_count_from(session->samples, clock_now());
	return true;
}

static enum recorder_ending ending_of(const struct session *session)
{
	static const enum recorder_ending endings[] = {
		[SCHEDULER_GOES_ON] = RECORDER_STOPPED,
		[SCHEDULER_SETTLED] = RECORDER_SETTLED,
		[SCHEDULER_RATE_LIMITED] = RECORDER_RATE_LIMITED,
	};

	if (names_found_no_point(session->names))
		return RECORDER_NO_POINTS;
	return session->ending ?: endings[scheduler_state(session->scheduler).conclusion];
}

static bool is_kept(const struct session *session)
{
	return experiments_written(session->experiments) || session->path_run.is_kept;
}

static struct recorder_progress progress_of(const struct session *session)
{
	struct recorder_progress progress = {
		.ending = ending_of(session),
		.elapsed_ns = monitor_elapsed_ns(session->monitor),
		/* Nobody may be told to look for experiments where there are none. */
		.experiments =
			session->lost_profile ? 0 : experiments_written(session->experiments),
		.is_kept = !session->lost_profile && is_kept(session),
	};

	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		progress.visits += monitor_status(session->monitor)->tally.visits[i];
	return progress;
}

static struct symptoms symptoms_of(const struct session *session)
{
	const struct launch *launch = session->target->launch;

	return (struct symptoms){
		.elapsed_ns = monitor_elapsed_ns(session->monitor),
		.status = monitor_status(session->monitor),
		.points = session->points,
		.samples = samples_totals(session->samples),
		.plan = scheduler_state(session->scheduler),
		.runs = launch && launch->repeater ? repeater_runs(launch->repeater) : 0,
		.members_exited = session->members_exited,
		.is_launched = launch,
		.awaits_program = names_await_program(session->names),
	};
}

static bool review(struct session *session, GError **err)
{
	struct symptoms symptoms = symptoms_of(session);

	relay_notices(session);
	return diagnosis_watch(session->diagnosis, &symptoms, err) &&
	       (!session->settings->no_pause ||
		path_run_follow(&session->path_run, &symptoms, session->samples, session->writer,
				err));
}

static bool tick(struct session *session, bool window_closed, GError **err)
{
	struct monitor *monitor = session->monitor;
	struct recorder_progress progress;

	if (!follow_files(session, err) ||
	    !names_watch(session->names, monitor_elapsed_ns(monitor), err) ||
	    !monitor_read(monitor, err) || !review(session, err) ||
	    !experiments_follow(session->experiments, session->writer, window_closed, err) ||
	    !begin_experiment(session, err))
		return false;
	samples_prepare_writing(session->samples, session->writer);
	linger_watch(session->linger, monitor_now(monitor), monitor_status(monitor)->members);
	tracer_tick(session->tracer, monitor_now(monitor), session->points,
		    scheduler_state(session->scheduler).opens_at);
	progress = progress_of(session);
	if (session->observer.progress)
		session->observer.progress(&progress, session->observer.data);
	return true;
}

static uint64_t time_until(uint64_t moment)
{
	uint64_t now = clock_now();

	return moment > now ? moment - now : 0;
}

/* The module wakes us when a window closes, so most experiments cost a single wake-up. */
static int timeout_ms(const struct session *session)
{
	struct scheduler_state plan = scheduler_state(session->scheduler);
	uint64_t duration_ns = session->settings->duration_ns;
	bool running = experiments_running(session->experiments);
	bool dozing = (running || plan.waiting || session->settings->no_pause) &&
		      !names_pending(session->names) && !tracer_is_open(session->tracer);
	uint64_t dozing_ns = running ? MEASURING_NS : DOZING_NS;
	uint64_t wait_ns = MIN(dozing ? dozing_ns : ALERT_NS, plan.patience_ns);

	if (running && !session->settings->end_to_end)
		wait_ns = MIN(wait_ns, time_until(plan.deadline));
	if (duration_ns)
		wait_ns = MIN(wait_ns,
			      time_until(monitor_started_at(session->monitor) + duration_ns));
	return (int)(wait_ns / NS_PER_MS) + 1;
}

static bool follow(struct session *session, int stop_fd, GError **err)
{
	uint64_t duration_ns = session->settings->duration_ns;

	while (!ending_of(session)) {
		int timeout = timeout_ms(session);
		struct pollfd watched[] = {
			{ .fd = device_fd(session->device), .events = POLLIN | POLLPRI },
			{ .fd = stop_fd, .events = POLLIN },
			{ .fd = files_watch(session->files, &timeout), .events = POLLIN },
		};

		if (poll(watched, G_N_ELEMENTS(watched), timeout) < 0 && errno != EINTR)
			return error_set(err, ERROR_FAILED, "can't wait for the module: %s",
					 g_strerror(errno));
		/* A Ctrl-C that kills the members too has not let them finish. */
		if (watched[1].revents || watched[0].revents & POLLPRI)
			break;
		session->members_exited = watched[0].revents & POLLHUP;
		if (session->members_exited)
			session->ending = RECORDER_EXITED;
		else if (!tick(session, watched[0].revents & POLLIN, err))
			return false;
		if (!ending_of(session) && duration_ns &&
		    monitor_elapsed_ns(session->monitor) >= duration_ns)
			session->ending = RECORDER_TIMED_OUT;
	}
	return true;
}

/* Where a further error goes: only the first is reported. */
static GError **unless_set(GError **first)
{
	return *first ? NULL : first;
}

/* Saves what there is, even after the error in *@first. */
static void finish(struct session *session, GError **first)
{
	enum profile_terminal terminal = PROFILE_COMPLETE;
	struct symptoms symptoms;

	if (!monitor_read(session->monitor, unless_set(first)) ||
	    !experiments_stop(session->experiments, session->writer, session->members_exited,
			      unless_set(first)))
		terminal = PROFILE_STOP_FAILED;
	tracer_stop(session->tracer, monitor_now(session->monitor),
		    monitor_status(session->monitor));
	if (!samples_drain(session->samples, unless_set(first)))
		terminal = PROFILE_DRAIN_FAILED;
	if (!*first)
		names_require(session->names, first);
	relay_notices(session);

	symptoms = symptoms_of(session);
	if (session->settings->no_pause)
		path_run_finish(&session->path_run, session->settings, &symptoms, session->samples,
				session->writer, unless_set(first));
	if (is_kept(session)) {
		experiments_review(session->experiments);
		diagnosis_review(session->diagnosis, &symptoms);
		run_ending_write(&(struct run_ending){ &symptoms, session->sync, session->messages,
						       session->caveats, session->samples,
						       terminal },
				 session->writer, unless_set(first));
	} else if (!*first) {
		diagnosis_explain_empty(session->settings, &symptoms, first);
	}
}

static bool prepare(struct session *session, GError **err)
{
	const struct settings *settings = session->settings;

	if (!named_add(session->named, session->points, settings->points, false, err) ||
	    !named_add(session->named, session->points, settings->latencies, true, err))
		return false;
	if (settings->max_slowdown <= 0 && settings_max_slowdown(settings) > 0)
		messages_note(session->messages,
			      "slowing these processes by at most %g%%; to change that, give --max-slowdown PCT or none",
			      settings_max_slowdown(settings));
	if (!monitor_open(session->monitor, err))
		return false;
	if (!session->writer)
		session->writer = profile_writer_open(settings->output, err);
	return session->writer && tracer_open(session->tracer, err);
}

static void record(struct session *session, int stop_fd, GError **first)
{
	if (!prepare(session, first))
		return;
	if (session->target->launch ? start_launched(session, stop_fd, first) :
				      start_attached(session, stop_fd, first)) {
		/* Linux keeps a priority for each thread. One that the user chose is left alone. */
		bool is_raised = !getpriority(PRIO_PROCESS, 0) &&
				 !setpriority(PRIO_PROCESS, 0, KEEPING_UP_NICE);

		follow(session, stop_fd, first);
		finish(session, first);
		if (is_raised)
			setpriority(PRIO_PROCESS, 0, 0);
	}
	relay_notices(session);
}

/* Their faults are added to *@first, which may be set already. */
static void close_outputs(struct session *session, GError **first)
{
	GError *of_profile = NULL, *of_trace = NULL;

	session->lost_profile =
		!profile_writer_close(g_steal_pointer(&session->writer), &of_profile);
	tracer_close(session->tracer, &of_trace);
	error_join(first, of_profile);
	error_join(first, of_trace);
}

struct session *recorder_open(const struct settings *settings, const struct recorder_target *target,
			      const struct recorder_observer *observer, GError **err)
{
	struct session *session;
	struct device *device;

	for (size_t i = 0; i < target->nr_pids; i++)
		if (!procfs_check_process(target->pids[i], err))
			return NULL;
	device = device_open(err);
	if (!device)
		return NULL;
	session = g_new0(struct session, 1);
	session->settings = settings;
	session->target = target;
	session->observer = *observer;
	session->device = device;
	make_stages(session);
	make_loop(session);
	return session;
}

uint32_t recorder_id(const struct session *session)
{
	return device_info(session->device)->session;
}

bool recorder_run(struct session *session, struct profile_writer *writer, int stop_fd,
		  struct recorder_progress *outcome, GError **err)
{
	GError *first = NULL;

	session->writer = writer;
	record(session, stop_fd, &first);
	close_outputs(session, &first);
	*outcome = progress_of(session);
	if (!first)
		return true;
	g_propagate_error(err, first);
	return false;
}

void recorder_close(struct session *session, const GError *error)
{
	struct recorder_progress made = progress_of(session);

	outcome_publish(session->device, session->settings->output, made.experiments,
			made.elapsed_ns, error);
	free_session(session);
}

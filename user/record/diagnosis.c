// SPDX-License-Identifier: GPL-2.0
#include "record/diagnosis.h"

#include <inttypes.h>

/* Unreadable samples are mentioned once they are one in this many. */
#define CUT_PARTS		10
/* And so are the samples of programs that come and go too fast for an experiment. */
#define COPIED_PARTS		4
#define PATIENCE_NS		(10 * NS_PER_SECOND)
/* In less CPU time, too few samples have fallen in probes to tell their cost. */
#define PROBE_PATIENCE_NS	(2 * NS_PER_SECOND)
#define DISTORTING_SHARE	0.05
/* Fewer samples can all miss the scope by chance, as they do while a short command starts. */
#define MIN_SAMPLES_FOR_SCOPE	100
/* Most of a machine's programs have no debug information, and a build may run any number. */
#define MAX_DOMAIN_NOTICES	4
#define MAX_NOTICES		16

#define COPIES_TEXT \
	"%s can't be sped up: new copies of it start more often than an experiment ends\n" \
	"Copy or build it once, and run that file again and again"

struct diagnosis {
	const struct settings *settings;
	struct messages *messages;

	unsigned int notices;	/* that the objects have had */
	bool warned_of_silence;
	bool warned_of_distortion;
	bool warned_of_missed;
};

struct diagnosis *diagnosis_new(const struct settings *settings, struct messages *messages)
{
	struct diagnosis *diagnosis = g_new0(struct diagnosis, 1);

	diagnosis->settings = settings;
	diagnosis->messages = messages;
	return diagnosis;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	g_free(diagnosis);
}

static unsigned int notices_withheld(const struct diagnosis *diagnosis)
{
	unsigned int most = settings_have_domain(diagnosis->settings) ? MAX_DOMAIN_NOTICES :
									MAX_NOTICES;

	return diagnosis->notices - MIN(diagnosis->notices, most);
}

void diagnosis_relay_notices(struct diagnosis *diagnosis, struct object_sync *sync)
{
	g_autoptr(GPtrArray) notices = object_sync_take_notices(sync);

	for (unsigned int i = 0; i < notices->len; i++) {
		const char *notice = notices->pdata[i];

		diagnosis->notices++;
		if (!notices_withheld(diagnosis))
			messages_warn_and_keep(diagnosis->messages, "%s", notice);
	}
}

static double elapsed_seconds(const struct symptoms *run)
{
	return (double)run->elapsed_ns / NS_PER_SECOND;
}

uint64_t diagnosis_most_visits(const struct symptoms *run)
{
	uint64_t most = 0;

	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		most = MAX(most, run->status->tally.visits[i]);
	return most;
}

static bool explain_too_few_runs(const struct settings *settings, const struct symptoms *run,
				 GError **err)
{
	const char *remedy = run->runs < settings->repeat ?
		"Check that the command succeeds. If a run takes seconds, use --end-to-end without --repeat" :
		"An experiment takes several runs: raise --repeat";

	return error_set(err, ERROR_FAILED, "no experiment finished in %.1f s and %u run%s\n%s",
			 elapsed_seconds(run), run->runs, run->runs == 1 ? "" : "s", remedy);
}

static bool explain_no_visits(const struct settings *settings, const struct symptoms *run,
			      GError **err)
{
	g_autoptr(GString) names = g_string_new(NULL);

	if (settings->count_runs && settings->no_pause)
		return error_set(err, ERROR_FAILED,
				 "no run of the command was counted in %.1f s\n"
				 "Check that it succeeds, and let it finish", elapsed_seconds(run));
	if (settings->count_runs)
		return explain_too_few_runs(settings, run, err);
	for (unsigned int i = 0; i < points_count(run->points); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       points_at(run->points, i)->name);
	return error_set(err, ERROR_FAILED,
			 "no progress point was hit in %.1f s: %s\n"
			 "Attach while the program is under load: cozctl attach -p SPEC PID\n"
			 "Or name code that runs once per unit of work: -p FUNCTION or -p FILE:LINE\n"
			 "If it is hit only seldom, give it time with: -d SECS",
			 elapsed_seconds(run), names->str);
}

/* Fails if a point is in moved text, and no other has been hit. */
static bool check_moved(const struct symptoms *run, GError **err)
{
	const struct point *moved = NULL;

	for (unsigned int i = 0; i < points_count(run->points); i++) {
		const struct point *point = points_at(run->points, i);

		if (!point->is_moved && point->visits)
			return true;
		if (point->is_moved && (!moved || (moved->is_marked && !point->is_marked)))
			moved = point;
	}
	return !moved ||
	       error_set(err, ERROR_FAILED, "progress point %s: " POINTS_MOVED_TEXT, moved->name);
}

static bool explain_no_samples(const struct settings *settings, const struct symptoms *run,
			       GError **err)
{
	bool few_samples = run->status->tally.samples < MIN_SAMPLES_FOR_SCOPE;
	bool few_visits = !settings->end_to_end && diagnosis_most_visits(run) <= PACE_MIN_VISITS;

	/* No scope would have made an experiment of so few runs. */
	if (settings->repeat > 1 && (few_samples || few_visits))
		return explain_too_few_runs(settings, run, err);
	if (few_samples)
		return error_set(err, ERROR_FAILED,
				 "the program used too little CPU in %.1f s to be sampled\n"
				 "Give it more work, or name a line with: --fixed-line FILE:LINE",
				 elapsed_seconds(run));
	return error_set(err, ERROR_FAILED,
			 "none of %llu samples fell on a line in scope\n"
			 "Widen the scope with: -b '%%' -s '%%'",
			 run->status->tally.samples);
}

static bool explain_end_to_end(const struct symptoms *run, GError **err)
{
	if (!run->members_exited)
		return error_set(err, ERROR_FAILED,
				 "--end-to-end times a whole run, but the program had not exited\n"
				 "Let it finish, or measure a part of the run with: -p FUNCTION");
	return error_set(err, ERROR_FAILED,
			 "the experiment lapsed while cozctl was stopped or starved of CPU\n"
			 "Run the same command again");
}

static bool explain_misfit(const struct settings *settings, const struct symptoms *run,
			   GError **err)
{
	return error_set(err, ERROR_FAILED,
			 "--max-slowdown %g can't be kept: it allows %.0f ms in 10 s, too little for any experiment\n"
			 "The shortest takes %.0f ms, and sampling, hooks and probes cost %.1f%% of that before any pause\n"
			 "Raise the bound, or try lower speedups or another point",
			 settings_max_slowdown(settings),
			 (double)run->plan.limit_ns / NS_PER_MS,
			 (double)run->plan.misfit_ns / NS_PER_MS,
			 100 * run->plan.overhead);
}

static bool copies_abound(const struct symptoms *run)
{
	return run->plan.copied_samples * COPIED_PARTS > run->samples.in_scope;
}

bool diagnosis_explain_empty(const struct settings *settings, const struct symptoms *run,
			     GError **err)
{
	if (run->plan.misfit_ns)
		return explain_misfit(settings, run, err);
	if (!settings->end_to_end && !check_moved(run, err))
		return false;
	if (!settings->end_to_end && !diagnosis_most_visits(run))
		return explain_no_visits(settings, run, err);
	if (settings->no_pause)
		return explain_end_to_end(run, err);
	if (!settings_fix_code(settings) && !run->samples.in_scope)
		return explain_no_samples(settings, run, err);
	if (copies_abound(run))
		return error_set(err, ERROR_FAILED, COPIES_TEXT, run->plan.copied_path);
	if (run->plan.waiting)
		return error_set(err, ERROR_FAILED,
				 "no experiment finished in %.1f s, since --max-slowdown %g spaces them out\n"
				 "Profile for longer (-d SECS), or raise the bound",
				 elapsed_seconds(run), settings_max_slowdown(settings));
	if (settings->repeat > 1)
		return explain_too_few_runs(settings, run, err);
	if (settings->end_to_end && run->plan.begun)
		return explain_end_to_end(run, err);
	if (settings->end_to_end && settings_fix_code(settings))
		return error_set(err, ERROR_FAILED,
				 "the run was over before cozctl had read the program with the code that was named\n"
				 "Give it more work, or run that program itself, with no script around it");
	if (settings->end_to_end)
		return error_set(err, ERROR_FAILED,
				 "the run was over before a line could be chosen\n"
				 "Give it more work, or name a line with: --fixed-line FILE:LINE");
	return error_set(err, ERROR_FAILED,
			 "no experiment finished in %.1f s, with %" PRIu64 " visits in all\n"
			 "Profile for longer (-d SECS), name a busier point (-p SPEC), or time whole runs (--end-to-end)",
			 elapsed_seconds(run), diagnosis_most_visits(run));
}

static void list_unvisited(struct messages *messages, const struct points *points, bool final)
{
	for (unsigned int i = 0; i < points_count(points); i++) {
		const struct point *point = points_at(points, i);

		/* A program may well mark work that it isn't doing today. */
		if (point->visits || point->is_marked || point->is_moved)
			continue;
		if (final)
			messages_warn_and_keep(messages, "progress point %s was never hit",
					       point->name);
		else
			messages_warn(messages, "progress point %s is not hit yet", point->name);
	}
}

static void watch_distortion(struct diagnosis *diagnosis, const struct symptoms *run)
{
	const struct coz_tally *now = &run->status->tally;
	const struct coz_tally *then = points_tally_at_probing(run->points);
	uint64_t sampled_ns = now->sampled_ns - then->sampled_ns;
	double share = (double)(now->probe_ns - then->probe_ns) / (double)MAX(sampled_ns, 1);

	if (diagnosis->warned_of_distortion || sampled_ns < PROBE_PATIENCE_NS ||
	    share < DISTORTING_SHARE)
		return;
	diagnosis->warned_of_distortion = true;
	messages_warn_and_keep(diagnosis->messages,
			       "probes fire so often that they take %.0f%% of the program's CPU time, and dilute every gain. %s",
			       100 * share,
			       "Find a point that is visited less often with: cozctl points PID");
}

static void watch_missed(struct diagnosis *diagnosis, const struct symptoms *run)
{
	if (diagnosis->warned_of_missed || !run->status->missed_members)
		return;
	diagnosis->warned_of_missed = true;
	messages_warn(diagnosis->messages,
		      "some threads can't be followed: they are in another session, or memory is short\n"
		      "See the sessions with: cozctl status");
}

bool diagnosis_watch(struct diagnosis *diagnosis, const struct symptoms *run, GError **err)
{
	const struct settings *settings = diagnosis->settings;
	/* A point may be visited only once in minutes, so a run that ends by itself waits for it. */
	bool may_wait_for_visits = settings->duration_ns || run->is_launched ||
				   settings_have_domain(settings) || run->awaits_program ||
				   run->is_starting;
	g_autoptr(GError) reason = NULL;

	watch_distortion(diagnosis, run);
	watch_missed(diagnosis, run);
	if (run->plan.never_fits)
		return explain_misfit(settings, run, err);
	if (run->plan.awake_ns < PATIENCE_NS)
		return true;
	if (!settings->end_to_end && !diagnosis_most_visits(run) && !may_wait_for_visits)
		return check_moved(run, err) && explain_no_visits(settings, run, err);
	if (diagnosis->warned_of_silence)
		return true;
	diagnosis->warned_of_silence = true;
	list_unvisited(diagnosis->messages, run->points, false);
	if (!settings_fix_code(settings) && !run->samples.in_scope) {
		explain_no_samples(settings, run, &reason);
		messages_warn(diagnosis->messages, "%s", reason->message);
	}
	return true;
}

static void list_counters(struct messages *messages, const struct points *points)
{
	for (unsigned int i = 0; i < points_count(points); i++)
		if (points_at(points, i)->has_counters)
			messages_warn(messages, "progress point %s %s", points_at(points, i)->name,
				      PROFILE_NO_PATH_TEXT);
}

void diagnosis_review(struct diagnosis *diagnosis, const struct symptoms *run)
{
	struct messages *messages = diagnosis->messages;

	list_unvisited(messages, run->points, true);
	if (diagnosis->settings->no_pause)
		list_counters(messages, run->points);
	if (notices_withheld(diagnosis))
		messages_warn_and_keep(messages,
				       "%u more notices on other files are not shown. To see a program's, add: %s",
				       notices_withheld(diagnosis),
				       settings_have_domain(diagnosis->settings) ?
				       "--comm NAME" : "--binary-scope PATH");
	if (run->samples.unnamed)
		messages_warn_and_keep(messages,
				       "%" PRIu64 " samples are in no ranking: their programs were gone before cozctl could read them",
				       run->samples.unnamed);
	if (run->samples.trimmed)
		messages_warn_and_keep(messages,
				       "%" PRIu64 " stacks lack their inner frames: too many different ones came between two experiments",
				       run->samples.trimmed);
	if (copies_abound(run))
		messages_warn_and_keep(messages, COPIES_TEXT, run->plan.copied_path);
	if (run->status->missed_members)
		messages_warn_and_keep(messages,
				       "%llu threads could not be followed, and were never paused",
				       run->status->missed_members);
	if (run->samples.cut * CUT_PARTS > run->samples.read)
		messages_warn_and_keep(messages,
				       "%" PRIu64 " of %" PRIu64 " samples could not be read, because the program was changing its mappings. Their time was taken to be like the rest",
				       run->samples.cut, run->samples.read);
}

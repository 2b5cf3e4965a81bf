// SPDX-License-Identifier: GPL-2.0
#include "record/diagnosis.h"

#include <inttypes.h>

#include "kernel/refusal.h"
#include "record/runs.h"

/* Unreadable samples are mentioned once they are one in this many. */
#define CUT_PARTS		10
/* And so are the samples of programs that come and go too fast for an experiment. */
#define HELD_BACK_PARTS		4
#define PATIENCE_NS		(10 * NS_PER_SECOND)
/* Before this, too few samples have fallen in probes to tell their cost. */
#define PROBE_PATIENCE_NS	NS_PER_SECOND
/* By then a cost that came only once has left the budget. */
#define MISFIT_PATIENCE_NS	(BUDGET_SPAN_NS + 2 * NS_PER_SECOND)
#define DISTORTING_SHARE	0.05
/* Fewer samples can all miss the scope by chance, as they do while a short command starts. */
#define MIN_SAMPLES_FOR_SCOPE	100
/* Most of a machine's programs have no debug information, and a build may run any number. */
#define MAX_DOMAIN_NOTICES	4
#define MAX_NOTICES		16

void diagnosis_notify(const struct session *session, char *text)
{
	if (session->observer.warning)
		session->observer.warning(text, session->observer.data);
	g_free(text);
}

void diagnosis_warn(struct session *session, char *text)
{
	g_ptr_array_add(session->warnings, g_strdup(text));
	diagnosis_notify(session, text);
}

static unsigned int notices_withheld(const struct session *session)
{
	unsigned int most = settings_have_domain(session->settings) ? MAX_DOMAIN_NOTICES :
								      MAX_NOTICES;

	return session->notices - MIN(session->notices, most);
}

void diagnosis_relay_notices(struct session *session)
{
	g_autoptr(GPtrArray) notices = object_sync_take_notices(session->sync);

	for (unsigned int i = 0; i < notices->len; i++) {
		session->notices++;
		if (!notices_withheld(session))
			diagnosis_warn(session, g_steal_pointer(&notices->pdata[i]));
	}
}

static double elapsed_seconds(const struct session *session)
{
	return (double)session_elapsed(session) / NS_PER_SECOND;
}

static uint64_t most_visits(const struct session *session)
{
	uint64_t most = 0;

	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		most = MAX(most, session->status.tally.visits[i]);
	return most;
}

static bool explain_no_visits(const struct session *session, GError **err)
{
	g_autoptr(GString) names = g_string_new(NULL);

	if (session->settings->count_runs)
		return runs_explain_too_few(session, err);
	for (unsigned int i = 0; i < session->points.count; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", session->points.list[i].name);
	return error_set(err, ERROR_FAILED,
			 "no progress point was hit in %.1f s: %s\n"
			 "Attach while the program is under load: cozctl attach -p SPEC PID\n"
			 "Or name code that runs once per unit of work: -p FUNCTION or -p FILE:LINE",
			 elapsed_seconds(session), names->str);
}

static bool explain_no_samples(const struct session *session, GError **err)
{
	const struct settings *settings = session->settings;
	bool few_samples = session->status.tally.samples < MIN_SAMPLES_FOR_SCOPE;
	bool few_visits = !settings->end_to_end && most_visits(session) <= PACE_MIN_VISITS;

	/* No scope would have made an experiment of so few runs. */
	if (settings->repeat > 1 && (few_samples || few_visits))
		return runs_explain_too_few(session, err);
	if (few_samples)
		return error_set(err, ERROR_FAILED,
				 "the program used too little CPU in %.1f s to be sampled\n"
				 "Give it more work, or name a line with: --fixed-line FILE:LINE",
				 elapsed_seconds(session));
	return error_set(err, ERROR_FAILED,
			 "none of %llu samples fell on a line in scope\n"
			 "Widen the scope with: -b '%%' -s '%%'",
			 session->status.tally.samples);
}

static bool explain_end_to_end(const struct session *session, GError **err)
{
	if (!session->targets_exited)
		return error_set(err, ERROR_FAILED,
				 "--end-to-end times a whole run, but the program had not exited\n"
				 "Let it finish, or measure a part of the run with: -p FUNCTION");
	return error_set(err, ERROR_FAILED,
			 "the experiment lapsed while cozctl was stopped or starved of CPU\n"
			 "Run the same command again");
}

static bool explain_misfit(const struct session *session, GError **err)
{
	return error_set(err, ERROR_FAILED,
			 "--max-slowdown %g can't be kept: it allows %.0f ms in 10 s, too little for any experiment\n"
			 "The shortest takes %.0f ms, and sampling, hooks and probes cost %.1f%% of that before any pause\n"
			 "Raise the bound, or try lower speedups or another point",
			 settings_max_slowdown(session->settings),
			 (double)session->budget.limit_ns / NS_PER_MS,
			 (double)session->agenda.misfit_ns / NS_PER_MS,
			 100 * session->budget.overhead);
}

static bool copies_abound(const struct session *session)
{
	return session->copies.held_back * HELD_BACK_PARTS > session->samples.in_scope;
}

static char *describe_copies(const struct copies *copies)
{
	return g_strdup_printf("%s can't be sped up: new copies of it start more often than an experiment ends\n"
			       "Copy or build it once, and run that file again and again",
			       copies->path);
}

bool diagnosis_explain_empty(const struct session *session, GError **err)
{
	const struct settings *settings = session->settings;

	if (session->agenda.misfit_ns)
		return explain_misfit(session, err);
	if (!settings->end_to_end && !most_visits(session))
		return explain_no_visits(session, err);
	if (!settings_fix_code(settings) && !session->samples.in_scope)
		return explain_no_samples(session, err);
	if (copies_abound(session)) {
		g_autofree char *text = describe_copies(&session->copies);

		return error_set(err, ERROR_FAILED, "%s", text);
	}
	if (session->agenda.waiting)
		return error_set(err, ERROR_FAILED,
				 "no experiment finished in %.1f s, since --max-slowdown %g spaces them out\n"
				 "Profile for longer (-d SECS), or raise the bound",
				 elapsed_seconds(session), settings_max_slowdown(settings));
	if (settings->repeat > 1)
		return runs_explain_too_few(session, err);
	if (settings->end_to_end && session->experiments.begun)
		return explain_end_to_end(session, err);
	if (settings->end_to_end)
		return error_set(err, ERROR_FAILED,
				 "the run was over before a line could be chosen\n"
				 "Give it more work, or name a line with: --fixed-line FILE:LINE");
	return error_set(err, ERROR_FAILED,
			 "no experiment finished in %.1f s, with %" PRIu64 " visits in all\n"
			 "Profile for longer (-d SECS), name a busier point (-p SPEC), or time whole runs (--end-to-end)",
			 elapsed_seconds(session), most_visits(session));
}

static void list_unvisited(struct session *session, bool final)
{
	for (unsigned int i = 0; i < session->points.count; i++) {
		const char *name = session->points.list[i].name;

		/* A program may well mark work that it isn't doing today. */
		if (session->status.tally.visits[i] || session->points.list[i].marks)
			continue;
		if (final)
			diagnosis_warn(session,
				       g_strdup_printf("progress point %s was never hit", name));
		else
			diagnosis_notify(session,
					 g_strdup_printf("progress point %s is not hit yet", name));
	}
}

static void watch_distortion(struct session *session)
{
	const struct coz_tally *now = &session->status.tally, *then = &session->tally_at_probing;
	uint64_t sampled_ns = now->sampled_ns - then->sampled_ns;
	double share = (double)(now->probe_ns - then->probe_ns) / (double)MAX(sampled_ns, 1);

	if (session->warned_of_distortion || sampled_ns < 2 * PROBE_PATIENCE_NS ||
	    share < DISTORTING_SHARE)
		return;
	session->warned_of_distortion = true;
	diagnosis_warn(session,
		       g_strdup_printf("probes fire so often that they take %.0f%% of the program's CPU time, and dilute every gain. %s",
				       100 * share,
				       "Find a point that is visited less often with: cozctl points PID"));
}

void diagnosis_note_misfit(struct session *session, const struct coz_experiment *experiment)
{
	if (session->warned_of_misfit || session_elapsed(session) < PROBE_PATIENCE_NS)
		return;
	session->warned_of_misfit = true;
	diagnosis_warn(session,
		       g_strdup_printf("--max-slowdown %g leaves too little for a window of %.0f ms at a speedup of %u%%: such experiments are skipped. %s",
				       settings_max_slowdown(session->settings),
				       (double)(experiment->warmup_ns + experiment->length_ns) /
					       NS_PER_MS,
				       experiment->speedup * 100 / COZ_SPEEDUP_SCALE,
				       "Raise it, or try lower speedups or a busier point."));
}

/* Once there are results, a load that no longer fits may well come back. */
static bool watch_budget(const struct session *session, GError **err)
{
	const struct agenda *agenda = &session->agenda;

	if (!agenda->misfit_ns || agenda->sped_up ||
	    session->now - agenda->misfit_at < MISFIT_PATIENCE_NS)
		return true;
	return explain_misfit(session, err);
}

static void watch_missed(struct session *session)
{
	if (session->warned_of_missed || !session->status.missed_members)
		return;
	session->warned_of_missed = true;
	diagnosis_notify(session,
			 g_strdup("some threads can't be followed: they are in another session, or memory is short\n"
				  "See the sessions with: cozctl status"));
}

static bool may_wait_for_visits(const struct session *session)
{
	return settings_have_domain(session->settings) || session->names.awaits_program;
}

bool diagnosis_watch(struct session *session, GError **err)
{
	g_autoptr(GError) reason = NULL;

	diagnosis_relay_notices(session);
	watch_distortion(session);
	watch_missed(session);
	if (!watch_budget(session, err))
		return false;
	if (session->warned_of_silence || session->slowdown.awake_ns < PATIENCE_NS)
		return true;
	session->warned_of_silence = true;
	if (!session->settings->end_to_end && !most_visits(session) &&
	    !may_wait_for_visits(session))
		return explain_no_visits(session, err);
	list_unvisited(session, false);
	if (!settings_fix_code(session->settings) && !session->samples.in_scope) {
		explain_no_samples(session, &reason);
		diagnosis_notify(session, g_strdup(reason->message));
	}
	return true;
}

void diagnosis_review(struct session *session)
{
	const struct coz_status *status = &session->status;

	list_unvisited(session, true);
	if (notices_withheld(session))
		diagnosis_warn(session,
			       g_strdup_printf("%u more notices on other files are not shown. To see a program's, add: %s",
					       notices_withheld(session),
					       settings_have_domain(session->settings) ?
					       "--comm NAME" : "--binary-scope PATH"));
	if (session->samples.unnamed)
		diagnosis_warn(session,
			       g_strdup_printf("%" PRIu64 " samples are in no ranking: their programs were gone before cozctl could read them",
					       session->samples.unnamed));
	if (copies_abound(session))
		diagnosis_warn(session, describe_copies(&session->copies));
	if (status->missed_members)
		diagnosis_warn(session,
			       g_strdup_printf("%llu threads could not be followed, and were never paused",
					       status->missed_members));
	if (session->samples.cut * CUT_PARTS > session->samples.read)
		diagnosis_warn(session,
			       g_strdup_printf("%" PRIu64 " of %" PRIu64 " samples could not be read, because the program was changing its mappings. Their time was taken to be like the rest",
					       session->samples.cut, session->samples.read));
}

// SPDX-License-Identifier: GPL-2.0
#include "record/run_header.h"

#include "profile/command.h"
#include "record/samples.h"
#include "members/members.h"
#include "perfetto/tracer.h"
#include "plan/checks.h"

static bool write_startup(struct session *session, char *const *command, const unsigned int *digest,
			  GError **err)
{
	g_autoptr(GArray) objects = object_sync_describe_new(session->sync);
	struct profile_startup startup = {
		.timestamp_ns = (uint64_t)g_get_real_time() * 1000,
		.command = (const char *const *)command,
		.command_digest = digest,
		.targets = (void *)session->targets->data,
		.nr_targets = session->targets->len,
		.settings = settings_to_json(session->settings),
		.objects = (void *)objects->data,
		.nr_objects = objects->len,
	};
	bool written = profile_write_startup(session->writer, &startup, err);

	json_decref(startup.settings);
	session->started_at = session_clock();
	session->now = session->started_at;
	tracer_note_startup(session, command);
	return written;
}

bool bookends_write_startup(struct session *session, char *const *command, GError **err)
{
	g_autofree char *program = NULL;
	unsigned int digest;

	if (session->settings->record_command || !*command)
		return write_startup(session, command, NULL, err);
	program = session->target->launch ? g_strdup(*command) : targets_program(session);
	digest = command_digest((const char *const *)command);
	return write_startup(session, (char *[]){ program, NULL }, &digest, err);
}

/* The module counts losses rather than writing records of them into the rings. */
static struct profile_sampling sampling_of(const struct session *session,
					   enum profile_terminal terminal)
{
	const struct coz_status *status = &session->status;

	return (struct profile_sampling){
		.record_count = session->samples.read,
		.sample_record_count = session->samples.read,
		.lost_event_count = status->lost_events,
		.lost_samples_count = status->lost_samples,
		.loss_counter_status = PROFILE_LOSS_AVAILABLE,
		.loss_counter_value = status->lost_samples,
		.terminal_status = terminal,
	};
}

/* A new list, ended by NULL, of the session's own strings. */
static const char **list_warnings(const struct session *session)
{
	const char **list = g_new0(const char *, session->warnings->len + 1);

	for (unsigned int i = 0; i < session->warnings->len; i++)
		list[i] = session->warnings->pdata[i];
	return list;
}

bool bookends_write_ending(struct session *session, enum profile_terminal terminal, GError **err)
{
	g_autoptr(GArray) late = object_sync_describe_new(session->sync);
	g_autoptr(GArray) lines = samples_by_line(&session->samples);
	g_autofree const char **warnings = list_warnings(session);
	struct profile_ending ending = {
		.duration_ns = session_elapsed(session),
		.rested_ns = session_elapsed(session) - session->slowdown.awake_ns,
		.stacks = session->samples.in_scope + session->samples.unreached,
		.stacks_unreached = session->samples.unreached,
		.missed_members = session->status.missed_members,
		.objects = (void *)late->data,
		.nr_objects = late->len,
		.warnings = warnings,
		.verdicts = verdicts_all(&session->verdicts),
		.sampling = sampling_of(session, terminal),
		.samples = (void *)lines->data,
		.nr_samples = lines->len,
	};

	return profile_write_ending(session->writer, &ending, err) &&
	       (!session->samples.set_aside ||
		sample_file_write(session->samples.set_aside, session->writer, err));
}

// SPDX-License-Identifier: GPL-2.0
#include "record/outcome.h"

#include <inttypes.h>

#include "perfetto/tracer.h"

#define ELLIPSIS "..."

void outcome_close_outputs(struct session *session, GError **first)
{
	GError *of_profile = NULL, *of_trace = NULL;

	/* Nobody may be told to look for experiments where there are none. */
	if (!profile_writer_close(g_steal_pointer(&session->writer), &of_profile))
		session->experiments.written = 0;
	tracer_close(session, &of_trace);
	error_join(first, of_profile);
	error_join(first, of_trace);
}

/* The reader may be in another directory. */
static char *describe_output(const char *output)
{
	if (!output)
		return g_strdup("its owner");
	if (g_str_equal(output, "-"))
		return g_strdup("its standard output");
	return g_canonicalize_filename(output, NULL);
}

static char *describe_success(const struct session *session)
{
	g_autofree char *output = describe_output(session->settings->output);
	uint64_t count = session->experiments.written;

	return g_strdup_printf("wrote %" PRIu64 " experiment%s in %.1f s to %s", count,
			       count == 1 ? "" : "s",
			       (double)session_elapsed(session) / NS_PER_SECOND, output);
}

void outcome_publish(const struct session *session, const GError *error)
{
	g_autofree char *text = error ? g_strdup(error->message) : describe_success(session);
	struct coz_outcome outcome = {
		.experiments = session->experiments.written,
		.error = error ? (uint32_t)error_number(error) : 0,
	};
	size_t room = sizeof(outcome.message);

	if (g_strlcpy(outcome.message, text, room) >= room) {
		char *cut = g_utf8_find_prev_char(outcome.message,
						  outcome.message + room - strlen(ELLIPSIS));

		g_strlcpy(cut ? cut : outcome.message, ELLIPSIS, sizeof(ELLIPSIS));
	}
	/* If this fails, the profile is none the worse, and waiters get no result. */
	device_set_outcome(session->device, &outcome, NULL);
}

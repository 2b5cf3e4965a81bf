// SPDX-License-Identifier: GPL-2.0
#include "record/outcome.h"

#include <inttypes.h>

#include "base/clock.h"

#define ELLIPSIS "..."

/* The reader may be in another directory. */
static char *describe_output(const char *output)
{
	if (!output)
		return g_strdup("its owner");
	if (g_str_equal(output, "-"))
		return g_strdup("its standard output");
	return g_canonicalize_filename(output, NULL);
}

static char *describe_success(const char *output, uint64_t experiments, uint64_t elapsed_ns)
{
	g_autofree char *place = describe_output(output);

	if (!experiments)
		return g_strdup_printf("wrote the critical path in %.1f s to %s",
				       (double)elapsed_ns / NS_PER_SECOND, place);
	return g_strdup_printf("wrote %" PRIu64 " experiment%s in %.1f s to %s", experiments,
			       experiments == 1 ? "" : "s", (double)elapsed_ns / NS_PER_SECOND,
			       place);
}

void outcome_publish(struct device *device, const char *output, uint64_t experiments,
		     uint64_t elapsed_ns, const GError *error)
{
	g_autofree char *text = error ? g_strdup(error->message) :
					describe_success(output, experiments, elapsed_ns);
	struct coz_outcome outcome = {
		.experiments = experiments,
		.error = error ? (uint32_t)error_number(error) : 0,
	};
	size_t room = sizeof(outcome.message);

	if (g_strlcpy(outcome.message, text, room) >= room) {
		char *cut = g_utf8_find_prev_char(outcome.message,
						  outcome.message + room - strlen(ELLIPSIS));

		g_strlcpy(cut ? cut : outcome.message, ELLIPSIS, sizeof(ELLIPSIS));
	}
	/* If this fails, the profile is none the worse, and waiters get no result. */
	device_set_outcome(device, &outcome, NULL);
}

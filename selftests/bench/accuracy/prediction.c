// SPDX-License-Identifier: GPL-2.0
#include "prediction.h"

#include "command.h"

/* The arguments end at the first that is NULL. */
static void record(const struct subject *subject, double seconds, const char *profile,
		   const char *option, const char *value, const char *speedups)
{
	g_autofree char *pid = g_strdup_printf("%d", subject->pid);
	g_autofree char *duration = g_strdup_printf("%.2f", seconds);

	g_free(COMMAND_OUTPUT("cozctl", "attach", pid, "-p", "progress", "-d", duration,
			      "-o", profile, option, value, "--speedups", speedups));
}

json_t *prediction_report(const struct subject *subject, double seconds, const char *profile,
			  const char *flag)
{
	record(subject, seconds, profile, flag, NULL, NULL);
	return report_load(profile);
}

struct reading prediction_unguided(const struct subject *subject, double seconds,
				   const char *profile)
{
	json_auto_t *report = prediction_report(subject, seconds, profile, NULL);

	return report_read(report, subject_hot_line(subject->name), "throughput");
}

struct reading prediction_fixed(const struct subject *subject, double seconds, const char *profile)
{
	const char *line = subject_hot_line(subject->name);
	json_auto_t *report = NULL;

	record(subject, seconds, profile, "--fixed-line", line,
	       "0," G_STRINGIFY(REPORT_SPEEDUP) "," G_STRINGIFY(STEEP_SPEEDUP));
	report = report_load(profile);
	return report_read(report, line, "throughput");
}

// SPDX-License-Identifier: GPL-2.0
#include "prediction.h"

#include "command.h"
#include "raw.h"

/* With no @line, the arguments end before it. */
static void record(const struct subject *subject, double seconds, const char *profile,
		   const char *line, const char *speedups)
{
	g_autofree char *pid = g_strdup_printf("%d", subject->pid);
	g_autofree char *duration = g_strdup_printf("%.2f", seconds);

	g_free(COMMAND_OUTPUT("cozctl", "attach", pid, "-p", "progress", "-d", duration,
			      "-o", profile, line ? "--fixed-line" : NULL, line,
			      "--speedups", speedups));
}

struct reading prediction_unguided(const struct subject *subject, double seconds,
				   const char *profile)
{
	json_auto_t *report = NULL;

	record(subject, seconds, profile, NULL, NULL);
	report = report_load(profile);
	return report_read(report, subject_hot_line(subject->name), "throughput");
}

void prediction_fixed(const struct subject *subject, const struct speedups *speedups,
		      double seconds, const char *profile, struct estimate *gains)
{
	g_autoptr(GString) list = g_string_new("0");
	g_autofree char *text = NULL;

	for (unsigned int i = 0; i < speedups->count; i++)
		g_string_append_printf(list, ",%u", speedups->percent[i]);
	record(subject, seconds, profile, subject_hot_line(subject->name), list->str);
	text = COMMAND_OUTPUT("cozctl", "export", "--format", "coz", profile);
	raw_gains(text, speedups, gains);
}

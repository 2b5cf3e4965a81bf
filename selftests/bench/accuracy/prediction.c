// SPDX-License-Identifier: GPL-2.0
#include "prediction.h"

#include "command.h"

#include <err.h>
#include <jansson.h>
#include <math.h>

void prediction_record(const struct subject *subject, const struct speedups *speedups,
		       double seconds, const char *profile)
{
	g_autofree char *pid = g_strdup_printf("%d", subject->pid);
	g_autofree char *duration = g_strdup_printf("%.2f", seconds);
	g_autoptr(GString) list = g_string_new("0");

	for (unsigned int i = 0; i < speedups->count; i++)
		g_string_append_printf(list, ",%u", speedups->percent[i]);
	g_free(COMMAND_OUTPUT("cozctl", "attach", pid, "-p", "progress", "--fixed-line",
			      subject_hot_line(subject->name), "--speedups", list->str,
			      "-d", duration, "-o", profile));
}

static double number(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

static const json_t *find_speedup(const json_t *report, unsigned int speedup)
{
	const json_t *result = json_array_get(json_object_get(report, "results"), 0);
	const json_t *curve = json_object_get(result, "curve");

	for (size_t i = 0; i < json_array_size(curve); i++)
		if (fabs(100 * number(json_array_get(curve, i), "speedup") - speedup) < 0.5)
			return json_array_get(curve, i);
	return NULL;
}

void prediction_read(const char *profile, const struct speedups *speedups, struct estimate *gains)
{
	g_autofree char *text = COMMAND_OUTPUT("cozctl", "report", "--json", profile);
	json_t *report = json_loads(text, 0, NULL);

	for (unsigned int i = 0; i < speedups->count; i++) {
		const json_t *point = find_speedup(report, speedups->percent[i]);

		gains[i].value = number(point, "gain");
		gains[i].margin = (number(point, "gain_high") - number(point, "gain_low")) / 2;
	}
	json_decref(report);
}

// SPDX-License-Identifier: GPL-2.0
#include "findings.h"

#include <glib.h>
#include <math.h>

/* The lines and functions of the target's calls.c and work.c. */
#define WORKING_CODE "(^|[/:])((calls|work)\\.c:|(burn|call|work)_[a-z]+$)"

static double number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static const char *string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static double curve_gain(const json_t *curve)
{
	for (size_t i = 0; i < json_array_size(curve); i++)
		if (lround(100 * number(json_array_get(curve, i), "speedup")) == CURVE_SPEEDUP)
			return number(json_array_get(curve, i), "gain");
	return NAN;
}

static double read_curve(const json_t *results, const char *line)
{
	for (size_t i = 0; i < json_array_size(results); i++)
		if (report_is_at(json_array_get(results, i), line))
			return curve_gain(json_object_get(json_array_get(results, i), "curve"));
	return 0;
}

static const char *false_spin_wait(const json_t *spin_waits)
{
	for (size_t i = 0; i < json_array_size(spin_waits); i++) {
		const json_t *entry = json_array_get(spin_waits, i);
		g_autofree char *file = g_path_get_basename(string(entry, "file"));
		g_autofree char *name = g_strdup_printf("%s:%.0f", file, number(entry, "line"));
		const char *code = number(entry, "line") ? name : file;

		if (g_regex_match_simple(WORKING_CODE, code, 0, 0))
			return g_intern_string(code);
	}
	return NULL;
}

struct findings findings_read(const json_t *report, const char *hot_line)
{
	const json_t *point = json_array_get(json_object_get(report, "points"), 0);

	return (struct findings){
		.reading = report_read(report, hot_line, "throughput"),
		.curve = read_curve(json_object_get(report, "results"), hot_line),
		.rate_limited = number(point, "rate_limited_runs"),
		.spin_wait = false_spin_wait(json_object_get(report, "spin_waits")),
	};
}

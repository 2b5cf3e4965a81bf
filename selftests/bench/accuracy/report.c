// SPDX-License-Identifier: GPL-2.0
#include "report.h"

#include "command.h"

#include <err.h>
#include <glib.h>
#include <math.h>

json_t *report_load(const char *profile)
{
	/* Status 1 with a report means that nothing could be ranked, which is a result too. */
	g_autofree char *text = COMMAND_OUTPUT("sh", "-c", "cozctl report --json \"$0\" || [ $? = 1 ]",
					       profile);
	json_t *report = json_loads(text, 0, NULL);

	if (!report)
		errx(1, "there is no report. To see why: cozctl report %s", profile);
	return report;
}

static double number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static const char *string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

bool report_is_at(const json_t *location, const char *line)
{
	g_autofree char *place = g_strdup_printf("/%s:%.0f", string(location, "file"),
						 number(location, "line"));
	g_autofree char *suffix = g_strconcat("/", line, NULL);

	return g_str_has_suffix(place, suffix);
}

static const char *why_left_out(const json_t *report, const char *line)
{
	const json_t *spin_waits = json_object_get(report, "spin_waits");

	for (size_t i = 0; i < json_array_size(spin_waits); i++)
		if (report_is_at(json_array_get(spin_waits, i), line))
			return "left out: spin-wait";
	if (number(json_array_get(json_object_get(report, "points"), 0), "rate_limited_runs"))
		return "left out: rate-limited";
	return "left out";
}

static double steep_gain(const json_t *curve)
{
	for (size_t i = 0; i < json_array_size(curve); i++)
		if (lround(100 * number(json_array_get(curve, i), "speedup")) == STEEP_SPEEDUP)
			return number(json_array_get(curve, i), "gain");
	return NAN;
}

struct reading report_reading(const json_t *result, unsigned int rank)
{
	return (struct reading){ rank, number(result, "gain"), number(result, "gain_low"),
				 number(result, "gain_high"),
				 g_intern_string(string(result, "verdict")),
				 steep_gain(json_object_get(result, "curve")) };
}

struct reading report_read(const json_t *report, const char *line, const char *measure)
{
	const json_t *results = json_object_get(report, "results");
	unsigned int rank = 0;

	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *result = json_array_get(results, i);

		if (!g_str_equal(string(result, "measure"), measure))
			continue;
		rank++;
		if (report_is_at(result, line))
			return report_reading(result, rank);
	}
	return (struct reading){ .verdict = why_left_out(report, line) };
}

struct estimate reading_estimate(struct reading reading)
{
	return (struct estimate){ reading.gain,
				  MAX(reading.high - reading.gain, reading.gain - reading.low) };
}

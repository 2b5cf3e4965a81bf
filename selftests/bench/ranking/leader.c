// SPDX-License-Identifier: GPL-2.0
#include "leader.h"

#include "../overhead/process.h"

#include <err.h>
#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_LINE	1000

struct experiment {
	char location[1024];
	double speedup;
	double duration;
};

/* Sums over one line's experiments, with s the speedup. */
struct fit {
	unsigned int count;
	double s_visits, s_duration, s_s_visits;
};

struct tally {
	const char *source;
	double base_duration, base_visits;
	struct fit lines[MAX_LINE];
};

int leader_of_ours(const char *path, const char *source)
{
	const char *const *argv = WORDS("cozctl", "report", "--json", "--top", "1", path);
	g_autofree char *text = NULL;
	GError *error = NULL;
	const char *file;
	json_t *report;
	int line;

	/* It fails while nothing can be ranked, which is an answer too. */
	if (!g_spawn_sync(NULL, (char **)argv, NULL,
			  G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text, NULL,
			  NULL, &error))
		errx(1, "%s", error->message);
	report = json_loads(text, 0, NULL);
	if (json_unpack(report, "{s:[{s:s,s:i}]}", "results", "file", &file, "line", &line) ||
	    !g_str_has_suffix(file, source))
		line = 0;
	json_decref(report);
	return line;
}

static void add_experiment(struct tally *tally, const struct experiment *experiment, double visits)
{
	const char *source = strstr(experiment->location, tally->source);
	int line = source ? atoi(source + strlen(tally->source) + 1) : 0;
	struct fit *fit = &tally->lines[CLAMP(line, 0, MAX_LINE - 1)];
	double speedup = experiment->speedup;

	/* Coz writes a duration that went below zero as a huge one. */
	if (experiment->duration >= (double)INT64_MAX)
		return;
	if (speedup == 0) {
		tally->base_duration += experiment->duration;
		tally->base_visits += visits;
	} else if (line) {
		fit->count++;
		fit->s_visits += speedup * visits;
		fit->s_duration += speedup * experiment->duration;
		fit->s_s_visits += speedup * speedup * visits;
	}
}

static void read_coz(struct tally *tally, const char *path)
{
	struct experiment experiment = {};
	g_autofree char *record = NULL;
	FILE *file = fopen(path, "r");
	size_t size = 0;
	double visits;

	if (!file)
		err(1, "cannot read %s", path);
	while (getline(&record, &size, file) > 0 && g_str_has_suffix(record, "\n")) {
		if (sscanf(record, "experiment\tselected=%1023[^\t]\tspeedup=%lf\tduration=%lf",
			   experiment.location, &experiment.speedup, &experiment.duration) == 3)
			continue;
		if (sscanf(record, "throughput-point\tname=%*[^\t]\tdelta=%lf", &visits) == 1)
			add_experiment(tally, &experiment, visits);
	}
	fclose(file);
}

int leader_of_coz(const char *path, const char *source, unsigned int min_experiments)
{
	g_autofree struct tally *tally = g_new0(struct tally, 1);
	double base_period, steepest = -INFINITY;
	int leader = 0;

	tally->source = source;
	read_coz(tally, path);
	if (!tally->base_visits)
		return 0;
	base_period = tally->base_duration / tally->base_visits;
	for (int line = 1; line < MAX_LINE; line++) {
		const struct fit *fit = &tally->lines[line];
		double slope = (fit->s_visits - fit->s_duration / base_period) / fit->s_s_visits;

		if (fit->count >= min_experiments && slope > steepest) {
			steepest = slope;
			leader = line;
		}
	}
	return leader;
}

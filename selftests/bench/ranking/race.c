// SPDX-License-Identifier: GPL-2.0
#include "race.h"

#include "../overhead/process.h"
#include "leader.h"

#include <err.h>
#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Coz is given whichever of these thresholds does best in each run. Its viewer's default is 5. */
static const unsigned int coz_thresholds[] = { 5, 3, 2, 1 };

static char *new_profile(void)
{
	char *path = NULL;

	if (close(g_file_open_tmp("coz-ranking-XXXXXX", &path, NULL)))
		errx(1, "cannot create a file in %s; set TMPDIR", g_get_tmp_dir());
	return path;
}

/* The size of @path, as an off_t, at the end of each step. */
static GArray *watch(const char *path, double seconds)
{
	GArray *sizes = g_array_new(FALSE, FALSE, sizeof(off_t));
	int64_t start = g_get_monotonic_time();
	struct stat status;

	for (double at = RACE_STEP_SECONDS; at <= seconds; at += RACE_STEP_SECONDS) {
		double wait_us = start + at * G_USEC_PER_SEC - g_get_monotonic_time();

		g_usleep(fmax(wait_us, 0));
		if (stat(path, &status))
			status.st_size = 0;
		g_array_append_val(sizes, status.st_size);
	}
	return sizes;
}

/* Cuts the profile back step by step. A @coz_threshold of 0 means that it is ours. */
static double settled_at(const char *path, const GArray *sizes, const char *source, int best,
			 unsigned int coz_threshold)
{
	double since = INFINITY;
	off_t ranked_size = -1;

	for (unsigned int step = sizes->len; step; step--) {
		off_t size = g_array_index(sizes, off_t, step - 1);

		if (truncate(path, size))
			err(1, "cannot shorten %s", path);
		if (size != ranked_size &&
		    best != (coz_threshold ? leader_of_coz(path, source, coz_threshold) :
					     leader_of_ours(path, source)))
			break;
		ranked_size = size;
		since = step * RACE_STEP_SECONDS;
	}
	return since;
}

double race_ours(const struct course *course, int best, double seconds)
{
	g_autofree char *path = new_profile(), *pid = NULL;
	g_autofree char *limit = g_strdup_printf("%g", 2 * seconds);
	g_autoptr(GArray) sizes = NULL;
	struct process target;
	int errors;
	double since;
	GPid agent;

	process_start(&target, NULL, course->program, NULL);
	pid = g_strdup_printf("%d", target.pid);
	agent = process_spawn(WORDS("cozctl", "attach", pid, "-p", "progress", "-d", limit,
				    "-o", path), NULL, &errors);
	sizes = watch(path, seconds);
	kill(agent, SIGTERM);
	process_expect_success(agent, errors);
	process_kill(&target);

	since = settled_at(path, sizes, course->source, best, 0);
	unlink(path);
	return since;
}

double race_coz(const struct course *course, int best, double seconds)
{
	g_autofree char *path = new_profile(), *text = NULL;
	g_autoptr(GArray) sizes = NULL;
	struct process target;
	double since = INFINITY;

	process_start(&target, WORDS("coz", "run", "-o", path, "---"), course->for_coz, NULL);
	sizes = watch(path, seconds);
	process_kill(&target);
	if (!g_file_get_contents(path, &text, NULL, NULL) || !strstr(text, "throughput-point"))
		errx(1, "Coz measured nothing; see %s, or raise --coz-seconds", path);

	for (size_t i = 0; i < G_N_ELEMENTS(coz_thresholds); i++) {
		if (!g_file_set_contents(path, text, -1, NULL))
			errx(1, "cannot write %s", path);
		since = fmin(since,
			     settled_at(path, sizes, course->source, best, coz_thresholds[i]));
	}
	unlink(path);
	return since;
}

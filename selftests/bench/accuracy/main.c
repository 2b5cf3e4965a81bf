// SPDX-License-Identifier: GPL-2.0
/*
 * Compares cozctl's predictions with the truth. Both are measured in turns on one running process,
 * so that whatever drifts is the same for both. Coz must launch its target, so its turn comes
 * straight after, and lasts as long as all of cozctl's.
 */
#include "peer.h"
#include "prediction.h"
#include "settings.h"
#include "table.h"

#include <err.h>
#include <math.h>
#include <unistd.h>

/* Of profiling. Each round pays for attaching, so they are not shorter. */
#define ROUND_S		6.0
#define MIN_ROUND_S	2.0
#define ATTACH_S	0.5

/* The truth's time for each second of profiling. It is the less noisy of the two. */
#define TRUTH_SHARE	0.5

struct comparison {
	const char *name;
	struct pairs truth[MAX_SPEEDUPS];
	struct estimate ours[MAX_SPEEDUPS];
	struct estimate coz[MAX_SPEEDUPS];
	double profiled_s;
};

static bool is_tight(const struct settings *settings, const struct comparison *comparison)
{
	for (unsigned int i = 0; i < settings->speedups.count; i++) {
		struct estimate truth = pairs_gain(&comparison->truth[i]);
		struct estimate error = estimate_difference(comparison->ours[i], truth);

		if (!(100 * error.margin <= settings->margin))
			return false;
	}
	return true;
}

/* How much more profiling fits in the cap, with the truth and the time for Coz that it entails. */
static double profiling_left(const struct settings *settings, double elapsed_s, double profiled_s)
{
	double left = settings->max_seconds - elapsed_s - ATTACH_S;

	if (!settings->with_coz)
		return left / (1 + TRUTH_SHARE);
	left -= profiled_s + (settings->speedups.count + 1) * PEER_RUN_OVERHEAD_S;
	return left / (2 + TRUTH_SHARE);
}

static void run_rounds(const struct settings *settings, struct comparison *comparison,
		       const char *profile)
{
	g_autoptr(GTimer) timer = g_timer_new();
	double left = fmax(profiling_left(settings, 0, 0), MIN_ROUND_S);
	struct subject subject;

	if (!subject_start(&subject, "workload", comparison->name, NULL))
		errx(1, "%s makes no progress", comparison->name);
	do {
		double seconds = left / fmax(round(left / ROUND_S), 1);

		subject_time(&subject, &settings->speedups, seconds * TRUTH_SHARE,
			     comparison->truth);
		prediction_record(&subject, &settings->speedups, seconds, profile);
		prediction_read(profile, &settings->speedups, comparison->ours);
		comparison->profiled_s += seconds;
		left = profiling_left(settings, g_timer_elapsed(timer, NULL),
				      comparison->profiled_s);
	} while (left >= MIN_ROUND_S && !is_tight(settings, comparison));
	subject_stop(&subject);
}

/* Both profilers append, so an old file would be taken for part of this run. */
static char *new_profile(const char *folder, const char *name, const char *extension)
{
	char *path = g_strdup_printf("%s/%s.%s", folder, name, extension);

	if (!access(path, F_OK))
		errx(1, "%s exists; remove it, or --keep another folder", path);
	return path;
}

static void compare(const struct settings *settings, const char *name, const char *folder,
		    struct table *table)
{
	g_autofree char *our_profile = new_profile(folder, name, "jsonl");
	g_autofree char *coz_profile = new_profile(folder, name, "coz");
	struct comparison comparison = { .name = name };

	run_rounds(settings, &comparison, our_profile);
	if (settings->with_coz) {
		peer_record(name, &settings->speedups, comparison.profiled_s, coz_profile);
		peer_read(coz_profile, &settings->speedups, comparison.coz);
	}
	for (unsigned int i = 0; i < settings->speedups.count; i++)
		table_add(table, &(struct row){
			.workload = name,
			.fine = g_strv_contains((const char *const *)settings->fine_names, name),
			.speedup = settings->speedups.percent[i],
			.truth = pairs_gain(&comparison.truth[i]),
			.ours = comparison.ours[i],
			.coz = comparison.coz[i],
		});
	if (!settings->keep) {
		unlink(our_profile);
		unlink(coz_profile);
	}
}

int main(int argc, char **argv)
{
	struct settings settings;
	struct table table;
	char *folder;

	settings_parse(&settings, argc, argv);
	if (settings.with_coz)
		peer_require();
	folder = settings.keep ?: g_dir_make_tmp("coz-accuracy-XXXXXX", NULL);
	if (!folder || g_mkdir_with_parents(folder, 0777))
		err(1, "cannot create a folder for the profiles in %s", folder ?: "$TMPDIR");

	table_start(&table, settings.with_coz);
	for (char **name = settings.names; *name; name++)
		compare(&settings, *name, folder, &table);
	table_finish(&table);
	if (!settings.keep)
		rmdir(folder);
	g_free(folder);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
#include "peer.h"

#include "raw.h"

#include <err.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROGRAM		"workload-coz"
#define RUNTIME		"coz/usr/lib/coz-profiler/libcoz.so"
#define LIBRARIES	"coz/usr/lib/x86_64-linux-gnu"

/* Its experiments last half a second, unless visits are few. */
#define LAST_EXPERIMENT_US	1000000
#define POLL_US			50000

void peer_require(void)
{
	g_autofree char *program = subject_path(PROGRAM);
	g_autofree char *runtime = subject_path(RUNTIME);

	if (access(program, X_OK) || access(runtime, R_OK))
		errx(1, "Coz is not set up; use `make bench`, or pass --no-coz");
}

/* What `coz run --fixed-line --fixed-speedup` sets. That script takes seconds in a guest. */
static char **environment_for(const char *name, unsigned int speedup, const char *profile)
{
	g_autofree char *percent = g_strdup_printf("%u", speedup);
	g_autofree char *libraries = subject_path(LIBRARIES);
	g_autofree char *runtime = subject_path(RUNTIME);
	const char *const settings[][2] = {
		{ "LD_PRELOAD", runtime },
		{ "LD_LIBRARY_PATH", libraries },
		{ "COZ_BINARY_SCOPE", "MAIN" },
		{ "COZ_SOURCE_SCOPE", "%" },
		{ "COZ_PROGRESS_POINTS", "" },
		{ "COZ_OUTPUT", profile },
		{ "COZ_FIXED_LINE", subject_hot_line(name) },
		{ "COZ_FIXED_SPEEDUP", percent },
	};
	char **environment = g_get_environ();

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		environment = g_environ_setenv(environment, settings[i][0], settings[i][1], true);
	return environment;
}

static off_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

/* Coz writes each experiment as it ends, so waiting for that loses none of its time. */
static void finish_experiment(const char *profile)
{
	off_t size = size_of(profile);

	for (int us = 0; us < LAST_EXPERIMENT_US && size_of(profile) == size; us += POLL_US)
		g_usleep(POLL_US);
}

static void record_one(const char *name, unsigned int speedup, double seconds, const char *profile)
{
	g_auto(GStrv) environment = environment_for(name, speedup, profile);
	struct subject subject;

	if (subject_start(&subject, PROGRAM, name, environment)) {
		g_usleep(seconds * G_USEC_PER_SEC);
		finish_experiment(profile);
	} else {
		warnx("%s makes no progress under Coz at %u%%", name, speedup);
	}
	subject_stop(&subject);
}

void peer_record(const char *name, const struct speedups *speedups, double seconds,
		 const char *profile)
{
	double share = seconds / (speedups->count + 1);

	for (unsigned int i = 0; i < speedups->count; i++) {
		/* In the middle, where it is nearest in time to the rest. */
		if (i == speedups->count / 2)
			record_one(name, 0, share, profile);
		record_one(name, speedups->percent[i], share, profile);
	}
}

void peer_read(const char *profile, const struct speedups *speedups, struct estimate *gains)
{
	g_autofree char *text = NULL;

	g_file_get_contents(profile, &text, NULL, NULL);
	raw_gains(text ?: "", speedups, gains);
}

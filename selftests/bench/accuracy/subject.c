// SPDX-License-Identifier: GPL-2.0
#include "subject.h"

#include "command.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough for the iterations begun at the last speedup to end. */
#define SETTLE_US	30000
#define WINDOW_US	130000
#define STALL_US	10000000

char *subject_path(const char *name)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(self);

	return g_build_filename(folder, name, NULL);
}

static char *ask_workload(const char *option, const char *name)
{
	g_autofree char *program = subject_path("workload");

	return g_strchomp(COMMAND_OUTPUT(program, option, name));
}

static char **list_names(bool misleading_too)
{
	g_autofree char *list = ask_workload("--list", NULL);
	g_auto(GStrv) rows = g_strsplit(list, "\n", 0);
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	char name[64], class[64];

	for (char **row = rows; *row; row++)
		if (sscanf(*row, "%63s %63s", name, class) == 2 &&
		    (misleading_too || !g_str_equal(class, "misleading")))
			g_strv_builder_add(names, name);
	return g_strv_builder_end(names);
}

char **subject_choose(char **names, bool misleading_too)
{
	g_auto(GStrv) known = list_names(misleading_too);

	for (char **name = names; name && *name; name++)
		if (!g_strv_contains((const char *const *)known, *name))
			errx(2, "'%s' is not a workload of this table; those are: %s", *name,
			     g_strjoinv(", ", known));
	return names ?: g_steal_pointer(&known);
}

const char *subject_hot_line(const char *name)
{
	g_autofree char *line = ask_workload("--hot-line", name);

	return g_intern_string(line);
}

/* Sleeps in steps of @step_us until there has been a visit. Polling faster would take a CPU. */
static bool await_visit(const struct subject *subject, unsigned int step_us)
{
	struct visits before = subject->control->visits, after;

	for (unsigned int waited = 0; waited < STALL_US; waited += step_us) {
		g_usleep(step_us);
		after = subject->control->visits;
		if (after.count != before.count)
			return true;
	}
	return false;
}

static struct visits next_visits(const struct subject *subject, unsigned int step_us)
{
	if (!await_visit(subject, step_us))
		errx(1, "%s has made no progress for %d s", subject->name, STALL_US / 1000000);
	return subject->control->visits;
}

void subject_await(const struct subject *subject)
{
	next_visits(subject, SETTLE_US);
}

static void prepare_child(void *unused G_GNUC_UNUSED)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setpgid(0, 0);
}

bool subject_start(struct subject *subject, const char *program, const char *name,
		   char **environment)
{
	int fd = memfd_create("control", MFD_CLOEXEC);
	g_autofree char *control = g_strdup_printf("/proc/%d/fd/%d", getpid(), fd);
	g_autofree char *path = subject_path(program);
	char *argv[4] = { path, (char *)name, control };
	GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD;
	GError *error = NULL;
	bool running;

	/* Coz announces itself at every start. */
	if (environment)
		flags |= G_SPAWN_STDERR_TO_DEV_NULL;
	subject->name = name;
	subject->control = control_map(control);
	if (!g_spawn_async(NULL, argv, environment, flags, prepare_child, NULL, &subject->pid,
			   &error))
		errx(1, "%s", error->message);
	running = await_visit(subject, SETTLE_US);
	close(fd);
	return running;
}

void subject_stop(struct subject *subject)
{
	kill(-subject->pid, SIGKILL);
	waitpid(subject->pid, NULL, 0);
	control_unmap(subject->control);
}

/*
 * From one visit to another, as the profiler times its experiments. Rates are averaged, not
 * periods: a stall of a lab machine costs one window's visits, but can multiply its period.
 */
static double visit_rate(struct subject *subject, unsigned int speedup)
{
	struct visits first, last;

	subject->control->speedup = speedup;
	first = next_visits(subject, SETTLE_US);
	last = next_visits(subject, WINDOW_US);
	subject->control->speedup = 0;
	return (double)(last.count - first.count) / (last.last_us - first.last_us);
}

/* One baseline serves all the speedups. Every other pass runs backwards, which cancels drift. */
static void time_one_pass(struct subject *subject, const struct speedups *speedups,
			  struct pairs *pairs)
{
	unsigned int count = speedups->count;
	bool backwards = pairs->count % 2;
	double rates[MAX_SPEEDUPS + 1];

	for (unsigned int step = 0; step <= count; step++) {
		unsigned int i = backwards ? count - step : step;

		rates[i] = visit_rate(subject, i ? speedups->percent[i - 1] : 0);
	}
	/* Times are as their rates, the other way round. */
	for (unsigned int i = 0; i < count; i++)
		pairs_add(&pairs[i], rates[i + 1], rates[0]);
}

void subject_time(struct subject *subject, const struct speedups *speedups, double seconds,
		  struct pairs *pairs)
{
	double pass_us = (speedups->count + 1) * (SETTLE_US + WINDOW_US);
	int passes = MAX(seconds * G_USEC_PER_SEC / pass_us + 0.5, 1);

	while (passes--)
		time_one_pass(subject, speedups, pairs);
	g_usleep(SETTLE_US);
}

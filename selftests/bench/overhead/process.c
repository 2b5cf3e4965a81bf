// SPDX-License-Identifier: GPL-2.0
#include "process.h"

#include "../accuracy/command.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SETTLE_US	40000
#define STALL_SECONDS	60

static char *beside_us(const char *program)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(self);

	return g_build_filename(folder, program, NULL);
}

char *process_ask(const char *program, const char *option)
{
	g_autofree char *path = beside_us(program);

	return g_strchomp(COMMAND_OUTPUT(path, option));
}

static void lead_group(void *unused G_GNUC_UNUSED)
{
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

GPid process_spawn(const char *const *argv, int *output, int *errors)
{
	GError *error = NULL;
	GPid pid;

	if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, lead_group,
				      NULL, &pid, NULL, output, errors, &error))
		errx(1, "%s; scripts/bench provides what the benchmarks need", error->message);
	return pid;
}

static G_NORETURN void fail(const char *what, int errors)
{
	char text[8192] = "";

	fcntl(errors, F_SETFL, O_NONBLOCK);
	errx(1, "%s:\n%s", what,
	     read(errors, text, sizeof(text) - 1) > 0 ? text : "it gave no reason");
}

void process_expect_success(GPid pid, int errors)
{
	int status;

	if (waitpid(pid, &status, 0) < 0 || status)
		fail("a command failed", errors);
	close(errors);
}

/* Sleeps in steps of @step_us until there has been a visit. Polling faster would take a CPU. */
static struct visits next_visits(const struct process *process, unsigned int step_us)
{
	struct visits before = process->control->visits, after;

	for (double waited = 0; waited < STALL_SECONDS * G_USEC_PER_SEC; waited += step_us) {
		g_usleep(step_us);
		after = process->control->visits;
		if (after.count != before.count)
			return after;
		if (waitpid(process->pid, NULL, WNOHANG))
			fail("the program under test has exited", process->errors);
	}
	errx(1, "the program under test has made no progress for %d s", STALL_SECONDS);
}

void process_start(struct process *process, const char *const *launcher, const char *program,
		   const char *const *arguments)
{
	int fd = memfd_create("control", MFD_CLOEXEC);
	g_autofree char *control = g_strdup_printf("/proc/%d/fd/%d", getpid(), fd);
	g_autofree char *path = beside_us(program);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) argv = NULL;

	if (launcher)
		g_strv_builder_addv(builder, (const char **)launcher);
	g_strv_builder_add_many(builder, path, control, NULL);
	if (arguments)
		g_strv_builder_addv(builder, (const char **)arguments);
	argv = g_strv_builder_end(builder);

	process->control = control_map(control);
	process->pid = process_spawn((const char *const *)argv, NULL, &process->errors);
	next_visits(process, SETTLE_US);
	close(fd);
}

void process_kill(struct process *process)
{
	kill(-process->pid, SIGKILL);
	waitpid(process->pid, NULL, 0);
	close(process->errors);
	control_unmap(process->control);
}

void process_freeze(const struct process *process)
{
	kill(-process->pid, SIGSTOP);
}

void process_thaw(const struct process *process)
{
	kill(-process->pid, SIGCONT);
}

double process_us_per_visit(const struct process *process, double seconds)
{
	struct visits first = next_visits(process, SETTLE_US);
	struct visits last = next_visits(process, seconds * G_USEC_PER_SEC);

	return (double)(last.last_us - first.last_us) / (last.count - first.count);
}

// SPDX-License-Identifier: GPL-2.0
#include "service.h"

#include "../overhead/process.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SERVICE_CPU	"0"
#define BYSTANDER_CPU	"1"
#define PROGRAMS	4

static const char join_cgroup[] = "echo $$ >" SERVICE_CGROUP "/cgroup.procs && exec \"$@\"";

#define HIDDEN		"/run/service-backend"
#define HIDE_BINARY	"exec 3<\"$0\"; mount -t tmpfs none /run; install /dev/fd/3 " HIDDEN

static const char *const container[] = {
	"unshare", "--pid", "--mount", "--kill-child",
	"sh", "-ec", HIDE_BINARY "; exec " HIDDEN " \"$@\" 3<&-", NULL
};

static GPid groups[PROGRAMS];
static int nr_groups;

static void stop(void)
{
	for (int i = 0; i < nr_groups; i++)
		kill(-groups[i], SIGKILL);
	for (int i = 0; i < nr_groups; i++)
		while (waitpid(-groups[i], NULL, 0) > 0)
			;
	if (rmdir(SERVICE_CGROUP))
		warn("cannot remove " SERVICE_CGROUP);
}

static void start(const char *const *launcher, const char *program, const char *const *arguments,
		  int *output)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *path = subject_path(program);
	g_auto(GStrv) argv = NULL;

	g_strv_builder_add_many(builder, "sh", "-c", join_cgroup, "sh", NULL);
	if (launcher)
		g_strv_builder_addv(builder, (const char **)launcher);
	g_strv_builder_add(builder, path);
	g_strv_builder_addv(builder, (const char **)arguments);
	argv = g_strv_builder_end(builder);
	groups[nr_groups++] = process_spawn((const char *const *)argv, output, NULL);
}

/* Returns its port, for g_free(). */
static char *start_server(const char *const *launcher, const char *program,
			  const char *const *arguments)
{
	char port[16] = "";
	int output;

	start(launcher, program, arguments, &output);
	if (read(output, port, sizeof(port) - 1) <= 0)
		errx(1, "%s did not start", program);
	close(output);
	return g_strdup(g_strchomp(port));
}

void service_start(struct subject *subject)
{
	g_autofree char *control = g_strdup_printf("/proc/%d/fd/%d", getpid(),
						   memfd_create("control", MFD_CLOEXEC));
	g_autofree char *backend = NULL, *proxy = NULL;

	if (mkdir(SERVICE_CGROUP, 0755) && errno != EEXIST)
		err(1, "this needs root and cgroup v2, to create " SERVICE_CGROUP);
	/* The backend outlives its launcher by a moment, and the cgroup is busy until it's gone. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	atexit(stop);
	*subject = (struct subject){ .name = "the service", .control = control_map(control) };
	backend = start_server(container, "service-backend", WORDS(control, SERVICE_CPU));
	proxy = start_server(NULL, "service-proxy", WORDS(control, SERVICE_CPU, backend));
	start(NULL, "service-bystander", WORDS(control, BYSTANDER_CPU), NULL);
	start(NULL, "service-client", WORDS(control, SERVICE_CPU, proxy), NULL);
	subject_await(subject);
}

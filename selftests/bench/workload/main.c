// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
	"usage: workload NAME [CONTROL_FILE]   run until killed, calling progress()\n"
	"       workload --list                the name, class and summary of each\n"
	"       workload --hot-line [NAME]     the FILE:LINE to experiment on\n";

char **command_line;

static const struct workload *find(const char *name)
{
	for (const struct workload *workload = workloads; workload->name; workload++)
		if (!strcmp(workload->name, name))
			return workload;
	errx(2, "there is no workload '%s'; for the names, run: workload --list", name);
}

static const char *hot_line(const struct workload *workload)
{
	if (workload->run == run_libc)
		return libc_line;
	if (workload->run == run_syscall)
		return syscall_line;
	return workload->run == run_spin_wait ? spin_line : work_hot_line;
}

static void run(struct workload workload, const char *control)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot read the CPU affinity");
	if (workload.scales)
		workload.threads *= (CPU_COUNT(&cpus) + 1) / 2;
	work_init(control_map(control));
	workload.run(&workload);
}

int main(int argc, char **argv)
{
	const struct workload *workload;

	if (argc == 2 && !strcmp(argv[1], "--list")) {
		for (workload = workloads; workload->name; workload++)
			printf("%-20s %-11s %s\n", workload->name, workload->class,
			       workload->summary);
	} else if ((argc == 2 || argc == 3) && !strcmp(argv[1], "--hot-line")) {
		puts(argv[2] ? hot_line(find(argv[2])) : work_hot_line);
	} else if ((argc == 2 || argc == 3) && argv[1][0] != '-') {
		command_line = argv;
		run(*find(argv[1]), argv[2]);
	} else {
		fputs(usage, stderr);
		return 2;
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/* Runs one of the cases until it is killed. */
#include "cases.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* No more than any step takes outside its target, so a step never waits for its partner. */
#define PARTNER_US 2000

static const char usage[] =
	"usage: targets-target CASE [CONTROL_FILE]   run until killed, calling progress()\n"
	"       targets-target --target CASE         what the control file speeds up\n";

static void step_mixed(void)
{
	step_shared_callee();
	step_syscall();
}

/* A partner is a second thread, which works beside each step and then meets it at a barrier. */
enum company { ALONE, WITH_PARTNER };

static const struct program {
	const char *name;
	const char *target;
	void (*set_up)(void);
	void (*step)(void);
	enum company company;
} programs[] = {
	{ "qsort", sort_line, set_up_sort, step_sort, ALONE },
	{ "outer", "outer", NULL, step_outer, ALONE },
	{ "call-line", outer_line, NULL, step_outer, ALONE },
	{ "recursion", recursion_line, NULL, step_recursion, ALONE },
	{ "line", outer_line, NULL, step_outer, WITH_PARTNER },
	{ "function", "outer", NULL, step_outer, WITH_PARTNER },
	{ "library-function", "libsqueeze.so:squeeze", NULL, step_library_function, ALONE },
	{ "call", "store>checksum", NULL, step_shared_callee, WITH_PARTNER },
	{ "file", "file:target/codec", NULL, step_folder, WITH_PARTNER },
	{ "binary", "binary:libsqueeze.so", NULL, step_library, WITH_PARTNER },
	{ "process", "process:backend", set_up_backend, step_backend, ALONE },
	{ "kernel", "kernel", set_up_kernel, step_kernel, ALONE },
	{ "syscall", "syscall:read", set_up_kernel, step_syscall, WITH_PARTNER },
	{ "kernel-function", "kernel:vfs_read", set_up_kernel, step_kernel_function, ALONE },
	/* These are for tests, and no rows of the benchmark. */
	{ "outer-self", outer_self_line, NULL, step_outer, ALONE },
	{ "mixed", read_line, set_up_kernel, step_mixed, ALONE },
	{ "too-deep", too_deep_line, NULL, step_too_deep, ALONE },
	{}
};

static struct control *control;
static pthread_barrier_t barrier;

int64_t cold_turns(double us)
{
	return 1000 * us * control->turns_per_ns;
}

int64_t hot_turns(double us)
{
	return cold_turns(us * work_hot_share());
}

static void *partner(void *unused)
{
	for (;;) {
		work_cold(PARTNER_US);
		pthread_barrier_wait(&barrier);
	}
	return unused;
}

static void start_partner(void)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	if (pthread_create(&thread, NULL, partner, NULL))
		errx(1, "cannot start a thread; raise ulimit -u");
}

static void run(const struct program *program, const char *control_file)
{
	control = control_map(control_file);
	work_init(control);
	if (program->set_up)
		program->set_up();
	if (program->company == WITH_PARTNER)
		start_partner();
	for (;;) {
		program->step();
		if (program->company == WITH_PARTNER)
			pthread_barrier_wait(&barrier);
		work_done();
	}
}

static const struct program *find(const char *name)
{
	for (const struct program *program = programs; program->name; program++)
		if (!strcmp(program->name, name))
			return program;
	errx(2, "there is no case '%s'; for the names, run: targets --help", name);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "--target")) {
		puts(find(argv[2])->target);
	} else if ((argc == 2 || argc == 3) && argv[1][0] != '-') {
		run(find(argv[1]), argv[2]);
	} else {
		fputs(usage, stderr);
		return 2;
	}
	return 0;
}

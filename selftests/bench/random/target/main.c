// SPDX-License-Identifier: GPL-2.0
#include "../../workload/work.h"
#include "program.h"

#include <ctype.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CPUS 1024

static const char usage[] =
	"usage: random-target SEED [CONTROL_FILE]      run until killed, calling progress()\n"
	"       random-target --describe SEED [CPUS]   the program, in one line\n"
	"       random-target --hot-line               the FILE:LINE that can be sped up\n"
	"A seed's program depends on the number of CPUs that it may use.\n";

static unsigned int parse(const char *what, const char *text, unsigned int least, unsigned int most)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (!isdigit(*text) || *end || number < least || number > most)
		errx(2, "%s is '%s', and must be %u to %u", what, text, least, most);
	return number;
}

static unsigned int count_cpus(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot read the CPU affinity");
	return CPU_COUNT(&cpus);
}

int main(int argc, char **argv)
{
	struct program program;

	if (argc == 2 && !strcmp(argv[1], "--hot-line")) {
		puts(work_hot_line);
	} else if ((argc == 3 || argc == 4) && !strcmp(argv[1], "--describe")) {
		program_generate(&program, parse("SEED", argv[2], 0, UINT32_MAX),
				 argv[3] ? parse("CPUS", argv[3], 1, MAX_CPUS) : count_cpus());
		program_describe(&program);
	} else if ((argc == 2 || argc == 3) && argv[1][0] != '-') {
		program_generate(&program, parse("SEED", argv[1], 0, UINT32_MAX), count_cpus());
		work_init(control_map(argv[2]));
		program_run(&program);
	} else {
		fputs(usage, stderr);
		return 2;
	}
	return 0;
}

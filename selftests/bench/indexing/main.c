// SPDX-License-Identifier: GPL-2.0
/* What indexing a program's lines costs, beside libdw's own read of them. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/dwarf/line_index.h"

#define ROUNDS 9
#define MAX_RATIO 2
#define MAX_MEGABYTES 150

enum task { LIBDW, INDEX, NR_TASKS };

static const char *const task_names[] = { "libdw alone", "index" };

static bool read_with_libdw(const char *debug_file)
{
	Dwarf *dwarf = dwarf_begin(open(debug_file, O_RDONLY), DWARF_C_READ);
	size_t count, rows = 0;
	Dwarf_CU *cu = NULL;
	Dwarf_Lines *lines;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		if (!dwarf_getsrclines(&die, &lines, &count))
			rows += count;
	}
	return rows;
}

static struct object *open_program(const char *path, const char *const *dirs)
{
	struct object *object = object_open(open(path, O_RDONLY), path, "/", NULL);

	if (object)
		object_look_in(object, dirs);
	return object;
}

static bool perform(enum task task, char **argv)
{
	const char *const dirs[] = { argv[2], NULL };
	struct object *object;

	if (task == LIBDW)
		return read_with_libdw(argv[3]);
	object = open_program(argv[1], dirs);
	return object && object_debug_elf(object) && line_index_new(object, NULL);
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Each measure is a new process, so that its peak of memory is its own. */
static bool measure(enum task task, char **argv, double *seconds, double *megabytes)
{
	struct rusage usage;
	pid_t pid = fork();
	int status;

	if (!pid)
		_exit(!perform(task, argv));
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || status)
		return false;
	*seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
	*megabytes = (double)usage.ru_maxrss * 1024 / 1e6;
	return true;
}

static int compare(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Prints the median and the range, and returns the median. */
static double summarise(double *values, int digits, const char *unit)
{
	qsort(values, ROUNDS, sizeof(*values), compare);
	printf("  %.*f %s (%.*f to %.*f)", digits, values[ROUNDS / 2], unit, digits, values[0],
	       digits, values[ROUNDS - 1]);
	return values[ROUNDS / 2];
}

int main(int argc, char **argv)
{
	double seconds[NR_TASKS][ROUNDS], megabytes[NR_TASKS][ROUNDS], ratios[ROUNDS];
	bool met;

	if (argc != 4) {
		fputs("Usage: indexing PROGRAM DEBUG_DIR DEBUG_FILE\n", stderr);
		return 2;
	}
	for (int round = 0; round < ROUNDS; round++) {
		for (int task = 0; task < NR_TASKS; task++) {
			if (measure(task, argv, &seconds[task][round], &megabytes[task][round]))
				continue;
			fprintf(stderr, "%s: no lines were read. Check the paths.\n",
				task_names[task]);
			return 1;
		}
		ratios[round] = seconds[INDEX][round] / seconds[LIBDW][round];
	}
	printf("CPU time and peak memory: the median of %d rounds, and their range\n", ROUNDS);
	for (int task = 0; task < NR_TASKS; task++) {
		printf("%-24s", task_names[task]);
		summarise(seconds[task], 3, "s");
		summarise(megabytes[task], 1, "MB");
		putchar('\n');
	}
	printf("%-24s", "index / libdw");
	met = summarise(ratios, 2, "times") <= MAX_RATIO &&
	      megabytes[INDEX][ROUNDS - 1] <= MAX_MEGABYTES;
	printf("\nAt most %d times and %d MB: %s\n", MAX_RATIO, MAX_MEGABYTES,
	       met ? "met" : "missed");
	return !met;
}

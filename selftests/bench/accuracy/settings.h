/* SPDX-License-Identifier: GPL-2.0 */
/* The command line. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include "subject.h"

struct settings {
	struct speedups speedups;
	double margin;		/* points */
	double max_seconds;	/* per workload */
	int with_coz;
	char *keep;
	char **names;
	char **fine_names;
};

/* Exits on a bad one. */
void settings_parse(struct settings *settings, int argc, char **argv);

#endif

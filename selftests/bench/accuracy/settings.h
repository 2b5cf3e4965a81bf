/* SPDX-License-Identifier: GPL-2.0 */
/* The command line. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

struct settings {
	double seconds;		/* of each unguided run */
	int with_coz;
	int fixed_line;
	int runs;
	char *keep;
	char **names;
};

/* Exits on a bad one. */
void settings_parse(struct settings *settings, int argc, char **argv);

#endif

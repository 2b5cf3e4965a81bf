/* SPDX-License-Identifier: GPL-2.0 */
/* The options that attach and run share. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <cozctl.h>

#include "base/error.h"

struct options {
	struct cozctl_config config;	/* its pids and command are not set, nor owned */
	char *output;
};

struct usage {
	const char *operands;
	const char *summary;
	bool takes_command;	/* rather than processes; its first word ends the options */
};

/*
 * Fills @options, which are to be cleared even after a failure. Returns the operands, ended by
 * NULL, within @argv; NULL on failure. It is for the library to judge how the options go together.
 */
char **options_parse(int argc, char **argv, const struct usage *usage, struct options *options,
		     GError **err);
void options_clear(struct options *options);

/* Reads a whole number from @min to @max. The error calls it @what. */
bool options_number(const char *what, const char *text, uint64_t min, uint64_t max,
		    uint64_t *number, GError **err);

/* Likewise a time of at least @min, which may have a fraction. */
bool options_seconds(const char *what, const char *text, double min, double *seconds, GError **err);

#endif

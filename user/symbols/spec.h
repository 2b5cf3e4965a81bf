/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax of -p and --latency. No file is read here. */
#ifndef SYMBOLS_SPEC_H
#define SYMBOLS_SPEC_H

#include <glib.h>
#include <stdbool.h>

#define SPEC_USDT_PREFIX	"usdt:"
#define SPEC_SYSCALL_PREFIX	"syscall:"

struct point_spec {
	char *name;	/* the whole text, unless it began with NAME= */
	char *begin;	/* NULL but for a latency */
	char **sites;	/* the one SPEC, or the ENDs: none if @begin is a function to time */
};

enum spec_form {
	SPEC_FUNCTION,	/* [LIB:]FUNCTION */
	SPEC_OFFSET,	/* OBJECT:0xOFFSET */
	SPEC_LINE,	/* [LIB:]FILE:LINE */
	SPEC_USDT,	/* usdt:[LIB:]PROVIDER:PROBE */
	SPEC_SYSCALL,
};

/* [NAME=]SPEC, or [NAME=]BEGIN[,END...]. On ERROR_USAGE there is nothing to clear. */
bool point_spec_parse(const char *text, bool is_latency, struct point_spec *spec, GError **err);
void point_spec_clear(struct point_spec *spec);

/* ERROR_USAGE if no program could have @site. */
bool spec_check(const char *site, GError **err);
enum spec_form spec_form(const char *site);

/* What follows LIB: or OBJECT:, or else all of @site. *@lib is a new string, or NULL. */
const char *spec_split(const char *site, char **lib);

/* @site, of any form, less its LIB. Both that and *@lib, which may be NULL, are new strings. */
char *spec_without_lib(const char *site, char **lib);

/* The absolute path, as a new string, if @site names its binary by a path. Else NULL. */
char *spec_binary_path(const char *site);

/* The number for syscall:NAME, else -1. */
int spec_syscall(const char *site);

#endif

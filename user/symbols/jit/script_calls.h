/* SPDX-License-Identifier: GPL-2.0 */
/*
 * V8's dump gives only the innermost position of inlined code. The calls that led there are sought
 * in the text of the scripts, as NAME(.
 */
#ifndef SYMBOLS_JIT_SCRIPT_CALLS_H
#define SYMBOLS_JIT_SCRIPT_CALLS_H

#include "symbols/jit/jit_functions.h"

#define SCRIPT_MAX_DEPTH 6

struct script_call {
	const struct jit_function *caller;
	unsigned int line;	/* 0 if it has several such calls */
};

struct script_reader {
	/* The text of the script at @path, for g_free(); or NULL. */
	char *(*read)(const char *path, void *data);
	void *data;
};

struct script_calls;

struct script_calls *script_calls_new(struct jit_functions *functions, struct script_reader reader);
void script_calls_free(struct script_calls *calls);

/*
 * Stores the calls from @outer down to @inner, if there is just one way, and returns how many they
 * are. @scripts is a set of kept paths, in which the functions between the two may be.
 */
unsigned int script_calls_between(struct script_calls *calls, const struct jit_function *outer,
				  const struct jit_function *inner, GHashTable *scripts,
				  struct script_call chain[SCRIPT_MAX_DEPTH]);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* From a runtime's name for a piece of code to the function, however often that is compiled. */
#ifndef SYMBOLS_JIT_JIT_NAME_H
#define SYMBOLS_JIT_JIT_NAME_H

#include "symbols/runtime.h"

enum jit_tier {
	TIER_OTHER,		/* not V8's */
	TIER_V8_INTERPRETED,
	TIER_V8_BASELINE,	/* nothing is inlined, but its lines go by offsets in the bytecode */
	TIER_V8_OPTIMISED,
};

/* A line and a column, which compare as one number. */
#define JIT_POSITION(line, column) ((uint64_t)(line) << 32 | (column))

struct jit_name {
	char *label;		/* SCRIPT:NAME, where SCRIPT is a base name; or java:NAME, or jit:NAME */
	char *object;		/* the script's path, or "[java]" or "[jit]" */
	char *script;		/* as V8 spells that, or NULL */
	char *source;		/* the path that scopes are matched against, or NULL */
	uint64_t position;	/* where it begins in its script, or 0 */
	enum jit_tier tier;
	bool is_users;		/* not the runtime's, nor an installed package's */
};

void jit_name_parse(struct jit_name *name, const char *text, enum runtime runtime);
void jit_name_clear(struct jit_name *name);

/* What V8 calls a script, as a path. For g_free(). */
char *jit_script_path(const char *script);

#endif

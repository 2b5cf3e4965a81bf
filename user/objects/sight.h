/* SPDX-License-Identifier: GPL-2.0 */
/* How much of a runtime's code can be seen, and the flags that would show the rest. */
#ifndef OBJECTS_SIGHT_H
#define OBJECTS_SIGHT_H

#include "objects/jit_files.h"
#include "symbols/jit/hotspot.h"
#include "symbols/runtime.h"

enum sight_level {
	SIGHT_WHOLE,
	SIGHT_PARTIAL,
	SIGHT_NONE,
};

struct sight {
	enum sight_level level;
	char *code;	/* such as "Python code that can't be seen"; NULL if the sight is whole */
	char *remedy;
};

struct sight_facts {
	enum runtime runtime;
	const struct jit_files *files;
	const char *fault;			/* why a map or a dump is not read whole, or NULL */
	const struct hotspot_flags *jvm;	/* NULL until it has started */
	bool is_deaf;				/* a JVM that doesn't listen, and can't be told to */
	bool has_trampolines;			/* a Python that could write a map */
	bool has_interpreted_frames;		/* a Node that was given the flag for them */
};

/* Replaces what *@sight held. Zero it at first. */
void sight_judge(struct sight *sight, const struct sight_facts *facts);
void sight_clear(struct sight *sight);

#endif

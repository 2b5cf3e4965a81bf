/* SPDX-License-Identifier: GPL-2.0 */
/* What every workload is made of: CPU time on the hot line or off it, and a progress point. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include "../../burn.h"
#include "../control.h"

#define QUOTE(text)	#text
#define QUOTED(macro)	QUOTE(macro)
#define THIS_LINE	__FILE__ ":" QUOTED(__LINE__)

/* Runs @statement, and defines the string @name as its FILE:LINE, once however often inlined. */
#define NAMED_LINE(name, statement) do {						\
	asm(".ifndef " #name "; .pushsection .rodata; .globl " #name "; "		\
	    #name ": .asciz \"" THIS_LINE "\"; .popsection; .endif");			\
	statement;									\
} while (0)

/* CPU time in microseconds. */
struct cost {
	unsigned int hot_us;
	unsigned int cold_us;
};

typedef void burner(int64_t turns);

/* A macro, so that all of a burner's code belongs to the line that defines it. */
#define DEFINE_BURNER(name) \
	static __attribute__((noipa)) void burn_##name(int64_t turns) { BURN(turns); }

void work_init(struct control *control);

/* Burns @us on a line of the caller's own: burn_NAME, from DEFINE_BURNER(NAME). */
void work_burn(burner *burn, double us);

/* The part of the hot line's work that the control block's speedup leaves. */
double work_hot_share(void);

/* Burns @us on the hot line, less the control block's speedup. */
void work_hot(unsigned int us);
void work_cold(unsigned int us);
void work(struct cost cost);

/* Counts a visit, and calls progress(), which is the function to give to a profiler. */
void work_done(void);

/* The hot line as FILE:LINE. */
extern const char work_hot_line[];

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that one process has generated code for. They outlast their code. */
#ifndef SYMBOLS_JIT_JIT_FUNCTIONS_H
#define SYMBOLS_JIT_JIT_FUNCTIONS_H

#include "model/frame.h"
#include "symbols/jit/jit_name.h"
#include "symbols/scope.h"

#define JIT_MAX_FUNCTIONS (1 << 19)

struct jit_function {
	struct target target;
	const char *source;	/* or NULL */
	bool is_users;

	/* V8's: its extent in its script, as far as that is known. */
	uint64_t first;
	uint64_t last;
	bool has_exact_last;
	bool is_compiled;
};

struct jit_functions;

struct jit_functions *jit_functions_new(struct scope *scope);
void jit_functions_free(struct jit_functions *functions);

/* The one that @name stands for, which is added if it is new. NULL past the limit. */
struct jit_function *jit_functions_get(struct jit_functions *functions, const struct jit_name *name);

/* All of them, as struct jit_function. */
const GPtrArray *jit_functions_all(const struct jit_functions *functions);

/* A copy of @text that lasts as long as @functions. Equal texts give one pointer. */
const char *jit_functions_keep(struct jit_functions *functions, const char *text);

/* The kept path for the @length bytes that a jitdump has as a file's name, or NULL. */
const char *jit_functions_file(struct jit_functions *functions, const char *bytes, size_t length);

/* The innermost compiled function at @position of the kept path @script, or NULL. */
struct jit_function *jit_functions_at(struct jit_functions *functions, const char *script,
				      uint64_t position);

/* @file is kept, or NULL. */
struct frame jit_functions_frame(struct jit_functions *functions,
				 const struct jit_function *function, const char *file,
				 unsigned int line);

#endif

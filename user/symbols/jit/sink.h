/* SPDX-License-Identifier: GPL-2.0 */
/* What a runtime's files say of the code that it generates. */
#ifndef SYMBOLS_JIT_SINK_H
#define SYMBOLS_JIT_SINK_H

#include <stddef.h>
#include <stdint.h>

/* Longer names are cut, and larger code is left out. */
#define JIT_MAX_NAME	1024
#define JIT_MAX_SIZE	(1U << 30)

/* V8's lines allow for the ELF header that `perf inject` puts in front of the code. */
#define JIT_V8_LINE_BIAS 64

/* It holds from @address up to the next one's. */
struct jit_line {
	uint64_t address;
	const char *file;	/* any bytes, and then a zero */
	size_t file_length;
	uint32_t line;
	uint32_t column;
};

/* It borrows its strings. @name is valid UTF-8. */
struct jit_load {
	uint64_t address;
	uint64_t size;
	const char *name;
	const struct jit_line *lines;
	size_t nr_lines;
};

struct jit_sink {
	void (*load)(const struct jit_load *load, void *data);
	void (*move)(uint64_t from, uint64_t to, void *data);
	void *data;
};

#endif

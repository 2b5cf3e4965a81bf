/* SPDX-License-Identifier: GPL-2.0 */
/* Reads /tmp/perf-PID.map as it grows. Each line is START SIZE NAME, with hexadecimal numbers. */
#ifndef SYMBOLS_JIT_PERF_MAP_H
#define SYMBOLS_JIT_PERF_MAP_H

#include <stdbool.h>

#include "symbols/jit/sink.h"

#define PERF_MAP_MAX_BYTES (256 << 20)

/* Zero it to read a file from its start. */
struct perf_map {
	uint64_t offset;	/* of the first line that has not been seen to end */
	uint64_t size;		/* of the file, at the last read */
	bool in_long_line;
	const char *fault;	/* why the rest is not read, or NULL */
};

/* Gives @sink what is new. A last line that may be cut is given again once it is whole. */
void perf_map_read(struct perf_map *map, int fd, const struct jit_sink *sink);

#endif

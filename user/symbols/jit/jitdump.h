/* SPDX-License-Identifier: GPL-2.0 */
/* Reads jit-PID.dump as it grows. Linux's jitdump-specification.txt defines the format. */
#ifndef SYMBOLS_JIT_JITDUMP_H
#define SYMBOLS_JIT_JITDUMP_H

#include "symbols/jit/sink.h"

#define JITDUMP_MAX_RECORDS	(1 << 23)
#define JITDUMP_MAX_LINES_BYTES	(16 << 20)	/* of one record; a larger one is left out */
#define JITDUMP_MAX_ALL_LINES	(1ULL << 30)	/* in bytes too */

/* Its first @size bytes are in @fd. They go on with @tail, which its writer has yet to flush. */
struct jitdump_file {
	int fd;
	uint64_t size;
	const uint8_t *tail;
	size_t tail_size;
};

/* Zero it to read a file from its start. */
struct jitdump {
	uint64_t offset;	/* of the next record, which may be past the file's end */
	uint64_t lines_offset;	/* of a record of lines that awaits its code, or 0 */
	uint64_t lines_bytes;
	uint32_t nr_records;
	const char *fault;	/* why the rest is not read, or NULL */
};

/* Gives @sink what is new. */
void jitdump_read(struct jitdump *dump, const struct jitdump_file *file,
		  const struct jit_sink *sink);

#endif

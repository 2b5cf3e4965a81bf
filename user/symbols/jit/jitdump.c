// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/jitdump.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define MAGIC 0x4A695444

enum record_type { RECORD_LOAD, RECORD_MOVE, RECORD_LINES };

struct file_header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct record_header {
	uint32_t type, size;
	uint64_t time;
};

/* The start of a record: all that is needed of any but lines. */
struct record {
	struct record_header header;
	union {
		struct {
			uint32_t pid, tid;
			uint64_t vma, address, size, index;
			char name[JIT_MAX_NAME];
		} load;
		struct {
			uint32_t pid, tid;
			uint64_t vma, from, to, size, index;
		} move;
		struct {
			uint64_t address, count;
		} lines;
	};
};

/* Its file's name follows it. */
struct line_entry {
	uint64_t address;
	uint32_t line, column;
};

#define END_OF(member) (offsetof(struct record, member) + sizeof(((struct record *)NULL)->member))

static size_t read_some(const struct jitdump_file *file, void *to, size_t size, uint64_t offset)
{
	size_t got = offset < file->size ? MIN(size, file->size - offset) : 0, more;

	if (got && pread(file->fd, to, got, (off_t)offset) != (ssize_t)got)
		return 0;
	offset += got - file->size;
	if (got == size || offset >= file->tail_size)
		return got;
	more = MIN(size - got, file->tail_size - offset);
	memcpy((char *)to + got, file->tail + offset, more);
	return got + more;
}

static bool read_exactly(const struct jitdump_file *file, void *to, size_t size, uint64_t offset)
{
	return read_some(file, to, size, offset) == size;
}

/* Whether an entry for @load begins at @at; or, if none @is_due, only padding. */
static bool is_boundary(const char *at, const char *end, const struct jit_load *load, bool is_due)
{
	static const char zeros[sizeof(struct line_entry)];
	uint64_t address;

	if (end - at < (ptrdiff_t)sizeof(zeros))
		return !is_due && !memcmp(at, zeros, (size_t)(end - at));
	memcpy(&address, at, sizeof(address));
	return is_due && address - load->address <= load->size + JIT_V8_LINE_BIAS;
}

/* V8 may write stray memory over the start of a file's name, zeros too. So what follows ends it. */
static const char *end_of_name(const char *name, const char *end, const struct jit_load *load,
			       bool is_last, size_t usual_length)
{
	const char *zero = name + MIN(usual_length, (size_t)(end - name));

	if (usual_length && zero < end && !*zero && is_boundary(zero + 1, end, load, !is_last))
		return zero;
	for (zero = name; zero < end && zero - name < JIT_MAX_NAME; zero++) {
		if (!*zero && is_boundary(zero + 1, end, load, !is_last))
			return zero;
	}
	return NULL;
}

static bool parse_lines(const char *at, const char *end, uint64_t count, const struct jit_load *load,
			GArray *lines)
{
	struct jit_line line = { 0 };

	for (; count; count--) {
		struct line_entry entry;
		const char *name;
		size_t length;

		if (end - at <= (ptrdiff_t)sizeof(entry))
			return false;
		memcpy(&entry, at, sizeof(entry));
		name = at + sizeof(entry);
		at = end_of_name(name, end, load, count == 1, line.file_length);
		if (!at)
			return false;
		length = (size_t)(at++ - name);
		/* This byte alone stands for the name before. */
		if (!line.file || (strcmp(name, "\xff") != 0 &&
				   (length != line.file_length || memcmp(name, line.file, length) != 0))) {
			line.file = name;
			line.file_length = length;
		}
		line.address = entry.address;
		line.line = entry.line;
		line.column = entry.column;
		g_array_append_val(lines, line);
	}
	return true;
}

/* Returns the memory that @lines borrow from, or NULL. */
static char *read_lines(const struct jitdump_file *file, uint64_t offset, const struct jit_load *load,
			GArray *lines)
{
	struct record record;
	size_t size;
	char *body;

	if (!read_exactly(file, &record, END_OF(lines), offset) ||
	    record.lines.address != load->address || record.header.size < END_OF(lines) ||
	    record.header.size > JITDUMP_MAX_LINES_BYTES)
		return NULL;
	size = record.header.size - END_OF(lines);
	body = g_malloc(size + 1);
	if (!read_exactly(file, body, size, offset + END_OF(lines)) ||
	    !parse_lines(body, body + size, record.lines.count, load, lines))
		g_array_set_size(lines, 0);
	return body;
}

/* The code itself is not waited for, since a runtime may keep the end of it in a buffer. */
static bool take_load(struct jitdump *dump, const struct jitdump_file *file,
		      const struct record *record, size_t known, const struct jit_sink *sink)
{
	size_t room = known - MIN(known, offsetof(struct record, load.name));
	size_t length = strnlen(record->load.name, room);
	g_autofree char *name = NULL, *texts = NULL;
	g_autoptr(GArray) lines = NULL;
	struct jit_load load;

	if (length == room && known < MIN(record->header.size, sizeof(*record)))
		return false;
	if (!length)
		return true;
	lines = g_array_new(false, false, sizeof(struct jit_line));
	load = (struct jit_load){ .address = record->load.address, .size = record->load.size };
	if (dump->lines_offset)
		texts = read_lines(file, dump->lines_offset, &load, lines);
	dump->lines_offset = 0;
	name = g_utf8_make_valid(record->load.name, (gssize)length);
	load.name = name;
	load.lines = (void *)lines->data;
	load.nr_lines = texts ? lines->len : 0;
	sink->load(&load, sink->data);
	return true;
}

/* False if there is no further record yet. */
static bool take_record(struct jitdump *dump, const struct jitdump_file *file,
			const struct jit_sink *sink)
{
	struct record record;
	size_t known = read_some(file, &record, sizeof(record), dump->offset);

	if (known < sizeof(record.header))
		return false;
	if (record.header.size < sizeof(record.header)) {
		dump->fault = "a record is damaged";
		return false;
	}
	known = MIN(known, record.header.size);
	if (record.header.type == RECORD_LOAD && !take_load(dump, file, &record, known, sink))
		return false;
	if (record.header.type == RECORD_MOVE && record.header.size >= END_OF(move)) {
		if (known < END_OF(move))
			return false;
		sink->move(record.move.from, record.move.to, sink->data);
	}
	if (record.header.type == RECORD_LINES) {
		dump->lines_offset = dump->offset;
		dump->lines_bytes += record.header.size;
	}
	dump->offset += record.header.size;
	return true;
}

void jitdump_read(struct jitdump *dump, const struct jitdump_file *file,
		  const struct jit_sink *sink)
{
	struct file_header header;

	if (!dump->offset) {
		if (!read_exactly(file, &header, sizeof(header), 0))
			return;
		if (header.magic != MAGIC || header.size < sizeof(header))
			dump->fault = "it has no jitdump header";
		dump->offset = MAX(header.size, sizeof(header));
	}
	while (!dump->fault && take_record(dump, file, sink)) {
		if (++dump->nr_records == JITDUMP_MAX_RECORDS)
			dump->fault = "it has more than 8,388,608 records";
		else if (dump->lines_bytes > JITDUMP_MAX_ALL_LINES)
			dump->fault = "it has more than 1 GiB of lines";
	}
}

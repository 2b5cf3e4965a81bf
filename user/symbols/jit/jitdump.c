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

static bool read_exactly(int fd, void *to, size_t size, uint64_t offset)
{
	return pread(fd, to, size, (off_t)offset) == (ssize_t)size;
}

static bool is_path(const char *text)
{
	for (const char *c = text; *c; c++) {
		if (g_ascii_iscntrl(*c))
			return false;
	}
	return strlen(text) < JIT_MAX_NAME && g_utf8_validate(text, -1, NULL);
}

/* False unless all make sense: V8 at times writes stray memory in place of a file's name. */
static bool parse_lines(const char *at, const char *end, uint64_t count, GArray *lines)
{
	const char *file = NULL;

	for (; count; count--) {
		struct line_entry entry;
		struct jit_line line;
		const char *name;

		if (end - at <= (ptrdiff_t)sizeof(entry))
			return false;
		memcpy(&entry, at, sizeof(entry));
		name = at + sizeof(entry);
		at = memchr(name, '\0', (size_t)(end - name));
		if (!at++)
			return false;
		/* This byte alone stands for the name before. */
		if (!file || (strcmp(name, "\xff") != 0 && strcmp(name, file) != 0)) {
			if (!is_path(name))
				return false;
			file = name;
		}
		line = (struct jit_line){ entry.address, file, entry.line, entry.column };
		g_array_append_val(lines, line);
	}
	return end - at < (ptrdiff_t)sizeof(struct line_entry);
}

/* Returns the memory that @lines borrow from, or NULL. */
static char *read_lines(int fd, uint64_t offset, uint64_t address, GArray *lines)
{
	struct record record;
	size_t size;
	char *body;

	if (!read_exactly(fd, &record, END_OF(lines), offset) || record.lines.address != address ||
	    record.header.size < END_OF(lines) || record.header.size > JITDUMP_MAX_LINES_BYTES)
		return NULL;
	size = record.header.size - END_OF(lines);
	body = g_malloc(size + 1);
	if (!read_exactly(fd, body, size, offset + END_OF(lines)) ||
	    !parse_lines(body, body + size, record.lines.count, lines))
		g_array_set_size(lines, 0);
	return body;
}

/* The code itself is not waited for, since a runtime may keep the end of it in a buffer. */
static bool take_load(struct jitdump *dump, int fd, const struct record *record, size_t known,
		      const struct jit_sink *sink)
{
	size_t room = known - MIN(known, offsetof(struct record, load.name));
	size_t length = strnlen(record->load.name, room);
	g_autofree char *name = NULL, *texts = NULL;
	g_autoptr(GArray) lines = NULL;

	if (length == room && known < MIN(record->header.size, sizeof(*record)))
		return false;
	if (!length)
		return true;
	lines = g_array_new(false, false, sizeof(struct jit_line));
	if (dump->lines_offset)
		texts = read_lines(fd, dump->lines_offset, record->load.address, lines);
	dump->lines_offset = 0;
	name = g_utf8_make_valid(record->load.name, (gssize)length);
	sink->load(&(struct jit_load){ record->load.address, record->load.size, name,
				       (void *)lines->data, texts ? lines->len : 0 }, sink->data);
	return true;
}

/* False if there is no further record yet. */
static bool take_record(struct jitdump *dump, int fd, const struct jit_sink *sink)
{
	struct record record;
	ssize_t got = pread(fd, &record, sizeof(record), (off_t)dump->offset);
	size_t known;

	if (got < (ssize_t)sizeof(record.header))
		return false;
	if (record.header.size < sizeof(record.header)) {
		dump->fault = "a record is damaged";
		return false;
	}
	known = MIN((size_t)got, record.header.size);
	if (record.header.type == RECORD_LOAD && !take_load(dump, fd, &record, known, sink))
		return false;
	if (record.header.type == RECORD_MOVE && record.header.size >= END_OF(move)) {
		if (known < END_OF(move))
			return false;
		sink->move(record.move.from, record.move.to, sink->data);
	}
	if (record.header.type == RECORD_LINES)
		dump->lines_offset = dump->offset;
	dump->offset += record.header.size;
	return true;
}

void jitdump_read(struct jitdump *dump, int fd, const struct jit_sink *sink)
{
	struct file_header header;

	if (!dump->offset) {
		if (!read_exactly(fd, &header, sizeof(header), 0))
			return;
		if (header.magic != MAGIC || header.size < sizeof(header))
			dump->fault = "it has no jitdump header";
		dump->offset = MAX(header.size, sizeof(header));
	}
	while (!dump->fault && take_record(dump, fd, sink)) {
		if (++dump->nr_records == JITDUMP_MAX_RECORDS)
			dump->fault = "it has more than 8,388,608 records";
	}
}

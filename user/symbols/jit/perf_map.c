// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/perf_map.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_BYTES	65536
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

static bool take_number(char **text, uint64_t *number)
{
	char *start = *text + strspn(*text, " \t");

	*number = g_ascii_strtoull(start, text, 16);
	return g_ascii_isxdigit(*start) && (**text == ' ' || **text == '\t');
}

static void read_line(char *line, const struct jit_sink *sink)
{
	g_autofree char *name = NULL;
	struct jit_load load = { 0 };

	if (g_str_has_prefix(line, BYTE_ORDER_MARK))
		line += strlen(BYTE_ORDER_MARK);
	if (!take_number(&line, &load.address) || !take_number(&line, &load.size))
		return;
	line = g_strstrip(line);
	name = g_utf8_make_valid(line, (gssize)strnlen(line, JIT_MAX_NAME));
	load.name = name;
	if (name[0])
		sink->load(&load, sink->data);
}

/* Returns how many of the @size bytes it is done with. There is room for one more. */
static size_t read_chunk(struct perf_map *map, char *chunk, size_t size, const struct jit_sink *sink)
{
	char *line = chunk, *end;

	chunk[size] = '\0';
	while ((end = memchr(line, '\n', size - (size_t)(line - chunk)))) {
		*end = '\0';
		if (!map->in_long_line)
			read_line(line, sink);
		map->in_long_line = false;
		line = end + 1;
	}
	if (line > chunk)
		return (size_t)(line - chunk);
	if (!map->in_long_line)
		read_line(line, sink);
	if (size < CHUNK_BYTES)
		return 0;
	map->in_long_line = true;
	return size;
}

void perf_map_read(struct perf_map *map, int fd, const struct jit_sink *sink)
{
	g_autofree char *chunk = NULL;
	struct stat status;
	size_t taken = 1;

	if (fstat(fd, &status) || (uint64_t)status.st_size == map->size)
		return;
	if ((uint64_t)status.st_size < map->size)
		*map = (struct perf_map){ 0 };
	if (status.st_size > PERF_MAP_MAX_BYTES) {
		map->fault = "it is larger than 256 MiB";
		return;
	}
	map->size = (uint64_t)status.st_size;
	chunk = g_malloc(CHUNK_BYTES + 1);
	while (taken && map->offset < map->size) {
		ssize_t size = pread(fd, chunk, MIN(CHUNK_BYTES, map->size - map->offset),
				     (off_t)map->offset);

		taken = size > 0 ? read_chunk(map, chunk, (size_t)size, sink) : 0;
		map->offset += taken;
	}
}

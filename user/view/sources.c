// SPDX-License-Identifier: GPL-2.0
#include "view/sources.h"

#include <unistd.h>

#include "base/error.h"
#include "profile/syntax.h"
#include "symbols/root.h"

struct sources {
	char **maps;
	GHashTable *files;	/* a profile's name to a GPtrArray of lines, perhaps empty */
	GPtrArray *used;
};

static const char *const extensions[] = {
	"c", "h", "cc", "hh", "cpp", "hpp", "cxx", "hxx", "c++", "h++", "inl", "inc", "ipp", "tcc",
	"cu", "m", "mm", "s", "asm", "rs", "go", "zig", "d", "swift", "f", "f90", "f95", "adb",
	"ads", "pas", "ml", "hs", "nim", "pyx", "y", "l", NULL
};

struct sources *sources_new(const char *const *maps, GError **err)
{
	struct sources *sources;

	for (const char *const *map = maps; map && *map; map++) {
		if (strchr(*map, '='))
			continue;
		error_set(err, ERROR_USAGE, "--source-map is '%s': it must be OLD=NEW\n%s", *map,
			  "For example: --source-map /build/app=/home/me/app");
		return NULL;
	}
	sources = g_new(struct sources, 1);
	sources->maps = g_strdupv((char **)maps);
	sources->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)g_ptr_array_unref);
	sources->used = g_ptr_array_new_with_free_func(g_free);
	return sources;
}

void sources_free(struct sources *sources)
{
	if (!sources)
		return;
	g_strfreev(sources->maps);
	g_hash_table_unref(sources->files);
	g_ptr_array_unref(sources->used);
	g_free(sources);
}

/* The first map that fits whole components wins. An empty OLD fits every relative path. */
static char *local_path(const struct sources *sources, const char *file)
{
	for (char **map = sources->maps; map && *map; map++) {
		size_t length = strcspn(*map, "=");

		if (strncmp(file, *map, length) != 0)
			continue;
		if (length ? file[length - 1] == '/' || file[length] == '/' || !file[length] :
			     file[0] != '/')
			return g_build_filename(*map + length + 1, file + length, NULL);
	}
	return g_strdup(file);
}

static bool is_source_code(const char *path)
{
	g_autofree char *extension = g_ascii_strdown(strrchr(path, '.') ?: ".", -1);

	return g_strv_contains(extensions, extension + 1);
}

static void read_lines(int fd, off_t size, GPtrArray *lines)
{
	g_autofree char *text = g_malloc0(size + 1);
	const char *line = text, *end = text + MAX(pread(fd, text, size, 0), 0);

	if (g_str_has_prefix(text, SYNTAX_BYTE_ORDER_MARK))
		line += strlen(SYNTAX_BYTE_ORDER_MARK);
	while (line < end) {
		const char *line_end = memchr(line, '\n', end - line) ?: end;

		g_ptr_array_add(lines, g_strchomp(g_utf8_make_valid(line, line_end - line)));
		line = line_end + 1;
	}
}

static GPtrArray *load(struct sources *sources, const char *file)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *path = local_path(sources, file), *real = NULL;
	const char *fault;
	int fd = is_source_code(path) ? root_open_file(NULL, path, &fault) : -1;
	off_t size;

	if (fd < 0)
		return lines;
	real = root_path_of(NULL, fd);
	size = lseek(fd, 0, SEEK_END);
	if (is_source_code(real) && size > 0 && size <= SOURCES_MAX_MIB << 20) {
		read_lines(fd, size, lines);
		g_ptr_array_add(sources->used, g_steal_pointer(&real));
	}
	close(fd);
	return lines;
}

const char *sources_line(struct sources *sources, const struct target *target,
			 int offset)
{
	int64_t index = (int64_t)target->line + offset - 1;
	GPtrArray *lines;

	if (!sources || !target->line)
		return NULL;
	lines = g_hash_table_lookup(sources->files, target->name);
	if (!lines) {
		lines = load(sources, target->name);
		g_hash_table_insert(sources->files, g_strdup(target->name), lines);
	}
	return index >= 0 && index < lines->len ? lines->pdata[index] : NULL;
}

const GPtrArray *sources_used(const struct sources *sources)
{
	return sources->used;
}

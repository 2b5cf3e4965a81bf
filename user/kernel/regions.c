// SPDX-License-Identifier: GPL-2.0
#include "kernel/regions.h"

#include <inttypes.h>
#include <string.h>

#define DELETED_SUFFIX " (deleted)"

static void clear_region(void *element)
{
	g_free(((struct region *)element)->path);
}

static char *after_word(char *text)
{
	text += strspn(text, " ");
	return text + strcspn(text, " ");
}

/* START-END MODE OFFSET DEVICE INODE PATH */
static void add_region(GArray *regions, char *line)
{
	struct region region = { .start = g_ascii_strtoull(line, &line, 16) };

	if (*line != '-')
		return;
	region.end = g_ascii_strtoull(line + 1, &line, 16);
	region.is_code = strnlen(line, 4) == 4 && line[3] == 'x';
	region.offset = g_ascii_strtoull(after_word(line), &line, 16);
	region.inode = g_ascii_strtoull(after_word(line), &line, 10);
	line += strspn(line, " ");
	region.is_deleted = g_str_has_suffix(line, DELETED_SUFFIX);
	region.path = g_strndup(line, strlen(line) - (region.is_deleted ? strlen(DELETED_SUFFIX) : 0));
	g_array_append_val(regions, region);
}

GArray *regions_of(pid_t pid)
{
	GArray *regions = g_array_new(false, false, sizeof(struct region));
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *text = NULL;
	char *rest, *line;

	g_array_set_clear_func(regions, clear_region);
	g_file_get_contents(path, &text, NULL, NULL);
	for (rest = text; (line = strsep(&rest, "\n"));)
		add_region(regions, line);
	return regions;
}

bool region_may_be_generated(const struct region *region)
{
	if (region->inode || !region->is_code)
		return region->is_code && region->is_deleted;
	return !region->path[0] || g_str_has_prefix(region->path, "[anon") ||
	       g_str_equal(region->path, "[heap]");
}

char *region_link(pid_t pid, const struct region *region)
{
	return g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, region->start,
			       region->end);
}

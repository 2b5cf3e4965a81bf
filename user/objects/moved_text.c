// SPDX-License-Identifier: GPL-2.0
#include "objects/moved_text.h"

#include <coz_abi.h>
#include <gelf.h>
#include <unistd.h>

#include "kernel/procfs.h"
#include "symbols/root.h"

#define PAGE		4096
#define MAX_SEGMENTS	64
/* A runtime may have thousands of regions. */
#define MAX_TRIED	256

struct search {
	pid_t pid;
	int memory_fd;
	GArray *found;
};

/* A few bytes may differ, where there are breakpoints or patches. */
static bool is_copy(const struct search *search, int fd, const struct moved_text *text)
{
	size_t size = MIN(text->end - text->start, PAGE), same = 0;
	uint8_t there[PAGE], here[PAGE];

	if (pread(fd, there, size, (off_t)text->offset) != (ssize_t)size ||
	    pread(search->memory_fd, here, size, (off_t)text->start) != (ssize_t)size)
		return false;
	for (size_t i = 0; i < size; i++)
		same += here[i] == there[i];
	return same >= size - size / 16;
}

static bool try_bias(struct search *search, int fd, const GArray *segments, uint64_t bias,
		     const struct region *region, const struct region *file)
{
	for (unsigned int i = 0; i < segments->len; i++) {
		const GElf_Phdr *code = &g_array_index(segments, GElf_Phdr, i);
		uint64_t start = bias + code->p_vaddr;
		struct moved_text text = {
			MAX(start, region->start), MIN(start + code->p_filesz, region->end), 0, file
		};

		text.offset = code->p_offset + (text.start - start);
		if ((code->p_flags & PF_X) && text.start < text.end && is_copy(search, fd, &text)) {
			g_array_append_val(search->found, text);
			return true;
		}
	}
	return false;
}

static GArray *read_segments(int fd)
{
	GArray *segments = g_array_new(false, false, sizeof(GElf_Phdr));
	Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	GElf_Phdr segment;

	for (int i = 0; elf && i < MAX_SEGMENTS && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			g_array_append_val(segments, segment);
	}
	elf_end(elf);
	return segments;
}

/* Two segments may share the page that @file begins with, so each is tried. */
static bool try_file(struct search *search, const struct region *region, const struct region *file)
{
	g_autofree char *link = region_link(search->pid, file);
	g_autoptr(GArray) segments = NULL;
	const char *fault;
	int fd = root_open_file(NULL, link, &fault);
	bool found = false;

	if (fd < 0)
		return false;
	segments = read_segments(fd);
	for (unsigned int i = 0; i < segments->len && !found; i++) {
		const GElf_Phdr *own = &g_array_index(segments, GElf_Phdr, i);

		found = file->offset + PAGE > own->p_offset &&
			file->offset < own->p_offset + own->p_filesz &&
			try_bias(search, fd, segments,
				 file->start - file->offset + own->p_offset - own->p_vaddr, region, file);
	}
	close(fd);
	return found;
}

/* The nearest file in the direction of @step, with nothing but other moved text in between. */
static const struct region *neighbour(const GArray *regions, unsigned int index, int step)
{
	const struct region *all = (void *)regions->data;

	for (unsigned int i = index + step; i < regions->len; i += step) {
		if (!region_may_be_generated(&all[i]))
			return all[i].inode && all[i].inode != all[index].inode ? &all[i] : NULL;
	}
	return NULL;
}

GArray *moved_text_find(pid_t pid, const GArray *regions)
{
	struct search search = {
		pid, procfs_open_memory(pid), g_array_new(false, false, sizeof(struct moved_text))
	};
	unsigned int tried = 0;

	for (unsigned int i = 0; i < regions->len && search.found->len < COZ_MAX_ALIASES; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);
		const struct region *before, *after;

		if (search.memory_fd < 0 || !region_may_be_generated(region) || ++tried > MAX_TRIED)
			continue;
		before = neighbour(regions, i, -1);
		after = neighbour(regions, i, 1);
		if (!(before && try_file(&search, region, before)) && after)
			try_file(&search, region, after);
	}
	if (search.memory_fd >= 0)
		close(search.memory_fd);
	return search.found;
}

// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/unwind.h"

#include <dwarf.h>
#include <gelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/elf/elf_file.h"
#include "symbols/elf/unwind_program.h"
#include "symbols/go/frames.h"
#include "symbols/sorted.h"

static GArray *new_rows(void)
{
	return g_array_new(false, false, sizeof(struct coz_unwind_row));
}

/* Some linkers don't describe their stubs. Once bound, these only jump, and so have no frame. */
static void describe_stubs(GArray *fdes, const struct object *object, const char *section)
{
	static const uint8_t frameless[] = { DW_CFA_def_cfa, UNWIND_SP, 8, DW_CFA_offset + 16, 1 };
	struct fde stubs = {
		.prelude = { frameless, frameless + sizeof(frameless), false },
		.data_factor = (uint64_t)-8,
	};
	GElf_Shdr header;
	int before;

	if (!fdes->len || !gelf_getshdr(elf_file_section(object_elf(object), section), &header) ||
	    !header.sh_size ||
	    !object_code_span(object, header.sh_addr, header.sh_size, &stubs.code))
		return;
	before = sorted_find(fdes, stubs.code.end - 1);
	if (before < 0 || g_array_index(fdes, struct fde, before).code.end <= stubs.code.start)
		g_array_insert_val(fdes, before + 1, stubs);
}

/* Go's own table takes the place of its .debug_frame, which stripping removes. */
static void drop_go(GArray *fdes, const struct go_table *go)
{
	struct fde *all = (struct fde *)fdes->data;
	unsigned int kept = 0;

	if (!go)
		return;
	for (unsigned int i = 0; i < fdes->len; i++) {
		if (!spans_find(go->functions, all[i].code.start, &all[i].code.end))
			all[kept++] = all[i];
	}
	g_array_set_size(fdes, kept);
}

GArray *unwind_rows(struct object *object)
{
	static const char *const stub_sections[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	struct go_table *go = go_table_new(object);
	g_autoptr(GArray) fdes = fde_list(object);
	GArray *rows = new_rows();
	struct go_frames frames;

	for (size_t i = 0; i < G_N_ELEMENTS(stub_sections); i++)
		describe_stubs(fdes, object, stub_sections[i]);
	drop_go(fdes, go);
	go_frames_init(&frames, go);
	for (unsigned int i = 0; i < fdes->len; i++) {
		const struct fde *fde = &g_array_index(fdes, struct fde, i);

		go_frames_append(&frames, fde->code.start, rows);
		if (fde->code.end <= UINT32_MAX)
			unwind_run(rows, fde);
	}
	go_frames_append(&frames, UINT64_MAX, rows);
	go_table_free(go);
	return rows;
}

static struct object *open_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	size_t size;
	int fd;

	if (!image)
		return NULL;
	/* The whole file is mapped, and its section headers come last. */
	size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return NULL;
	if (write(fd, image, size) == (ssize_t)size)
		return object_open(fd, "[vdso]", "/", NULL);
	close(fd);
	return NULL;
}

GArray *unwind_rows_of_vdso(void)
{
	struct object *vdso = open_vdso();
	GArray *rows = vdso ? unwind_rows(vdso) : new_rows();

	object_free(vdso);
	return rows;
}

GArray *unwind_extents(struct object *object)
{
	g_autoptr(GArray) fdes = fde_list(object);
	GArray *extents = g_array_sized_new(false, false, sizeof(struct span), fdes->len);

	for (unsigned int i = 0; i < fdes->len; i++)
		g_array_append_val(extents, g_array_index(fdes, struct fde, i).code);
	return extents;
}

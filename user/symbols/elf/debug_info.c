// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/debug_info.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>

#include "base/error.h"
#include "symbols/elf/package.h"
#include "symbols/elf/split_unit.h"

/* An ELF file whose DWARF holds nothing. */
struct blank_image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[3];
	char names[16];
};

struct debug_info {
	struct debug_subject subject;
	struct notices *notices;
	struct elf_file *separate;
	bool opened;
	Dwarf *dwarf;
	struct elf_file *shared;	/* the dwz file */
	Dwarf *shared_dwarf;
	struct blank_image blank_image;
	Elf *blank;
	Dwarf *blank_dwarf;
	char *failure;			/* the notice that says why there is no DWARF */
	bool lacks_split_units;
	bool sought_package;
	char *package_path;		/* NULL if there is none */
	struct package *package;	/* NULL too if it is damaged */
	GHashTable *split_units;	/* Dwarf_Die, by the skeleton's unit */
	GPtrArray *closed_sections;	/* copies that libdw reads in place of the file's */
};

/* Takes over @text. */
static void fail(struct debug_info *info, char *text)
{
	g_free(info->failure);
	info->failure = text;
	notices_add(info->notices, g_strdup(text));
}

/* Whether a section that lines depend on is compressed, by a method other than @except. */
static bool is_compressed(Elf *elf, uint32_t except)
{
	static const char *const names[] = {
		".debug_info", ".debug_abbrev", ".debug_line", ".debug_line_str", ".debug_str",
		".debug_str_offsets", ".debug_addr", ".debug_ranges", ".debug_rnglists",
	};
	GElf_Chdr header;

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (gelf_getchdr(elf_file_section(elf, names[i]), &header) &&
		    header.ch_type != except)
			return true;
	}
	return false;
}

struct debug_info *debug_info_new(const struct debug_subject *subject, struct notices *notices)
{
	struct debug_info *info = g_new0(struct debug_info, 1);
	bool has_lines = debug_search_has_lines(subject->elf);
	g_autofree char *fault = NULL;

	info->subject = *subject;
	info->notices = notices;
	info->closed_sections = g_ptr_array_new_with_free_func(g_free);
	info->split_units = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	if (has_lines && !is_compressed(subject->elf, ELFCOMPRESS_ZLIB))
		return info;
	info->separate = debug_search_separate(subject, &fault);
	if (fault && !has_lines)
		fail(info, g_strdup_printf("%s has no debug information, and %s. Install the debug file of this very build, or name its folder with --debug-dir.",
					   subject->path, fault));
	return info;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	dwarf_end(info->dwarf);
	dwarf_end(info->shared_dwarf);
	dwarf_end(info->blank_dwarf);
	elf_end(info->blank);
	elf_file_free(info->shared);
	elf_file_free(info->separate);
	g_ptr_array_unref(info->closed_sections);
	g_hash_table_unref(info->split_units);
	package_free(info->package);
	g_free(info->package_path);
	g_free(info->failure);
	g_free(info);
}

static void close_file(struct elf_file *file, const struct root *root)
{
	if (!file)
		return;
	g_free(file->path);
	file->path = root_path_of(file->root, file->fd);
	elf_cntl(file->elf, ELF_C_FDDONE);
	close(file->fd);
	file->fd = -1;
	file->root = file->root ? root : NULL;
}

void debug_info_close(struct debug_info *info, const struct root *root)
{
	if (!info)
		return;
	close_file(info->separate, root);
	close_file(info->shared, root);
}

Elf *debug_info_separate(const struct debug_info *info)
{
	return info->separate ? info->separate->elf : NULL;
}

static Elf *holder(const struct debug_info *info)
{
	return debug_info_separate(info) ?: info->subject.elf;
}

static const char *holder_path(const struct debug_info *info)
{
	return info->separate ? info->separate->path : info->subject.path;
}

static bool holds_strings(const char *name)
{
	static const char *const endings[] = {
		"debug_info", "debug_types", "debug_str", "debug_line_str",
		"debug_info.dwo", "debug_types.dwo", "debug_str.dwo", "debug_line_str.dwo",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
		if (g_str_has_suffix(name, endings[i]))
			return true;
	return false;
}

/* The next section whose last string would run on past its end: libdw doesn't check. Or NULL. */
static Elf_Data *next_unclosed(Elf *elf, Elf_Scn **section)
{
	GElf_Shdr header;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (*section = elf_nextscn(elf, *section))) {
		const char *name = gelf_getshdr(*section, &header) ?
				   elf_strptr(elf, names, header.sh_name) : NULL;
		Elf_Data *data;

		if (!name || !holds_strings(name))
			continue;
		data = elf_getdata(*section, NULL);
		if (data && data->d_buf && data->d_size && ((char *)data->d_buf)[data->d_size - 1])
			return data;
	}
	return NULL;
}

static void close_strings(struct debug_info *info, Elf *elf)
{
	Elf_Scn *section = NULL;
	Elf_Data *data;

	while ((data = next_unclosed(elf, &section))) {
		data->d_buf = memcpy(g_malloc0(data->d_size + 1), data->d_buf, data->d_size);
		g_ptr_array_add(info->closed_sections, data->d_buf);
	}
}

/* libdw passes over a section that it can't inflate, and leaves it marked as compressed. */
static Dwarf *begin_whole(struct debug_info *info, Elf *elf)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

	if (!is_compressed(elf, 0)) {
		close_strings(info, elf);
		return dwarf;
	}
	dwarf_end(dwarf);
	return NULL;
}

/* Given no dwz file, libdw would open the named path itself, and believe whatever is there. */
static Dwarf *blank_dwarf(struct debug_info *info)
{
	const uint64_t names = offsetof(struct blank_image, names);

	if (info->blank_dwarf)
		return info->blank_dwarf;
	info->blank_image = (struct blank_image){
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				     EV_CURRENT },
			.e_shoff = offsetof(struct blank_image, sections),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = 3,
			.e_shstrndx = 1,
		},
		.sections[1] = { .sh_type = SHT_STRTAB, .sh_offset = names, .sh_size = 16 },
		.sections[2] = { .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = names,
				 .sh_size = 1 },
		.names = "\0.debug_info",
	};
	info->blank = elf_memory((char *)&info->blank_image, sizeof(info->blank_image));
	info->blank_dwarf = dwarf_begin_elf(info->blank, DWARF_C_READ, NULL);
	return info->blank_dwarf;
}

static void add_shared(struct debug_info *info)
{
	g_autofree char *build_id = NULL, *fault = NULL;
	const void *bytes = NULL;
	const char *name = NULL;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &bytes);

	if (size <= 0)
		return;
	build_id = elf_file_format_id(bytes, size);
	info->shared = debug_search_shared(&info->subject, info->separate, name,
					   build_id, &fault);
	if (info->shared) {
		info->shared_dwarf = begin_whole(info, info->shared->elf);
		fault = g_strdup_printf("libdw can't read %s", info->shared->path);
	}
	if (info->shared_dwarf)
		dwarf_setalt(info->shared_dwarf, blank_dwarf(info));
	else
		notices_add(
			info->notices,
			g_strdup_printf(
				"%s needs the dwz file %s, but %s. Inlined functions may lack names, and source files their folders. Install it, or name its folder with --debug-dir.",
				info->subject.path, name, fault ?: "it is missing"));
	dwarf_setalt(info->dwarf, info->shared_dwarf ?: blank_dwarf(info));
}

Dwarf *debug_info_dwarf(struct debug_info *info)
{
	if (info->opened)
		return info->dwarf;
	info->opened = true;
	info->dwarf = begin_whole(info, holder(info));
	if (info->dwarf)
		add_shared(info);
	else if (is_compressed(holder(info), 0))
		fail(info, g_strdup_printf("%s has debug information that libdw can't decompress (%s). Copy %s into a folder with objcopy --decompress-debug-sections, and name the folder with --debug-dir.",
					   info->subject.path,
					   is_compressed(holder(info), ELFCOMPRESS_ZLIB) ?
					   "zstd needs elfutils 0.189" : "it is damaged",
					   holder_path(info)));
	if (info->dwarf && elf_file_section(holder(info), ".debug_sup"))
		notices_add(
			info->notices,
			g_strdup_printf(
				"%s keeps names in a .debug_sup file, which is not read. Run dwz without --dwarf-5.",
				info->subject.path));
	return info->dwarf;
}

static struct package *package_of(struct debug_info *info)
{
	struct elf_file *file;

	if (info->sought_package)
		return info->package;
	info->sought_package = true;
	file = debug_search_package(&info->subject, info->separate);
	if (file) {
		info->package_path = g_strdup(file->path);
		info->package = package_read(file->elf);
	}
	elf_file_free(file);
	return info->package;
}

/* A new descriptor of a .dwo file with the unit @id, or -1. */
static int open_split_unit(struct debug_info *info, Dwarf_Die *skeleton, uint64_t id)
{
	int fd = package_of(info) ? package_extract(info->package, id) : -1;
	struct elf_file *file;

	if (fd >= 0)
		return fd;
	file = debug_search_split(&info->subject, info->separate,
				  split_unit_build_dir(skeleton), split_unit_name(skeleton), id);
	fd = file ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
	elf_file_free(file);
	return fd;
}

static bool join_split_unit(struct debug_info *info, Dwarf_Die *skeleton, Dwarf_Die *split)
{
	Elf_Scn *section = NULL;
	uint64_t id;
	bool joined;
	int fd;

	if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL))
		return false;
	fd = open_split_unit(info, skeleton, id);
	if (fd < 0)
		return false;
	joined = split_unit_join(skeleton, fd, split);
	close(fd);
	if (!joined)
		return false;
	dwarf_setalt(dwarf_cu_getdwarf(split->cu), blank_dwarf(info));
	/* libdw has begun to read this one, so it is too late to mend it. */
	return !next_unclosed(dwarf_getelf(dwarf_cu_getdwarf(split->cu)), &section);
}

static char *explain_lack(const struct debug_info *info, Dwarf_Die *skeleton)
{
	const char *name = split_unit_name(skeleton);
	const char *dir = g_path_is_absolute(name) ? "" : split_unit_build_dir(skeleton);
	g_autofree char *as_built = g_build_filename(dir, name, NULL);

	if (info->package_path)
		return g_strdup_printf("%s needs %s, but the package %s is damaged, from another build or lacks it. Inlined code won't count for the lines that call it. Make the package again from this build; llvm-dwp can pack DWARF 5.",
				       info->subject.path, as_built, info->package_path);
	return g_strdup_printf("%s needs .dwo files, but %s is missing, unreadable or from another build. Inlined code won't count for the lines that call it. Restore the .dwo files or their .dwp package, name their folder with --debug-dir, or build without -gsplit-dwarf.",
			       info->subject.path, as_built);
}

bool debug_info_split_unit(struct debug_info *info, Dwarf_Die *skeleton, Dwarf_Die *split)
{
	const Dwarf_Die *known = g_hash_table_lookup(info->split_units, skeleton->cu);

	if (known) {
		*split = *known;
		return true;
	}
	if (join_split_unit(info, skeleton, split)) {
		g_hash_table_insert(info->split_units, skeleton->cu, g_memdup2(split, sizeof(*split)));
		return true;
	}
	if (!info->lacks_split_units)
		notices_add(info->notices, explain_lack(info, skeleton));
	info->lacks_split_units = true;
	return false;
}

void debug_info_explain(const struct debug_info *info, GError **err)
{
	const char *path = info->subject.path;

	if (!debug_search_has_lines(holder(info)) && !info->failure)
		error_set(err, ERROR_NOT_FOUND,
			  "%s has no debug information. Install its debug package, give --debug-dir, or build it with -g.",
			  path);
	else if (info->failure)
		error_set(err, ERROR_DAMAGED, "%s", info->failure);
	else
		error_set(err, ERROR_DAMAGED,
			  "%s has debug information with no readable lines. Rebuild it with -g.",
			  path);
}

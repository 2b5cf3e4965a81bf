// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/object.h"

#include <dwarf.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "symbols/elf/debug_info.h"

struct segment {
	uint64_t address;
	uint64_t offset;
	uint64_t size;
};

struct object {
	int fd;
	Elf *elf;
	uint64_t file_size;
	char *path;
	struct root *roots[3];
	char *build_id;
	char *checksum;
	bool is_executable;
	GArray *segments;	/* those that hold code */
	const char *const *debug_dirs;
	struct debug_info *debug;	/* NULL until needed */
	struct notices *notices;
};

static bool refuse_file(const struct object *object, const char *cause, GError **err)
{
	return error_set(err, ERROR_DAMAGED, "%s is damaged: %s. Rebuild or reinstall it.",
			 object->path, cause);
}

/* PT_INTERP would not tell: the C library has one, and a static PIE has none. */
static bool marks_a_program(const GElf_Phdr *dynamic, Elf *elf)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, (int64_t)dynamic->p_offset, dynamic->p_filesz,
					      ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		if (entry.d_tag == DT_DEBUG ||
		    (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE)))
			return true;
	}
	return false;
}

static bool read_segments(struct object *object, uint64_t file_size, GError **err)
{
	size_t count;

	if (elf_getphdrnum(object->elf, &count))
		return refuse_file(object, elf_errmsg(-1), err);
	for (size_t i = 0; i < count; i++) {
		struct segment segment;
		GElf_Phdr header;

		if (!gelf_getphdr(object->elf, (int)i, &header))
			return refuse_file(object, elf_errmsg(-1), err);
		if (header.p_type == PT_DYNAMIC && marks_a_program(&header, object->elf))
			object->is_executable = true;
		if (header.p_type != PT_LOAD || !(header.p_flags & PF_X))
			continue;
		if (header.p_offset > file_size || header.p_filesz > file_size - header.p_offset)
			return refuse_file(object, "its code runs past the end of the file", err);
		segment = (struct segment){ header.p_vaddr, header.p_offset, header.p_filesz };
		g_array_append_val(object->segments, segment);
	}
	return true;
}

static bool read_headers(struct object *object, GError **err)
{
	struct stat status;
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	/* Read, not mapped: a file that is cut short later would raise SIGBUS. */
	object->elf = elf_begin(object->fd, ELF_C_READ, NULL);
	if (fstat(object->fd, &status) || !gelf_getehdr(object->elf, &header) ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return error_set(err, ERROR_DAMAGED,
				 "%s is not an ELF program or library. Profile compiled code.",
				 object->path);
	object->is_executable = header.e_type == ET_EXEC;
	object->build_id = elf_file_build_id(object->elf);
	object->file_size = (uint64_t)status.st_size;
	return read_segments(object, object->file_size, err);
}

/* A daemon that enters a chroot after it starts leaves its debug files outside, with its binary. */
static void place(struct object *object, const char *path, const char *directory)
{
	struct root *theirs = root_get(directory), *ours = root_get("/");
	g_autofree char *absolute = NULL;

	object->path = g_strdup(root_inner_path(theirs, path));
	absolute = g_canonicalize_filename(object->path, NULL);
	object->roots[0] = theirs ?: ours;
	if (theirs && theirs != ours && root_has_file(ours, absolute, object->fd))
		object->roots[1] = ours;
	else if (theirs)
		root_put(ours);
}

struct object *object_open(int fd, const char *path, const char *root, GError **err)
{
	struct object *object = g_new0(struct object, 1);

	object->fd = fd;
	place(object, path, root);
	object->segments = g_array_new(false, false, sizeof(struct segment));
	object->notices = notices_new();
	if (read_headers(object, err))
		return object;
	object_free(object);
	return NULL;
}

void object_free(struct object *object)
{
	if (!object)
		return;
	debug_info_free(object->debug);
	notices_free(object->notices);
	elf_end(object->elf);
	if (object->fd >= 0)
		close(object->fd);
	g_array_unref(object->segments);
	g_free(object->build_id);
	g_free(object->checksum);
	root_put(object->roots[0]);
	root_put(object->roots[1]);
	g_free(object->path);
	g_free(object);
}

void object_close(struct object *object)
{
	struct root *ours = root_get("/");

	debug_info_close(object->debug, ours);
	elf_cntl(object->elf, ELF_C_FDDONE);
	close(object->fd);
	object->fd = -1;
	root_put(object->roots[0]);
	root_put(g_steal_pointer(&object->roots[1]));
	object->roots[0] = ours;
}

uint64_t object_file_size(const struct object *object)
{
	return object->file_size;
}

const char *object_path(const struct object *object)
{
	return object->path;
}

struct root *const *object_roots(const struct object *object)
{
	return object->roots;
}

int object_fd(const struct object *object)
{
	return object->fd;
}

Elf *object_elf(const struct object *object)
{
	return object->elf;
}

const char *object_build_id(const struct object *object)
{
	return object->build_id;
}

const char *object_checksum(struct object *object)
{
	if (!object->build_id && !object->checksum)
		object->checksum = g_strdup_printf("%08x", elf_file_crc(object->fd));
	return object->checksum;
}

bool object_is_executable(const struct object *object)
{
	return object->is_executable;
}

bool object_code_span(const struct object *object, uint64_t address, uint64_t size,
		      struct span *span)
{
	for (unsigned int i = 0; i < object->segments->len; i++) {
		const struct segment *segment = &g_array_index(object->segments, struct segment, i);
		uint64_t into = address - segment->address;

		if (address < segment->address || into >= segment->size ||
		    size > segment->size - into)
			continue;
		span->start = segment->offset + into;
		span->end = span->start + size;
		/* Linkers move discarded code to address 0 or 1, where a PIE has its header. */
		return span->start >= sizeof(Elf32_Ehdr);
	}
	return false;
}

void object_look_in(struct object *object, const char *const *debug_dirs)
{
	object->debug_dirs = debug_dirs;
}

static struct debug_subject subject_of(const struct object *object)
{
	return (struct debug_subject){
		object->elf, object->path, object->build_id, object->roots, object->debug_dirs
	};
}

static struct debug_info *debug_of(struct object *object)
{
	struct debug_subject subject = subject_of(object);

	if (!object->debug)
		object->debug = debug_info_new(&subject, object->notices);
	return object->debug;
}

Dwarf_Die object_unit_root(const struct object *object, Dwarf_Die unit)
{
	Dwarf_Die split;

	if (!dwarf_hasattr(&unit, DW_AT_dwo_name) && !dwarf_hasattr(&unit, DW_AT_GNU_dwo_name))
		return unit;
	return debug_info_split_unit(object->debug, &unit, &split) ? split : unit;
}

Elf *object_debug_elf(struct object *object)
{
	return debug_info_separate(debug_of(object));
}

struct elf_file *object_open_installed_debug(const struct object *object)
{
	struct debug_subject subject = subject_of(object);

	return debug_search_installed(&subject);
}

Dwarf *object_dwarf(struct object *object)
{
	return debug_info_dwarf(debug_of(object));
}

void object_explain_no_lines(struct object *object, GError **err)
{
	debug_info_explain(debug_of(object), err);
}

void object_add_notice(struct object *object, char *text)
{
	notices_add(object->notices, text);
}

char *object_take_notice(struct object *object)
{
	return notices_take(object->notices);
}

// SPDX-License-Identifier: GPL-2.0
/* This is in the preloaded library too, so it can't use libelf. */
#include "launch/loadable.h"

#include <elf.h>

#include "launch/bare.h"

#define MAX_SCRIPTS	4	/* in a chain of interpreters, as in the kernel */
#define MAX_SEGMENTS	32
#define MAX_TAGS	1024
#define LONGEST_WORD	16

struct program {
	int fd;
	Elf64_Phdr segments[MAX_SEGMENTS];
	size_t nr_segments;
	size_t strings;		/* the offset of the dynamic string table */
	size_t strings_size;
	size_t first_needed;	/* in that table */
	size_t nr_needed;
};

/* Parts of the names of the functions that find counters, or lead to code that might. */
static const char *const uses[] = { "dlsym", "dlopen", "exec", "spawn", "system", "popen", NULL };
/* The library needs dlsym(), which was not in libc before 2.34. */
static const char *const signs_of_dlsym[] = { "GLIBC_2.34", "libdl.so.2", NULL };

struct file_id file_id_of(const char *path)
{
	struct stat file;

	if (!bare_stat(path, &file))
		return (struct file_id){ 0 };
	return (struct file_id){ file.st_dev, file.st_ino };
}

bool file_id_is(struct file_id id, const char *path)
{
	struct file_id found = file_id_of(path);

	return found.inode && found.inode == id.inode && found.device == id.device;
}

static size_t read_text(int fd, size_t offset, char text[LOADABLE_NAME_SIZE])
{
	ssize_t size = bare_read(fd, text, LOADABLE_NAME_SIZE - 1, offset);

	size = size < 0 ? 0 : size;
	text[size] = '\0';
	return (size_t)size;
}

static bool read_segments(struct program *program)
{
	Elf64_Ehdr header;
	size_t size;

	if (bare_read(program->fd, &header, sizeof(header), 0) != sizeof(header) ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64 ||
	    header.e_phnum > MAX_SEGMENTS)
		return false;
	program->nr_segments = header.e_phnum;
	size = header.e_phnum * sizeof(Elf64_Phdr);
	return bare_read(program->fd, program->segments, size, header.e_phoff) == (ssize_t)size;
}

static const Elf64_Phdr *find_segment(const struct program *program, Elf64_Word type)
{
	for (size_t i = 0; i < program->nr_segments; i++)
		if (program->segments[i].p_type == type)
			return &program->segments[i];
	return NULL;
}

static size_t offset_of(const struct program *program, Elf64_Addr address)
{
	for (size_t i = 0; i < program->nr_segments; i++) {
		const Elf64_Phdr *segment = &program->segments[i];

		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return address - segment->p_vaddr + segment->p_offset;
	}
	return 0;
}

static bool read_tags(struct program *program)
{
	const Elf64_Phdr *segment = find_segment(program, PT_DYNAMIC);
	Elf64_Dyn tag;

	program->strings = 0;
	program->strings_size = 0;
	program->nr_needed = 0;
	for (size_t at = 0; segment && at < MAX_TAGS * sizeof(tag); at += sizeof(tag)) {
		if (bare_read(program->fd, &tag, sizeof(tag), segment->p_offset + at) != sizeof(tag))
			break;
		if (tag.d_tag == DT_NULL)
			return program->strings && program->nr_needed;
		if (tag.d_tag == DT_STRTAB)
			program->strings = offset_of(program, tag.d_un.d_ptr);
		else if (tag.d_tag == DT_STRSZ)
			program->strings_size = tag.d_un.d_val;
		else if (tag.d_tag == DT_NEEDED && !program->nr_needed++)
			program->first_needed = tag.d_un.d_val;
	}
	return false;
}

static bool mentions(const struct program *program, const char *const *words)
{
	char text[LOADABLE_NAME_SIZE];

	for (size_t at = 0; at < program->strings_size; at += sizeof(text) - LONGEST_WORD) {
		size_t size = read_text(program->fd, program->strings + at, text);

		if (!size)
			break;
		for (size_t i = 0; i < size && at + i < program->strings_size; i++)
			for (const char *const *word = words; *word; word++)
				if (bare_after(text + i, *word))
					return true;
	}
	return false;
}

static bool check_elf(int fd, struct file_id own_loader, bool preloads,
		      char first[LOADABLE_NAME_SIZE])
{
	char loader[LOADABLE_NAME_SIZE];
	const Elf64_Phdr *segment;
	struct program program;

	program.fd = fd;
	if (!read_segments(&program))
		return false;
	segment = find_segment(&program, PT_INTERP);
	if (!segment || !read_tags(&program))
		return false;
	read_text(fd, segment->p_offset, loader);
	if (!file_id_is(own_loader, loader) &&
	    !(bare_contains(loader, LOADABLE_LOADER) && mentions(&program, signs_of_dlsym)))
		return false;
	read_text(fd, program.strings + program.first_needed, first);
	if (!preloads && program.nr_needed == 1 && bare_after(first, "libc.so.") &&
	    !mentions(&program, uses))
		return false;
	if (!bare_contains(first, "libasan.so") && !bare_contains(first, "libclang_rt.asan"))
		*first = '\0';
	return true;
}

/* The loader refuses to preload for a program that gains privileges. */
static int open_unprivileged(const char *path)
{
	struct stat file;

	if (!bare_stat(path, &file) || !S_ISREG(file.st_mode) ||
	    file.st_mode & (S_ISUID | S_ISGID) ||
	    syscall(SYS_getxattr, path, "security.capability", NULL, (size_t)0) > 0)
		return -1;
	return bare_open(path, O_RDONLY);
}

/* @head is a file's first @size bytes. Text that names no interpreter is the shell's. */
static const char *interpreter_of(char *head, size_t size)
{
	size_t start = 2, end;

	if (!bare_after(head, "#!")) {
		for (size_t i = 0; i < size; i++)
			if (!head[i])
				return NULL;
		return size ? "/bin/sh" : NULL;
	}
	while (head[start] == ' ' || head[start] == '\t')
		start++;
	for (end = start; head[end] && head[end] != ' ' && head[end] != '\t' && head[end] != '\n';)
		end++;
	head[end] = '\0';
	return head + start;
}

bool loadable_check(const char *path, struct file_id loader, bool preloads,
		    char first[LOADABLE_NAME_SIZE])
{
	char head[LOADABLE_NAME_SIZE];
	bool loadable = false;

	for (int scripts = 0; path && scripts <= MAX_SCRIPTS; scripts++) {
		int fd = open_unprivileged(path);
		size_t size;

		if (fd < 0)
			break;
		size = read_text(fd, 0, head);
		if (bare_after(head, ELFMAG)) {
			loadable = check_elf(fd, loader, preloads, first);
			path = NULL;
		} else {
			path = interpreter_of(head, size);
		}
		bare_close(fd);
	}
	return loadable;
}

// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/debug_search.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <glib.h>
#include <string.h>

#include "symbols/elf/debug_server.h"

#define SYSTEM_DIR "/usr/lib/debug"

struct search {
	const char *build_id;		/* may be NULL */
	const char *link;		/* from .gnu_debuglink, or NULL */
	uint32_t crc;
	Elf *stripped;			/* what the file must add to; NULL for a dwz or .dwo file */
	const uint64_t *unit_id;	/* NULL but for a .dwo file */
	bool is_package;
	struct elf_file *found;
	char *fault;
};

bool debug_search_has_lines(Elf *elf)
{
	return elf_file_section(elf, ".debug_line") || elf_file_section(elf, ".zdebug_line");
}

static bool has_split_unit(Elf *elf, uint64_t wanted)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	Dwarf_CU *unit = NULL;
	bool found = false;
	uint64_t id;
	uint8_t type;

	while (!found && !dwarf_get_units(dwarf, unit, &unit, NULL, &type, NULL, NULL))
		found = type == DW_UT_split_compile &&
			!dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL) &&
			id == wanted;
	dwarf_end(dwarf);
	return found;
}

/* The build ID comes first: dwz and objcopy keep it, but change the checksum. */
static const char *mismatch(const struct search *search, const struct elf_file *file)
{
	g_autofree char *build_id = elf_file_build_id(file->elf);

	if (search->is_package)
		return elf_file_section(file->elf, ".debug_cu_index") ? NULL : "it has no index";
	if (search->unit_id)
		return has_split_unit(file->elf, *search->unit_id) ? NULL : "it is stale";
	if (build_id && search->build_id)
		return strcmp(build_id, search->build_id) ? "its build ID doesn't match" : NULL;
	if (search->link)
		return elf_file_crc(file->fd) != search->crc ? "its checksum doesn't match" : NULL;
	return "there is no build ID to check it by";
}

/* A search by name also meets the stripped object itself, and copies of it. */
static bool adds_something(const struct search *search, Elf *elf)
{
	return !search->stripped || debug_search_has_lines(elf) ||
	       (elf_file_section(elf, ".symtab") && !elf_file_section(search->stripped, ".symtab"));
}

/* Takes over @path. */
static void try_path(struct search *search, const struct root *root, char *path)
{
	const char *fault = NULL;
	struct elf_file *file = search->found ? NULL : elf_file_open(root, path, &fault);

	if (file && adds_something(search, file->elf)) {
		fault = mismatch(search, file);
		if (!fault)
			search->found = g_steal_pointer(&file);
	}
	if (fault && !search->fault)
		search->fault = g_strdup_printf("%s was not used: %s", path, fault);
	elf_file_free(file);
	g_free(path);
}

static void try_build_id(struct search *search, const struct root *root, const char *dir)
{
	const char *id = search->build_id;
	g_autofree char *name = id ? g_strdup_printf("%.2s/%s.debug", id, id + 2) : NULL;

	if (name)
		try_path(search, root, g_build_filename(dir, ".build-id", name, NULL));
}

static void try_server(struct search *search)
{
	const char *fault;
	char *path;

	if (search->found || !search->build_id)
		return;
	path = debug_server_fetch(search->build_id, &fault);
	if (path)
		try_path(search, NULL, path);
	else if (fault && !search->fault)
		search->fault = g_strdup_printf("asking DEBUGINFOD_URLS failed: %s", fault);
}

static struct elf_file *finish(struct search *search, char **fault)
{
	try_server(search);
	if (search->found)
		g_clear_pointer(&search->fault, g_free);
	*fault = search->fault;
	return search->found;
}

/* The user chose @dir, but the target chose @name, which must not climb out of it. */
static void try_below(struct search *search, const char *dir, const char *name)
{
	g_autofree char *confined = g_canonicalize_filename(name, "/");

	try_path(search, NULL, g_build_filename(dir, confined, NULL));
}

static void try_given_dir(struct search *search, const char *dir, const char *home,
			  const char *name)
{
	g_autofree char *suffixed = g_strconcat(name, ".debug", NULL);

	try_build_id(search, NULL, dir);
	if (search->link) {
		g_autofree char *at_home = g_build_filename(home, search->link, NULL);

		try_below(search, dir, search->link);
		try_below(search, dir, at_home);
	}
	try_below(search, dir, suffixed);
	try_below(search, dir, name);
}

static void try_root(struct search *search, const struct root *root, const char *home)
{
	try_build_id(search, root, SYSTEM_DIR);
	if (!search->link)
		return;
	try_path(search, root, g_build_filename(home, search->link, NULL));
	try_path(search, root, g_build_filename(home, ".debug", search->link, NULL));
	try_path(search, root, g_build_filename(SYSTEM_DIR, home, search->link, NULL));
}

static char *home_of(const struct debug_subject *subject)
{
	g_autofree char *path = g_canonicalize_filename(subject->path, NULL);

	return g_path_get_dirname(path);
}

struct elf_file *debug_search_separate(const struct debug_subject *subject, char **fault)
{
	struct search search = {
		.build_id = subject->build_id,
		.stripped = subject->elf,
	};
	g_autofree char *home = home_of(subject);
	g_autofree char *name = g_path_get_basename(subject->path);

	search.link = dwelf_elf_gnu_debuglink(search.stripped, &search.crc);
	for (const char *const *dirs = subject->dirs; dirs && *dirs; dirs++)
		try_given_dir(&search, *dirs, home, name);
	for (struct root *const *root = subject->roots; *root; root++)
		try_root(&search, *root, home);
	try_build_id(&search, NULL, SYSTEM_DIR);
	return finish(&search, fault);
}

struct elf_file *debug_search_installed(const struct debug_subject *subject)
{
	struct search search = {
		.build_id = subject->build_id,
		.stripped = subject->elf,
	};

	for (const char *const *dirs = subject->dirs; dirs && *dirs; dirs++)
		try_build_id(&search, NULL, *dirs);
	try_build_id(&search, subject->roots[0], SYSTEM_DIR);
	try_build_id(&search, NULL, SYSTEM_DIR);
	g_free(search.fault);
	return search.found;
}

static char *resolve(const char *dir, const char *name)
{
	return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(dir, name, NULL);
}

/* A path in the DWARF means what it does where that was found, or else where the object is. */
static void try_reference(struct search *search, const struct debug_subject *subject,
			  const struct elf_file *separate, const char *name)
{
	g_autofree char *home = home_of(subject);

	if (separate) {
		g_autofree char *path = separate->fd < 0 ? g_strdup(separate->path) :
					root_path_of(separate->root, separate->fd);
		g_autofree char *dir = g_path_get_dirname(path);

		try_path(search, separate->root, resolve(dir, name));
	}
	for (struct root *const *root = subject->roots; *root; root++)
		try_path(search, *root, resolve(home, name));
}

static void try_shared_in(struct search *search, const char *dir, const char *name)
{
	g_autofree char *base = g_path_get_basename(name);
	const char *tail = strstr(name, ".dwz/");

	try_build_id(search, NULL, dir);
	try_below(search, dir, base);
	if (tail)
		try_below(search, dir, tail);
}

struct elf_file *debug_search_shared(const struct debug_subject *subject,
				     const struct elf_file *separate, const char *name,
				     const char *build_id, char **fault)
{
	struct search search = { .build_id = build_id };

	for (const char *const *dirs = subject->dirs; dirs && *dirs; dirs++)
		try_shared_in(&search, *dirs, name);
	try_reference(&search, subject, separate, name);
	try_build_id(&search, subject->roots[0], SYSTEM_DIR);
	try_shared_in(&search, SYSTEM_DIR, name);
	return finish(&search, fault);
}

struct elf_file *debug_search_split(const struct debug_subject *subject,
				    const struct elf_file *separate, const char *build_dir,
				    const char *name, uint64_t id)
{
	struct search search = { .unit_id = &id };
	g_autofree char *base = g_path_get_basename(name);
	g_autofree char *as_built = resolve(build_dir, name);

	for (const char *const *dirs = subject->dirs; dirs && *dirs; dirs++) {
		try_below(&search, *dirs, name);
		try_below(&search, *dirs, base);
	}
	try_reference(&search, subject, separate, name);
	try_reference(&search, subject, separate, as_built);
	g_free(search.fault);
	return search.found;
}

struct elf_file *debug_search_package(const struct debug_subject *subject,
				      const struct elf_file *separate)
{
	struct search search = { .is_package = true };
	g_autofree char *home = home_of(subject);
	g_autofree char *base = g_path_get_basename(subject->path);
	g_autofree char *name = g_strconcat(base, ".dwp", NULL);

	for (const char *const *dirs = subject->dirs; dirs && *dirs; dirs++)
		try_below(&search, *dirs, name);
	try_reference(&search, subject, separate, name);
	for (struct root *const *root = subject->roots; *root; root++)
		try_path(&search, *root, g_build_filename(SYSTEM_DIR, home, name, NULL));
	g_free(search.fault);
	return search.found;
}

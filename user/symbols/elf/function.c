// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/function.h"

#include <gelf.h>
#include <string.h>

#include "symbols/elf/debug_data.h"
#include "symbols/elf/demangle.h"
#include "symbols/elf/elf_file.h"
#include "symbols/go/table.h"

/* "::h" and 16 hexadecimal digits. */
#define RUST_HASH_LENGTH 19

/* Calls go to a clone instead of its original. A piece is entered from within. */
static const char *const clones[] = {
	"constprop", "isra", "lto_priv", "localalias", "llvm", "specialized", "__uniq", NULL
};

static const char *const pieces[] = { "cold", "part", "__part", NULL };

static bool is_one_of(const char *word, size_t length, const char *const *words)
{
	for (; *words; words++) {
		if (strlen(*words) == length && !strncmp(word, *words, length))
			return true;
	}
	return false;
}

/* The length of @name less the compiler's suffixes. From the end, for Rust has dots in names. */
static size_t stem_length(const char *name, bool *is_piece)
{
	size_t stem = strlen(name), end = stem;
	const char *dot;

	*is_piece = false;
	while ((dot = memrchr(name, '.', end)) && dot != name) {
		size_t start = (size_t)(dot - name), length = end - start - 1;

		if (is_one_of(dot + 1, length, pieces)) {
			*is_piece = true;
			stem = start;
		} else if (is_one_of(dot + 1, length, clones)) {
			stem = start;
		} else if (!length || strspn(dot + 1, "0123456789") != length) {
			break;
		}
		end = start;
	}
	return stem;
}

static void name_function(struct function *function, const char *symbol, bool is_go)
{
	size_t stem;

	/* main.part is a whole function in Go. */
	if (is_go && symbol[0] != '_') {
		function->name = g_strdup(symbol);
		function->shown = g_strdup(symbol);
		return;
	}
	function->name = g_strndup(symbol, strcspn(symbol, "@"));
	stem = stem_length(function->name, &function->is_piece);
	if (!function->is_piece)
		function->name[stem] = '\0';
}

void function_join_piece(struct function *function)
{
	if (!function->is_piece)
		return;
	function->name[stem_length(function->name, &function->is_piece)] = '\0';
	function->is_piece = false;
	g_free(function->shown);
	function->shown = demangle(function->name);
}

static void read_table(const struct object *object, Elf *elf, Elf_Data *table, size_t names,
		       GArray *functions)
{
	bool is_go = elf_file_section(elf, ".go.buildinfo");
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		struct function function = { .is_indirect = type == STT_GNU_IFUNC };
		const char *name;
		struct span span;

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
		    !object_code_span(object, symbol.st_value, 1, &span))
			continue;
		name = elf_strptr(elf, names, symbol.st_name);
		if (!name || !name[0])
			continue;
		function.offset = span.start;
		if (object_code_span(object, symbol.st_value, symbol.st_size, &span))
			function.size = symbol.st_size;
		name_function(&function, name, is_go);
		g_array_append_val(functions, function);
	}
}

static void read_tables(const struct object *object, Elf *elf, GArray *functions)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (elf && (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			read_table(object, elf, elf_getdata(section, NULL), header.sh_link,
				   functions);
	}
}

static void read_debug_data(struct object *object, GArray *functions)
{
	struct debug_data data;

	debug_data_read(&data, object);
	read_tables(object, data.elf, functions);
	debug_data_clear(&data);
}

/* Go's table takes the place of the symbols for its code, so that stripping changes no name. */
static void read_go(const struct object *object, GArray *functions)
{
	struct go_table *table = go_table_new(object);

	if (!table)
		return;
	for (unsigned int i = functions->len; i--;) {
		if (go_table_at(table, g_array_index(functions, struct function, i).offset))
			g_array_remove_index_fast(functions, i);
	}
	for (unsigned int i = 0; i < table->functions->len; i++) {
		const struct go_function *own = go_table_function(table, i);
		struct function function = {
			.name = go_table_function_name(table, own),
			.offset = own->span.start,
			.size = own->span.end - own->span.start,
		};

		function.shown = g_strdup(function.name);
		g_array_append_val(functions, function);
	}
	go_table_free(table);
}

static void clear_function(void *data)
{
	struct function *function = data;

	g_free(function->name);
	g_free(function->shown);
}

static GArray *read_functions(struct object *object, Elf *debug)
{
	GArray *functions = g_array_new(false, false, sizeof(struct function));

	g_array_set_clear_func(functions, clear_function);
	read_tables(object, object_elf(object), functions);
	read_tables(object, debug, functions);
	if (!elf_file_section(debug, ".symtab"))
		read_debug_data(object, functions);
	read_go(object, functions);
	return functions;
}

/*
 * Demangling takes ten times as long as reading. So it is done once for each function, whichever
 * tables have it, and only for symbols that hold @word: for none if that is NULL.
 */
static GArray *show_functions(GArray *functions, const char *word)
{
	g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < functions->len; i++) {
		struct function *function = &g_array_index(functions, struct function, i);
		const struct function *same;

		if (function->shown)
			continue;
		if (!word || !strstr(function->name, word)) {
			function->shown = g_strdup(function->name);
			continue;
		}
		same = g_hash_table_lookup(shown, GSIZE_TO_POINTER(function->offset));
		function->shown = same && !strcmp(same->name, function->name) ?
				  g_strdup(same->shown) : demangle(function->name);
		g_hash_table_insert(shown, GSIZE_TO_POINTER(function->offset), function);
	}
	return functions;
}

GArray *function_list_with(struct object *object, Elf *debug)
{
	return show_functions(read_functions(object, debug), "");
}

GArray *function_list_mangled(struct object *object)
{
	return show_functions(read_functions(object, object_debug_elf(object)), NULL);
}

GArray *function_list_for(struct object *object, const char *name)
{
	g_autofree char *word = demangled_word(name);

	return show_functions(read_functions(object, object_debug_elf(object)), word);
}

GArray *function_list(struct object *object)
{
	return function_list_with(object, object_debug_elf(object));
}

/* Other tools print the hash that tells the copies of a generic Rust function apart. */
static bool is_named_with_hash(const struct function *function, const char *name)
{
	const char *hash;

	if (!g_str_has_prefix(name, function->shown))
		return false;
	hash = name + strlen(function->shown);
	return strlen(hash) == RUST_HASH_LENGTH && g_str_has_prefix(hash, "::h") &&
	       strstr(function->name, hash + 2);
}

static bool is_named_as_go_symbol(const struct function *function, const char *name)
{
	g_autofree char *plain = NULL;

	if (strchr(name, '[') || g_str_has_suffix(name, ".abi0"))
		plain = go_plain_name(name);
	return !g_strcmp0(function->name, plain);
}

bool function_is_named(const struct function *function, const char *name)
{
	if (!strcmp(function->name, name) || !strcmp(function->shown, name))
		return true;
	if (is_named_as_go_symbol(function, name))
		return true;
	return !function->is_piece &&
	       (demangled_matches(function->shown, name) || is_named_with_hash(function, name));
}

/* What may follow a stem: libz.so.1, libc-2.31.so; but libc is not libc-client.so. */
static bool is_version(const char *text)
{
	return !text[0] || text[0] == '.' || (text[0] == '-' && g_ascii_isdigit(text[1]));
}

bool object_is_named(const struct object *object, const char *lib)
{
	const char *path = object_path(object), *slash = strrchr(path, '/');
	const char *base = slash ? slash + 1 : path;
	g_autofree char *resolved = NULL;

	if (!g_strcmp0(lib, object_build_id(object)))
		return true;
	if (!strchr(lib, '/'))
		return lib[0] && g_str_has_prefix(base, lib) && is_version(base + strlen(lib));
	if (!strcmp(path, lib) || root_has_file(NULL, lib, object_fd(object)) ||
	    (lib[0] == '/' && root_has_file(object_roots(object)[0], lib, object_fd(object))))
		return true;
	/* A link still names a library that was replaced after it was loaded. */
	resolved = realpath(lib, NULL);
	return !g_strcmp0(resolved, path);
}

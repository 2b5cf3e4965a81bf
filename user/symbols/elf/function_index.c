// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/function_index.h"

#include <gelf.h>
#include <inttypes.h>
#include <string.h>

#include "symbols/elf/unwind.h"
#include "symbols/intern.h"
#include "symbols/sorted.h"

static struct function *symbol_at(const struct function_index *index, unsigned int i)
{
	return &g_array_index(index->symbols, struct function, i);
}

static struct function_part *part_at(const GArray *parts, unsigned int i)
{
	return &g_array_index(parts, struct function_part, i);
}

const char *function_index_label(const struct function_index *index, const char *name)
{
	const char *path = object_path(index->object), *slash = strrchr(path, '/');
	g_autofree char *label = g_strconcat(slash ? slash + 1 : path, ":", name, NULL);
	const char *copy = intern_get(label);

	g_ptr_array_add(index->labels, (void *)copy);
	return copy;
}

/* Of the aliases at one offset the plainest comes first: malloc, and then __libc_malloc. */
static int compare_symbols(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return compare_numbers(a->offset, b->offset) ?:
	       compare_numbers(a->is_indirect, b->is_indirect) ?:
	       compare_numbers(strspn(a->shown, "_"), strspn(b->shown, "_")) ?:
	       compare_numbers(strlen(a->shown), strlen(b->shown)) ?: strcmp(a->shown, b->shown);
}

/* From each name that has a plainer alias to the plainest. Borrows the names. */
static GHashTable *map_aliases(const struct function_index *index)
{
	GHashTable *plainest = g_hash_table_new(g_str_hash, g_str_equal);
	const struct function *first = NULL;

	for (unsigned int i = 0; i < index->symbols->len; i++) {
		const struct function *symbol = symbol_at(index, i);

		if (!first || symbol->offset != first->offset)
			first = symbol;
		if (!symbol->is_piece && symbol != first && strcmp(symbol->shown, first->shown))
			g_hash_table_insert(plainest, symbol->name, first->shown);
	}
	return plainest;
}

/* Hand-written code may have no size, but a frame description that starts with it. */
static uint64_t end_of(const struct function *symbol, GArray *extents)
{
	int i = symbol->size ? -1 : sorted_find(extents, symbol->offset);
	const struct span *extent = i < 0 ? NULL : &g_array_index(extents, struct span, i);

	if (extent && extent->start == symbol->offset)
		return extent->end;
	return symbol->offset + symbol->size;
}

/* Where symbols overlap, the first has the code. */
static void add_symbols(struct function_index *index, GArray *extents)
{
	g_autoptr(GHashTable) plainest = map_aliases(index);
	const char *name = NULL;
	uint64_t covered = 0;

	for (unsigned int i = 0; i < index->symbols->len; i++) {
		struct function *symbol = symbol_at(index, i);
		struct function_part part = {
			.span = { MAX(symbol->offset, covered), end_of(symbol, extents) },
		};
		bool is_piece = symbol->is_piece;

		function_join_piece(symbol);
		if (!i || symbol->offset != symbol_at(index, i - 1)->offset) {
			name = is_piece ? g_hash_table_lookup(plainest, symbol->name) : NULL;
			name = name ?: symbol->shown;
		}
		if (symbol->is_indirect || part.span.start >= part.span.end)
			continue;
		part.label = function_index_label(index, name);
		g_array_append_val(index->parts, part);
		covered = part.span.end;
	}
}

static void add_nameless(struct function_index *index, uint64_t start, uint64_t end)
{
	struct function_part part = { .span = { start, end } };
	char name[sizeof("0x") + 16];

	if (start >= end)
		return;
	g_snprintf(name, sizeof(name), "0x%" PRIx64, start);
	part.label = function_index_label(index, name);
	g_array_append_val(index->parts, part);
}

/* Adds what the symbols have left of each extent. */
static void add_extents(struct function_index *index, const GArray *extents)
{
	unsigned int nr_named = index->parts->len, next = 0;
	uint64_t covered = 0;

	for (unsigned int i = 0; i < extents->len; i++) {
		const struct span *extent = &g_array_index(extents, struct span, i);

		for (; next < nr_named; next++) {
			struct span named = part_at(index->parts, next)->span;

			if (named.start >= extent->end)
				break;
			add_nameless(index, MAX(covered, extent->start), named.start);
			covered = named.end;
		}
		add_nameless(index, MAX(covered, extent->start), extent->end);
	}
	g_array_sort(index->parts, sorted_compare);
}

/* Drops the parts that start within these addresses. */
static void drop_parts(struct function_index *index, uint64_t address, uint64_t size)
{
	struct span span;
	int first, last;

	if (!size || !object_code_span(index->object, address, size, &span))
		return;
	first = sorted_find(index->parts, span.start - 1) + 1;
	last = sorted_find(index->parts, span.end - 1);
	if (first <= last)
		g_array_remove_range(index->parts, first, last - first + 1);
}

static void drop_stubs(struct function_index *index)
{
	Elf *elf = object_elf(index->object);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name && (g_str_has_prefix(name, ".plt") || !strcmp(name, ".iplt")))
			drop_parts(index, header.sh_addr, header.sh_size);
	}
}

/* It is at the root of the main thread's stack, so it would be charged for all out of scope. */
static void drop_entry_point(struct function_index *index)
{
	GElf_Ehdr header;

	if (object_is_executable(index->object) && gelf_getehdr(object_elf(index->object), &header))
		drop_parts(index, header.e_entry, 1);
}

struct function_index *function_index_new(struct object *object, Elf *debug)
{
	struct function_index *index = g_new0(struct function_index, 1);
	g_autoptr(GArray) extents = unwind_extents(object);

	index->object = object;
	index->labels = g_ptr_array_new_with_free_func(intern_put);
	index->symbols = function_list_with(object, debug);
	index->parts = g_array_new(false, false, sizeof(struct function_part));
	g_array_sort(index->symbols, compare_symbols);
	add_symbols(index, extents);
	add_extents(index, extents);
	drop_stubs(index);
	drop_entry_point(index);
	return index;
}

void function_index_free(struct function_index *index)
{
	if (!index)
		return;
	g_ptr_array_unref(index->labels);
	g_array_unref(index->parts);
	g_array_unref(index->symbols);
	g_free(index);
}

const char *function_index_locate(const struct function_index *index, uint64_t offset)
{
	int i = sorted_find(index->parts, offset);

	if (i < 0 || offset >= part_at(index->parts, i)->span.end)
		return NULL;
	return part_at(index->parts, i)->label;
}

void function_index_spans(const struct function_index *index, const char *label, GArray *spans)
{
	for (unsigned int i = 0; i < index->parts->len; i++) {
		if (part_at(index->parts, i)->label == label)
			g_array_append_vals(spans, &part_at(index->parts, i)->span, 1);
	}
}

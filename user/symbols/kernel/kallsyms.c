// SPDX-License-Identifier: GPL-2.0
#include "symbols/kernel/kallsyms.h"

#include <coz_abi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/nearest.h"

/* No sizes are given, and a module's last function may be far from the next symbol. */
#define MAX_FUNCTION_BYTES	(128 << 10)
#define TEXT_CHUNK_BYTES	(64 << 10)

struct symbol {
	uint64_t address;
	const char *function;	/* NULL if it is not code, and only marks where some ends */
};

struct kallsyms {
	GArray *symbols;	/* by address */
	GStringChunk *texts;
	uint64_t anchor;
};

char *kallsyms_drop_suffix(char *symbol)
{
	if (*symbol)
		*strchrnul(symbol + 1, '.') = '\0';
	return symbol;
}

/* "ADDRESS TYPE NAME", and for a module's symbol a tab and "[MODULE]". */
static void add_line(struct kallsyms *kallsyms, char *line)
{
	char *rest, *name;
	struct symbol symbol = { .address = strtoull(line, &rest, 16) };

	if (rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return;
	name = rest + 3;
	name[strcspn(name, "\t\n")] = '\0';
	if (rest[1] == 'T' && !kallsyms->anchor && !strcmp(name, COZ_KERNEL_ANCHOR))
		kallsyms->anchor = symbol.address;
	/* Before each function is padding, which has a symbol of its own. */
	if (strchr("tTwW", rest[1]) && !g_str_has_prefix(name, "__pfx_") &&
	    !g_str_has_prefix(name, "__cfi_"))
		symbol.function =
			g_string_chunk_insert(kallsyms->texts, kallsyms_drop_suffix(name));
	g_array_append_val(kallsyms->symbols, symbol);
}

static int by_address(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

struct kallsyms *kallsyms_read(FILE *file, GError **err)
{
	struct kallsyms *kallsyms = g_new0(struct kallsyms, 1);
	char *line = NULL;
	size_t room = 0;

	kallsyms->symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	kallsyms->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
	while (getline(&line, &room, file) > 0)
		add_line(kallsyms, line);
	free(line);
	if (kallsyms->anchor) {
		g_array_sort(kallsyms->symbols, by_address);
		return kallsyms;
	}
	kallsyms_free(kallsyms);
	error_set(err, ERROR_FAILED,
		  "/proc/kallsyms hides where the kernel's functions are\n"
		  "Show that to root, outside any container: sudo sysctl kernel.kptr_restrict=1");
	return NULL;
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	g_array_unref(kallsyms->symbols);
	g_string_chunk_free(kallsyms->texts);
	g_free(kallsyms);
}

static const struct symbol *symbol_at(const struct kallsyms *kallsyms, unsigned int index)
{
	return &g_array_index(kallsyms->symbols, struct symbol, index);
}

static uint64_t size_at(const struct kallsyms *kallsyms, unsigned int index)
{
	uint64_t start = symbol_at(kallsyms, index)->address;

	/* Aliases come in between. */
	while (++index < kallsyms->symbols->len)
		if (symbol_at(kallsyms, index)->address > start)
			return MIN(symbol_at(kallsyms, index)->address - start, MAX_FUNCTION_BYTES);
	return MAX_FUNCTION_BYTES;
}

static bool refuse(const struct kallsyms *kallsyms, const char *name, GError **err)
{
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;
	long length = (long)strlen(name);

	for (unsigned int i = 0; i < kallsyms->symbols->len; i++) {
		const char *function = symbol_at(kallsyms, i)->function;

		/* The distance is at least the difference in length, which is quicker to find. */
		if (function && (nearest.count < NEAREST_COUNT ||
				 (size_t)labs((long)strlen(function) - length) <=
					 nearest.best[NEAREST_COUNT - 1].distance))
			nearest_offer(&nearest, function, nearest_distance(name, function));
	}
	list = nearest_finish(&nearest);
	return error_set(err, ERROR_NOT_FOUND,
			 "the kernel has no function '%s', or has inlined it\nThe nearest are:%s",
			 name, list);
}

bool kallsyms_find(const struct kallsyms *kallsyms, const char *name, GArray *ranges, GError **err)
{
	uint64_t reached = 0;

	for (unsigned int i = 0; i < kallsyms->symbols->len; i++) {
		const struct symbol *symbol = symbol_at(kallsyms, i);
		uint64_t offset = symbol->address - kallsyms->anchor + COZ_KERNEL_ANCHOR_OFFSET;
		struct coz_range range = { .start = COZ_PLACE(COZ_OBJECT_KERNEL, offset) };

		if (!symbol->function || strcmp(symbol->function, name) ||
		    offset >= 2 * COZ_KERNEL_ANCHOR_OFFSET || range.start < reached)
			continue;
		range.end = range.start + size_at(kallsyms, i);
		reached = range.end;
		g_array_append_val(ranges, range);
	}
	return reached || refuse(kallsyms, name, err);
}

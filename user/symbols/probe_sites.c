// SPDX-License-Identifier: GPL-2.0
#include "symbols/probe_sites.h"

#include <string.h>

#include "base/error.h"
#include "symbols/dwarf/call_entry.h"
#include "symbols/dwarf/line_check.h"
#include "symbols/dwarf/line_spec.h"
#include "symbols/elf/function.h"
#include "symbols/elf/label.h"
#include "symbols/elf/unwind.h"
#include "symbols/elf/usdt.h"
#include "symbols/intern.h"
#include "symbols/nearest.h"
#include "symbols/sorted.h"
#include "symbols/spec.h"

static const struct symbolizer_entry *entry_at(const GArray *entries, unsigned int i)
{
	return &g_array_index(entries, struct symbolizer_entry, i);
}

/* Two probes on one instruction would count each visit twice. */
static void append_distinct(GArray *sites, uint32_t id, GArray *offsets)
{
	g_array_sort(offsets, sorted_compare);
	for (unsigned int i = 0; i < offsets->len; i++) {
		struct probe_site site = { id, g_array_index(offsets, uint64_t, i), 0 };

		if (!i || site.offset != g_array_index(offsets, uint64_t, i - 1))
			g_array_append_val(sites, site);
	}
}

static bool refuse_function(const GArray *entries, const char *name, GError **err)
{
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < entries->len; i++) {
		g_autoptr(GArray) all = function_list(entry_at(entries, i)->object);

		for (unsigned int j = 0; j < all->len; j++) {
			const struct function *function = &g_array_index(all, struct function, j);
			g_autofree char *bare = g_strndup(function->shown,
							  strcspn(function->shown, "("));

			if (!function->is_indirect && !function->is_piece)
				nearest_offer(&nearest, function->shown,
					      MIN(nearest_rival(&nearest, name, function->shown),
						  nearest_rival(&nearest, name, bare)));
		}
	}
	list = nearest_finish(&nearest);
	return error_set(err, ERROR_NOT_FOUND,
			 "No function is named '%s'. If it was inlined in a library, give LIB:FUNCTION; if it was stripped, install the debug file.%s%s",
			 name, list[0] ? " The nearest are:" : "", list);
}

/* With no @err the point just has no sites in that object, so the user gets a notice instead. */
static bool refuse_miscount(struct symbolizer *symbolizer, const struct symbolizer_entry *entry,
			    const char *name, enum miscount miscount, const struct location *where,
			    GError **err)
{
	g_autoptr(GError) problem = NULL;

	line_check_refuse(symbolizer_lines(symbolizer, entry->id, NULL), name, miscount, where,
			  err ?: &problem);
	if (problem)
		object_add_notice(entry->object, g_strdup_printf("In %s, %s", object_path(entry->object),
								 problem->message));
	return false;
}

static bool add_inlined(struct symbolizer *symbolizer, const struct symbolizer_entry *entry,
			const char *name, GArray *offsets, GError **err)
{
	struct location call;
	enum miscount miscount = call_entry_inlined(entry->object, name, offsets, &call);

	if (miscount)
		refuse_miscount(symbolizer, entry, name, miscount, &call, err);
	if (call.file)
		intern_put((void *)call.file);
	return !miscount;
}

static bool find_label(const GArray *entries, const char *name, GArray *sites, GError **err)
{
	for (unsigned int i = 0; i < entries->len; i++) {
		g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint64_t));
		struct object *object = entry_at(entries, i)->object;

		if (!label_find(object, name, offsets))
			return error_set(err, ERROR_NOT_FOUND,
					 "No code is known to lead to the label '%s' in %s. It may be data, which a probe would corrupt. If it is code, mark it with: .type %s, @function",
					 name, object_path(object), name);
		append_distinct(sites, entry_at(entries, i)->id, offsets);
	}
	return true;
}

/* A library's DWARF is read only if it has the symbol, or if @is_chosen says that LIB named it. */
static bool find_function(struct symbolizer *symbolizer, const GArray *entries, const char *name,
			  bool is_chosen, GArray *sites, GError **err)
{
	for (unsigned int i = 0; i < entries->len; i++) {
		g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint64_t));
		struct object *object = entry_at(entries, i)->object;

		if (!call_entry_symbols(object, name, offsets))
			return error_set(err, ERROR_NOT_FOUND,
					 "'%s' in %s is an indirect function (IFUNC): its symbol only chooses the code at load time, so calls can't be counted there. Name one of its callers.",
					 name, object_path(object));
		if ((is_chosen || offsets->len || object_is_executable(object)) &&
		    !add_inlined(symbolizer, entry_at(entries, i), name, offsets, err))
			return false;
		append_distinct(sites, entry_at(entries, i)->id, offsets);
	}
	if (!sites->len && !find_label(entries, name, sites, err))
		return false;
	/* Suggestions are costly, so make them only for a caller who wants them. */
	return sites->len || (err && refuse_function(entries, name, err));
}

/* The C library describes its return from a signal as starting one byte early, amid a nop. */
static bool is_signal_return(struct object *object, uint64_t offset)
{
	static const uint8_t sigreturn[] = { 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05 };
	const Elf_Data *code = elf_getdata_rawchunk(object_elf(object), (int64_t)offset + 1,
						    sizeof(sigreturn), ELF_T_BYTE);

	return code && !memcmp(code->d_buf, sigreturn, sizeof(sigreturn));
}

static bool begins_function(struct object *object, uint64_t offset)
{
	g_autoptr(GArray) functions = function_list_mangled(object);
	g_autoptr(GArray) extents = unwind_extents(object);
	int extent = sorted_find(extents, offset);

	for (unsigned int i = 0; i < functions->len; i++) {
		if (g_array_index(functions, struct function, i).offset == offset)
			return true;
	}
	return extent >= 0 && g_array_index(extents, struct span, extent).start == offset &&
	       !is_signal_return(object, offset);
}

static bool find_offset(const GArray *entries, const char *text, GArray *sites, GError **err)
{
	uint64_t offset = g_ascii_strtoull(text, NULL, 16);

	for (unsigned int i = 0; i < entries->len; i++) {
		struct probe_site site = { entry_at(entries, i)->id, offset, 0 };

		if (begins_function(entry_at(entries, i)->object, offset))
			g_array_append_val(sites, site);
	}
	return sites->len ||
	       error_set(err, ERROR_NOT_FOUND,
			 "No function begins at offset %s of %s, and a probe inside an instruction would corrupt it. Copy the offset from a report on this very file.",
			 text, object_path(entry_at(entries, 0)->object));
}

static bool refuse_library(const GArray *entries, const char *lib, GError **err)
{
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < entries->len; i++) {
		const char *path = object_path(entry_at(entries, i)->object);
		g_autofree char *base = g_path_get_basename(path);

		nearest_offer(&nearest, base, nearest_distance(lib, base));
	}
	list = nearest_finish(&nearest);
	return error_set(err, ERROR_NOT_FOUND,
			 "No program or library named '%s' is loaded.%s%s", lib,
			 list[0] ? " The nearest are:" : "", list);
}

static GArray *entries_named(const GArray *entries, const char *lib)
{
	GArray *named = g_array_new(false, false, sizeof(struct symbolizer_entry));

	for (unsigned int i = 0; i < entries->len; i++) {
		if (!lib || object_is_named(entry_at(entries, i)->object, lib))
			g_array_append_vals(named, entry_at(entries, i), 1);
	}
	return named;
}

static int compare_sites(const void *left, const void *right)
{
	const struct usdt_site *a = left, *b = right;

	return compare_numbers(a->offset, b->offset);
}

static void add_usdt_sites(const struct symbolizer_entry *entry, const char *spec, GArray *sites,
			   struct nearest *others)
{
	g_autoptr(GArray) all = usdt_list(entry->object);
	uint64_t last = 0;

	g_array_sort(all, compare_sites);
	for (unsigned int i = 0; i < all->len; i++) {
		const struct usdt_site *usdt = &g_array_index(all, struct usdt_site, i);
		struct probe_site site = { entry->id, usdt->offset, usdt->semaphore };

		if (strcmp(usdt->spec, spec)) {
			nearest_offer(others, usdt->spec, nearest_distance(spec, usdt->spec));
		} else if (site.offset != last) {
			g_array_append_val(sites, site);
			last = site.offset;
		}
	}
}

static bool find_usdt(const GArray *entries, const char *spec, GArray *sites, GError **err)
{
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < entries->len; i++)
		add_usdt_sites(entry_at(entries, i), spec, sites, &nearest);
	list = nearest_finish(&nearest);
	return sites->len ||
	       error_set(err, ERROR_NOT_FOUND, "There is no probe %s. %s%s", spec,
			 list[0] ? "The nearest are:" :
				   "The program has no USDT probes: name a function instead.",
			 list);
}

static bool find_line(struct symbolizer *symbolizer, const GArray *entries, const char *spec,
		      GArray *sites, GError **err)
{
	g_autoptr(GPtrArray) indexes = g_ptr_array_new();
	struct location location;

	for (unsigned int i = 0; i < entries->len; i++) {
		struct line_index *index =
			symbolizer_lines(symbolizer, entry_at(entries, i)->id, NULL);

		if (index)
			g_ptr_array_add(indexes, index);
	}
	if (entries->len && !indexes->len)
		return symbolizer_lines(symbolizer, entry_at(entries, 0)->id, err);
	if (!line_spec_resolve(spec, indexes, NULL, LINE_TO_PROBE, &location, err))
		return false;
	for (unsigned int i = 0; i < entries->len; i++) {
		g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint64_t));
		struct line_index *index =
			symbolizer_lines(symbolizer, entry_at(entries, i)->id, NULL);
		enum miscount miscount = index ? line_check(index, &location) : MISCOUNT_NONE;

		if (miscount)
			return refuse_miscount(symbolizer, entry_at(entries, i), spec, miscount,
					       &location, err);
		if (index)
			line_index_entries(index, &location, offsets);
		append_distinct(sites, entry_at(entries, i)->id, offsets);
	}
	return sites->len ||
	       error_set(err, ERROR_NOT_FOUND,
			 "%s:%u was merged into the code around it. Choose a line next to it.",
			 location.file, location.line);
}

static bool find(struct symbolizer *symbolizer, const GArray *entries, const char *spec,
		 GArray *sites, GError **err)
{
	g_autofree char *lib = NULL;
	g_autofree char *rest = spec_without_lib(spec, &lib);
	g_autoptr(GArray) named = entries_named(entries, lib);

	if (!spec_check(spec, err))
		return false;
	if (lib && !named->len)
		return refuse_library(entries, lib, err);
	switch (spec_form(spec)) {
	case SPEC_SYSCALL:
		return error_set(err, ERROR_USAGE, "%s is in no file: it needs no site.", spec);
	case SPEC_USDT:
		return find_usdt(named, rest, sites, err);
	case SPEC_LINE:
		return find_line(symbolizer, named, rest, sites, err);
	case SPEC_OFFSET:
		return find_offset(named, rest, sites, err);
	default:
		return find_function(symbolizer, named, rest, lib, sites, err);
	}
}

GArray *probe_sites_find(struct symbolizer *symbolizer, const char *spec, GError **err)
{
	g_autoptr(GArray) sites = g_array_new(false, false, sizeof(struct probe_site));
	g_autoptr(GArray) entries = symbolizer_entries(symbolizer);

	return find(symbolizer, entries, spec, sites, err) ? g_array_ref(sites) : NULL;
}

GArray *probe_sites_in_object(struct symbolizer *symbolizer, uint32_t id, const char *spec)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct symbolizer_entry));
	GArray *sites = g_array_new(false, false, sizeof(struct probe_site));
	struct symbolizer_entry entry = { id, symbolizer_object(symbolizer, id) };

	if (entry.object) {
		g_array_append_val(entries, entry);
		find(symbolizer, entries, spec, sites, NULL);
	}
	return sites;
}

bool probe_sites_may_come(struct symbolizer *symbolizer, const char *spec)
{
	g_autoptr(GArray) entries = symbolizer_entries(symbolizer);
	g_autoptr(GArray) named = NULL;
	g_autofree char *lib = NULL;

	g_free(spec_without_lib(spec, &lib));
	named = entries_named(entries, lib);
	return lib && !named->len;
}

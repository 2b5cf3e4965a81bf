// SPDX-License-Identifier: GPL-2.0
#include "symbols/call_sites.h"

#include <coz_abi.h>

#include "base/error.h"
#include "symbols/dwarf/call_entry.h"
#include "symbols/elf/exits.h"
#include "symbols/sorted.h"
#include "symbols/spec.h"

#define REMEDY "Name a caller, or two places that each call passes: --latency BEGIN,END"

static void add_probes(GArray *probes, struct coz_probe probe, uint32_t id, GArray *offsets)
{
	g_array_sort(offsets, sorted_compare);
	for (unsigned int i = 0; i < offsets->len; i++) {
		uint64_t place = COZ_PLACE(id, g_array_index(offsets, uint64_t, i));

		if (place == probe.place)
			continue;
		probe.place = place;
		g_array_append_val(probes, probe);
	}
}

/* Of the @count @sites in one object, those that are not inlined copies, which have no frame. */
static GArray *entries_of(struct object *object, const char *spec, const struct probe_site *sites,
			  unsigned int count)
{
	GArray *entries = g_array_new(false, false, sizeof(uint64_t));
	g_autofree char *lib = NULL;
	g_autofree char *name = spec_without_lib(spec, &lib);

	if (spec_form(spec) == SPEC_FUNCTION)
		call_entry_symbols(object, name, entries);
	else if (count)
		g_array_append_vals(entries, &sites->offset, 1);
	return entries;
}

static bool has_inlined_copies(GArray *entries, const struct probe_site *sites, unsigned int count)
{
	g_array_sort(entries, sorted_compare);
	for (unsigned int i = 0; i < count; i++) {
		int entry = sorted_find(entries, sites[i].offset);

		if (entry < 0 || g_array_index(entries, uint64_t, entry) != sites[i].offset)
			return true;
	}
	return false;
}

static bool add_object(struct object *object, const char *spec, const struct probe_site *sites,
		       unsigned int count, uint32_t point, GArray *probes, GError **err)
{
	g_autoptr(GArray) entries = entries_of(object, spec, sites, count);
	g_autoptr(GArray) exits = g_array_new(false, false, sizeof(uint64_t));
	bool is_go = elf_file_section(object_elf(object), ".go.buildinfo"), ends_early;
	uint32_t flags = COZ_PROBE_CALL | (is_go ? COZ_PROBE_GO : 0);
	g_autoptr(GError) reason = NULL;

	if (has_inlined_copies(entries, sites, count))
		object_add_notice(object, g_strdup_printf("%s is inlined in places, and those calls are neither timed nor counted\n" REMEDY,
							  spec));
	if (!entries->len)
		return true;
	if (!exits_find(object, entries, exits, &ends_early, &reason))
		return error_set(err, ERROR_UNPROBEABLE, "its calls can't be timed: %s\n" REMEDY,
				 reason->message);
	if (ends_early)
		object_add_notice(object, g_strdup_printf("%s may end with a jump into a library or through a pointer, and its latency stops at that jump\nTo include the rest, name a caller, or build with -fno-optimize-sibling-calls",
							  spec));
	add_probes(probes, (struct coz_probe){ .point = point, .flags = flags | COZ_PROBE_END },
		   sites->object, exits);
	add_probes(probes, (struct coz_probe){ .point = point, .flags = flags | COZ_PROBE_BEGIN },
		   sites->object, entries);
	return true;
}

GArray *call_sites_probes(struct symbolizer *symbolizer, const char *spec, const GArray *sites,
			  uint32_t point, GError **err)
{
	g_autoptr(GArray) probes = g_array_new(false, false, sizeof(struct coz_probe));
	const struct probe_site *all = (const struct probe_site *)sites->data;

	for (unsigned int first = 0, end = 0; first < sites->len; first = end) {
		while (end < sites->len && all[end].object == all[first].object)
			end++;
		if (!add_object(symbolizer_object(symbolizer, all[first].object), spec, all + first,
				end - first, point, probes, err))
			return NULL;
	}
	if (probes->len || !sites->len)
		return g_steal_pointer(&probes);
	error_set(err, ERROR_UNPROBEABLE,
		  "its calls can't be timed: it is always inlined, so it has no return\n" REMEDY);
	return NULL;
}

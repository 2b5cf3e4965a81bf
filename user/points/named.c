// SPDX-License-Identifier: GPL-2.0
#include "points/named.h"

#include "points/prober.h"
#include "symbols/call_sites.h"
#include "symbols/dwarf/call_entry.h"
#include "symbols/probe_sites.h"
#include "symbols/spec.h"

/* One SPEC of a point. */
struct wanted_site {
	uint32_t point;
	char *site;
	uint32_t edge;		/* COZ_PROBE_BEGIN, COZ_PROBE_END, 0, or COZ_PROBE_CALL for both */
	bool found;
};

struct named {
	struct device *device;
	struct symbolizer *symbolizer;
	struct object_sync *sync;
	struct points *points;
	bool in_domain;
	GArray *wanted;		/* struct wanted_site */
};

struct named *named_new(struct device *device, struct symbolizer *symbolizer,
			struct object_sync *sync, bool in_domain)
{
	struct named *named = g_new(struct named, 1);

	*named = (struct named){
		.device = device,
		.symbolizer = symbolizer,
		.sync = sync,
		.in_domain = in_domain,
		.wanted = g_array_new(FALSE, FALSE, sizeof(struct wanted_site)),
	};
	return named;
}

static struct wanted_site *wanted_at(const struct named *named, unsigned int index)
{
	return &g_array_index(named->wanted, struct wanted_site, index);
}

void named_free(struct named *named)
{
	for (unsigned int i = 0; i < named->wanted->len; i++)
		g_free(wanted_at(named, i)->site);
	g_array_unref(named->wanted);
	g_free(named);
}

static void add_wanted(struct named *named, uint32_t point, const char *site, uint32_t edge)
{
	struct wanted_site wanted = { .point = point, .site = g_strdup(site), .edge = edge };

	g_array_append_val(named->wanted, wanted);
}

bool named_add(struct named *named, struct points *points, char **texts, bool is_latency,
	       GError **err)
{
	named->points = points;
	for (; texts && *texts; texts++) {
		struct point_spec spec;
		uint32_t point;

		if (!point_spec_parse(*texts, is_latency, &spec, err))
			return false;
		point = points_add(points, spec.name, is_latency);
		if (is_latency)
			add_wanted(named, point, spec.begin,
				   *spec.sites ? COZ_PROBE_BEGIN : COZ_PROBE_CALL);
		if (!*spec.sites)
			points_note_calls(points, point);
		for (char **site = spec.sites; *site; site++)
			add_wanted(named, point, *site, is_latency ? COZ_PROBE_END : 0);
		point_spec_clear(&spec);
	}
	return true;
}

bool named_add_binaries(struct named *named, GError **err)
{
	for (unsigned int i = 0; i < named->wanted->len; i++) {
		g_autofree char *path = spec_binary_path(wanted_at(named, i)->site);

		if (path && !object_sync_add_path(named->sync, path, err))
			return false;
	}
	return true;
}

static bool blame(const struct wanted_site *wanted, GError **err)
{
	g_prefix_error(err, "progress point %s: ", wanted->site);
	return false;
}

static bool add_syscall(struct named *named, struct wanted_site *wanted, GError **err)
{
	struct coz_probe probe = {
		.place = (uint64_t)spec_syscall(wanted->site),
		.point = wanted->point,
		.flags = COZ_PROBE_SYSCALL | wanted->edge,
	};

	wanted->found = device_add_probe(named->device, &probe, err);
	return wanted->found || blame(wanted, err);
}

static GArray *probes_at(const struct wanted_site *wanted, const GArray *sites)
{
	GArray *probes = g_array_new(FALSE, FALSE, sizeof(struct coz_probe));

	for (unsigned int i = 0; i < sites->len; i++) {
		const struct probe_site *site = &g_array_index(sites, struct probe_site, i);
		struct coz_probe probe = {
			.place = COZ_PLACE(site->object, site->offset),
			.point = wanted->point,
			.flags = wanted->edge,
			.semaphore = site->semaphore,
		};

		g_array_append_val(probes, probe);
	}
	return probes;
}

static bool check_unmoved(const struct named *named, const GArray *sites, GError **err)
{
	for (unsigned int i = 0; i < sites->len; i++) {
		const struct probe_site *site = &g_array_index(sites, struct probe_site, i);

		if (object_sync_is_moved(named->sync, COZ_PLACE(site->object, site->offset)))
			return error_set(err, ERROR_FAILED, POINTS_MOVED_TEXT);
	}
	return true;
}

static bool add_sites(struct named *named, struct wanted_site *wanted, const GArray *sites,
		      GError **err)
{
	g_autoptr(GArray) probes = NULL;
	int count;

	if (!check_unmoved(named, sites, err))
		return blame(wanted, err);
	probes = wanted->edge == COZ_PROBE_CALL ?
		call_sites_probes(named->symbolizer, wanted->site, sites, wanted->point, err) :
		probes_at(wanted, sites);
	count = probes ? prober_add_once(named->device, named->symbolizer, probes, err) : -1;
	wanted->found |= count > 0;
	for (unsigned int i = 0; count > 0 && i < probes->len; i++)
		points_note_place(named->points, wanted->point,
				  g_array_index(probes, struct coz_probe, i).place);
	return count >= 0 || blame(wanted, err);
}

/* A name may yet turn up, unless it @is_required now. A probe that can't be set never will be. */
static bool find(struct named *named, struct wanted_site *wanted, bool is_required,
		 GError **err)
{
	g_autoptr(GArray) sites = NULL;
	GError *problem = NULL;

	if (spec_syscall(wanted->site) >= 0)
		return add_syscall(named, wanted, err);
	sites = probe_sites_find(named->symbolizer, wanted->site, is_required ? err : &problem);
	if (!sites)
		return !is_required && error_may_pass(problem, err);
	if (!add_sites(named, wanted, sites, err))
		return false;
	return wanted->found || !is_required ||
	       error_set(err, ERROR_NOT_FOUND,
			 "progress point %s is only in a file that has since been written over\n"
			 "Start again once the file is complete", wanted->site);
}

static bool is_bare_function(const char *site)
{
	g_autofree char *lib = NULL;

	spec_split(site, &lib);
	return spec_form(site) == SPEC_FUNCTION && !lib;
}

static bool has_symbol(struct object *object, const char *name)
{
	g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));

	return call_entry_symbols(object, name, offsets) && offsets->len;
}

/* Adds the sites in the new objects, or only in those that have a symbol of that name. */
static bool extend(struct named *named, struct wanted_site *wanted, unsigned int first,
		   bool needs_symbol, GError **err)
{
	const GArray *ids = object_sync_ids(named->sync);

	for (unsigned int i = first; i < ids->len && spec_syscall(wanted->site) < 0; i++) {
		uint32_t id = g_array_index(ids, uint32_t, i);
		g_autoptr(GArray) sites = NULL;

		if (needs_symbol &&
		    !has_symbol(symbolizer_object(named->symbolizer, id), wanted->site))
			continue;
		sites = probe_sites_in_object(named->symbolizer, id, wanted->site);
		if (!add_sites(named, wanted, sites, err))
			return false;
	}
	return true;
}

/* A domain has many programs, so no object is searched twice, and symbols go before DWARF. */
static bool search(struct named *named, struct wanted_site *wanted, unsigned int first,
		   GError **err)
{
	if (named->in_domain && is_bare_function(wanted->site))
		return extend(named, wanted, first, true, err) &&
		       (wanted->found || extend(named, wanted, first, false, err));
	if (wanted->found || (named->in_domain && first))
		return extend(named, wanted, first, false, err);
	return find(named, wanted, false, err);
}

bool named_search(struct named *named, unsigned int first, GError **err)
{
	for (unsigned int i = 0; i < named->wanted->len; i++)
		if (!search(named, wanted_at(named, i), first, err))
			return false;
	return true;
}

bool named_pending(const struct named *named)
{
	for (unsigned int i = 0; i < named->wanted->len; i++)
		if (!wanted_at(named, i)->found)
			return true;
	return false;
}

bool named_may_come(const struct named *named)
{
	for (unsigned int i = 0; i < named->wanted->len; i++) {
		const struct wanted_site *wanted = wanted_at(named, i);

		if (!wanted->found && probe_sites_may_come(named->symbolizer, wanted->site))
			return true;
	}
	return false;
}

bool named_require(struct named *named, GError **err)
{
	for (unsigned int i = 0; i < named->wanted->len; i++) {
		struct wanted_site *wanted = wanted_at(named, i);

		if (!wanted->found && !find(named, wanted, true, err))
			return false;
	}
	return true;
}

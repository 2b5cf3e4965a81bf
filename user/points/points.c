// SPDX-License-Identifier: GPL-2.0
#include "points/points.h"

#include "points/prober.h"
#include "record/diagnosis.h"
#include "plan/checks.h"
#include "symbols/dwarf/call_entry.h"
#include "symbols/probe_sites.h"
#include "symbols/spec.h"

static struct point *add_point(struct session *session, const char *name, bool is_latency)
{
	struct points *points = &session->points;
	struct point *point = &points->list[points->count];

	*point = (struct point){
		.number = points->count++,
		.name = g_strdup(name),
		.is_latency = is_latency,
		.stride = 1,
	};
	points->nr_latencies += is_latency;
	verdicts_add_point(&session->verdicts);
	return point;
}

static void add_wanted(struct points *points, const struct point *point, const char *site,
		       uint32_t edge)
{
	struct wanted_site wanted = { .point = point, .site = g_strdup(site), .edge = edge };

	g_array_append_val(points->wanted, wanted);
}

static bool add_named(struct session *session, char **texts, bool is_latency, GError **err)
{
	for (; texts && *texts; texts++) {
		const struct point *point;
		struct point_spec spec;

		if (!point_spec_parse(*texts, is_latency, &spec, err))
			return false;
		point = add_point(session, spec.name, is_latency);
		if (is_latency)
			add_wanted(&session->points, point, spec.begin, COZ_PROBE_BEGIN);
		for (char **site = spec.sites; *site; site++)
			add_wanted(&session->points, point, *site, is_latency ? COZ_PROBE_END : 0);
		point_spec_clear(&spec);
	}
	return true;
}

bool points_init(struct session *session, GError **err)
{
	session->points.wanted = g_array_new(FALSE, FALSE, sizeof(struct wanted_site));
	return add_named(session, session->settings->points, false, err) &&
	       add_named(session, session->settings->latencies, true, err);
}

static struct wanted_site *wanted_at(const struct points *points, unsigned int index)
{
	return &g_array_index(points->wanted, struct wanted_site, index);
}

void points_clear(struct points *points)
{
	for (unsigned int i = 0; i < points->count; i++) {
		g_free(points->list[i].name);
		g_clear_pointer(&points->list[i].marks, g_array_unref);
	}
	for (unsigned int i = 0; i < points->wanted->len; i++)
		g_free(wanted_at(points, i)->site);
	g_array_unref(points->wanted);
}

struct point *points_marked(struct session *session, const char *name, bool is_latency)
{
	struct points *points = &session->points;
	g_autofree char *unique = g_strdup(name);
	struct point *point;

	for (point = points->list; point < points->list + points->count; point++) {
		char *taken = unique;

		if (!g_str_equal(point->name, unique))
			continue;
		if (point->marks && point->is_latency == is_latency)
			return point;
		/* Another kind of point has the name, and the two must not be added up. */
		unique = g_strconcat(taken, "'", NULL);
		g_free(taken);
	}
	if (points->count < COZ_MAX_POINTS &&
	    points->nr_latencies + is_latency <= COZ_MAX_LATENCIES) {
		point = add_point(session, unique, is_latency);
		point->marks = g_array_new(FALSE, FALSE, sizeof(struct placed_mark));
		return point;
	}
	if (!points->overflowed)
		diagnosis_warn(session,
			       g_strdup_printf("marked point %s, and any more, are left out: the limit is %d points, %d of them for latency",
					       name, COZ_MAX_POINTS, COZ_MAX_LATENCIES));
	points->overflowed = true;
	return NULL;
}

int points_add_probes(struct session *session, const GArray *probes, GError **err)
{
	struct prober *prober = prober_new(session->device, session->symbolizer);
	int count = prober_add(prober, probes, err);

	prober_free(prober);
	return count;
}

static bool blame(const struct wanted_site *wanted, GError **err)
{
	g_prefix_error(err, "progress point %s: ", wanted->site);
	return false;
}

static bool add_syscall(struct session *session, struct wanted_site *wanted, GError **err)
{
	struct coz_probe probe = {
		.place = (uint64_t)spec_syscall(wanted->site),
		.point = wanted->point->number,
		.flags = COZ_PROBE_SYSCALL | wanted->edge,
	};

	wanted->found = device_add_probe(session->device, &probe, err);
	return wanted->found || blame(wanted, err);
}

static bool add_sites(struct session *session, struct wanted_site *wanted, const GArray *sites,
		      GError **err)
{
	g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(struct coz_probe));
	int count;

	for (unsigned int i = 0; i < sites->len; i++) {
		const struct probe_site *site = &g_array_index(sites, struct probe_site, i);
		struct coz_probe probe = {
			.place = COZ_PLACE(site->object, site->offset),
			.point = wanted->point->number,
			.flags = wanted->edge,
			.semaphore = site->semaphore,
		};

		g_array_append_val(probes, probe);
	}
	count = points_add_probes(session, probes, err);
	wanted->found |= count > 0;
	return count >= 0 || blame(wanted, err);
}

/* A name may yet turn up, unless it @is_required now. A probe that can't be set never will be. */
static bool find(struct session *session, struct wanted_site *wanted, bool is_required,
		 GError **err)
{
	g_autoptr(GArray) sites = NULL;
	GError *problem = NULL;

	if (spec_syscall(wanted->site) >= 0)
		return add_syscall(session, wanted, err);
	sites = probe_sites_find(session->symbolizer, wanted->site, is_required ? err : &problem);
	if (!sites)
		return !is_required && error_may_pass(problem, err);
	if (!add_sites(session, wanted, sites, err))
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
static bool extend(struct session *session, struct wanted_site *wanted, unsigned int first,
		   bool needs_symbol, GError **err)
{
	const GArray *ids = object_sync_ids(session->sync);

	for (unsigned int i = first; i < ids->len && spec_syscall(wanted->site) < 0; i++) {
		uint32_t id = g_array_index(ids, uint32_t, i);
		g_autoptr(GArray) sites = NULL;

		if (needs_symbol &&
		    !has_symbol(symbolizer_object(session->symbolizer, id), wanted->site))
			continue;
		sites = probe_sites_in_object(session->symbolizer, id, wanted->site);
		if (!add_sites(session, wanted, sites, err))
			return false;
	}
	return true;
}

/* A domain has many programs, so no object is searched twice, and symbols go before DWARF. */
static bool search(struct session *session, struct wanted_site *wanted, unsigned int first,
		   GError **err)
{
	bool in_domain = settings_have_domain(session->settings);

	if (in_domain && is_bare_function(wanted->site))
		return extend(session, wanted, first, true, err) &&
		       (wanted->found || extend(session, wanted, first, false, err));
	if (wanted->found || (in_domain && first))
		return extend(session, wanted, first, false, err);
	return find(session, wanted, false, err);
}

bool points_search(struct session *session, unsigned int first, GError **err)
{
	for (unsigned int i = 0; i < session->points.wanted->len; i++)
		if (!search(session, wanted_at(&session->points, i), first, err))
			return false;
	return true;
}

bool points_pending(const struct points *points)
{
	for (unsigned int i = 0; i < points->wanted->len; i++)
		if (!wanted_at(points, i)->found)
			return true;
	return false;
}

bool points_may_come(const struct session *session)
{
	for (unsigned int i = 0; i < session->points.wanted->len; i++) {
		const struct wanted_site *wanted = wanted_at(&session->points, i);

		if (!wanted->found && probe_sites_may_come(session->symbolizer, wanted->site))
			return true;
	}
	return false;
}

bool points_require(struct session *session, GError **err)
{
	for (unsigned int i = 0; i < session->points.wanted->len; i++) {
		struct wanted_site *wanted = wanted_at(&session->points, i);

		if (!wanted->found && !find(session, wanted, true, err))
			return false;
	}
	return true;
}

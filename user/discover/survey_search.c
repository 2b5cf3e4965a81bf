// SPDX-License-Identifier: GPL-2.0
#include "discover/survey_search.h"

#include "discover/survey_count.h"
#include "discover/survey_stacks.h"
#include "symbols/elf/marks.h"
#include "symbols/elf/usdt.h"
#include "symbols/machines.h"
#include "symbols/spec.h"

#define MAX_MARKS	COZ_MAX_POINTS
#define MAX_USDT	(4 * COZ_MAX_POINTS)

/* A server answers once for each request, but may read or wait any number of times. */
static const struct {
	const char *name;
	double promise;
} syscalls[] = {
	{ "write", 1 }, { "writev", 1 }, { "sendto", 1 }, { "sendmsg", 1 }, { "sendfile", 1 },
	{ "accept", 0.5 }, { "accept4", 0.5 }, { "pwrite64", 0.5 }, { "fsync", 0.5 },
	{ "fdatasync", 0.5 }, { "read", 0 }, { "readv", 0 }, { "pread64", 0 }, { "recvfrom", 0 },
	{ "recvmsg", 0 },
};

/* The candidates of one kind, by name: each may have many sites, in many objects. */
struct roll {
	enum candidate_kind kind;
	unsigned int limit;
	GHashTable *by_name;
	GPtrArray *candidates;
};

/* NULL past the limit. */
static struct point_candidate *enrol(struct roll *roll, const char *name, const char *spec)
{
	struct point_candidate *candidate = g_hash_table_lookup(roll->by_name, name);

	if (!candidate && g_hash_table_size(roll->by_name) < roll->limit) {
		candidate = point_candidates_add(roll->candidates, roll->kind, name, spec);
		g_hash_table_insert(roll->by_name, candidate->name, candidate);
	}
	return candidate;
}

static void add_marks(struct roll *roll, const struct symbolizer_entry *entry)
{
	g_autoptr(GArray) marks = marks_list(entry->object);

	for (unsigned int i = 0; i < marks->len; i++) {
		const struct mark *mark = &g_array_index(marks, struct mark, i);
		struct point_candidate *candidate =
			mark->kind == MARK_BEGIN ? NULL : enrol(roll, mark->name, NULL);
		struct coz_probe probe = { .place = COZ_PLACE(entry->id, mark->offsets[0]) };

		if (!candidate)
			continue;
		g_array_append_val(candidate->probes, probe);
		probe.place = COZ_PLACE(entry->id, mark->offsets[SPARSE_MARK_LEVEL]);
		g_array_append_val(candidate->sparse_probes, probe);
	}
}

static void add_usdt(struct roll *roll, const struct symbolizer_entry *entry)
{
	g_autoptr(GArray) sites = usdt_list(entry->object);

	for (unsigned int i = 0; i < sites->len; i++) {
		const struct usdt_site *site = &g_array_index(sites, struct usdt_site, i);
		struct point_candidate *candidate = enrol(roll, site->spec, site->spec);
		struct coz_probe probe = {
			.place = COZ_PLACE(entry->id, site->offset),
			.semaphore = site->semaphore,
		};

		if (!candidate)
			continue;
		g_array_append_val(candidate->probes, probe);
		candidate->promise = candidate_sounds_like_work(site->spec);
	}
}

void survey_list_syscalls(GPtrArray *candidates)
{
	for (size_t i = 0; i < G_N_ELEMENTS(syscalls); i++) {
		g_autofree char *spec = g_strconcat(SPEC_SYSCALL_PREFIX, syscalls[i].name, NULL);
		struct point_candidate *candidate =
			point_candidates_add(candidates, CANDIDATE_SYSCALL, spec, spec);
		struct coz_probe probe = {
			.place = (uint64_t)spec_syscall(spec),
			.flags = COZ_PROBE_SYSCALL,
		};

		g_array_append_val(candidate->probes, probe);
		candidate->promise = syscalls[i].promise;
		candidate->is_reply = syscalls[i].promise == 1;
	}
}

void survey_search(struct symbolizer *symbolizer, GPtrArray *candidates)
{
	g_autoptr(GArray) entries = symbolizer_entries(symbolizer);
	g_autoptr(GHashTable) mark_names = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) usdt_names = g_hash_table_new(g_str_hash, g_str_equal);
	struct roll marks = { CANDIDATE_MARK, MAX_MARKS, mark_names, candidates };
	struct roll usdt = { CANDIDATE_USDT, MAX_USDT, usdt_names, candidates };

	for (unsigned int i = 0; i < entries->len; i++) {
		const struct symbolizer_entry *entry =
			&g_array_index(entries, struct symbolizer_entry, i);

		if (survey_is_runtime(entry->object) || is_virtual_machine(entry->object))
			continue;
		add_marks(&marks, entry);
		add_usdt(&usdt, entry);
	}
}

// SPDX-License-Identifier: GPL-2.0
#include "discover/survey_stacks.h"

#include "discover/survey_callees.h"
#include "symbols/elf/demangle.h"
#include "symbols/go/owner.h"
#include "symbols/machines.h"
#include "symbols/probe_sites.h"
#include "symbols/sorted.h"

#define MAX_FUNCTIONS	40
/* Of the functions that this share of the stacks pass through, so many callees are tried. */
#define BUSY_SHARE	0.2
#define MAX_CALLEES	9
#define CALLEES_OF_ONE	4
/*
 * What a stack is worth to a function, against one in which it is the program's own and a caller.
 */
#define LEAF_WORTH	0.7
#define ENTRY_WORTH	0.8
#define RUNTIME_WORTH	0.3
#define INNER_WORTH	0.3

struct sighting {
	uint64_t offset;	/* first, for sorted_find() */
	const struct function *function;
	uint32_t object;
	uint64_t stacks;
	uint64_t last_stack;	/* so that recursion counts once */
	uint64_t busy;		/* the offset of its last sample */
	unsigned int depth;	/* in that stack */
	double worth;
	bool is_native;		/* a program that is no interpreter has run it */
};

struct table {
	GArray *functions;
	GArray *sightings;	/* sorted; one for each function, whatever its aliases */
	struct go_owner *go;	/* NULL unless it is a Go program */
	bool is_executable, is_runtime;
};

struct survey_stacks {
	struct symbolizer *symbolizer;
	GHashTable *tables;	/* by the object's id */
	GPtrArray *seen;	/* the sightings with any stacks */
	uint64_t count;
};

bool survey_is_runtime(const struct object *object)
{
	g_autofree char *base = g_path_get_basename(object_path(object));

	return g_regex_match_simple("^(ld|lib(c|m|pthread|gcc_s|stdc\\+\\+|c\\+\\+))[-.]", base,
				    G_REGEX_RAW, 0) && !object_is_executable(object);
}

/* Of aliases, the plainest comes first: write before __write. */
static int by_offset(const void *a, const void *b)
{
	const struct function *left = a, *right = b;

	return compare_numbers(left->offset, right->offset) ?:
	       compare_numbers(strspn(left->name, "_"), strspn(right->name, "_")) ?:
	       compare_numbers(strlen(left->name), strlen(right->name));
}

static struct table *read_table(struct object *object, uint32_t id)
{
	g_autoptr(GArray) functions = is_virtual_machine(object) ?
		g_array_new(FALSE, FALSE, sizeof(struct function)) : function_list_mangled(object);
	struct table *table = g_new0(struct table, 1);
	const struct function *last = NULL;

	table->is_executable = object_is_executable(object);
	table->is_runtime = survey_is_runtime(object);
	table->go = go_owner_new(object);
	table->functions = g_array_ref(functions);
	table->sightings = g_array_new(FALSE, FALSE, sizeof(struct sighting));
	g_array_sort(functions, by_offset);
	for (unsigned int i = 0; i < functions->len; i++) {
		const struct function *function = &g_array_index(functions, struct function, i);
		struct sighting sighting = {
			.offset = function->offset,
			.function = function,
			.object = id,
		};

		if (!function->size || function->is_indirect || function->is_piece ||
		    (last && last->offset == function->offset))
			continue;
		g_array_append_val(table->sightings, sighting);
		last = function;
	}
	return table;
}

static void free_table(void *data)
{
	struct table *table = data;

	go_owner_free(table->go);
	g_array_unref(table->sightings);
	g_array_unref(table->functions);
	g_free(table);
}

struct survey_stacks *survey_stacks_new(struct symbolizer *symbolizer)
{
	struct survey_stacks *stacks = g_new0(struct survey_stacks, 1);

	stacks->symbolizer = symbolizer;
	stacks->tables = g_hash_table_new_full(NULL, NULL, NULL, free_table);
	stacks->seen = g_ptr_array_new();
	return stacks;
}

void survey_stacks_free(struct survey_stacks *stacks)
{
	g_ptr_array_unref(stacks->seen);
	g_hash_table_unref(stacks->tables);
	g_free(stacks);
}

static const struct table *table_at(struct survey_stacks *stacks, uint64_t place)
{
	uint32_t id = COZ_PLACE_OBJECT(place);
	struct object *object = symbolizer_object(stacks->symbolizer, id);

	if (object && !g_hash_table_contains(stacks->tables, GUINT_TO_POINTER(id)))
		g_hash_table_insert(stacks->tables, GUINT_TO_POINTER(id), read_table(object, id));
	return g_hash_table_lookup(stacks->tables, GUINT_TO_POINTER(id));
}

void survey_stacks_forget(struct survey_stacks *stacks, uint32_t id)
{
	for (unsigned int i = stacks->seen->len; i--;)
		if (((const struct sighting *)stacks->seen->pdata[i])->object == id)
			g_ptr_array_remove_index(stacks->seen, i);
	g_hash_table_remove(stacks->tables, GUINT_TO_POINTER(id));
}

/* Code past the end of the nearest symbol is not that symbol's. */
static struct sighting *sighting_at(const struct table *table, uint64_t offset)
{
	int index = table ? sorted_find(table->sightings, offset) : -1;
	struct sighting *sighting;

	if (index < 0)
		return NULL;
	sighting = &g_array_index(table->sightings, struct sighting, index);
	return offset - sighting->offset < sighting->function->size ? sighting : NULL;
}

/* A Go program has its runtime and its libraries linked in. */
static double worth_in_go(const struct go_owner *owner, const struct function *function)
{
	if (g_str_has_prefix(function->name, "runtime."))
		return 0;
	return go_owner_has_function(owner, function->offset) ? 1 : INNER_WORTH;
}

static double worth_of(const struct sighting *sighting, const struct table *table,
		       const struct table *caller)
{
	if (table->is_executable)
		return table->go ? worth_in_go(table->go, sighting->function) : 1;
	if (caller && caller->is_executable)
		return table->is_runtime ? RUNTIME_WORTH : ENTRY_WORTH;
	return table->is_runtime ? 0 : INNER_WORTH;
}

void survey_stacks_note(struct survey_stacks *stacks, const struct coz_sample *sample,
			bool is_hosted)
{
	const struct table *caller = NULL;

	stacks->count++;
	for (int i = sample->nr_frames - 1; i >= sample->nr_kernel_frames; i--) {
		const struct table *table = table_at(stacks, sample->frames[i]);
		struct sighting *sighting = sighting_at(table, COZ_PLACE_OFFSET(sample->frames[i]));
		double worth = sighting ? worth_of(sighting, table, caller) : 0;

		caller = table;
		if (worth <= 0 || (is_hosted && table->is_runtime) ||
		    sighting->last_stack == stacks->count)
			continue;
		sighting->last_stack = stacks->count;
		sighting->busy = COZ_PLACE_OFFSET(sample->frames[i]);
		sighting->depth = (unsigned int)(sample->nr_frames - i);
		sighting->is_native |= !is_hosted;
		sighting->worth += i > sample->nr_kernel_frames ? worth : worth * LEAF_WORTH;
		if (!sighting->stacks++)
			g_ptr_array_add(stacks->seen, sighting);
	}
}

static int worthiest_first(const void *a, const void *b)
{
	double lead = (*(struct sighting *const *)a)->worth - (*(struct sighting *const *)b)->worth;

	return (lead < 0) - (lead > 0);
}

/* "libz:" for libz.so.1.2.13, so that the name outlives an upgrade; nothing for a program. */
static char *prefix_of(const struct object *object)
{
	g_autofree char *base = g_path_get_basename(object_path(object));
	g_autofree char *stem = g_strndup(base, strcspn(base, "."));

	if (object_is_executable(object))
		return g_strdup("");
	return g_strconcat(object_is_named(object, stem) ? stem : base, ":", NULL);
}

static void add_probe(struct point_candidate *candidate, uint32_t id, uint64_t offset)
{
	struct coz_probe probe = { .place = COZ_PLACE(id, offset) };

	g_array_append_val(candidate->probes, probe);
}

/* NULL if there is a candidate of that name already. */
static struct point_candidate *propose(struct survey_stacks *stacks, const struct sighting *sighting,
				       GHashTable *specs, GPtrArray *candidates)
{
	g_autofree char *prefix = prefix_of(symbolizer_object(stacks->symbolizer, sighting->object));
	g_autofree char *shown = demangle(sighting->function->name);
	g_autofree char *name = g_strconcat(prefix, shown, NULL);
	g_autofree char *spec = g_strconcat(prefix, sighting->function->name, NULL);
	struct point_candidate *candidate;

	if (g_hash_table_contains(specs, spec))
		return NULL;
	candidate = point_candidates_add(candidates, CANDIDATE_FUNCTION, name, spec);
	candidate->cover = (double)sighting->stacks / (double)stacks->count;
	candidate->promise = sighting->worth / (double)stacks->count;
	candidate->is_hosted = !sighting->is_native;
	/* The types of its arguments say little. */
	shown[is_mangled(sighting->function->name) ? strcspn(shown, "(") : strlen(shown)] = '\0';
	if (sighting->stacks && candidate_sounds_like_work(shown))
		candidate->aptness = sighting->worth / (double)sighting->stacks;
	add_probe(candidate, sighting->object, sighting->offset);
	g_hash_table_add(specs, candidate->spec);
	return candidate;
}

/* Returns how many it has added, which is at most @room. */
static unsigned int propose_callees(struct survey_stacks *stacks, const struct sighting *caller,
				    unsigned int room, GHashTable *specs, GPtrArray *candidates)
{
	const struct table *table = table_at(stacks, COZ_PLACE(caller->object, 0));
	g_autoptr(GArray) callees = survey_callees(symbolizer_object(stacks->symbolizer,
								     caller->object),
						   caller->function, caller->busy);
	unsigned int count = 0;

	for (unsigned int i = 0; i < callees->len && count < room; i++) {
		uint64_t offset = g_array_index(callees, uint64_t, i);
		struct sighting *callee = sighting_at(table, offset);

		if (!callee || callee->offset != offset || worth_of(callee, table, table) < 1)
			continue;
		callee->is_native |= caller->is_native;
		count += !!propose(stacks, callee, specs, candidates);
	}
	return count;
}

static int innermost_first(const void *a, const void *b)
{
	return compare_numbers((*(struct sighting *const *)b)->depth,
			       (*(struct sighting *const *)a)->depth);
}

void survey_stacks_propose(struct survey_stacks *stacks, GPtrArray *candidates)
{
	g_autoptr(GHashTable) specs = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) busy = g_ptr_array_new();
	unsigned int room = MAX_CALLEES;

	g_ptr_array_sort(stacks->seen, worthiest_first);
	for (unsigned int i = 0; i < MIN(stacks->seen->len, MAX_FUNCTIONS); i++) {
		struct point_candidate *candidate =
			propose(stacks, stacks->seen->pdata[i], specs, candidates);

		if (candidate && candidate->cover >= BUSY_SHARE)
			g_ptr_array_add(busy, stacks->seen->pdata[i]);
	}
	/* The outer ones mostly call what ran once, at the start. */
	g_ptr_array_sort(busy, innermost_first);
	for (unsigned int i = 0; i < busy->len && room; i++)
		room -= propose_callees(stacks, busy->pdata[i], MIN(room, CALLEES_OF_ONE), specs,
					candidates);
}

void survey_stacks_refine(struct survey_stacks *stacks, struct point_candidate *candidate)
{
	uint32_t id = COZ_PLACE_OBJECT(g_array_index(candidate->probes, struct coz_probe, 0).place);
	g_autoptr(GArray) sites = NULL;

	/* The runtime's debug information is slow to read, and a program can't inline its code. */
	if (survey_is_runtime(symbolizer_object(stacks->symbolizer, id)))
		return;
	sites = probe_sites_in_object(stacks->symbolizer, id, candidate->spec);
	g_array_set_size(candidate->probes, 0);
	for (unsigned int i = 0; i < sites->len; i++)
		add_probe(candidate, id, g_array_index(sites, struct probe_site, i).offset);
}

// SPDX-License-Identifier: GPL-2.0
#include "points/prober.h"

#include <inttypes.h>

#include "symbols/elf/flow.h"

struct prober {
	struct device *device;
	struct symbolizer *symbolizer;
	GHashTable *flows;	/* by struct object */
};

enum outcome { OUTCOME_SET, OUTCOME_REFUSED, OUTCOME_OUTDATED, OUTCOME_FAILED };

static void free_flow(void *flow)
{
	flow_free(flow);
}

struct prober *prober_new(struct device *device, struct symbolizer *symbolizer)
{
	struct prober *prober = g_new(struct prober, 1);

	*prober = (struct prober){
		device, symbolizer, g_hash_table_new_full(NULL, NULL, NULL, free_flow)
	};
	return prober;
}

void prober_free(struct prober *prober)
{
	g_hash_table_unref(prober->flows);
	g_free(prober);
}

static struct flow *flow_of(struct prober *prober, struct object *object)
{
	if (!g_hash_table_contains(prober->flows, object))
		g_hash_table_insert(prober->flows, object, flow_new(object));
	return g_hash_table_lookup(prober->flows, object);
}

/* The module gives a file's new contents a new number. */
static bool is_outdated(struct prober *prober, uint32_t id)
{
	struct object *object = symbolizer_object(prober->symbolizer, id);
	uint32_t newest;

	if (!object)
		return true;
	if (device_add_object(prober->device, object_fd(object), &newest, NULL) && newest == id)
		return false;
	object_add_notice(object, g_strdup_printf("%s was written over, so its progress points go uncounted until its new contents are sampled\nTo miss no visit, replace it by renaming a new file",
						  object_path(object)));
	return true;
}

/* *@problem is set if the probe is refused, or fails. */
static enum outcome try_probe(struct prober *prober, const struct coz_probe *probe, GError **problem)
{
	g_clear_error(problem);
	if (device_add_probe(prober->device, probe, problem))
		return OUTCOME_SET;
	if ((*problem)->code == ERROR_STALE)
		return is_outdated(prober, COZ_PLACE_OBJECT(probe->place)) ? OUTCOME_OUTDATED :
									     OUTCOME_REFUSED;
	return (*problem)->code == ERROR_UNPROBEABLE ? OUTCOME_REFUSED : OUTCOME_FAILED;
}

static void explain_refusal(const struct object *object, const struct flow *flow, uint64_t offset,
			    GError **problem)
{
	g_autofree char *text = flow_describe(flow, offset);
	bool is_call = g_str_has_prefix(text, "call");

	g_clear_error(problem);
	error_set(problem, ERROR_UNPROBEABLE,
		  "this kernel can't safely probe '%s' at offset 0x%" PRIx64 " of %s%s, and no other instruction can stand in for it\n"
		  "Name a neighbouring line with -p FILE:LINE, or %s",
		  text, offset, object_path(object),
		  is_call ? " (before Linux 7.2, that kills a program that has a shadow stack)" : "",
		  is_call ? "the function that it calls" : "a function that runs once per unit of work");
}

/* @taken has the places of the point's other probes: two on one instruction would count as one. */
static enum outcome try_equivalents(struct prober *prober, struct coz_probe probe, GHashTable *taken,
				    GError **problem)
{
	uint32_t id = COZ_PLACE_OBJECT(probe.place);
	uint64_t offset = COZ_PLACE_OFFSET(probe.place);
	struct object *object = symbolizer_object(prober->symbolizer, id);
	g_autoptr(GArray) others = NULL;

	if (!object)
		return OUTCOME_REFUSED;
	others = flow_equivalents(flow_of(prober, object), offset);
	/* A call is known by its stack pointer, which another instruction may not share. */
	if (probe.flags & COZ_PROBE_CALL)
		g_array_set_size(others, 0);
	for (unsigned int i = 0; i < others->len; i++) {
		g_autoptr(GError) other_problem = NULL;
		enum outcome outcome;

		probe.place = COZ_PLACE(id, g_array_index(others, uint64_t, i));
		if (!g_hash_table_add(taken, GSIZE_TO_POINTER(probe.place)))
			continue;
		outcome = try_probe(prober, &probe, &other_problem);
		if (outcome == OUTCOME_REFUSED)
			continue;
		g_clear_error(problem);
		*problem = g_steal_pointer(&other_problem);
		return outcome;
	}
	if ((*problem)->code == ERROR_UNPROBEABLE)
		explain_refusal(object, flow_of(prober, object), offset, problem);
	return OUTCOME_REFUSED;
}

int prober_add(struct prober *prober, const GArray *probes, GError **err)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	int count = 0;

	for (unsigned int i = 0; i < probes->len; i++)
		g_hash_table_add(taken,
				 GSIZE_TO_POINTER(g_array_index(probes, struct coz_probe, i).place));
	for (unsigned int i = 0; i < probes->len; i++) {
		const struct coz_probe *probe = &g_array_index(probes, struct coz_probe, i);
		g_autoptr(GError) problem = NULL;
		enum outcome outcome = try_probe(prober, probe, &problem);

		if (outcome == OUTCOME_REFUSED)
			outcome = try_equivalents(prober, *probe, taken, &problem);
		if (outcome == OUTCOME_REFUSED || outcome == OUTCOME_FAILED) {
			g_propagate_error(err, g_steal_pointer(&problem));
			return -1;
		}
		count += outcome == OUTCOME_SET;
	}
	return count;
}

int prober_add_once(struct device *device, struct symbolizer *symbolizer, const GArray *probes,
		    GError **err)
{
	struct prober *prober = prober_new(device, symbolizer);
	int count = prober_add(prober, probes, err);

	prober_free(prober);
	return count;
}

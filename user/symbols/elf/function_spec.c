// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/function_spec.h"

#include <string.h>

#include "base/error.h"
#include "symbols/nearest.h"

/* @spec less its LIB, if that names @object. Colons also occur within names of both kinds. */
static const char *without_lib(const char *spec, const struct object *object)
{
	for (const char *colon = strchr(spec, ':'); colon; colon = strchr(colon + 1, ':')) {
		g_autofree char *lib = g_strndup(spec, (size_t)(colon - spec));

		if (colon[1] != ':' && object_is_named(object, lib))
			return colon + 1;
	}
	return spec;
}

static void add_label_at(const struct function_index *index, uint64_t offset, GHashTable *labels)
{
	const char *label = function_index_locate(index, offset);

	if (label)
		g_hash_table_add(labels, (void *)label);
}

static bool names_indirect(const struct function_index *index, const char *spec)
{
	const char *name = without_lib(spec, index->object);

	for (unsigned int i = 0; i < index->symbols->len; i++) {
		const struct function *symbol = &g_array_index(index->symbols, struct function, i);

		if (symbol->is_indirect && function_is_named(symbol, name))
			return true;
	}
	return false;
}

static void add_matches(const struct function_index *index, const char *spec, bool exactly,
			GHashTable *labels)
{
	const char *name = without_lib(spec, index->object);
	guint64 offset;

	if (g_str_has_prefix(name, "0x") &&
	    g_ascii_string_to_unsigned(name + 2, 16, 0, UINT64_MAX, &offset, NULL))
		add_label_at(index, offset, labels);
	/* A plain function of the same name, as libc's old memcpy, is not the one that runs. */
	if (names_indirect(index, spec))
		return;
	for (unsigned int i = 0; i < index->symbols->len; i++) {
		const struct function *symbol = &g_array_index(index->symbols, struct function, i);

		if (exactly ? !strcmp(symbol->shown, name) : function_is_named(symbol, name))
			add_label_at(index, symbol->offset, labels);
	}
}

bool function_spec_gives(const char *spec, const struct function_index *index, const char *label)
{
	g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);

	add_matches(index, spec, false, labels);
	return label ? g_hash_table_contains(labels, label) : g_hash_table_size(labels) > 0;
}

static void offer_labels(struct nearest *nearest, const struct function_index *index,
			 const char *spec)
{
	g_autofree char *base = g_path_get_basename(object_path(index->object));
	const char *wanted = without_lib(spec, index->object);

	for (unsigned int i = 0; i < index->parts->len; i++) {
		const char *label = g_array_index(index->parts, struct function_part, i).label;
		const char *name = label + strlen(base) + 1;
		g_autofree char *bare = g_strndup(name, strcspn(name, "(") ?: strlen(name));
		size_t distance = nearest_distance(wanted, strchr(wanted, '(') ? name : bare);

		/* A name that lacks only its namespace is nearer than any misspelling. */
		nearest_offer(nearest, label, g_str_has_suffix(bare, wanted) ? 0 : distance);
	}
}

static void refuse_unknown(const char *spec, const GPtrArray *indexes, GError **err)
{
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < indexes->len; i++) {
		if (!names_indirect(indexes->pdata[i], spec))
			continue;
		error_set(err, ERROR_NOT_FOUND,
			  "'%s' is an indirect function (IFUNC): its symbol only chooses the code at load time. Name a caller, or that code as a report shows it.",
			  spec);
		return;
	}
	for (unsigned int i = 0; i < indexes->len; i++)
		offer_labels(&nearest, indexes->pdata[i], spec);
	list = nearest_finish(&nearest);
	error_set(err, ERROR_NOT_FOUND,
		  "No function in scope is named '%s'. If it was inlined, name its caller. The nearest are:%s",
		  spec, list);
}

static void refuse_ambiguous(const char *spec, const char **labels, unsigned int count,
			     GError **err)
{
	struct nearest examples = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < count; i++)
		nearest_offer(&examples, labels[i], 0);
	list = nearest_finish(&examples);
	error_set(err, ERROR_USAGE, "'%s' matches %u functions. Give one in full, such as:%s", spec,
		  count, list);
}

const char *function_spec_resolve(const char *spec, const GPtrArray *indexes, GError **err)
{
	g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
	g_autofree const char **labels = NULL;
	unsigned int count;

	/* One function's whole name may be short for another's, and must still be usable. */
	for (int exactly = 1; exactly >= 0 && !g_hash_table_size(found); exactly--) {
		for (unsigned int i = 0; i < indexes->len; i++)
			add_matches(indexes->pdata[i], spec, exactly, found);
	}
	labels = (const char **)g_hash_table_get_keys_as_array(found, &count);
	if (count == 1)
		return labels[0];
	if (count)
		refuse_ambiguous(spec, labels, count, err);
	else
		refuse_unknown(spec, indexes, err);
	return NULL;
}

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

/* @label less its OBJECT. */
static const char *name_in(const struct function_index *index, const char *label)
{
	const char *path = object_path(index->object), *slash = strrchr(path, '/');

	return label + strlen(slash ? slash + 1 : path) + 1;
}

static bool matches(const struct function *function, const char *name, bool exactly)
{
	return exactly ? !strcmp(function->shown, name) : function_is_named(function, name);
}

static void add_inlined(const struct function_names *names, const char *name, bool exactly,
			GHashTable *labels)
{
	void *label, *symbol;
	GHashTableIter all;

	g_hash_table_iter_init(&all, names->inlined);
	while (g_hash_table_iter_next(&all, &label, &symbol)) {
		char *shown = (char *)name_in(names->index, label);
		struct function function = { .name = symbol ?: shown, .shown = shown };

		if (matches(&function, name, exactly))
			g_hash_table_add(labels, label);
	}
}

static void add_matches(const struct function_names *names, const char *spec, bool exactly,
			GHashTable *labels)
{
	const struct function_index *index = names->index;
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

		if (matches(symbol, name, exactly))
			add_label_at(index, symbol->offset, labels);
	}
	if (names->inlined)
		add_inlined(names, name, exactly, labels);
}

bool function_spec_gives(const char *spec, const struct function_names *names, const char *label)
{
	g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);

	add_matches(names, spec, false, labels);
	return label ? g_hash_table_contains(labels, label) : g_hash_table_size(labels) > 0;
}

static void offer_label(struct nearest *nearest, const struct function_index *index,
			const char *label, const char *wanted)
{
	const char *name = name_in(index, label);
	g_autofree char *bare = g_strndup(name, strcspn(name, "(") ?: strlen(name));
	size_t distance = nearest_rival(nearest, wanted, strchr(wanted, '(') ? name : bare);

	/* A name that lacks only its namespace is nearer than any misspelling. */
	nearest_offer(nearest, label, g_str_has_suffix(bare, wanted) ? 0 : distance);
}

static void offer_labels(struct nearest *nearest, const struct function_names *names,
			 const char *spec)
{
	const struct function_index *index = names->index;
	const char *wanted = without_lib(spec, index->object);
	g_autoptr(GList) inlined = names->inlined ? g_hash_table_get_keys(names->inlined) : NULL;

	for (unsigned int i = 0; i < index->parts->len; i++)
		offer_label(nearest, index,
			    g_array_index(index->parts, struct function_part, i).label, wanted);
	for (const GList *next = inlined; next; next = next->next)
		offer_label(nearest, index, next->data, wanted);
}

static const struct function_names *names_at(const GArray *all, unsigned int i)
{
	return &g_array_index(all, struct function_names, i);
}

bool function_spec_check_direct(const char *spec, const GArray *all, GError **err)
{
	for (unsigned int i = 0; i < all->len; i++) {
		if (names_indirect(names_at(all, i)->index, spec))
			return error_set(err, ERROR_NOT_FOUND,
					 "'%s' is an indirect function (IFUNC): its symbol only chooses the code at load time. Name a caller, or that code as a report shows it.",
					 spec);
	}
	return true;
}

char *function_spec_nearest(const char *spec, const GArray *all)
{
	struct nearest nearest = { 0 };

	for (unsigned int i = 0; i < all->len; i++)
		offer_labels(&nearest, names_at(all, i), spec);
	return nearest_finish(&nearest);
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

const char *function_spec_resolve(const char *spec, const GArray *all, GError **err)
{
	g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
	g_autofree const char **labels = NULL;
	unsigned int count;

	/* One function's whole name may be short for another's, and must still be usable. */
	for (int exactly = 1; exactly >= 0 && !g_hash_table_size(found); exactly--) {
		for (unsigned int i = 0; i < all->len; i++)
			add_matches(names_at(all, i), spec, exactly, found);
	}
	labels = (const char **)g_hash_table_get_keys_as_array(found, &count);
	if (count == 1)
		return labels[0];
	if (count)
		refuse_ambiguous(spec, labels, count, err);
	return NULL;
}

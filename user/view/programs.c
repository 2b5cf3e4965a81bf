// SPDX-License-Identifier: GPL-2.0
#include "view/programs.h"

#include "base/text.h"

/* Each table leads to the one value that its key was seen with, or to NULL if there were more. */
struct programs {
	GHashTable *paths;	/* by base name */
	GHashTable *builds;	/* by path */
};

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static const char *build_of(const struct target *target)
{
	return target->build_id ?: target->checksum ?: "unknown";
}

static void note(GHashTable *table, const char *key, const char *value)
{
	void *known;

	if (g_hash_table_lookup_extended(table, key, NULL, &known) && g_strcmp0(known, value))
		value = NULL;
	g_hash_table_insert(table, (void *)key, (void *)value);
}

/* A target that is neither a line nor a function has no binary. */
static bool has_several(const GPtrArray *targets)
{
	const struct target *first = NULL;

	for (size_t i = 0; i < targets->len; i++) {
		const struct target *next = targets->pdata[i];

		if (next->kind != TARGET_LINE && next->kind != TARGET_FUNCTION)
			continue;
		first = first ?: next;
		if (g_strcmp0(first->object, next->object) ||
		    !g_str_equal(build_of(first), build_of(next)))
			return true;
	}
	return false;
}

struct programs *programs_new(const struct profile *profile)
{
	struct programs *programs;

	if (!has_several(profile->targets))
		return NULL;
	programs = g_new(struct programs, 1);
	programs->paths = g_hash_table_new(g_str_hash, g_str_equal);
	programs->builds = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 0; i < profile->targets->len; i++) {
		const struct target *target = profile->targets->pdata[i];

		if (!target->object)
			continue;
		note(programs->paths, base_name(target->object), target->object);
		note(programs->builds, target->object, build_of(target));
	}
	return programs;
}

void programs_free(struct programs *programs)
{
	if (!programs)
		return;
	g_hash_table_unref(programs->paths);
	g_hash_table_unref(programs->builds);
	g_free(programs);
}

char *programs_name(const struct programs *programs, const struct target *target)
{
	const char *name = target->object;
	g_autofree char *with_build = NULL;

	if (!name)
		return g_strdup("-");
	if (g_hash_table_lookup(programs->paths, base_name(name)))
		name = base_name(name);
	if (!g_hash_table_lookup(programs->builds, target->object))
		with_build = g_strdup_printf("%s@%.8s", name, build_of(target));
	return text_for_terminal(with_build ?: name);
}

void programs_note_builds(struct profile *profile)
{
	struct programs *programs = programs_new(profile);

	for (size_t i = 0; programs && i < profile->targets->len; i++) {
		const char *path = ((const struct target *)profile->targets->pdata[i])->object;

		if (path && !g_hash_table_lookup(programs->builds, path))
			profile_note(profile, "different builds of %s are kept apart. %s", path,
				     "To compare two, use: cozctl diff BEFORE AFTER");
	}
	programs_free(programs);
}

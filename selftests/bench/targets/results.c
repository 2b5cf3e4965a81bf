// SPDX-License-Identifier: GPL-2.0
#include "results.h"

static const char *without_folders(const char *target)
{
	const char *slash = strrchr(target, '/');

	return slash && !g_str_has_prefix(target, "file:") ? slash + 1 : target;
}

static char *shorten(const json_t *target, const char *program)
{
	g_autofree char *prefix = g_strconcat(program, ":", NULL);
	GString *text = g_string_new(without_folders(json_string_value(target) ?: ""));

	g_string_replace(text, prefix, "", 0);
	return g_string_free(text, false);
}

static void clear_result(void *result)
{
	g_free(((struct result *)result)->target);
}

static unsigned int rank_of(const GArray *results, const json_t *target, const char *program)
{
	g_autofree char *name = shorten(target, program);
	const struct result *result = results_find(results, name);

	return result ? result->reading.rank : 0;
}

GArray *results_load(const char *profile, const char *program)
{
	GArray *results = g_array_new(false, false, sizeof(struct result));
	json_auto_t *report = report_load(profile);
	const json_t *listed = json_object_get(report, "results");
	unsigned int rows = 0;

	g_array_set_clear_func(results, clear_result);
	for (size_t i = 0; i < json_array_size(listed); i++) {
		const json_t *entry = json_array_get(listed, i);
		const json_t *same_as = json_object_get(entry, "same_as");
		struct result result = {
			.target = shorten(json_object_get(entry, "target"), program),
			.is_row = !json_is_string(same_as),
		};

		result.reading = report_reading(entry, result.is_row ? ++rows :
						rank_of(results, same_as, program));
		g_array_append_val(results, result);
	}
	return results;
}

const struct result *results_find(const GArray *results, const char *target)
{
	for (unsigned int i = 0; i < results->len; i++) {
		const struct result *result = &g_array_index(results, struct result, i);

		if (g_str_equal(result->target, without_folders(target)))
			return result;
	}
	return NULL;
}

const struct result *results_row(const GArray *results, unsigned int rank)
{
	for (unsigned int i = 0; i < results->len; i++) {
		const struct result *result = &g_array_index(results, struct result, i);

		if (result->is_row && result->reading.rank == rank)
			return result;
	}
	return NULL;
}

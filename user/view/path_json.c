// SPDX-License-Identifier: GPL-2.0
#include "view/path_json.h"

#include "analysis/spinning.h"
#include "profile/syntax.h"
#include "view/json_values.h"
#include "view/path_words.h"

static json_t *spell_code(const struct attribution *code)
{
	return json_of_spelling(code ? code->target : NULL);
}

static json_t *describe_shares(const GArray *shares)
{
	json_t *array = json_array();

	for (unsigned int i = 0; i < shares->len; i++) {
		struct path_share one = path_share_at(shares, i);

		json_array_append_new(array, json_pack("{sosf}", "target", spell_code(one.code),
						       "share", one.share));
	}
	return array;
}

/* With no code in scope, the call is all that there is to name it by. */
static json_t *spell_site(const struct path_site *site)
{
	return json_of_spelling(site->code ? site->code->target : site->call);
}

static json_t *describe_lock(const struct path_lock *lock)
{
	g_auto(GStrv) sentences = path_words_lock(lock);

	return json_pack("{sssosososo sf sososo}", "kind", lock_kind_name(lock->kind),
			 "waited_at", spell_site(&lock->waited),
			 "waited_in", json_of_spelling(lock->waited.call),
			 "released_at", spell_site(&lock->released),
			 "released_in", json_of_spelling(lock->released.call),
			 "share", lock->share, "callers", describe_shares(lock->callers),
			 "under", describe_shares(lock->under),
			 "sentences", json_of_sentences(sentences));
}

static json_t *describe_spinning(const struct analysis *analysis)
{
	struct spinning spinning = spinning_find(analysis->profile, analysis->attributions);
	g_autoptr(GArray) sites = spinning.sites;
	json_t *array = json_array();

	for (unsigned int i = 0; i < sites->len; i++) {
		const struct spin_site *spin = &g_array_index(sites, struct spin_site, i);

		json_array_append_new(array, json_pack("{sososf}", "at", spell_site(&spin->site),
						       "in", json_of_spelling(spin->site.call),
						       "cpu_share", spin->share));
	}
	return array;
}

static json_t *describe_target(struct path_share row)
{
	const struct attribution *code = row.code;
	json_t *object = json_of_location(code->target);

	json_set_target(object, code->target);
	json_object_set_new(object, "in_function", json_of_spelling(code->function));
	json_object_set_new(object, "same_as", spell_code(code->same_as));
	syntax_set_real(object, "critical_share", row.share);
	json_object_set_new(object, "tried", json_boolean((code->same_as ?: code)->is_tried));
	json_object_set_new(object, "may_lead", json_boolean(path_may_lead(code)));
	json_object_set_new(object, "time", json_of_time(code));
	syntax_set_real(object, "self_share", code->self_share);
	syntax_set_real(object, "total_share", code->total_share);
	return object;
}

static json_t *describe_path(const struct analysis *analysis, uint32_t point, enum measure measure,
			     size_t most)
{
	const struct critical_path *path = analysis_path(analysis, point, measure);
	g_autoptr(GArray) rows = critical_path_targets(path, analysis->attributions);
	json_t *parts = json_object(), *locks = json_array(), *targets = json_array();

	for (enum path_part part = 0; part < NR_PATH_PARTS; part++)
		syntax_set_real(parts, path_part_name(part), path->parts[part]);
	for (unsigned int i = 0; i < path->locks->len; i++)
		json_array_append_new(locks, describe_lock(&g_array_index(path->locks,
									  struct path_lock, i)));
	for (size_t i = 0; i < MIN(rows->len, most); i++)
		json_array_append_new(targets, describe_target(path_share_at(rows, i)));
	return json_pack("{sosssI so sf sososo}",
			 "point", syntax_string(analysis_point(analysis, point)->name),
			 "measure", measure_name(measure), "ns", (json_int_t)MIN(path->ns, 0x1p62),
			 "parts", parts, "queued_share", path->queued_share, "locks", locks,
			 "spins", describe_spinning(analysis), "targets", targets);
}

json_t *view_json_paths(const struct analysis *analysis, const struct view_choice *choice)
{
	json_t *paths = json_array();

	for (uint32_t point = 0; point < analysis->points->len; point++)
		for (enum measure measure = 0; measure < NR_MEASURES; measure++)
			if (view_shows_point(choice, analysis, point) && measure != MEASURE_P50 &&
			    analysis_path(analysis, point, measure))
				json_array_append_new(paths, describe_path(analysis, point, measure,
									   choice->top ?: SIZE_MAX));
	return paths;
}

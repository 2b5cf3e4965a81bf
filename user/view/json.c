// SPDX-License-Identifier: GPL-2.0
#include "view/json.h"

#include <math.h>

#include "analysis/verdict.h"
#include "profile/syntax.h"
#include "view/json_values.h"
#include "view/path_json.h"
#include "view/path_words.h"
#include "view/words.h"

struct escaping {
	FILE *out;
	const char *also;
};

/* DEL is the one control character that jansson lets through. */
static int write_escaped(const char *bytes, size_t length, void *data)
{
	const struct escaping *escaping = data;

	for (size_t i = 0; i < length; i++) {
		if (bytes[i] == '\x7f' || strchr(escaping->also, bytes[i]))
			fprintf(escaping->out, "\\u%04x", bytes[i]);
		else
			fputc(bytes[i], escaping->out);
	}
	return 0;
}

void view_json_write(FILE *out, const json_t *value, size_t flags, const char *also)
{
	json_dump_callback(value, write_escaped, &(struct escaping){ out, also },
			   flags | JSON_ENSURE_ASCII);
}

void view_json_print(FILE *out, json_t *value)
{
	view_json_write(out, value, JSON_INDENT(2) | JSON_REAL_PRECISION(6), "");
	fputc('\n', out);
	json_decref(value);
}

static void set_gain(json_t *object, struct estimate gain)
{
	syntax_set_real(object, "gain", gain.value);
	syntax_set_real(object, "gain_low", gain.low);
	syntax_set_real(object, "gain_high", gain.high);
}

static json_t *describe_curve(const GArray *curve)
{
	json_t *array = json_array();

	for (size_t i = 0; i < curve->len; i++) {
		const struct curve_point *point = &g_array_index(curve, struct curve_point, i);
		json_t *object = json_object();

		syntax_set_real(object, "speedup", point->speedup);
		set_gain(object, point->gain);
		syntax_set_count(object, "experiments", point->experiments);
		json_array_append_new(array, object);
	}
	return array;
}

static json_t *describe_parts(const GArray *parts)
{
	json_t *array = json_array();

	for (unsigned int i = 0; parts && i < parts->len; i++) {
		const struct kernel_part *part = &g_array_index(parts, struct kernel_part, i);

		json_array_append_new(array, json_pack("{sososf}", "name",
						       syntax_string(part->target->name), "target",
						       json_of_spelling(part->target), "share",
						       part->share));
	}
	return array;
}

static json_t *describe_kernel(const struct kernel_use *kernel)
{
	g_auto(GStrv) sentences = words_kernel(kernel);

	if (isnan(kernel->share))
		return json_null();
	return json_pack("{sfsfsososo}", "share", kernel->share, "softirq_share",
			 kernel->softirq_share, "syscalls", describe_parts(kernel->syscalls),
			 "functions", describe_parts(kernel->functions), "sentences",
			 json_of_sentences(sentences));
}

/* The figures of @result, for its own code or for other @code that has the same samples. */
static json_t *describe_result(const struct analysis *analysis, const struct result *result,
			       const struct attribution *code)
{
	const struct point_summary *point = analysis_point(analysis, result->point);
	const struct critical_path *path = analysis_path(analysis, result->point, result->measure);
	json_t *object = json_of_location(code->target);

	json_object_set_new(object, "point", syntax_string(point->name));
	json_object_set_new(object, "measure", json_string(measure_name(result->measure)));
	syntax_set_real(object, "baseline_ns", point->rankings[result->measure].baseline_ns);
	syntax_set_real(object, "slope", result->slope.value);
	syntax_set_real(object, "slope_low", result->slope.low);
	syntax_set_real(object, "slope_high", result->slope.high);
	syntax_set_count(object, "experiments", result->experiments);
	json_object_set_new(object, "verdict", json_string(verdict_name(result->verdict)));
	json_object_set_new(object, "reason", json_string(verdict_reason(result->reason)));
	set_gain(object, result->gain);
	json_object_set_new(object, "plateau", result->plateau.speedup <= 0 ? json_null() :
			    json_pack("{sfsf}", "speedup", result->plateau.speedup, "gain",
				      result->plateau.gain));
	syntax_set_real(object, "sample_share", code->sample_share);
	json_set_target(object, code->target);
	json_object_set_new(object, "in_function", json_of_spelling(code->function));
	json_object_set_new(object, "same_as",
			    json_of_spelling(code == result->code ? NULL : result->target));
	syntax_set_real(object, "self_share", code->self_share);
	syntax_set_real(object, "total_share", code->total_share);
	syntax_set_real(object, "user_share", code->total_share - code->kernel_share);
	syntax_set_real(object, "kernel_share", code->kernel_share);
	json_object_set_new(object, "kernel_functions",
			    describe_parts(result->code->kernel_functions));
	syntax_set_real(object, "critical_share", critical_path_share(path, code));
	json_object_set_new(object, "time", json_of_time(code));
	syntax_set_real(object, "phase_share", result->phase_share);
	json_object_set_new(object, "curve", describe_curve(result->curve));
	return object;
}

json_t *view_json_result(const struct analysis *analysis, const struct result *result)
{
	return describe_result(analysis, result, result->code);
}

static json_t *describe_spin_waits(const struct profile *profile)
{
	json_t *array = json_array();

	for (size_t i = 0; i < profile->spin_waits->len; i++) {
		json_t *object = json_of_location(profile->spin_waits->pdata[i]);

		json_set_target(object, profile->spin_waits->pdata[i]);
		json_object_set_new(object, "remedy", json_string(PROFILE_SPIN_WAIT_REMEDY));
		json_array_append_new(array, object);
	}
	return array;
}

static void set_counts(json_t *object, const struct ranking *ranking)
{
	syntax_set_count(object, "experiments", ranking->experiments);
	syntax_set_count(object, "baselines", ranking->baselines);
	syntax_set_count(object, "unmatched_experiments", ranking->unmatched);
	syntax_set_count(object, "unranked_lines", ranking->thin_targets);
	syntax_set_count(object, "stalled_experiments", ranking->stalled);
}

static void set_latencies(json_t *point, const struct point_summary *summary)
{
	for (enum measure measure = MEASURE_LATENCY; measure < NR_MEASURES; measure++) {
		const struct ranking *ranking = &summary->rankings[measure];
		json_t *object;

		if (!ranking->experiments)
			continue;
		object = json_object();
		syntax_set_real(object, "baseline_ns", ranking->baseline_ns);
		set_counts(object, ranking);
		json_object_set_new(point, measure_name(measure), object);
	}
}

static json_t *describe_point(const struct analysis *analysis, size_t point)
{
	const struct point_summary *summary = analysis_point(analysis, point);
	unsigned int limited_runs = analysis->profile->limited_runs[point];
	json_t *object = json_object();

	json_object_set_new(object, "name", syntax_string(summary->name));
	set_counts(object, &summary->rankings[MEASURE_THROUGHPUT]);
	syntax_set_count(object, "rate_limited_runs", limited_runs);
	if (limited_runs)
		json_object_set_new(object, "remedy", json_string(PROFILE_RATE_LIMITED_REMEDY));
	json_object_set_new(object, "rate_unchecked",
			    json_boolean(profile_rate_is_unchecked(analysis->profile, point)));
	syntax_set_count(object, "untrusted_latency_runs", analysis->profile->untrusted_runs[point]);
	set_latencies(object, summary);
	return object;
}

static json_t *describe_answer(const struct analysis *analysis, uint32_t point,
			       enum measure measure)
{
	g_auto(GStrv) sentences = path_words_answer(analysis, point, measure);
	g_auto(GStrv) opening = path_words_opening(analysis, point, measure);

	return json_pack("{sosssoso}", "point", syntax_string(analysis_point(analysis, point)->name),
			 "measure", measure_name(measure), "sentences", json_of_sentences(sentences),
			 "path_sentences", json_of_sentences(opening));
}

static json_t *describe_answers(const struct analysis *analysis, const struct view_choice *choice)
{
	json_t *answers = json_array();

	for (uint32_t point = 0; point < analysis->points->len; point++) {
		for (enum measure measure = 0; measure < NR_MEASURES; measure++) {
			if (view_shows_point(choice, analysis, point) &&
			    analysis_has_measure(analysis, point, measure))
				json_array_append_new(answers,
						      describe_answer(analysis, point, measure));
		}
	}
	return answers;
}

static void add_repeats(json_t *repeats, const struct analysis *analysis,
			const struct result *result)
{
	const GPtrArray *same = result->code->same;

	for (unsigned int i = 0; same && i < same->len; i++)
		json_array_append_new(repeats, describe_result(analysis, result, same->pdata[i]));
}

static json_t *describe_results(const struct analysis *analysis, const struct view_choice *choice,
				view_json_extender *extend)
{
	size_t shown[PROFILE_MAX_POINTS][NR_MEASURES] = { { 0 } };
	json_t *results = json_array(), *repeats = json_array();

	for (size_t i = 0; i < analysis->results->len; i++) {
		const struct result *result = analysis_result(analysis, i);
		json_t *object;

		if (attribution_is_waiting(result->code, result->point) ||
		    !view_shows_point(choice, analysis, result->point) ||
		    shown[result->point][result->measure]++ >= (choice->top ?: SIZE_MAX))
			continue;
		object = view_json_result(analysis, result);
		if (extend)
			extend(object, result, choice);
		else
			add_repeats(repeats, analysis, result);
		json_array_append_new(results, object);
	}
	json_array_extend(results, repeats);
	json_decref(repeats);
	return results;
}

static json_t *describe_left_out(const struct left_out *left_out)
{
	json_t *object = json_object();

	syntax_set_count(object, "cut_lines", left_out->cut_lines);
	syntax_set_count(object, "killed_runs", left_out->killed_runs);
	syntax_set_count(object, "wrapped_durations", left_out->wrapped_durations);
	return object;
}

json_t *view_json(const struct analysis *analysis, const struct view_choice *choice,
		  view_json_extender *extend)
{
	const struct profile *profile = analysis->profile;
	json_t *points = json_array(), *notes = json_array();
	json_t *report = json_pack("{ss}", "schema", VIEW_JSON_SCHEMA);

	for (uint32_t i = 0; i < analysis->points->len; i++)
		if (view_shows_point(choice, analysis, i))
			json_array_append_new(points, describe_point(analysis, i));
	for (size_t i = 0; i < profile->notes->len; i++)
		json_array_append_new(notes, syntax_string(profile->notes->pdata[i]));
	syntax_set_count(report, "runs", profile->runs->len);
	syntax_set_count(report, "experiments", profile->experiments->len);
	json_object_set_new(report, "left_out", describe_left_out(&profile->left_out));
	json_object_set_new(report, "points", points);
	json_object_set_new(report, "answers", describe_answers(analysis, choice));
	json_object_set_new(report, "notes", notes);
	json_object_set_new(report, "kernel",
			    describe_kernel(attributions_kernel(analysis->attributions)));
	json_object_set_new(report, "spin_waits", describe_spin_waits(profile));
	json_object_set_new(report, "results", describe_results(analysis, choice, extend));
	json_object_set_new(report, "paths", view_json_paths(analysis, choice));
	return report;
}

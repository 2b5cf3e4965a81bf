// SPDX-License-Identifier: GPL-2.0
#include "record/settings.h"

#include <math.h>

#include "plan/pace.h"
#include "profile/syntax.h"
#include "symbols/spec.h"
#include "symbols/target_spec.h"

static unsigned int length_of(char **list)
{
	return list ? g_strv_length(list) : 0;
}

static bool is_whole_machine(const struct settings *settings)
{
	return settings_have_domain(settings) && !settings->cgroup;
}

double settings_max_slowdown(const struct settings *settings)
{
	if (settings->max_slowdown > 0)
		return isinf(settings->max_slowdown) ? 0 : settings->max_slowdown;
	return is_whole_machine(settings) ? SETTINGS_ALL_SLOWDOWN : 0;
}

enum granularity settings_granularity(const struct settings *settings)
{
	if (settings->fixed_function)
		return GRANULARITY_FUNCTION;
	return settings->fixed_line ? GRANULARITY_LINE : settings->granularity;
}

/* @names holds those of the points so far. */
static bool check_points(char **texts, bool is_latency, GHashTable *names, GError **err)
{
	for (; texts && *texts; texts++) {
		struct point_spec spec;
		bool fresh;

		if (!point_spec_parse(*texts, is_latency, &spec, err))
			return false;
		fresh = g_hash_table_add(names, g_strdup(spec.name)) ||
			error_set(err, ERROR_USAGE,
				  "the point %s is given twice: give it once, or name it: NAME=SPEC",
				  spec.name);
		point_spec_clear(&spec);
		if (!fresh)
			return false;
	}
	return true;
}

static bool check_fixed_line(const char *text, GError **err)
{
	const char *colon = strrchr(text, ':');

	if (colon && colon != text &&
	    g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, NULL, NULL))
		return true;
	return error_set(err, ERROR_USAGE,
			 "--fixed-line is '%s': it must be FILE:LINE, such as queue.c:41", text);
}

static bool check_domain(const struct settings *settings, GError **err)
{
	if (settings->all && settings->cgroup)
		return error_set(err, ERROR_USAGE,
				 "--all and --cgroup exclude each other: give one");
	if (settings->cgroup && !*settings->cgroup)
		return error_set(err, ERROR_USAGE,
				 "--cgroup is empty: give a folder under /sys/fs/cgroup");
	if (settings->end_to_end && settings_have_domain(settings))
		return error_set(err, ERROR_USAGE,
				 "--end-to-end waits for an exit, and a cgroup or machine has none\n"
				 "Give PIDs, or name a progress point with -p");
	return true;
}

/* The first option given that means nothing without experiments, or NULL. */
static const char *option_of_experiments(const struct settings *settings)
{
	if (settings->what_ifs)
		return "--what-if";
	if (settings->fixed_line)
		return "--fixed-line";
	if (settings->fixed_function)
		return "--fixed-function";
	if (settings->nr_speedups)
		return settings->has_fixed_speedup ? "--fixed-speedup" : "--speedups";
	return settings->until_confident ? "--until-confident" : NULL;
}

bool settings_check_kind(const struct settings *settings, bool for_command, GError **err)
{
	if (for_command && (settings_have_domain(settings) || settings->excludes))
		return error_set(err, ERROR_USAGE,
				 "--all, --cgroup, --comm and --exclude choose running processes\n"
				 "Use them with: cozctl attach");
	if (!for_command && (settings->user || settings->repeat))
		return error_set(err, ERROR_USAGE,
				 "%s is for a command\nUse it with: cozctl run",
				 settings->user ? "--user" : "--repeat");
	if (settings->excludes && !settings_have_domain(settings))
		return error_set(err, ERROR_USAGE,
				 "--exclude narrows --all, --cgroup or --comm: give one of them");
	return true;
}

bool settings_check(const struct settings *settings, GError **err)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	unsigned int nr_latencies = length_of(settings->latencies);
	unsigned int nr_points = length_of(settings->points) + nr_latencies;
	bool has_own_bound = settings->max_slowdown > 0 && !isinf(settings->max_slowdown);

	if (nr_points > COZ_MAX_POINTS)
		return error_set(err, ERROR_USAGE, "%u points are given: the limit is %d",
				 nr_points, COZ_MAX_POINTS);
	if (nr_latencies > COZ_MAX_LATENCIES)
		return error_set(err, ERROR_USAGE, "--latency is given %u times: the limit is %d",
				 nr_latencies, COZ_MAX_LATENCIES);
	if (settings->no_pause && option_of_experiments(settings))
		return error_set(err, ERROR_USAGE,
				 "%s needs experiments, and --no-pause runs none\n"
				 "Leave one of the two options out",
				 option_of_experiments(settings));
	if (settings->fixed_line && settings->fixed_function)
		return error_set(err, ERROR_USAGE,
				 "--fixed-line and --fixed-function exclude each other: give one");
	if (settings->what_ifs && (settings->fixed_line || settings->fixed_function))
		return error_set(err, ERROR_USAGE,
				 "--what-if and --fixed-%s exclude each other: give each target with --what-if",
				 settings->fixed_line ? "line" : "function");
	if (length_of(settings->what_ifs) > SETTINGS_MAX_WHAT_IFS)
		return error_set(err, ERROR_USAGE, "--what-if is given %u times: the limit is %d",
				 length_of(settings->what_ifs), SETTINGS_MAX_WHAT_IFS);
	for (char **spec = settings->what_ifs; spec && *spec; spec++)
		if (!target_spec_check(*spec, err))
			return false;
	if (settings->granularity != GRANULARITY_AUTO &&
	    settings->granularity != settings_granularity(settings))
		return error_set(err, ERROR_USAGE,
				 "--granularity contradicts --fixed-%s: leave it out",
				 settings->fixed_line ? "line" : "function");
	if (settings->end_to_end && (settings->until_confident || has_own_bound))
		return error_set(err, ERROR_USAGE,
				 "%s needs many experiments, and --end-to-end makes one\n"
				 "Leave one of the two options out",
				 settings->until_confident ? "--until-confident" :
							     "--max-slowdown");
	if (settings->end_to_end && settings->defer)
		return error_set(err, ERROR_USAGE,
				 "--end-to-end times the whole run, and --defer leaves out its start\n"
				 "Leave one of the two options out");
	if (settings->fixed_line && !check_fixed_line(settings->fixed_line, err))
		return false;
	if (settings->output && !*settings->output)
		return error_set(err, ERROR_USAGE,
				 "--output is empty: give a file, or - for standard output");
	if (settings->trace && (!*settings->trace || g_str_equal(settings->trace, "-")))
		return error_set(err, ERROR_USAGE, "--trace is '%s': it must be a file",
				 settings->trace);
	if (settings->system_trace && !settings->trace)
		return error_set(err, ERROR_USAGE, "--system-trace adds to a trace: give --trace FILE");
	return check_domain(settings, err) && check_points(settings->points, false, names, err) &&
	       check_points(settings->latencies, true, names, err);
}

static json_t *list_to_json(char **list)
{
	json_t *array = json_array();

	for (; list && *list; list++)
		json_array_append_new(array, syntax_string(*list));
	return array;
}

json_t *settings_to_json(const struct settings *settings)
{
	static const char *const granularities[] = {
		[GRANULARITY_AUTO] = NULL,
		[GRANULARITY_LINE] = "line",
		[GRANULARITY_FUNCTION] = "function",
	};
	double bound = settings_max_slowdown(settings);
	bool fixed = settings->has_fixed_speedup;
	json_t *speedups = json_array();
	json_t *object = json_object();

	for (size_t i = 0; !fixed && i < settings->nr_speedups; i++)
		json_array_append_new(speedups, json_integer(settings->speedups[i]));
	json_object_set_new(object, "progress", list_to_json(settings->points));
	json_object_set_new(object, "latency", list_to_json(settings->latencies));
	json_object_set_new(object, "duration_ns", json_integer((json_int_t)settings->duration_ns));
	json_object_set_new(object, "until_confident", json_boolean(settings->until_confident));
	json_object_set_new(object, "no_pause", json_boolean(settings->no_pause));
	json_object_set_new(object, "max_slowdown", bound > 0 ? json_real(bound) : json_null());
	json_object_set_new(object, "fixed_line", syntax_string(settings->fixed_line));
	json_object_set_new(object, "fixed_function", syntax_string(settings->fixed_function));
	json_object_set_new(object, "what_if", list_to_json(settings->what_ifs));
	json_object_set_new(object, "granularity",
			    syntax_string(granularities[settings->granularity]));
	json_object_set_new(object, "fixed_speedup",
			    fixed ? json_integer(settings->speedups[0]) : json_null());
	json_object_set_new(object, "speedups", speedups);
	json_object_set_new(object, "seed", json_integer(settings->seed));
	json_object_set_new(object, "end_to_end", json_boolean(settings->end_to_end));
	json_object_set_new(object, "source_scope", list_to_json(settings->source_scope));
	json_object_set_new(object, "binary_scope", list_to_json(settings->binary_scope));
	json_object_set_new(object, "debug_dirs", list_to_json(settings->debug_dirs));
	json_object_set_new(object, "defer", json_boolean(settings->defer));
	json_object_set_new(object, "all", json_boolean(is_whole_machine(settings)));
	json_object_set_new(object, "cgroup", syntax_string(settings->cgroup));
	json_object_set_new(object, "comm", list_to_json(settings->comms));
	json_object_set_new(object, "exclude", list_to_json(settings->excludes));
	json_object_set_new(object, "user", syntax_string(settings->user));
	json_object_set_new(object, "repeat",
			    settings->repeat ? json_integer(settings->repeat) : json_null());
	json_object_set_new(object, "trace", syntax_string(settings->trace));
	json_object_set_new(object, "system_trace", json_boolean(settings->system_trace));
	return object;
}

void settings_clear(struct settings *settings)
{
	g_strfreev(settings->points);
	g_strfreev(settings->latencies);
	g_strfreev(settings->debug_dirs);
	g_free(settings->fixed_function);
	g_strfreev(settings->what_ifs);
	g_free(settings->output);
	g_free(settings->fixed_line);
	g_strfreev(settings->source_scope);
	g_strfreev(settings->binary_scope);
	g_free(settings->cgroup);
	g_strfreev(settings->comms);
	g_strfreev(settings->excludes);
	g_free(settings->user);
	g_free(settings->trace);
}

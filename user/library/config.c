// SPDX-License-Identifier: GPL-2.0
#include "library/config.h"

#include <math.h>

#include "base/clock.h"
#include "base/limits.h"
#include "library/boundary.h"
#include "record/runs.h"

G_STATIC_ASSERT(G_N_ELEMENTS(((struct settings *)0)->speedups) > LIMIT_MAX_SPEEDUP);

/* An empty list is none. */
static char **copy_list(const char *const *list)
{
	return list && *list ? g_strdupv((char **)list) : NULL;
}

static void copy_fields(const struct cozctl_config *config, struct settings *settings)
{
	settings->points = copy_list(config->progress);
	settings->latencies = copy_list(config->latency);
	settings->duration_ns = config->duration_ns;
	settings->until_confident = config->until_confident;
	settings->no_pause = config->no_pause;
	settings->max_slowdown = config->max_slowdown;
	settings->fixed_line = g_strdup(config->fixed_line);
	settings->fixed_function = g_strdup(config->fixed_function);
	settings->what_ifs = copy_list(config->what_if);
	settings->has_fixed_speedup = config->has_fixed_speedup;
	settings->seed = config->has_seed ? config->seed : g_random_int();
	settings->end_to_end = config->end_to_end;
	settings->source_scope = copy_list(config->source_scope);
	settings->binary_scope = copy_list(config->binary_scope);
	settings->debug_dirs = copy_list(config->debug_dirs);
	settings->defer = config->defer;
	settings->all = config->all;
	settings->cgroup = g_strdup(config->cgroup);
	settings->comms = copy_list(config->comm);
	settings->excludes = copy_list(config->exclude);
	settings->user = g_strdup(config->user);
	settings->repeat = config->repeat;
	settings->trace = g_strdup(config->trace);
	settings->system_trace = config->system_trace;
	settings->record_command = config->record_command;
}

static bool add_speedup(uint32_t percent, struct settings *settings, GError **err)
{
	if (percent > LIMIT_MAX_SPEEDUP)
		return error_set(err, ERROR_USAGE, "a speedup is %u: it must be from 0 to %d",
				 percent, LIMIT_MAX_SPEEDUP);
	for (size_t i = 0; i < settings->nr_speedups; i++)
		if (settings->speedups[i] == percent)
			return true;
	settings->speedups[settings->nr_speedups++] = percent;
	return true;
}

static bool copy_speedups(const struct cozctl_config *config, struct settings *settings,
			  GError **err)
{
	if (config->has_fixed_speedup && config->nr_speedups)
		return error_set(err, ERROR_USAGE,
				 "--fixed-speedup and --speedups exclude each other: give one");
	for (size_t i = 0; i < config->nr_speedups; i++)
		if (!add_speedup(config->speedups[i], settings, err))
			return false;
	return !config->has_fixed_speedup || add_speedup(config->fixed_speedup, settings, err);
}

static bool copy_granularity(uint32_t granularity, struct settings *settings, GError **err)
{
	static const enum granularity granularities[] = {
		[COZCTL_BY_DEFAULT] = GRANULARITY_AUTO,
		[COZCTL_BY_LINE] = GRANULARITY_LINE,
		[COZCTL_BY_FUNCTION] = GRANULARITY_FUNCTION,
	};

	if (granularity >= G_N_ELEMENTS(granularities))
		return error_set(err, ERROR_USAGE,
				 "the granularity is %u: it must be a COZCTL_BY_*", granularity);
	settings->granularity = granularities[granularity];
	return true;
}

static bool check_numbers(const struct cozctl_config *config, GError **err)
{
	double slowdown = config->max_slowdown;

	if ((config->nr_pids && !config->pids) || (config->nr_speedups && !config->speedups))
		return error_set(err, ERROR_USAGE, "the config counts the items of a NULL array");
	if (config->duration_ns > LIMIT_MAX_SECONDS * NS_PER_SECOND)
		return error_set(err, ERROR_USAGE, "the duration is over %d s: give 0 for no limit",
				 LIMIT_MAX_SECONDS);
	if (slowdown && slowdown != INFINITY &&
	    !(slowdown >= LIMIT_MIN_SLOWDOWN && slowdown <= LIMIT_MAX_SLOWDOWN))
		return error_set(err, ERROR_USAGE, "max_slowdown is %g: it must be from %g to %g",
				 slowdown, LIMIT_MIN_SLOWDOWN, LIMIT_MAX_SLOWDOWN);
	if (config->repeat > LIMIT_MAX_REPEAT)
		return error_set(err, ERROR_USAGE, "repeat is %u: the limit is %d", config->repeat,
				 LIMIT_MAX_REPEAT);
	return true;
}

static bool check_target(const struct cozctl_config *config, const struct settings *settings,
			 GError **err)
{
	if (!settings_check_kind(settings, config->command, err))
		return false;
	if (config->command && !*config->command)
		return error_set(err, ERROR_USAGE, "the command is empty: give a program");
	if (!!config->nr_pids + !!config->command + settings_have_domain(settings) != 1)
		return error_set(err, ERROR_USAGE,
				 "the config must name one thing to profile: pids, a command, or a choice by all, cgroup and comm");
	return true;
}

bool config_to_settings(const struct cozctl_config *config, const struct cozctl_output *output,
			struct settings *settings, GError **err)
{
	if (!output->path == !output->write)
		return error_set(err, ERROR_USAGE, "the output must have one of path and write");
	settings->output = g_strdup(output->path);
	copy_fields(config, settings);
	if (!boundary_check_reserved(config->reserved, sizeof(config->reserved), err) ||
	    !check_numbers(config, err) || !check_target(config, settings, err) ||
	    !copy_speedups(config, settings, err) ||
	    !copy_granularity(config->granularity, settings, err))
		return false;
	if (config->command)
		runs_adjust(settings);
	return settings_check(settings, err);
}

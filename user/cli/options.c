// SPDX-License-Identifier: GPL-2.0
#include "cli/options.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/limits.h"

#define DEFAULT_OUTPUT	"profile.jsonl"
#define DEFAULT_TRACE	"profile.pftrace"
#define MIN_SECONDS	0.001

/* The options that need converting, as they were typed. */
struct typed {
	char *duration;
	char *fixed_speedup;
	char *speedups;
	char *seed;
	char *max_slowdown;
	char *granularity;
	char *repeat;
	int defer;
	int system_trace;
	int record_command;
	int all;
	int until_confident;
	int end_to_end;
	int no_pause;
};

bool options_number(const char *what, const char *text, uint64_t min, uint64_t max,
		    uint64_t *number, GError **err)
{
	return g_ascii_string_to_unsigned(text, 10, min, max, number, NULL) ||
	       error_set(err, ERROR_USAGE,
			 "%s is '%s': it must be a whole number from %" PRIu64 " to %" PRIu64,
			 what, text, min, max);
}

bool options_seconds(const char *what, const char *text, double min, double *seconds, GError **err)
{
	char *end;

	*seconds = g_ascii_strtod(text, &end);
	if (!*text || *end || !(*seconds >= min && *seconds <= LIMIT_MAX_SECONDS))
		return error_set(err, ERROR_USAGE,
				 "%s is '%s': it must be a number of seconds from %g to %d", what,
				 text, min, LIMIT_MAX_SECONDS);
	return true;
}

static bool read_slowdown(const char *text, struct cozctl_config *config, GError **err)
{
	char *end;
	double percent = g_ascii_strtod(text, &end);

	if (g_str_equal(text, "none"))
		percent = INFINITY;
	else if (*end || !(percent >= LIMIT_MIN_SLOWDOWN && percent <= LIMIT_MAX_SLOWDOWN))
		return error_set(err, ERROR_USAGE,
				 "--max-slowdown is '%s': it must be a number from %g to %g, or none",
				 text, LIMIT_MIN_SLOWDOWN, LIMIT_MAX_SLOWDOWN);
	config->max_slowdown = percent;
	return true;
}

/* Leaves *@number alone if @text is NULL. */
static bool read_u32(const char *what, const char *text, uint32_t min, uint32_t max,
		     uint32_t *number, GError **err)
{
	uint64_t value = *number;

	if (text && !options_number(what, text, min, max, &value, err))
		return false;
	*number = (uint32_t)value;
	return true;
}

static bool read_speedups(const char *text, struct cozctl_config *config, GError **err)
{
	g_auto(GStrv) items = g_strsplit(text, ",", -1);
	uint32_t *speedups = g_new0(uint32_t, g_strv_length(items));

	config->speedups = speedups;
	if (!*items)
		return error_set(err, ERROR_USAGE,
				 "--speedups is empty: give percentages, such as 0,50");
	for (char **item = items; *item; item++)
		if (!read_u32("an item of --speedups", g_strstrip(*item), 0, LIMIT_MAX_SPEEDUP,
			      &speedups[config->nr_speedups++], err))
			return false;
	return true;
}

static bool read_granularity(const char *text, struct cozctl_config *config, GError **err)
{
	if (g_str_equal(text, "line"))
		config->granularity = COZCTL_BY_LINE;
	else if (g_str_equal(text, "function"))
		config->granularity = COZCTL_BY_FUNCTION;
	else
		return error_set(err, ERROR_USAGE,
				 "--granularity is '%s': it must be function or line", text);
	return true;
}

static bool convert(const struct typed *typed, struct cozctl_config *config, GError **err)
{
	double seconds = 0;

	if (typed->duration &&
	    !options_seconds("--duration", typed->duration, MIN_SECONDS, &seconds, err))
		return false;
	if (typed->max_slowdown && !read_slowdown(typed->max_slowdown, config, err))
		return false;
	if (typed->granularity && !read_granularity(typed->granularity, config, err))
		return false;
	if (typed->speedups && !read_speedups(typed->speedups, config, err))
		return false;
	config->duration_ns = (uint64_t)(seconds * NS_PER_SECOND);
	config->has_seed = typed->seed;
	config->has_fixed_speedup = typed->fixed_speedup;
	config->until_confident = typed->until_confident;
	config->end_to_end = typed->end_to_end;
	config->no_pause = typed->no_pause;
	config->defer = typed->defer;
	config->all = typed->all;
	config->record_command = typed->record_command;
	config->system_trace = typed->system_trace;
	if (config->system_trace && !config->trace)
		config->trace = g_strdup(DEFAULT_TRACE);
	return read_u32("--fixed-speedup", typed->fixed_speedup, 0, LIMIT_MAX_SPEEDUP,
			&config->fixed_speedup, err) &&
	       read_u32("--seed", typed->seed, 0, UINT32_MAX, &config->seed, err) &&
	       read_u32("--repeat", typed->repeat, 1, LIMIT_MAX_REPEAT, &config->repeat, err);
}

/* Values are taken as file names, which GLib leaves as the bytes that they are in any locale. */
static void add_options(GOptionContext *context, struct typed *typed, struct options *options)
{
	struct cozctl_config *config = &options->config;
	const GOptionEntry entries[] = {
		{ "progress", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &config->progress,
		  "Count visits to [LIB:]FUNCTION, FILE:LINE, usdt:PROVIDER:PROBE or syscall:NAME; repeatable",
		  "[NAME=]SPEC" },
		{ "latency", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &config->latency,
		  "Time the calls of a function, or requests from one SPEC to any of the others; repeatable",
		  "[NAME=]BEGIN[,END...]" },
		{ "duration", 'd', 0, G_OPTION_ARG_FILENAME, &typed->duration,
		  "Stop after this long, rather than at exit or Ctrl-C", "SECS" },
		{ "until-confident", 0, 0, G_OPTION_ARG_NONE, &typed->until_confident,
		  "Stop once the head of the ranking is settled", NULL },
		{ "no-pause", 0, 0, G_OPTION_ARG_NONE, &typed->no_pause,
		  "Run no experiment: only follow the critical path", NULL },
		{ "max-slowdown", 0, 0, G_OPTION_ARG_FILENAME, &typed->max_slowdown,
		  "Slow the program by at most this, over any 10 s (--all: 10), or none", "PCT" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
		  "Append to this profile (" DEFAULT_OUTPUT "); - is stdout", "FILE" },
		{ "what-if", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &config->what_if,
		  "Try FILE:LINE or [LIB:]FUNCTION with all that it calls, 'CALLER>CALLEE', file:PATTERN, binary:PATTERN, process:NAME, kernel, syscall:NAME, kernel:FUNCTION or wait:disk|network|timer|cpu; repeatable",
		  "TARGET" },
		{ "fixed-line", 0, 0, G_OPTION_ARG_FILENAME, &config->fixed_line,
		  "Try only this line", "FILE:LINE" },
		{ "fixed-function", 0, 0, G_OPTION_ARG_FILENAME, &config->fixed_function,
		  "Try only this function", "[LIB:]FUNCTION" },
		{ "granularity", 0, 0, G_OPTION_ARG_FILENAME, &typed->granularity,
		  "What to try (lines where a binary has them)", "function|line" },
		{ "fixed-speedup", 0, 0, G_OPTION_ARG_FILENAME, &typed->fixed_speedup,
		  "Try only this speedup, and baselines", "PCT" },
		{ "speedups", 0, 0, G_OPTION_ARG_FILENAME, &typed->speedups,
		  "Try these speedups equally often, and baselines", "PCT,PCT,..." },
		{ "seed", 0, 0, G_OPTION_ARG_FILENAME, &typed->seed,
		  "Seed the choice of experiments", "N" },
		{ "end-to-end", 0, 0, G_OPTION_ARG_NONE, &typed->end_to_end,
		  "Make the whole run one experiment", NULL },
		{ "source-scope", 's', 0, G_OPTION_ARG_FILENAME_ARRAY, &config->source_scope,
		  "Try lines of these files (% or * matches any text); repeatable", "PATTERN" },
		{ "binary-scope", 'b', 0, G_OPTION_ARG_FILENAME_ARRAY, &config->binary_scope,
		  "Try lines of these binaries (MAIN); repeatable", "PATTERN" },
		{ "debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &config->debug_dirs,
		  "Look for debug files here too; repeatable", "DIR" },
		{ "defer", 0, 0, G_OPTION_ARG_NONE, &typed->defer,
		  "Get ready, and record nothing until: cozctl start ID", NULL },
		{ "trace", 0, 0, G_OPTION_ARG_FILENAME, &config->trace,
		  "Also write a timeline for Perfetto", "FILE" },
		{ "system-trace", 0, 0, G_OPTION_ARG_NONE, &typed->system_trace,
		  "Add the scheduler's events from traced to it (" DEFAULT_TRACE ")", NULL },
		{ "record-command", 0, 0, G_OPTION_ARG_NONE, &typed->record_command,
		  "Store the program's arguments too, secrets and all", NULL },
		{ 0 }
	};

	g_option_context_add_main_entries(context, entries, NULL);
}

/* Each subcommand takes the other's too, unlisted, so as to say where they belong. */
static void add_target_options(GOptionContext *context, bool takes_command, struct typed *typed,
			       struct cozctl_config *config)
{
	int of_attach = takes_command ? G_OPTION_FLAG_HIDDEN : 0;
	int of_run = takes_command ? 0 : G_OPTION_FLAG_HIDDEN;
	const GOptionEntry entries[] = {
		{ "all", 0, of_attach, G_OPTION_ARG_NONE, &typed->all,
		  "Profile every process, in place of PIDs", NULL },
		{ "cgroup", 0, of_attach, G_OPTION_ARG_FILENAME, &config->cgroup,
		  "Profile every process in this cgroup or below it", "PATH" },
		{ "comm", 0, of_attach, G_OPTION_ARG_FILENAME_ARRAY, &config->comm,
		  "Of those, or of all, only processes with this name; repeatable", "PATTERN" },
		{ "exclude", 0, of_attach, G_OPTION_ARG_FILENAME_ARRAY, &config->exclude,
		  "Leave out processes with this name or pid; repeatable", "PATTERN|PID" },
		{ "user", 0, of_run, G_OPTION_ARG_FILENAME, &config->user,
		  "Run the command as this user", "NAME" },
		{ "repeat", 0, of_run, G_OPTION_ARG_FILENAME, &typed->repeat,
		  "Run the command up to this many times", "N" },
		{ 0 }
	};

	g_option_context_add_main_entries(context, entries, NULL);
}

/* Coz ends its options with "---". One that follows "--" is the command's own. */
static void accept_coz_separator(char **argv)
{
	for (; *argv && !g_str_equal(*argv, "--"); argv++) {
		if (g_str_equal(*argv, "---")) {
			*argv += 1;	/* what remains is "--" */
			return;
		}
	}
}

char **options_parse(int argc, char **argv, const struct usage *usage, struct options *options,
		     GError **err)
{
	g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
	struct typed typed = { 0 };
	bool good;

	*options = (struct options){ .config.size = sizeof(options->config) };
	g_option_context_set_summary(context, usage->summary);
	g_option_context_set_strict_posix(context, usage->takes_command);
	add_options(context, &typed, options);
	add_target_options(context, usage->takes_command, &typed, &options->config);
	accept_coz_separator(argv);
	good = g_option_context_parse(context, &argc, &argv, err) &&
	       convert(&typed, &options->config, err);
	if (!options->output)
		options->output = g_strdup(DEFAULT_OUTPUT);
	g_free(typed.duration);
	g_free(typed.fixed_speedup);
	g_free(typed.speedups);
	g_free(typed.seed);
	g_free(typed.repeat);
	g_free(typed.granularity);
	g_free(typed.max_slowdown);
	if (!good)
		return NULL;
	/* GLib leaves the separator in place if an option follows it. */
	return argv + (argc > 1 && g_str_equal(argv[1], "--") ? 2 : 1);
}

void options_clear(struct options *options)
{
	const struct cozctl_config *config = &options->config;

	g_strfreev((char **)config->comm);
	g_strfreev((char **)config->exclude);
	g_strfreev((char **)config->progress);
	g_strfreev((char **)config->latency);
	g_strfreev((char **)config->what_if);
	g_strfreev((char **)config->source_scope);
	g_strfreev((char **)config->binary_scope);
	g_strfreev((char **)config->debug_dirs);
	g_free((void *)config->user);
	g_free((void *)config->trace);
	g_free((void *)config->cgroup);
	g_free((void *)config->fixed_line);
	g_free((void *)config->fixed_function);
	g_free((void *)config->speedups);
	g_free(options->output);
}

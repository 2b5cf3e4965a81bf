// SPDX-License-Identifier: GPL-2.0
#include "record/names.h"

#include "record/startup.h"
#include "symbols/machines.h"
#include "symbols/spec.h"

struct names {
	struct names_parts parts;
	bool begun;
	bool has_code;
	uint64_t found;		/* a mask of the settings' what_ifs */
	bool awaits_program;
	bool announced_wait;
	bool found_no_point;
	bool has_new_code;	/* since the last tick */
	bool has_machine;	/* an interpreter or a virtual machine is among the objects */
	uint64_t generated;	/* the spaces' version at the last search */
	struct startup startup;
};

struct names *names_new(const struct names_parts *parts)
{
	struct names *names = g_new0(struct names, 1);

	names->parts = *parts;
	return names;
}

void names_free(struct names *names)
{
	g_free(names);
}

/* Takes over @found, which is NULL if it was not. */
static bool take_target(const struct names_parts *parts, struct target *found, GError **err)
{
	g_autofree struct target *target = found;

	if (!target || (target->kind == TARGET_PROCESS &&
			!members_find_name(parts->members, target->name, err)))
		return false;
	scheduler_name_target(parts->scheduler, target);
	return true;
}

/* Each is kept once it is found, since a process may not outlast the wait for the others. */
static bool find_what_ifs(struct names *names, GError **err)
{
	const struct names_parts *parts = &names->parts;
	char **specs = parts->settings->what_ifs;
	GError *first = NULL;

	for (unsigned int i = 0; specs[i]; i++) {
		GError **problem = first ? NULL : &first;

		if (names->found & 1ULL << i)
			continue;
		if (take_target(parts, symbolizer_find(parts->symbolizer, specs[i], problem),
				problem))
			names->found |= 1ULL << i;
		else
			g_prefix_error(problem, "--what-if %s: ", specs[i]);
	}
	if (first)
		g_propagate_error(err, first);
	return !first;
}

static bool find_targets(struct names *names, GError **err)
{
	const struct settings *settings = names->parts.settings;
	struct symbolizer *symbolizer = names->parts.symbolizer;
	struct target *fixed;

	if (settings->what_ifs)
		return find_what_ifs(names, err);
	/* A domain's programs come into scope as they are sampled, so there is nothing to check. */
	if (!settings_fix_code(settings))
		return settings_have_domain(settings) || symbolizer_check_scope(symbolizer, err);
	if (!symbolizer_check_scope(symbolizer, err))
		return false;
	fixed = settings->fixed_line ?
		symbolizer_find_fixed_line(symbolizer, settings->fixed_line, err) :
		symbolizer_find_fixed_function(symbolizer, settings->fixed_function, err);
	return take_target(&names->parts, fixed, err);
}

static bool find_code(struct names *names, GError **err)
{
	names->has_code = find_targets(names, err);
	return names->has_code;
}

static bool add_binary_of(struct names *names, const char *site, GError **err)
{
	g_autofree char *path = site ? spec_binary_path(site) : NULL;

	return !path || object_sync_add_path(names->parts.sync, path, err);
}

/* Files named by path are added at once, so that their probes are there when they start. */
static bool add_named_binaries(struct names *names, GError **err)
{
	const struct settings *settings = names->parts.settings;
	const GArray *ids = object_sync_ids(names->parts.sync);
	unsigned int nr_running = ids->len;

	if (!named_add_binaries(names->parts.named, err))
		return false;
	names->awaits_program = ids->len > nr_running;
	for (char **scope = settings->binary_scope; scope && *scope; scope++)
		if (**scope == '/' && !object_sync_add_path(names->parts.sync, *scope, err))
			return false;
	for (char **spec = settings->what_ifs; spec && *spec; spec++) {
		const char *name;

		if (target_kind_by_prefix(*spec, &name) == TARGET_FUNCTION &&
		    !target_find_call(*spec) && !add_binary_of(names, *spec, err))
			return false;
	}
	return add_binary_of(names, settings->fixed_function, err);
}

static void note_new_code(struct names *names, const GArray *ids, unsigned int first)
{
	names->has_new_code = true;
	for (unsigned int i = first; i < ids->len && !names->has_machine; i++) {
		uint32_t id = g_array_index(ids, uint32_t, i);
		const struct object *object = symbolizer_object(names->parts.symbolizer, id);

		names->has_machine = object && is_virtual_machine(object);
	}
}

static bool take_generated_code(struct names *names)
{
	uint64_t before = names->generated;

	names->generated = spaces_version(object_sync_spaces(names->parts.sync));
	return names->generated != before;
}

bool names_search(struct names *names, GError **err)
{
	const struct names_parts *parts = &names->parts;
	const GArray *ids = object_sync_ids(parts->sync);
	GError *problem = NULL;
	bool has_generated;
	unsigned int first;

	if (!names->begun && !add_named_binaries(names, err))
		return false;
	names->begun = true;
	if (!marked_take_counters(parts->marked, err))
		return false;
	first = object_sync_take_new(parts->sync);
	has_generated = take_generated_code(names);
	if (first < ids->len) {
		note_new_code(names, ids, first);
		if (!named_search(parts->named, first, err) ||
		    !marked_search(parts->marked, ids, first, err))
			return false;
	} else if (!has_generated) {
		return true;
	}
	return names->has_code || find_code(names, &problem) || error_may_pass(problem, err);
}

static bool lacks_points(const struct names *names)
{
	return !points_count(names->parts.points) && !names->parts.settings->end_to_end;
}

bool names_pending(const struct names *names)
{
	return lacks_points(names) || named_pending(names->parts.named) || !names->has_code;
}

bool names_may_come(const struct names *names)
{
	/* With no point given, only a domain that is still empty is worth waiting for. */
	if (settings_have_domain(names->parts.settings))
		return !lacks_points(names) || !object_sync_ids(names->parts.sync)->len;
	return named_may_come(names->parts.named) ||
	       (!names->has_code && names->parts.settings->binary_scope);
}

bool names_require(struct names *names, GError **err)
{
	if (lacks_points(names)) {
		names->found_no_point = true;
		return error_set(err, ERROR_USAGE,
				 "no progress point: there is nothing to measure speed by\n"
				 "Name code that runs once per unit of work: -p FUNCTION or -p FILE:LINE\n"
				 "Find some with: cozctl points PID\n"
				 "Or time the program from start to exit: --end-to-end");
	}
	/* Missing debug information comes first, since it explains a missing name too. */
	return (names->has_code || find_code(names, err)) &&
	       named_require(names->parts.named, err);
}

/* Says once what is missing, which may be a mistake, and then what we are @waiting for. */
static bool announce_wait(struct names *names, const char *waiting, GError **err)
{
	GError *problem = NULL;

	if (names->announced_wait)
		return true;
	names->announced_wait = true;
	if (lacks_points(names))
		messages_warn(names->parts.messages,
			      "no progress point: waiting for a program with marks\n"
			      "To name one instead, give: -p FUNCTION");
	else if (!names_require(names, &problem) && problem->code == ERROR_NOT_FOUND)
		messages_warn(names->parts.messages, "%s\n%s", problem->message, waiting);
	return !problem || error_may_pass(problem, err);
}

bool names_have_code(const struct names *names)
{
	return names->has_code;
}

bool names_await_program(const struct names *names)
{
	return names->awaits_program;
}

bool names_found_no_point(const struct names *names)
{
	return names->found_no_point;
}

bool names_await_start(const struct names *names, uint64_t elapsed_ns)
{
	return !startup_is_over(&names->startup, elapsed_ns);
}

bool names_watch(struct names *names, uint64_t elapsed_ns, uint64_t cpu_ns, GError **err)
{
	if (settings_have_domain(names->parts.settings))
		return announce_wait(names, "Waiting for a program that has it", err);
	if (names->has_new_code)
		startup_note_code(&names->startup, elapsed_ns);
	names->has_new_code = false;
	/* Any other busy program has most likely started, and the name is mistyped. */
	startup_note_work(&names->startup, elapsed_ns, cpu_ns,
			  names->has_machine || (names_pending(names) && names_may_come(names)));
	if (!names_await_start(names, elapsed_ns))
		return names_require(names, err);
	/* One that loaded all its code at once is about to be refused, and needs no warning. */
	return elapsed_ns < STARTUP_QUIET_NS || names->startup.last_sign_ns < NS_PER_SECOND ||
	       announce_wait(names, "Waiting, since the program is still starting", err);
}

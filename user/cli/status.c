// SPDX-License-Identifier: GPL-2.0
#include <cozctl.h>
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/message.h"

#define STATUS_SCHEMA		"coz.status/v1"
#define TRACED_TIMEOUT_MS	2000

static const struct {
	enum cozctl_ability flag;
	const char *name;
} abilities[] = {
	{ COZCTL_CAN_PROBE, "probes" },
	{ COZCTL_CAN_PROBE_SYSCALLS, "syscalls" },
	{ COZCTL_CAN_WALK_STACKS, "stacks" },
	{ COZCTL_CAN_FOLLOW_CGROUPS, "cgroups" },
};

static const char *state_name(uint32_t state)
{
	static const char *const names[] = {
		[COZCTL_PREPARING] = "preparing",
		[COZCTL_DEFERRED] = "deferred",
		[COZCTL_RECORDING] = "recording",
		[COZCTL_STOPPING] = "stopping",
		[COZCTL_ENDED] = "ended",
	};

	return state < G_N_ELEMENTS(names) ? names[state] : "unknown";
}

static void print_sessions(const GArray *sessions)
{
	if (!sessions->len) {
		puts("no sessions");
		return;
	}
	printf("%7s %-9s %9s %8s %11s %10s %8s %8s\n", "SESSION", "STATE", "AGENT", "THREADS",
	       "EXPERIMENTS", "SAMPLES", "LOST", "MISSED");
	for (unsigned int i = 0; i < sessions->len; i++) {
		const struct cozctl_session_info *session =
			&g_array_index(sessions, struct cozctl_session_info, i);

		printf("%7u %-9s %9u %8u %11" PRIu64 " %10" PRIu64 " %8" PRIu64 " %8" PRIu64 "\n",
		       session->id, state_name(session->state), session->agent_pid,
		       session->members, session->experiments, session->samples,
		       session->lost_samples, session->missed_members);
	}
}

static void print_table(const struct cozctl_module_info *module, const GArray *sessions)
{
	g_autofree char *version = text_for_terminal(module->version);

	printf("coz module %s (ABI %u)\nabilities:", version, module->abi_version);
	for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++)
		if (module->abilities & abilities[i].flag)
			printf(" %s", abilities[i].name);
	puts(module->abilities ? "" : " none");
	print_sessions(sessions);
}

static json_t *session_to_json(const struct cozctl_session_info *session)
{
	return json_pack("{sIsssIsIsIsIsIsIsI}",
			 "id", (json_int_t)session->id,
			 "state", state_name(session->state),
			 "agent_pid", (json_int_t)session->agent_pid,
			 "members", (json_int_t)session->members,
			 "experiments", (json_int_t)session->experiments,
			 "samples", (json_int_t)session->samples,
			 "lost_samples", (json_int_t)session->lost_samples,
			 "missed_members", (json_int_t)session->missed_members,
			 "lost_events", (json_int_t)session->lost_events);
}

static void print_json(const struct cozctl_module_info *module, const GArray *sessions,
		       json_t *sources)
{
	const struct cozctl_session_info *infos = (void *)sessions->data;
	json_t *able = json_array();
	json_t *list = json_array();
	json_t *status;

	for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++)
		if (module->abilities & abilities[i].flag)
			json_array_append_new(able, json_string(abilities[i].name));
	for (unsigned int i = 0; i < sessions->len; i++)
		json_array_append_new(list, session_to_json(&infos[i]));
	status = json_pack("{sss{sssIso}sosO?}", "schema", STATUS_SCHEMA,
			   "module", "version", module->version,
			   "abi_version", (json_int_t)module->abi_version, "abilities", able,
			   "sessions", list, "data_sources", sources);
	json_dumpf(status, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(status);
}

static int collect(const struct cozctl_session_info *session, void *sessions)
{
	g_array_append_vals(sessions, session, 1);
	return 0;
}

static int collect_source(const struct cozctl_data_source *source, void *sources)
{
	json_array_append_new(sources, json_pack("{ssss}", "name", source->name,
						 "producer", source->producer));
	return 0;
}

/* A new array, or NULL if Perfetto's service doesn't answer. */
static json_t *fetch_sources(void)
{
	struct cozctl_traced_options options = {
		.size = sizeof(options), .timeout_ms = TRACED_TIMEOUT_MS,
	};
	json_auto_t *sources = json_array();
	struct cozctl_traced *traced;
	int result = cozctl_traced_open(&options, &traced) ?:
		     cozctl_traced_query(traced, collect_source, sources);

	cozctl_traced_close(traced);
	if (result && result != -ECONNREFUSED)
		message("warning: %s", cozctl_last_error());
	return result ? NULL : json_incref(sources);
}

static void print_sources(const json_t *sources)
{
	printf("Perfetto's traced is running, with %zu data sources\n", json_array_size(sources));
	for (size_t i = 0; i < json_array_size(sources); i++) {
		const json_t *source = json_array_get(sources, i);
		g_autofree char *row =
			g_strdup_printf("%-34s %s", json_string_value(json_object_get(source, "name")),
					json_string_value(json_object_get(source, "producer")));
		g_autofree char *safe = text_for_terminal(row);

		printf("  %s\n", safe);
	}
}

static int show(bool as_json)
{
	json_auto_t *sources = fetch_sources();
	g_autoptr(GArray) sessions = g_array_new(FALSE, FALSE, sizeof(struct cozctl_session_info));
	struct cozctl_module_info module = { .size = sizeof(module) };
	struct cozctl_client *client;
	int result = cozctl_client_open(NULL, &client);

	if (!result)
		result = cozctl_client_query_module(client, &module);
	if (!result)
		result = cozctl_client_query_sessions(client, collect, sessions);
	cozctl_client_close(client);
	if (!result && as_json)
		print_json(&module, sessions, sources);
	else if (!result)
		print_table(&module, sessions);
	if (sources && !as_json)
		print_sources(sources);
	return message_result(result);
}

int command_status(int argc, char **argv, GError **err)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	int as_json = 0;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL },
		{ 0 }
	};

	g_option_context_set_summary(context,
				     "Show the module, its open sessions, and Perfetto's data sources.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, err))
		return EXIT_FAILURE;
	if (argc > 1) {
		error_set(err, ERROR_USAGE, "status takes no arguments, but got '%s'", argv[1]);
		return EXIT_FAILURE;
	}
	return show(as_json);
}

// SPDX-License-Identifier: GPL-2.0
#include "record/run_header.h"

#include "profile/command.h"

struct run_header {
	const struct settings *settings;
	const struct members *members;
	char **command;
	bool has_digest;	/* in place of the arguments */
	unsigned int digest;
};

struct run_header *run_header_new(const struct settings *settings, const struct members *members,
				  const struct launch *launch)
{
	char **command = launch ? g_strdupv((char **)launch->command) : members_command(members);
	struct run_header *header = g_new0(struct run_header, 1);

	header->settings = settings;
	header->members = members;
	header->command = command;
	if (settings->record_command || !*command)
		return header;
	header->has_digest = true;
	header->digest = command_digest((const char *const *)command);
	header->command = g_new0(char *, 2);
	header->command[0] = launch ? g_strdup(*command) : members_program(members);
	g_strfreev(command);
	return header;
}

void run_header_free(struct run_header *header)
{
	if (header)
		g_strfreev(header->command);
	g_free(header);
}

char *const *run_header_command(const struct run_header *header)
{
	return header->command;
}

bool run_header_write(const struct run_header *header, struct object_sync *sync,
		      struct profile_writer *writer, GError **err)
{
	g_autoptr(GArray) objects = object_sync_describe_new(sync);
	const GArray *pids = members_named(header->members);
	struct profile_startup startup = {
		.timestamp_ns = (uint64_t)g_get_real_time() * 1000,
		.command = (const char *const *)header->command,
		.command_digest = header->has_digest ? &header->digest : NULL,
		.targets = (void *)pids->data,
		.nr_targets = pids->len,
		.settings = settings_to_json(header->settings),
		.objects = (void *)objects->data,
		.nr_objects = objects->len,
		.checks_rates = !header->settings->end_to_end && !header->settings->no_pause,
	};
	bool written = profile_write_startup(writer, &startup, err);

	json_decref(startup.settings);
	return written;
}

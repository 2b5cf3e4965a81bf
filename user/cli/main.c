// SPDX-License-Identifier: GPL-2.0
#include <cozctl.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/message.h"

struct command {
	const char *name;
	const char *arguments;
	const char *summary;
	int (*run)(int argc, char **argv, GError **err);
};

static const struct command commands[] = {
	{ "doctor", "[options] [PID...]", "check what profiling needs", command_doctor },
	{ "points", "[options] PID...", "list good progress points", command_points },
	{ "attach", "[options] PID...", "profile running processes", command_attach },
	{ "run", "[options] -- COMMAND...", "start a command and profile it", command_run },
	{ "report", "[options] FILE...", "rank lines by predicted gain", command_report },
	{ "diff", "[--json] BEFORE AFTER", "tell whether a change delivered", command_diff },
	{ "query", "[options] SQL FILE...", "ask about profiles and traces in SQL", command_query },
	{ "export", "--format FORMAT FILE...", "convert profiles", command_export },
	{ "status", "[--json]", "show the module and its sessions", command_status },
	{ "start", "ID", "let a deferred session record", command_start },
	{ "stop", "ID", "ask a session to end", command_stop },
	{ "wait", "[--timeout SECS] ID", "wait for a session's result", command_wait },
};

static void print_help(FILE *out)
{
	fputs("cozctl finds the lines that would make a program faster, if they were faster.\n\n"
	      "Usage:\n", out);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "  cozctl %-6s %-24s %s\n", commands[i].name, commands[i].arguments,
			commands[i].summary);
	fputs("  cozctl --help | --version\n\n"
	      "For example:\n"
	      "  sudo cozctl points $(pidof server)\n"
	      "  sudo cozctl attach -p handle_request -d 60 $(pidof server)\n"
	      "  cozctl report profile.jsonl\n\n"
	      "For a subcommand's options: cozctl SUBCOMMAND --help\n", out);
}

static int dispatch(int argc, char **argv, GError **err)
{
	const char *name = argv[0];

	if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (g_str_equal(name, "--version")) {
		printf("cozctl %s (module ABI %u)\n", cozctl_version(), cozctl_abi_version());
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (g_str_equal(name, commands[i].name)) {
			g_autofree char *title = g_strconcat("cozctl ", name, NULL);

			g_set_prgname(title);
			return commands[i].run(argc, argv, err);
		}
	}
	error_set(err, ERROR_USAGE, "unknown subcommand '%s'\nFor the list, see: cozctl --help",
		  name);
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	int status = EXIT_FAILURE;

	/* The character set only: numbers are read and written the same way everywhere. */
	setlocale(LC_CTYPE, "");
	if (argc > 1) {
		status = dispatch(argc - 1, argv + 1, &error);
	} else {
		print_help(stderr);
		error_set(&error, ERROR_USAGE, "no subcommand given");
	}
	if (!error && (fflush(stdout) || ferror(stdout)))
		error_set(&error, ERROR_FAILED, "can't write to standard output: %s",
			  g_strerror(errno));
	if (error) {
		int failure = message_failure(error);

		status = MAX(status, failure);
	}
	return status;
}

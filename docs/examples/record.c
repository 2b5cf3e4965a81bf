// SPDX-License-Identifier: MIT
/*
 * Profiles a running process for some seconds, and prints the records as they come.
 *
 *	cc record.c -o record $(pkg-config --cflags --libs cozctl)
 *	sudo ./record PID FUNCTION SECONDS >profile.jsonl
 */
#include <cozctl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int print_records(const char *records, size_t length, void *file)
{
	return fwrite(records, 1, length, file) == length && !fflush(file) ? 0 : -EIO;
}

static int record(struct cozctl_client *client, pid_t pid, const char *function, int seconds)
{
	const char *const points[] = { function, NULL };
	const struct cozctl_config config = {
		.size = sizeof(config),
		.pids = &pid,
		.nr_pids = 1,
		.progress = points,
		.defer = true,
	};
	const struct cozctl_output output = {
		.size = sizeof(output),
		.write = print_records,
		.data = stdout,
	};
	struct cozctl_session *session;
	int result = cozctl_session_begin(client, &config, &output, NULL, &session);

	if (!result)
		result = cozctl_session_start(session);
	if (result)
		return result;
	while (seconds-- > 0 && cozctl_session_wait(session, 1000) == -ETIMEDOUT) {
		result = cozctl_session_read(session);
		if (result && result != COZCTL_ALREADY_STOPPED)
			return result;
	}
	cozctl_session_stop(session);
	return cozctl_session_wait(session, COZCTL_FOREVER);
}

int main(int argc, char **argv)
{
	struct cozctl_client *client;
	int result;

	if (argc != 4) {
		fputs("usage: record PID FUNCTION SECONDS\n", stderr);
		return 2;
	}
	result = cozctl_client_open(NULL, &client);
	if (!result)
		result = record(client, atoi(argv[1]), argv[2], atoi(argv[3]));
	if (result)
		fprintf(stderr, "record: %s\n", cozctl_last_error());
	cozctl_client_close(client);
	return result ? 1 : 0;
}

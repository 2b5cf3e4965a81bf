// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/debug_server.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <glib.h>
#include <unistd.h>

#define CALL(library, function, ...) \
	(((typeof(function) *)dlsym(library, #function))(__VA_ARGS__))

static char *fetch(void *library, const char *build_id, const char **fault)
{
	struct debuginfod_client *client = CALL(library, debuginfod_begin);
	char *path = NULL;
	int fd;

	if (!client) {
		*fault = "libdebuginfod did not start";
		return NULL;
	}
	fd = CALL(library, debuginfod_find_debuginfo, client, (const void *)build_id, 0, &path);
	CALL(library, debuginfod_end, client);
	if (fd >= 0)
		close(fd);
	else if (fd != -ENOENT)
		*fault = g_strerror(-fd);
	return path;
}

char *debug_server_fetch(const char *build_id, const char **fault)
{
	const char *servers = g_getenv(DEBUGINFOD_URLS_ENV_VAR);
	void *library;

	*fault = NULL;
	if (!servers || !servers[0])
		return NULL;
	/* Not linked: it brings some thirty network libraries, which few runs have a use for. */
	library = dlopen("libdebuginfod.so.1", RTLD_NOW);
	if (library)
		return fetch(library, build_id, fault);
	*fault = "libdebuginfod.so.1 is not installed";
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0
#include "checkup/kernel_options.h"

#include <zlib.h>

#include "kernel_needs.h"

#define CHECK		"kernel"
#define MAX_LINE	4096

static gzFile open_configuration(const char *release)
{
	g_autofree char *in_boot = g_strconcat("/boot/config-", release, NULL);
	g_autofree char *with_modules = g_strconcat("/lib/modules/", release, "/config", NULL);
	g_autofree char *with_headers = g_strconcat("/lib/modules/", release, "/build/.config", NULL);
	const char *const paths[] = { "/proc/config.gz", in_boot, with_modules, with_headers };
	gzFile file = NULL;

	for (size_t i = 0; !file && i < G_N_ELEMENTS(paths); i++)
		file = gzopen(paths[i], "re");
	return file;
}

/* The set of the options that are on, or NULL. */
static GHashTable *read_options(const char *release)
{
	gzFile file = open_configuration(release);
	GHashTable *options;
	char line[MAX_LINE];

	if (!file)
		return NULL;
	options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	while (gzgets(file, line, sizeof(line))) {
		if (g_str_has_suffix(g_strchomp(line), "=y"))
			g_hash_table_add(options, g_strndup(line, strlen(line) - strlen("=y")));
	}
	gzclose(file);
	return options;
}

/* Returns how many of the options in @names are not as @wanted. */
static unsigned int check_options(GArray *findings, GHashTable *options, const char *names,
				  bool wanted)
{
	g_auto(GStrv) list = g_strsplit(names, " ", -1);
	unsigned int wrong = 0;

	for (char **name = list; *name; name++) {
		if (g_hash_table_contains(options, *name) == wanted)
			continue;
		findings_add(findings, CHECK, FINDING_FAILED, "this kernel %s %s\nBoot one built %s it.",
			     wanted ? "lacks" : "has", *name, wanted ? "with" : "without");
		wrong++;
	}
	return wrong;
}

void checkup_kernel_options(GArray *findings, const char *release, bool module_is_loaded)
{
	g_autoptr(GHashTable) options = read_options(release);
	unsigned int wrong = 0;

	if (options) {
		wrong += check_options(findings, options, "CONFIG_MODULES " COZ_NEEDS, true);
		wrong += check_options(findings, options, COZ_REFUSES, false);
	}
	/* The module doesn't build for a kernel with the wrong options. */
	if (!options && !module_is_loaded)
		findings_add(findings, CHECK, FINDING_WARNING,
			     "the options of Linux %s are not in /proc, /boot or /lib/modules\n"
			     "Install its headers, as in: sudo apt install linux-headers-%s",
			     release, release);
	else if (!wrong)
		findings_add(findings, CHECK, FINDING_OK, "Linux %s has the options needed", release);
}

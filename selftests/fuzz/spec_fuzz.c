// SPDX-License-Identifier: GPL-2.0
/* The text of -p and --latency, parsed and then looked for in a small program. */
#include <fcntl.h>

#include "fuzz.h"
#include "symbols/probe_sites.h"
#include "symbols/spec.h"

static struct catalogue *sample_catalogue(void)
{
	static struct catalogue *catalogue;
	const char *path = g_getenv("FUZZ_SAMPLE");

	if (catalogue)
		return catalogue;
	g_assert_nonnull(path);
	catalogue = catalogue_new(NULL, NULL);
	catalogue_add(catalogue, 1, object_open(open(path, O_RDONLY), "/sample", ".", NULL));
	catalogue_mark_main(catalogue, 1);
	return catalogue;
}

static void look_for(const char *site)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) found = NULL;

	g_free(spec_binary_path(site));
	if (spec_syscall(site) >= 0)
		return;
	found = probe_sites_find(sample_catalogue(), site, &error);
	g_assert_true(found ? found->len && !error : error && *error->message);
	catalogue_find_line(sample_catalogue(), site, NULL);
	catalogue_find_function(sample_catalogue(), site, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);

	for (int is_latency = 0; is_latency < 2; is_latency++) {
		struct point_spec spec;

		if (!point_spec_parse(text, is_latency, &spec, NULL))
			continue;
		g_assert_true(*spec.name && spec.sites[0] && !spec.begin == !is_latency);
		look_for(spec.begin ?: spec.sites[0]);
		point_spec_clear(&spec);
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/* The text of -p, --latency and --what-if, parsed and then looked for in a small program. */
#include <fcntl.h>

#include "fuzz.h"
#include "symbols/probe_sites.h"
#include "symbols/spec.h"
#include "symbols/target_spec.h"

static struct symbolizer *sample_symbolizer(void)
{
	static struct symbolizer *symbolizer;
	const char *path = g_getenv("FUZZ_SAMPLE");

	if (symbolizer)
		return symbolizer;
	g_assert_nonnull(path);
	symbolizer = symbolizer_new(NULL, NULL);
	symbolizer_add(symbolizer, 1, object_open(open(path, O_RDONLY), "/sample", ".", NULL));
	symbolizer_mark_main(symbolizer, 1);
	return symbolizer;
}

static void look_for(const char *site)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) found = NULL;

	g_free(spec_binary_path(site));
	if (spec_syscall(site) >= 0)
		return;
	found = probe_sites_find(sample_symbolizer(), site, &error);
	g_assert_true(found ? found->len && !error : error && *error->message);
	g_free(symbolizer_find_fixed_line(sample_symbolizer(), site, NULL));
	g_free(symbolizer_find_fixed_function(sample_symbolizer(), site, NULL));
}

static void try_target(const char *spec)
{
	g_autoptr(GError) error = NULL;
	g_autofree struct target *target = symbolizer_find(sample_symbolizer(), spec, &error);
	bool is_well_formed = target_spec_check(spec, NULL);
	struct selector selector;

	g_assert_true(target ? is_well_formed && !error : error && *error->message);
	if (!target)
		return;
	selector_init(&selector);
	g_assert_true(symbolizer_select(sample_symbolizer(), target, &selector, NULL));
	g_assert_false(selector_is_empty(&selector));
	selector_clear(&selector);
}

/* Only a function, given by its name or by its offset, is a latency with no end. */
static bool may_be_function(const char *site)
{
	return spec_form(site) == SPEC_FUNCTION || spec_form(site) == SPEC_OFFSET;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);

	try_target(text);
	for (int is_latency = 0; is_latency < 2; is_latency++) {
		struct point_spec spec;

		if (!point_spec_parse(text, is_latency, &spec, NULL))
			continue;
		g_assert_true(*spec.name && !spec.begin == !is_latency);
		g_assert_true(spec.sites[0] || (is_latency && may_be_function(spec.begin)));
		look_for(spec.begin ?: spec.sites[0]);
		point_spec_clear(&spec);
	}
	return 0;
}

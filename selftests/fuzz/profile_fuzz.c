// SPDX-License-Identifier: GPL-2.0
/* A profile from a stranger, all the way to the views. None may let a control character out. */
#include <stdio.h>

#include "fuzz.h"
#include "profile/reader.h"
#include "view/json.h"
#include "view/table.h"

static void show(const struct profile *profile)
{
	struct analysis *analysis = analysis_new(profile);
	struct view_choice choice = { 0 };
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (analysis_check(analysis, NULL) || analysis_has_paths(analysis))
		view_table(&(struct terminal){ out, 60, .unicode = true }, analysis, &choice);
	view_json_print(out, view_json(analysis, &choice, NULL));
	fclose(out);
	g_assert_true(g_utf8_validate(text, size, NULL));
	for (size_t i = 0; i < size; i++)
		g_assert_true(!g_ascii_iscntrl(text[i]) || text[i] == '\n');
	free(text);
	analysis_free(analysis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *stream = fmemopen((void *)data, size, "r");
	struct profile *profile = profile_new();

	if (profile_read_stream(profile, stream, "input", NULL))
		show(profile);
	profile_free(profile);
	fclose(stream);
	return 0;
}

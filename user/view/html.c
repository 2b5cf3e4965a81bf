// SPDX-License-Identifier: GPL-2.0
#include "view/html.h"

#include "profile/syntax.h"
#include "view/json.h"
#include "view/path_words.h"
#include "view/words.h"

#define CONTEXT_LINES	4
#define MAX_LINE_CHARS	240

static json_t *describe_observations(const GArray *observations)
{
	json_t *pairs = json_array();

	for (unsigned int i = 0; i < observations->len; i++) {
		struct observation one = g_array_index(observations, struct observation, i);

		json_array_append_new(pairs, json_pack("[ff]", one.speedup, one.gain));
	}
	return pairs;
}

static json_t *describe_source(struct sources *sources, const struct target *target)
{
	json_t *pairs = json_array();

	for (int offset = -CONTEXT_LINES; offset <= CONTEXT_LINES; offset++) {
		const char *line = sources_line(sources, target, offset);
		g_autofree char *start = NULL;

		if (!line)
			continue;
		start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_LINE_CHARS));
		json_array_append_new(pairs,
				      json_pack("[Is]", (json_int_t)target->line + offset, start));
	}
	return pairs;
}

static void add_details(json_t *object, const struct result *result,
			const struct view_choice *choice)
{
	g_autofree char *context = words_context(result->code);
	g_autofree char *time = words_row_time(result->code, result->critical_share, true);

	json_object_set_new(object, "time_words", syntax_string(time));
	json_object_set_new(object, "verdict_words", json_string(words_verdict(result)));
	json_object_set_new(object, "context", syntax_string(context));
	json_object_set_new(object, "observations", describe_observations(result->observations));
	json_object_set_new(object, "source", describe_source(choice->sources, result->target));
}

static json_t *describe_parts(void)
{
	json_t *names = json_object();

	for (enum path_part part = 0; part < NR_PATH_PARTS; part++)
		json_object_set_new(names, path_part_name(part), json_string(path_words_part(part)));
	return names;
}

static char *digest_of(const unsigned char *text)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	unsigned char digest[32];
	size_t size = sizeof(digest);

	g_checksum_update(checksum, text, -1);
	g_checksum_get_digest(checksum, digest, &size);
	return g_base64_encode(digest, size);
}

void view_html(FILE *out, const struct analysis *analysis, const struct view_choice *choice)
{
	struct view_choice bounded = { choice->point, choice->top ?: VIEW_HTML_ROWS, choice->sources };
	json_auto_t *report = view_json(analysis, &bounded, add_details);
	g_autofree char *script = digest_of(page_script), *style = digest_of(page_style);
	const GPtrArray *used = choice->sources ? sources_used(choice->sources) : NULL;
	json_t *embedded = json_array();

	for (unsigned int i = 0; used && i < used->len; i++)
		json_array_append_new(embedded, syntax_string(used->pdata[i]));
	json_object_set_new(report, "embedded", embedded);
	json_object_set_new(report, "part_names", describe_parts());

	/* The policy lets nothing load, and nothing run but our own script. */
	fprintf(out, VIEW_HTML_START "\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';\n"
		"script-src 'sha256-%s'; style-src 'sha256-%s'\">\n<style>%s</style>\n%s\n"
		"<script id=\"report\" type=\"application/json\">", script, style, page_style,
		page_body);
	/* With no <, nothing in a name can end the element. */
	view_json_write(out, report, JSON_COMPACT | JSON_REAL_PRECISION(6), "<");
	fprintf(out, "</script>\n<script>%s</script>\n</html>\n", page_script);
}

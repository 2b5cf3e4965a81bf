// SPDX-License-Identifier: GPL-2.0
#include "view/checkup.h"

#include "base/text.h"
#include "checkup/findings.h"
#include "checkup/process.h"
#include "profile/syntax.h"

#define JSON_SCHEMA	"coz.doctor/v1"
#define LEVEL_WIDTH	9
#define CHECK_WIDTH	12

static const struct {
	const char *name;
	enum style style;
} levels[] = {
	[FINDING_OK] = { "ok", STYLE_GOOD },
	[FINDING_WARNING] = { "warning", STYLE_DOUBTFUL },
	[FINDING_FAILED] = { "failed", STYLE_BAD },
};

/* Fixes hold commands, so they are not wrapped. */
static void print_finding(const struct terminal *terminal, const struct finding *finding)
{
	g_autofree char *level = g_strdup_printf("%-*s", LEVEL_WIDTH, levels[finding->level].name);
	g_autofree char *text = text_for_terminal(finding->text);
	g_autofree char *fix = text_lines_for_terminal(finding->fix ?: "");
	g_auto(GStrv) lines = g_strsplit(fix, "\n", -1);

	terminal_put(terminal, levels[finding->level].style, level);
	fprintf(terminal->out, "%-*s%s\n", CHECK_WIDTH, finding->check, text);
	for (char **line = lines; *line; line++)
		fprintf(terminal->out, "%*s%s\n", LEVEL_WIDTH + CHECK_WIDTH, "", *line);
}

static void print_process(const struct terminal *terminal, const struct process_checkup *process)
{
	const struct object_checkup *objects = (void *)process->objects->data;

	fprintf(terminal->out, "\nprocess %d\n%8s %13s %12s  %s\n", process->pid, "SYMBOLS",
		"SOURCE FILES", "UNWIND ROWS", "OBJECT");
	for (unsigned int i = 0; i < process->objects->len; i++) {
		g_autofree char *path = text_for_terminal(objects[i].path);

		fprintf(terminal->out, "%8u %13u %12u  %s\n", objects[i].symbols,
			objects[i].source_files, objects[i].unwind_rows, path);
	}
	for (unsigned int i = 0; i < process->objects->len; i++)
		for (unsigned int j = 0; j < objects[i].notes->len; j++)
			terminal_say(terminal, STYLE_DOUBTFUL, "%s",
				     (const char *)objects[i].notes->pdata[j]);
}

void view_checkup(const struct terminal *terminal, const GArray *findings, const GArray *processes)
{
	for (unsigned int i = 0; i < findings->len; i++)
		print_finding(terminal, &g_array_index(findings, struct finding, i));
	for (unsigned int i = 0; i < processes->len; i++)
		print_process(terminal, &g_array_index(processes, struct process_checkup, i));
}

static json_t *object_json(const struct object_checkup *object)
{
	json_t *notes = json_array();

	for (unsigned int i = 0; i < object->notes->len; i++)
		json_array_append_new(notes, syntax_string(object->notes->pdata[i]));
	return json_pack("{so, so, sI, sI, sI, so}",
			 "path", syntax_string(object->path),
			 "build_id", syntax_string(object->build_id),
			 "symbols", (json_int_t)object->symbols,
			 "source_files", (json_int_t)object->source_files,
			 "unwind_rows", (json_int_t)object->unwind_rows,
			 "notes", notes);
}

static json_t *process_json(const struct process_checkup *process)
{
	const struct object_checkup *objects = (void *)process->objects->data;
	json_t *list = json_array();

	for (unsigned int i = 0; i < process->objects->len; i++)
		json_array_append_new(list, object_json(&objects[i]));
	return json_pack("{si, so}", "pid", process->pid, "objects", list);
}

static json_t *finding_json(const struct finding *finding)
{
	return json_pack("{ss, ss, so, so}",
			 "check", finding->check,
			 "result", levels[finding->level].name,
			 "text", syntax_string(finding->text),
			 "fix", syntax_string(finding->fix));
}

json_t *view_checkup_json(const GArray *findings, const GArray *processes)
{
	const struct process_checkup *each = (void *)processes->data;
	json_t *checks = json_array(), *list = json_array();

	for (unsigned int i = 0; i < findings->len; i++)
		json_array_append_new(checks,
				      finding_json(&g_array_index(findings, struct finding, i)));
	for (unsigned int i = 0; i < processes->len; i++)
		json_array_append_new(list, process_json(&each[i]));
	return json_pack("{ss, so, so}", "schema", JSON_SCHEMA, "checks", checks, "processes", list);
}

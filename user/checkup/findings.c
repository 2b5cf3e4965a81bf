// SPDX-License-Identifier: GPL-2.0
#include "checkup/findings.h"

static void clear_finding(void *element)
{
	struct finding *finding = element;

	g_free(finding->text);
}

GArray *findings_new(void)
{
	GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));

	g_array_set_clear_func(findings, clear_finding);
	return findings;
}

void findings_add(GArray *findings, const char *check, enum finding_level level,
		  const char *format, ...)
{
	struct finding finding = { .check = check, .level = level };
	va_list args;

	va_start(args, format);
	finding.text = g_strdup_vprintf(format, args);
	va_end(args);
	finding.fix = strchr(finding.text, '\n');
	if (finding.fix)
		*finding.fix++ = '\0';
	g_array_append_val(findings, finding);
}

bool findings_all_pass(const GArray *findings)
{
	for (unsigned int i = 0; i < findings->len; i++)
		if (g_array_index(findings, struct finding, i).level == FINDING_FAILED)
			return false;
	return true;
}

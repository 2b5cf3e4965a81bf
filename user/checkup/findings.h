/* SPDX-License-Identifier: GPL-2.0 */
/* What `cozctl doctor` has to say of each thing that profiling needs. */
#ifndef CHECKUP_FINDINGS_H
#define CHECKUP_FINDINGS_H

#include <glib.h>
#include <stdbool.h>

enum finding_level {
	FINDING_OK,
	FINDING_WARNING,	/* it may stand in the way, or can't be told */
	FINDING_FAILED,
};

struct finding {
	const char *check;
	enum finding_level level;
	char *text;
	char *fix;		/* NULL if all is well */
};

/* An array of struct finding. */
GArray *findings_new(void);

/* Like an error's message, the text has the cause on its first line and the fix on the rest. */
void findings_add(GArray *findings, const char *check, enum finding_level level,
		  const char *format, ...) G_GNUC_PRINTF(4, 5);

bool findings_all_pass(const GArray *findings);

#endif

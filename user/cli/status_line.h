/* SPDX-License-Identifier: GPL-2.0 */
/* The one line that a terminal shows while a recording runs. Elsewhere it prints nothing. */
#ifndef CLI_STATUS_LINE_H
#define CLI_STATUS_LINE_H

#include <cozctl.h>

struct status_line {
	bool enabled;
	bool visible;
	uint64_t duration_ns;		/* 0 if open-ended */
	struct cozctl_progress shown;
};

void status_line_init(struct status_line *line, const char *output, uint64_t duration_ns);
void status_line_update(struct status_line *line, const struct cozctl_progress *progress);

/* Makes way for other output. The next update brings the line back. */
void status_line_erase(struct status_line *line);

#endif

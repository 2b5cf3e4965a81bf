// SPDX-License-Identifier: GPL-2.0
#include "cli/status_line.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define REDRAW_NS	(500 * NS_PER_MS)
#define ERASE_LINE	"\r\033[K"

void status_line_init(struct status_line *line, const char *output, uint64_t duration_ns)
{
	/* Records that go to the terminal would run into the line. */
	bool crowded = g_str_equal(output, "-") && isatty(STDOUT_FILENO);

	*line = (struct status_line){
		.enabled = isatty(STDERR_FILENO) && !crowded,
		.duration_ns = duration_ns,
	};
}

void status_line_update(struct status_line *line, const struct cozctl_progress *progress)
{
	uint64_t interval_ns = progress->elapsed_ns - line->shown.elapsed_ns;
	double visits = (double)(progress->visits - line->shown.visits);
	char total[32] = "";

	if (!line->enabled || interval_ns < REDRAW_NS)
		return;
	if (line->duration_ns)
		g_snprintf(total, sizeof(total), " of %g",
			   (double)line->duration_ns / NS_PER_SECOND);
	fprintf(stderr, ERASE_LINE "%llu%s s, %" PRIu64 " experiments, %.0f visits/s ",
		progress->elapsed_ns / NS_PER_SECOND, total, progress->experiments,
		visits * NS_PER_SECOND / (double)interval_ns);
	line->shown = *progress;
	line->visible = true;
}

void status_line_erase(struct status_line *line)
{
	if (line->visible)
		fputs(ERASE_LINE, stderr);
	line->visible = false;
}

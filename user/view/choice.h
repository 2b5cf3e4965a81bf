/* SPDX-License-Identifier: GPL-2.0 */
/* How much of an analysis a view shows. */
#ifndef VIEW_CHOICE_H
#define VIEW_CHOICE_H

#include "analysis/analysis.h"
#include "view/sources.h"

struct view_choice {
	const char *point;		/* NULL for all */
	size_t top;			/* of each ranking; 0 for the view's own default */
	struct sources *sources;	/* NULL for no source text */
};

static inline bool view_shows_point(const struct view_choice *choice,
				    const struct analysis *analysis, uint32_t point)
{
	return !choice->point || g_str_equal(choice->point, analysis_point(analysis, point)->name);
}

#endif

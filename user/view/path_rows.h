/* SPDX-License-Identifier: GPL-2.0 */
/* What the table shows of a critical path below the gains: code with none yet, and locks. */
#ifndef VIEW_PATH_ROWS_H
#define VIEW_PATH_ROWS_H

#include "view/choice.h"
#include "view/terminal.h"

/* @ranking is one of analysis_ranking()'s, and may be empty. At most @most rows are shown. */
void view_path_rows(const struct terminal *terminal, const struct profile *profile,
		    const struct critical_path *path, const GPtrArray *ranking, size_t most,
		    struct sources *sources);

void view_path_locks(const struct terminal *terminal, const struct critical_path *path);

#endif

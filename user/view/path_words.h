/* SPDX-License-Identifier: GPL-2.0 */
/* What every view says of a critical path. Each char ** is a new list of sentences. */
#ifndef VIEW_PATH_WORDS_H
#define VIEW_PATH_WORDS_H

#include "analysis/analysis.h"

const char *path_words_part(enum path_part part);

/* Where the time of the point's path goes, or why it has none; and where threads spin. */
char **path_words_opening(const struct analysis *analysis, uint32_t point, enum measure measure);

/* As words_answer(), but where no gain is ranked it goes by the path. */
char **path_words_answer(const struct analysis *analysis, uint32_t point, enum measure measure);

/* None for a slight one, or for a hand-over with no code in scope, such as a shell's wait. */
char **path_words_lock(const struct path_lock *lock);

/* A new array of struct path_share: the leaders of @path to list after @ranking. */
GArray *path_words_unmeasured(const struct critical_path *path, const GPtrArray *ranking);

#endif

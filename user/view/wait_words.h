/* SPDX-License-Identifier: GPL-2.0 */
/* The words for waits, as targets and as parts of a row's time. Each char * is a new string. */
#ifndef VIEW_WAIT_WORDS_H
#define VIEW_WAIT_WORDS_H

#include "analysis/attribution.h"

/* The kind of wait:KIND or CALLER>wait:KIND, and COZ_WAIT_NONE for any other target. */
enum coz_wait wait_of_target(const struct target *target);

/* What a speedup of 50% means for such a target: "a disk twice as fast". */
char *wait_words_halved(const struct target *target);

/* "CPU 10%, disk 90%", for code that has any time. */
char *wait_words_split(const struct attribution *code);

/* Its notable waits that no speedup of it shortens, or NULL; not a new string. */
const char *wait_words_others(const struct attribution *code);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The few candidates nearest to something that was asked for and isn't there. */
#ifndef SYMBOLS_NEAREST_H
#define SYMBOLS_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

#define NEAREST_COUNT 5

/* Zero it to begin. The texts are copies. */
struct nearest {
	unsigned int count;
	struct {
		char *text;
		size_t distance;
	} best[NEAREST_COUNT];
};

/* The edit distance, ignoring case, between at most the first 128 bytes of each. */
size_t nearest_distance(const char *a, const char *b);

/* The same, but quick to give SIZE_MAX if they are too far apart to join the best of @nearest. */
size_t nearest_rival(const struct nearest *nearest, const char *a, const char *b);

/* Ties go to the first in alphabetical order, and repeats are dropped. */
void nearest_offer(struct nearest *nearest, const char *text, size_t distance);

/* The best as indented lines, each after a line break. Leaves @nearest empty. */
char *nearest_finish(struct nearest *nearest);

#endif

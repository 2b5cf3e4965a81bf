/* SPDX-License-Identifier: GPL-2.0 */
/* Things to tell the user, each once. */
#ifndef SYMBOLS_NOTICES_H
#define SYMBOLS_NOTICES_H

struct notices;

struct notices *notices_new(void);
void notices_free(struct notices *notices);

/* Takes over @text, and drops it if it was added before. */
void notices_add(struct notices *notices, char *text);

/* The next that was not yet taken, to be freed by the caller, or NULL. */
char *notices_take(struct notices *notices);

#endif

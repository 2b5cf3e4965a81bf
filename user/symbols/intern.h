/* SPDX-License-Identifier: GPL-2.0 */
/* One copy of each path or label, so that pointers can be compared. It lasts while it has users. */
#ifndef SYMBOLS_INTERN_H
#define SYMBOLS_INTERN_H

const char *intern_get(const char *text);

/* @copy is from intern_get(). */
void intern_put(void *copy);

/* The copy that someone has of @text, or NULL. */
const char *intern_find(const char *text);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording tells its user on the way, and the warnings that its profile keeps. */
#ifndef BASE_MESSAGES_H
#define BASE_MESSAGES_H

#include <glib.h>
#include <stdbool.h>

struct messages;

/* Either function may be NULL. */
struct messages *messages_new(void (*warning)(const char *text, void *data),
			      void (*note)(const char *text, void *data), void *data);
void messages_free(struct messages *messages);

bool messages_want_notes(const struct messages *messages);

void messages_note(const struct messages *messages, const char *format, ...) G_GNUC_PRINTF(2, 3);
void messages_warn(const struct messages *messages, const char *format, ...) G_GNUC_PRINTF(2, 3);
void messages_warn_and_keep(struct messages *messages, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Ended by NULL, and good until another is kept. */
const char *const *messages_kept(const struct messages *messages);

#endif

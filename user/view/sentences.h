/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a list of sentences in a GPtrArray that frees nothing. */
#ifndef VIEW_SENTENCES_H
#define VIEW_SENTENCES_H

#include <glib.h>

void sentences_add(GPtrArray *sentences, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes over @sentences, and gives a list for g_strfreev(). */
char **sentences_finish(GPtrArray *sentences);

#endif

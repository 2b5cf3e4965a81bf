/* SPDX-License-Identifier: GPL-2.0 */
/* Records on their way to the caller's writer, which may be slow without delaying the recorder. */
#ifndef LIBRARY_SPOOL_H
#define LIBRARY_SPOOL_H

#include <cozctl.h>
#include <glib.h>

struct spool;

struct spool *spool_new(const struct cozctl_output *output);
void spool_free(struct spool *spool);

void spool_append(const GString *records, void *spool);

/* Returns 0, the writer's error, or COZCTL_ALREADY_STOPPED after spool_finish(). */
int spool_flush(struct spool *spool);

/* The last flush. Unless @keep, what is still unread is dropped instead. */
int spool_finish(struct spool *spool, bool keep);

#endif

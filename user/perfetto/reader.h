/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a Perfetto trace, a packet at a time. */
#ifndef PERFETTO_READER_H
#define PERFETTO_READER_H

#include <stdio.h>

#include "perfetto/trace.h"

/*
 * A trace that is cut off is used as far as it goes; other damage is an error that gives @name and
 * the place. Sentences on what was left out are added to @notes, for g_free().
 */
struct trace *trace_read(FILE *stream, const char *name, GPtrArray *notes, GError **err);

#endif

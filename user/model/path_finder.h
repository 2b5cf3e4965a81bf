/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the module's samples back from the visits, to find what each point was waiting for.
 * docs/design.md gives the method. It reads no clock and no device.
 */
#ifndef MODEL_PATH_FINDER_H
#define MODEL_PATH_FINDER_H

#include "model/late_stacks.h"
#include "model/rhythm.h"

struct path_finder;

/* It adds to @rhythm, which it borrows. */
struct path_finder *path_finder_new(const struct path_sink *sink, struct rhythm *rhythm);
void path_finder_free(struct path_finder *finder);

/* In any order. @node is the stack of @sample, which for one with no frames is its process. */
void path_finder_add(struct path_finder *finder, const struct coz_sample *sample, uint32_t node);

/* The same for a sample that is spinning. It counts at @node only if no other thread works then. */
void path_finder_add_spin(struct path_finder *finder, const struct coz_sample *sample, uint32_t node);

/* The thread @tid is one of those of model/monitor.h. The sink may call this. */
void path_finder_note_monitor(struct path_finder *finder, int32_t tid);

/* All samples from before @now have been added. Tells the sink what has become certain. */
void path_finder_advance(struct path_finder *finder, uint64_t now);

/* No more will be added. */
void path_finder_finish(struct path_finder *finder, uint64_t now);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Samples for a planner, each of one line that nothing calls. */
#ifndef UNIT_FLAT_TREE_H
#define UNIT_FLAT_TREE_H

#include "plan/planner.h"

/* A new tree that @planner watches. */
struct call_tree *flat_tree_new(struct planner *planner);

/* Counts a sample of @line, and returns its node. */
uint32_t flat_tree_count(struct call_tree *tree, const struct target *line);

#endif

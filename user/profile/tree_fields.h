/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of a run's call tree, which any of its records may carry. */
#ifndef PROFILE_TREE_FIELDS_H
#define PROFILE_TREE_FIELDS_H

#include "profile/fields.h"

bool tree_fields_read(struct reader *reader, const json_t *record);

void tree_fields_finish(struct reader *reader);

/* At the end of a run, so that points keep the order that its experiments gave them. */
bool tree_fields_add_points(struct reader *reader);

#endif

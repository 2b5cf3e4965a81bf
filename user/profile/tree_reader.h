/* SPDX-License-Identifier: GPL-2.0 */
/* Adds the pieces of call trees that a profile holds to one tree, which has numbers of its own. */
#ifndef PROFILE_TREE_READER_H
#define PROFILE_TREE_READER_H

#include <jansson.h>

#include "model/call_tree.h"

enum tree_reading {
	TREE_READ,
	TREE_PASSED_OVER,	/* an earlier piece is missing, so its numbers mean nothing */
	TREE_DAMAGED,
};

struct tree_reader;

struct tree_reader *tree_reader_new(struct call_tree *tree);
void tree_reader_free(struct tree_reader *reader);

/* Threads of the next run are new ones, so its counts follow those that are in the tree. */
void tree_reader_end_run(struct tree_reader *reader);

/* If it is damaged, *@key is the key that is. */
enum tree_reading tree_reader_read(struct tree_reader *reader, const json_t *piece,
				   const char **key);

#endif

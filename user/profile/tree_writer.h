/* SPDX-License-Identifier: GPL-2.0 */
/* A call tree goes into a profile piece by piece: each record has what is new since the last. */
#ifndef PROFILE_TREE_WRITER_H
#define PROFILE_TREE_WRITER_H

#include "model/call_tree.h"

/*
 * A piece must fit one line of the profile, so a tree may grow no larger than this. Past half of
 * any of these, start a new tree once the old one has been written.
 */
#define TREE_MAX_NODES		100000
#define TREE_MAX_COUNTS		50000	/* less those of CALL_TREE_ANY_THREAD; as many of paths */
#define TREE_MAX_FUNCTIONS	20000
#define TREE_MAX_NAME_BYTES	(4 << 20)

struct tree_writer;

struct tree_writer *tree_writer_new(void);
void tree_writer_free(struct tree_writer *writer);

/* Encodes what is new in @tree ahead of time, so that no one piece holds up the caller. */
void tree_writer_prepare(struct tree_writer *writer, const struct call_tree *tree);

/* What @tree has gained since the last commit, as JSON for g_free(), or NULL if nothing. */
char *tree_writer_piece(struct tree_writer *writer, const struct call_tree *tree, uint64_t number);

/* That piece is in the file. */
void tree_writer_commit(struct tree_writer *writer, const struct call_tree *tree);

#endif

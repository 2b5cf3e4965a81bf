/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Appends one run to a profile: open, startup, any number of experiments or trees, ending, close.
 *
 * Each call goes out in one write, and one that fails is cut back, so the file is always whole.
 * A closed pipe or a file size limit is an error, never a signal.
 */
#ifndef PROFILE_WRITER_H
#define PROFILE_WRITER_H

#include <glib.h>

#include "profile/records.h"

struct profile_writer;

/*
 * Creates or opens @path and locks it; "-" is standard output. Refuses a file that isn't a profile
 * or that another agent is writing.
 */
struct profile_writer *profile_writer_open(const char *path, GError **err);

/* Gives whole records to @sink instead. */
struct profile_writer *profile_writer_to_sink(void (*sink)(const GString *records, void *data),
					      void *data);

bool profile_write_startup(struct profile_writer *writer, const struct profile_startup *startup,
			   GError **err);
bool profile_write_experiment(struct profile_writer *writer,
			      const struct profile_experiment *experiment, GError **err);
bool profile_write_ending(struct profile_writer *writer, const struct profile_ending *ending,
			  GError **err);

/* What is new in @tree, with no experiment. The run is then kept, even if nothing is new. */
bool profile_write_tree(struct profile_writer *writer, const struct call_tree *tree, GError **err);

/* The next call tree will be another one. */
void profile_writer_forget_tree(struct profile_writer *writer);

/* Optional: does part of the work of the next record that has @tree, and writes nothing. */
void profile_writer_prepare_tree(struct profile_writer *writer, const struct call_tree *tree);

/* More of the run's samples, after its ending. */
bool profile_write_samples(struct profile_writer *writer, const struct profile_sample *samples,
			   size_t count, GError **err);

/*
 * Frees @writer, which may be NULL, whatever it returns. A run with no experiment and no tree is
 * taken back: a file that it created is removed, and an older one keeps just its earlier runs. Any
 * other run fails here if its file has been deleted, moved or changed meanwhile.
 */
bool profile_writer_close(struct profile_writer *writer, GError **err);

#endif

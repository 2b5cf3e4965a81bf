/* SPDX-License-Identifier: GPL-2.0 */
/* The members' code outside files: which of them have a space, and what of it can't be seen. */
#ifndef OBJECTS_SPACES_H
#define OBJECTS_SPACES_H

#include "kernel/device.h"
#include "objects/sight.h"
#include "symbols/symbolizer.h"

struct spaces;

struct spaces_files {
	/* Adds the files that @pid runs. Appends those (struct object) that are a runtime's. */
	void (*scan)(pid_t pid, GPtrArray *runtimes, void *data);
	/* Adds the file at @link, of which @pid has moved @text. Returns its number, or 0. */
	uint32_t (*add_moved)(pid_t pid, const char *link, struct span text, void *data);
	void *data;
};

/* The time of the processes that can't be seen whole for one reason. */
struct unseen {
	struct sight sight;
	uint64_t samples;
	pid_t pid;		/* one of them */
	char *name;
};

/* With @tidies, runtimes' maps and dumps are deleted once they are done with. */
struct spaces *spaces_new(struct device *device, struct symbolizer *symbolizer,
			  const struct spaces_files *files, bool tidies);
void spaces_free(struct spaces *spaces);

/* Gives @pid a space if it needs one, and learns its code. */
void spaces_examine(struct spaces *spaces, pid_t pid, bool has_runtime);

/* Before each batch of samples. */
void spaces_begin(struct spaces *spaces);

/* A sample of @pid was in a runtime's file. */
void spaces_suspect(struct spaces *spaces, pid_t pid);

/* Looks into a @sample with frames at no place. True if its process has been given a space since. */
bool spaces_came_after(struct spaces *spaces, const struct coz_sample *sample);

/* Whether @place is in a space. If so, that is brought up to date. */
bool spaces_meet(struct spaces *spaces, uint64_t place);

/* Counts a sample on a CPU. @is_charged: it has a frame in scope. */
void spaces_count(struct spaces *spaces, pid_t pid, bool is_charged);

/* Call it once the samples so far are named. @forgotten is told of each number that is no more. */
void spaces_forget_gone(struct spaces *spaces, void (*forgotten)(uint32_t id, void *data),
			void *data);

/* Grows whenever any has more code. */
uint64_t spaces_version(const struct spaces *spaces);

/* Whether @target may be generated code of a process that is only partly seen. */
bool spaces_may_hide(const struct spaces *spaces, const struct target *target);

/* A new array of struct unseen, the most samples first. *@total is all that were counted. */
GArray *spaces_unseen(const struct spaces *spaces, uint64_t *total);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the symbolizer in step with the kernel's objects: the files that the members run. */
#ifndef OBJECTS_OBJECT_SYNC_H
#define OBJECTS_OBJECT_SYNC_H

#include "kernel/device.h"
#include "objects/spaces.h"
#include "symbols/symbolizer.h"

struct object_sync;

struct object_sync *object_sync_new(struct device *device, struct symbolizer *symbolizer,
				    char *const *debug_dirs);
void object_sync_free(struct object_sync *sync);

/* From now on a program is read, and comes into the default scope, only once it is sampled. */
void object_sync_wait_for_samples(struct object_sync *sync);

/* From now on code outside files is followed too. @tidies is as for spaces_new(). */
void object_sync_follow_spaces(struct object_sync *sync, bool tidies);

/* NULL until then. */
struct spaces *object_sync_spaces(const struct object_sync *sync);

/* Whether a member has moved the text at @place to where the kernel can't probe it. */
bool object_sync_is_moved(const struct object_sync *sync, uint64_t place);

/* Adds the program at @path, which need not be running yet. A script adds nothing. */
bool object_sync_add_program(struct object_sync *sync, const char *path, GError **err);

/* The same for each file that the absolute @path names, to us or to any member. */
bool object_sync_add_path(struct object_sync *sync, const char *path, GError **err);

/* Adds what the members, or one of them, have mapped for execution. */
bool object_sync_scan(struct object_sync *sync, GError **err);
void object_sync_scan_process(struct object_sync *sync, pid_t pid);

/*
 * A sample of @pid named the object @id: adds it, and lets the module unwind through it. False if
 * its file is gone.
 */
bool object_sync_meet(struct object_sync *sync, uint32_t id, pid_t pid);

/* The ids (uint32_t) of the symbolizer's open objects, in the order they came. */
const GArray *object_sync_ids(const struct object_sync *sync);

/* The index in object_sync_ids() of the first that came after the last call. */
unsigned int object_sync_take_new(struct object_sync *sync);

/* A new array of struct profile_object: the binaries that came after the last call. */
GArray *object_sync_describe_new(struct object_sync *sync);

/* A new array of what the objects have had to tell the user since the last call. */
GPtrArray *object_sync_take_notices(struct object_sync *sync);

/* Unless it is there already, the object is never given to the symbolizer. */
void object_sync_leave_out(struct object_sync *sync, uint32_t id);

struct object_sync_observer {
	/* The object @id is no more. */
	void (*forgotten)(uint32_t id, void *data);
	void *data;
};

/* Asks which files nobody maps. Meet their samples, and only then call the next two. */
bool object_sync_list_idle(struct object_sync *sync, GError **err);

/* Forgets those that have been deleted or written over. */
void object_sync_forget_gone(struct object_sync *sync, const struct object_sync_observer *observer);

/* Lets go of the others, unless they have probes or the user named them. */
void object_sync_close_idle(struct object_sync *sync, const struct object_sync_observer *observer);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the catalogue in step with the kernel's objects: the files that the members run. */
#ifndef OBJECTS_INVENTORY_H
#define OBJECTS_INVENTORY_H

#include "kernel/device.h"
#include "symbols/catalogue.h"

struct inventory;

struct inventory *inventory_new(struct device *device, struct catalogue *catalogue,
				char *const *debug_dirs);
void inventory_free(struct inventory *inventory);

/* From now on a program is read, and comes into the default scope, only once it is sampled. */
void inventory_wait_for_samples(struct inventory *inventory);

/* Adds the program at @path, which need not be running yet. A script adds nothing. */
bool inventory_add_program(struct inventory *inventory, const char *path, GError **err);

/* The same for each file that the absolute @path names, to us or to any member. */
bool inventory_add_path(struct inventory *inventory, const char *path, GError **err);

/* Adds what the members, or one of them, have mapped for execution. */
bool inventory_scan(struct inventory *inventory, GError **err);
void inventory_scan_process(struct inventory *inventory, pid_t pid);

/*
 * A sample of @pid named the object @id: adds it, and lets the module unwind through it. False if
 * its file is gone.
 */
bool inventory_meet(struct inventory *inventory, uint32_t id, pid_t pid);

/* The ids (uint32_t) of the catalogue's open objects, in the order they came. */
const GArray *inventory_ids(const struct inventory *inventory);

/* The index in inventory_ids() of the first that came after the last call. */
unsigned int inventory_take_new(struct inventory *inventory);

/* A new array of struct profile_object: the binaries that came after the last call. */
GArray *inventory_describe_new(struct inventory *inventory);

/* A new array of what the objects have had to tell the user since the last call. */
GPtrArray *inventory_take_notices(struct inventory *inventory);

/* Unless it is there already, the object is never catalogued. */
void inventory_leave_out(struct inventory *inventory, uint32_t id);

struct inventory_observer {
	/* The object @id is no more. @lines are those of a binary that has no other. */
	void (*forgotten)(uint32_t id, const GList *lines, void *data);
	void *data;
};

/* Asks which files nobody maps. Meet their samples, and only then call the next two. */
bool inventory_list_idle(struct inventory *inventory, GError **err);

/* Forgets those that have been deleted or written over. */
void inventory_forget_gone(struct inventory *inventory, const struct inventory_observer *observer);

/* Lets go of the others, unless they have probes or the user named them. */
void inventory_close_idle(struct inventory *inventory, const struct inventory_observer *observer);

#endif

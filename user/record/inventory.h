/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the catalogue in step with the kernel's objects: the files that the members run. */
#ifndef RECORD_INVENTORY_H
#define RECORD_INVENTORY_H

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

/* Adds what the members have mapped for execution. */
bool inventory_scan(struct inventory *inventory, GError **err);

/* Scans for about @length_us, newest member first, from where the last call left off. */
bool inventory_scan_some(struct inventory *inventory, int64_t length_us, GError **err);

/* A sample of @pid named the object @id: adds it, and lets the module unwind through it. */
void inventory_meet(struct inventory *inventory, uint32_t id, pid_t pid);

/* The ids (uint32_t) of the catalogue's objects, in the order they came. It only grows. */
const GArray *inventory_ids(const struct inventory *inventory);

/* A new array of struct profile_object, for inventory_ids() from index @first on. */
GArray *inventory_describe(const struct inventory *inventory, unsigned int first);

/* Unless it is there already, the object is never catalogued. */
void inventory_leave_out(struct inventory *inventory, uint32_t id);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a session's members run, numbered from 1. */
#ifndef COZ_OBJECT_H
#define COZ_OBJECT_H

#include <linux/fs.h>
#include <linux/spinlock.h>

struct coz_unwind_table;

/* Never changes once it has a number, but to be given its unwind table. */
struct coz_file {
	struct file *file;
	struct inode *inode;	/* the one that is mapped: beneath any overlay */
	loff_t size;
	s64 modified_ns;
	struct coz_unwind_table *unwind;
};

struct coz_objects {
	struct coz_object_table *table;
	u32 count;
	u32 nr_unwind_rows;	/* under the session's lock */
	raw_spinlock_t lock;	/* for adding; readers take none */
};

int coz_objects_init(struct coz_objects *objects);
void coz_objects_destroy(struct coz_objects *objects);

/* The number of @inode, which is added if new; 0 if the table is full. Safe in an interrupt. */
u32 coz_objects_intern(struct coz_objects *objects, struct file *file, struct inode *inode);

const struct coz_file *coz_objects_find(const struct coz_objects *objects, u32 id);

/* False once the file has been written over. */
bool coz_file_is_current(const struct coz_file *object);

/* Where the unwind table of @id, which may be the vDSO's, is kept. NULL for an unknown @id. */
struct coz_unwind_table **coz_objects_unwind_slot(const struct coz_objects *objects, u32 id);

/* The number of the file behind a descriptor, or a negative errno. */
int coz_objects_add_fd(struct coz_objects *objects, int fd);

struct file *coz_objects_reopen(const struct coz_objects *objects, u32 id);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a session's members run, by number. */
#ifndef COZ_OBJECT_H
#define COZ_OBJECT_H

#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include <coz_abi.h>

struct coz_aliases;
struct coz_unwind_table;

/* Whether the session holds an object's file, and why. */
enum coz_hold {
	COZ_HOLD_SAMPLED,	/* until the agent opens it, or is too slow to */
	COZ_HOLD_CLAIMED,	/* until the agent releases it */
	COZ_HOLD_EXPIRED,	/* not held; the next sample takes it again */
	COZ_HOLD_RELEASED,	/* not held: the agent has read all that it needs */
};

/* A path, since a member's struct file would keep its locks and leases alive. */
struct coz_file_refs {
	struct path path;
	struct inode *inode;	/* the one that is mapped, beneath any overlay; NULL unless held */
	struct vfsmount *inode_mount;	/* FUSE may pass a mapping on to a mount that it drops */
};

struct coz_file {
	struct hlist_node link;
	u32 id;			/* 0 while the slot is free */
	enum coz_hold hold;

	/* These tell the file again once it is no longer held. They never change. */
	dev_t device;
	u32 generation;
	u64 number;
	loff_t size;
	s64 modified_ns;

	struct coz_file_refs refs;
	union {
		unsigned long used_at;		/* jiffies: when it was last seen to be mapped */
		unsigned long grace_period;	/* that a free slot must wait for */
	};
	struct coz_unwind_table *unwind;
	struct coz_aliases __rcu *aliases;	/* only of a space */
};

/* A space is never held, and its @number is that of its process's memory. */
static inline bool coz_file_is_space(const struct coz_file *object)
{
	return !object->device;
}

/* Allocated whole, since objects are met in an interrupt. */
struct coz_object_table {
	struct coz_file files[COZ_MAX_OBJECTS];
	struct hlist_head buckets[COZ_MAX_OBJECTS];
	DECLARE_BITMAP(taken, COZ_MAX_OBJECTS);
	DECLARE_BITMAP(unreleased, COZ_MAX_OBJECTS);
	struct coz_unwind_table *vdso_unwind;
};

struct coz_objects {
	struct coz_object_table *table;
	u32 count;
	u32 last_id;
	u32 nr_unwind_rows;		/* under the session's lock */
	raw_spinlock_t lock;		/* for changes; samples search without it */
	struct mutex holds_lock;	/* to let go of a file, or to use one that isn't claimed */
	struct delayed_work expiry;
};

#define coz_for_each_unreleased(slot, objects) \
	for_each_set_bit(slot, (objects)->table->unreleased, COZ_MAX_OBJECTS)

/* @expire runs as the work @objects->expiry whenever a sample has taken a file. */
int coz_objects_init(struct coz_objects *objects, work_func_t expire);
void coz_objects_destroy(struct coz_objects *objects);

/*
 * The number of a mapped @file, which is added if new. Safe in an interrupt. -ENOSPC if it may
 * have none, and -EAGAIN if it can't be added just now.
 */
int coz_objects_intern(struct coz_objects *objects, struct file *file);

/* The number of the file behind a descriptor, which is then claimed, or a negative errno. */
int coz_objects_add_fd(struct coz_objects *objects, int fd);

/* The number of the space for @memory_id, or a negative errno. Under the session's lock. */
int coz_objects_add_space(struct coz_objects *objects, u64 memory_id);

/* NULL if there is none. Interrupts must be off. */
struct coz_file *coz_objects_find_space(const struct coz_objects *objects, u64 memory_id);

/* Valid in an interrupt, or under the session's lock or holds_lock. */
struct coz_file *coz_objects_find(const struct coz_objects *objects, u32 id);

/* Under the session's lock. ERR_PTR(-ESTALE) if its file is not held, or has been written over. */
const struct coz_file *coz_objects_claim(struct coz_objects *objects, u32 id);

/* Claims the object too. */
struct file *coz_objects_reopen(struct coz_objects *objects, u32 id);

/* NULL unless the file is held, which then lasts as long as holds_lock. */
static inline struct inode *coz_file_inode(const struct coz_file *object)
{
	/* Pairs with the release in try_to_hold(). */
	return smp_load_acquire(&object->refs.inode);
}

/* These two need holds_lock. Only an object whose file is not held can be forgotten. */
struct coz_file_refs coz_objects_let_go(struct coz_objects *objects, struct coz_file *object,
					enum coz_hold hold);
void coz_objects_forget(struct coz_objects *objects, struct coz_file *object);

/* Without holds_lock, since the last put of a deleted file waits for its file system. */
void coz_file_refs_put(const struct coz_file_refs *refs);

/* False once the file, which must be held, has been written over. */
bool coz_file_is_current(const struct coz_file *object);

/* The same, or if its path now leads to other contents, in an overlay's upper layer. May sleep. */
bool coz_file_is_readable(const struct coz_file *object);

/* Where the unwind table of @id, which may be the vDSO's, is kept. NULL for an unknown @id. */
struct coz_unwind_table **coz_objects_unwind_slot(const struct coz_objects *objects, u32 id);

#endif

// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mount.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "sample/object.h"

/* A FUSE server picks its own inode numbers, and a search has interrupts off. */
#define MAX_SEARCH_STEPS 1024

static_assert(!(COZ_LAST_OBJECT % COZ_MAX_OBJECTS) && COZ_LAST_OBJECT < COZ_OBJECT_KERNEL);

int coz_objects_init(struct coz_objects *objects, work_func_t expire)
{
	raw_spin_lock_init(&objects->lock);
	mutex_init(&objects->holds_lock);
	INIT_DELAYED_WORK(&objects->expiry, expire);
	objects->table = vzalloc(sizeof(*objects->table));
	return objects->table ? 0 : -ENOMEM;
}

void coz_objects_destroy(struct coz_objects *objects)
{
	struct coz_object_table *table = objects->table;
	unsigned int slot;

	if (!table)
		return;
	/* The members are gone, so no sample can queue it again. */
	cancel_delayed_work_sync(&objects->expiry);
	for_each_set_bit(slot, table->taken, COZ_MAX_OBJECTS) {
		coz_file_refs_put(&table->files[slot].refs);
		kvfree(table->files[slot].unwind);
		kfree(rcu_dereference_raw(table->files[slot].aliases));
		cond_resched();
	}
	mutex_destroy(&objects->holds_lock);
	kvfree(table->vdso_unwind);
	vfree(table);
}

static bool has_contents_of(const struct coz_file *object, const struct inode *inode)
{
	return i_size_read(inode) == object->size && coz_modified_ns(inode) == object->modified_ns;
}

bool coz_file_is_current(const struct coz_file *object)
{
	return has_contents_of(object, object->refs.inode);
}

bool coz_file_is_readable(const struct coz_file *object)
{
	struct dentry *dentry = object->refs.path.dentry;

	return coz_file_is_current(object) &&
	       (!(dentry->d_flags & DCACHE_OP_REAL) || has_contents_of(object, d_real_inode(dentry)));
}

static unsigned int slot_of(u32 id)
{
	return (id - 1) % COZ_MAX_OBJECTS;
}

static struct hlist_head *bucket_of(struct coz_object_table *table, u64 number, u32 generation,
				    dev_t device)
{
	u64 key = number ^ (u64)(generation ^ device) << 32;

	return &table->buckets[hash_64(key, ilog2(COZ_MAX_OBJECTS))];
}

/*
 * NULL if @inode is new, and ERR_PTR(-ENOSPC) if it also keeps changing. Snapshots of a file may
 * agree in all but the inode. Each that is held is an object of its own, as probes are by inode.
 */
static struct coz_file *search(struct coz_object_table *table, const struct inode *inode)
{
	struct hlist_head *bucket = bucket_of(table, inode->i_ino, inode->i_generation,
					      inode->i_sb->s_dev);
	struct coz_file *object, *unheld = NULL;
	unsigned int versions = 0, steps = 0;

	hlist_for_each_entry_rcu(object, bucket, link, irqs_disabled()) {
		const struct inode *held = READ_ONCE(object->refs.inode);

		if (++steps == MAX_SEARCH_STEPS)
			return unheld ?: ERR_PTR(-ENOSPC);
		if (object->number != inode->i_ino || object->generation != inode->i_generation ||
		    object->device != inode->i_sb->s_dev || (held && held != inode))
			continue;
		if (!has_contents_of(object, inode)) {
			versions += READ_ONCE(object->hold) != COZ_HOLD_RELEASED;
			continue;
		}
		if (held)
			return object;
		unheld = object;
	}
	return unheld ?: versions < COZ_MAX_VERSIONS ? NULL : ERR_PTR(-ENOSPC);
}

/* Numbers go round, so that a forgotten one in a ring or a cache is not soon another file's. */
static struct coz_file *add(struct coz_objects *objects, const struct coz_file *model)
{
	struct coz_object_table *table = objects->table;
	unsigned int first = objects->last_id % COZ_MAX_OBJECTS;
	unsigned int slot = find_next_zero_bit(table->taken, COZ_MAX_OBJECTS, first);
	struct coz_file *object;

	if (objects->count == COZ_MAX_OBJECTS)
		return ERR_PTR(-ENOSPC);
	if (slot == COZ_MAX_OBJECTS)
		slot = find_first_zero_bit(table->taken, first);
	objects->last_id = (objects->last_id + (slot - first) % COZ_MAX_OBJECTS) % COZ_LAST_OBJECT + 1;
	object = &table->files[slot];
	/* A search may still be passing through the slot's last object. */
	if (object->link.pprev && !poll_state_synchronize_rcu(object->grace_period))
		return ERR_PTR(-EAGAIN);

	*object = *model;
	/* Pairs with the acquire in coz_objects_find(): the entry is whole before it is found. */
	smp_store_release(&object->id, objects->last_id);
	set_bit(slot, table->taken);
	assign_bit(slot, table->unreleased, object->hold != COZ_HOLD_RELEASED);
	WRITE_ONCE(objects->count, objects->count + 1);
	hlist_add_head_rcu(&object->link,
			   bucket_of(table, object->number, object->generation, object->device));
	return object;
}

static struct coz_file *add_file(struct coz_objects *objects, const struct inode *inode)
{
	return add(objects, &(struct coz_file){
		.hold = COZ_HOLD_EXPIRED,
		.device = inode->i_sb->s_dev,
		.generation = inode->i_generation,
		.number = inode->i_ino,
		.size = i_size_read(inode),
		.modified_ns = coz_modified_ns(inode),
	});
}

struct coz_file *coz_objects_find_space(const struct coz_objects *objects, u64 memory_id)
{
	struct coz_file *object;
	unsigned int steps = 0;

	hlist_for_each_entry_rcu(object, bucket_of(objects->table, memory_id, 0, 0), link,
				 irqs_disabled()) {
		if (coz_file_is_space(object) && object->number == memory_id)
			return object;
		if (++steps == MAX_SEARCH_STEPS)
			break;
	}
	return NULL;
}

int coz_objects_add_space(struct coz_objects *objects, u64 memory_id)
{
	const struct coz_file model = { .hold = COZ_HOLD_RELEASED, .number = memory_id };
	struct coz_file *object;

	for (;;) {
		raw_spin_lock_irq(&objects->lock);
		object = coz_objects_find_space(objects, memory_id) ?: add(objects, &model);
		raw_spin_unlock_irq(&objects->lock);
		if (object != ERR_PTR(-EAGAIN) || fatal_signal_pending(current))
			return IS_ERR(object) ? PTR_ERR(object) : (int)object->id;
		schedule_timeout_killable(1);
	}
}

/* dget() may wait for the dentry's lock, which the interrupted code may have. */
static int try_dget(struct dentry *dentry)
{
	int locked = spin_trylock(&dentry->d_lock);

	if (locked) {
		dget_dlock(dentry);
		spin_unlock(&dentry->d_lock);
	}
	return locked;
}

static bool try_to_hold(struct coz_file *object, struct file *file, struct inode *inode)
{
	const struct path *path = file_user_path(file);

	if (!try_dget(path->dentry))
		return false;
	object->refs.path.dentry = path->dentry;
	object->refs.path.mnt = mntget(path->mnt);
	object->refs.inode_mount = mntget(file->f_path.mnt);
	object->used_at = jiffies;
	ihold(inode);
	/* Pairs with the acquire in coz_file_inode(): whoever sees the inode sees the path. */
	smp_store_release(&object->refs.inode, inode);
	return true;
}

static int take(struct coz_objects *objects, struct file *file, struct inode *inode,
		enum coz_hold hold)
{
	struct coz_file *object = search(objects->table, inode) ?: add_file(objects, inode);

	lockdep_assert_held(&objects->lock);
	if (IS_ERR(object))
		return PTR_ERR(object);
	if (hold == COZ_HOLD_SAMPLED && object->hold != COZ_HOLD_EXPIRED)
		return object->id;
	if (!object->refs.inode && !try_to_hold(object, file, inode))
		return -EAGAIN;
	WRITE_ONCE(object->hold, hold);
	set_bit(slot_of(object->id), objects->table->unreleased);
	return object->id;
}

int coz_objects_intern(struct coz_objects *objects, struct file *file)
{
	struct coz_file *object = search(objects->table, file_inode(file));
	int id;

	lockdep_assert_irqs_disabled();
	if (IS_ERR(object) || (!object && READ_ONCE(objects->count) == COZ_MAX_OBJECTS))
		return -ENOSPC;
	if (object && READ_ONCE(object->hold) != COZ_HOLD_EXPIRED)
		return READ_ONCE(object->id) ?: -EAGAIN;

	raw_spin_lock(&objects->lock);
	id = take(objects, file, file_inode(file), COZ_HOLD_SAMPLED);
	raw_spin_unlock(&objects->lock);
	/* At once, since a target that keeps making programs may fill its disk in milliseconds. */
	if (id > 0)
		mod_delayed_work(system_dfl_wq, &objects->expiry, 0);
	return id;
}

int coz_objects_add_fd(struct coz_objects *objects, int fd)
{
	struct file *file = fget(fd);
	int id = -EINVAL;

	if (!file)
		return -EBADF;
	while (S_ISREG(file_inode(file)->i_mode) && (file->f_mode & FMODE_READ)) {
		struct inode *inode = d_real_inode(file_user_path(file)->dentry);

		mutex_lock(&objects->holds_lock);
		raw_spin_lock_irq(&objects->lock);
		id = take(objects, file, inode, COZ_HOLD_CLAIMED);
		raw_spin_unlock_irq(&objects->lock);
		mutex_unlock(&objects->holds_lock);
		if (id != -EAGAIN || fatal_signal_pending(current))
			break;
		schedule_timeout_killable(1);
	}
	fput(file);
	return id;
}

struct coz_file *coz_objects_find(const struct coz_objects *objects, u32 id)
{
	struct coz_file *object = &objects->table->files[slot_of(id)];

	/* Pairs with the release in add(). */
	return id && smp_load_acquire(&object->id) == id ? object : NULL;
}

struct coz_unwind_table **coz_objects_unwind_slot(const struct coz_objects *objects, u32 id)
{
	struct coz_file *object;

	if (id == COZ_OBJECT_VDSO)
		return &objects->table->vdso_unwind;
	object = coz_objects_find(objects, id);
	return object ? &object->unwind : NULL;
}

static struct coz_file *claim(struct coz_objects *objects, u32 id)
{
	struct coz_file *object = coz_objects_find(objects, id);

	lockdep_assert_held(&objects->holds_lock);
	if (!object)
		return ERR_PTR(-ENOENT);
	if (!coz_file_inode(object) || !coz_file_is_readable(object))
		return ERR_PTR(-ESTALE);
	raw_spin_lock_irq(&objects->lock);
	WRITE_ONCE(object->hold, COZ_HOLD_CLAIMED);
	raw_spin_unlock_irq(&objects->lock);
	return object;
}

const struct coz_file *coz_objects_claim(struct coz_objects *objects, u32 id)
{
	const struct coz_file *object;

	mutex_lock(&objects->holds_lock);
	object = claim(objects, id);
	mutex_unlock(&objects->holds_lock);
	return object;
}

struct file *coz_objects_reopen(struct coz_objects *objects, u32 id)
{
	const struct coz_file *object;
	struct path path;
	struct file *file;

	mutex_lock(&objects->holds_lock);
	object = claim(objects, id);
	if (!IS_ERR(object)) {
		path = object->refs.path;
		path_get(&path);
	}
	mutex_unlock(&objects->holds_lock);
	if (IS_ERR(object))
		return ERR_CAST(object);
	/* Outside the lock, since a network file system may take any time over it. */
	file = dentry_open(&path, O_RDONLY | O_LARGEFILE, current_cred());
	path_put(&path);
	/* It may have been written over meanwhile. */
	object = IS_ERR(file) ? NULL : coz_objects_claim(objects, id);
	if (!IS_ERR(object))
		return file;
	fput(file);
	return ERR_CAST(object);
}

struct coz_file_refs coz_objects_let_go(struct coz_objects *objects, struct coz_file *object,
					enum coz_hold hold)
{
	struct coz_file_refs refs;

	lockdep_assert_held(&objects->holds_lock);
	raw_spin_lock_irq(&objects->lock);
	refs = object->refs;
	WRITE_ONCE(object->refs.inode, NULL);
	WRITE_ONCE(object->hold, hold);
	if (hold == COZ_HOLD_RELEASED)
		clear_bit(slot_of(object->id), objects->table->unreleased);
	raw_spin_unlock_irq(&objects->lock);
	return refs;
}

void coz_file_refs_put(const struct coz_file_refs *refs)
{
	if (!refs->inode)
		return;
	/* First, since the mounts may be all that keeps the inode's file system. */
	iput(refs->inode);
	mntput(refs->inode_mount);
	path_put(&refs->path);
}

void coz_objects_forget(struct coz_objects *objects, struct coz_file *object)
{
	unsigned int slot = slot_of(object->id);

	lockdep_assert_held(&objects->holds_lock);
	raw_spin_lock_irq(&objects->lock);
	hlist_del_rcu(&object->link);
	WRITE_ONCE(object->id, 0);
	raw_spin_unlock_irq(&objects->lock);

	object->grace_period = start_poll_synchronize_rcu();
	raw_spin_lock_irq(&objects->lock);
	clear_bit(slot, objects->table->taken);
	WRITE_ONCE(objects->count, objects->count - 1);
	raw_spin_unlock_irq(&objects->lock);
}

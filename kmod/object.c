// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include <coz_abi.h>

#include "compat.h"
#include "object.h"

#define NR_SLOTS (2 * COZ_MAX_OBJECTS)

/* Allocated whole, since objects are met in an interrupt. */
struct coz_object_table {
	struct coz_file files[COZ_MAX_OBJECTS + 1];	/* [0] has only the vDSO's unwind table */
	u16 slots[NR_SLOTS];	/* numbers by inode, probed linearly; at most half full */
};

int coz_objects_init(struct coz_objects *objects)
{
	raw_spin_lock_init(&objects->lock);
	objects->table = vzalloc(sizeof(*objects->table));
	return objects->table ? 0 : -ENOMEM;
}

void coz_objects_destroy(struct coz_objects *objects)
{
	for (u32 id = 0; objects->table && id <= objects->count; id++) {
		if (id)
			fput(objects->table->files[id].file);
		kvfree(objects->table->files[id].unwind);
	}
	vfree(objects->table);
}

bool coz_file_is_current(const struct coz_file *object)
{
	return i_size_read(object->inode) == object->size &&
	       coz_modified_ns(object->inode) == object->modified_ns;
}

/* The number of @inode, or else 0 and the slot where it belongs: NR_SLOTS if it may have none. */
static u32 search(struct coz_object_table *table, const struct inode *inode, u32 *slot)
{
	unsigned int versions = 0;

	for (*slot = hash_ptr(inode, ilog2(NR_SLOTS));; *slot = (*slot + 1) % NR_SLOTS) {
		/* Pairs with the release in coz_objects_intern(). */
		u32 id = smp_load_acquire(&table->slots[*slot]);

		if (!id)
			return 0;
		if (table->files[id].inode != inode)
			continue;
		if (coz_file_is_current(&table->files[id]))
			return id;
		if (++versions == COZ_MAX_VERSIONS) {
			*slot = NR_SLOTS;
			return 0;
		}
	}
}

u32 coz_objects_intern(struct coz_objects *objects, struct file *file, struct inode *inode)
{
	struct coz_object_table *table = objects->table;
	unsigned long flags;
	u32 slot;
	u32 id = search(table, inode, &slot);

	if (id || slot == NR_SLOTS || READ_ONCE(objects->count) == COZ_MAX_OBJECTS)
		return id;

	raw_spin_lock_irqsave(&objects->lock, flags);
	id = search(table, inode, &slot);
	if (!id && slot != NR_SLOTS && objects->count < COZ_MAX_OBJECTS) {
		id = objects->count + 1;
		table->files[id] = (struct coz_file){
			.file = get_file(file),
			.inode = inode,
			.size = i_size_read(inode),
			.modified_ns = coz_modified_ns(inode),
		};
		/* The entry is whole before coz_objects_find() can reach it... */
		smp_store_release(&objects->count, id);
		/* ...and that works before search() can give its number to anyone. */
		smp_store_release(&table->slots[slot], id);
	}
	raw_spin_unlock_irqrestore(&objects->lock, flags);
	return id;
}

const struct coz_file *coz_objects_find(const struct coz_objects *objects, u32 id)
{
	/* Pairs with the release in coz_objects_intern(). */
	if (!id || id > smp_load_acquire(&objects->count))
		return NULL;
	return &objects->table->files[id];
}

struct coz_unwind_table **coz_objects_unwind_slot(const struct coz_objects *objects, u32 id)
{
	if (id == COZ_OBJECT_VDSO)
		return &objects->table->files[0].unwind;
	return coz_objects_find(objects, id) ? &objects->table->files[id].unwind : NULL;
}

static struct file *open_for_reading(struct file *file)
{
	return dentry_open(file_user_path(file), O_RDONLY | O_LARGEFILE, current_cred());
}

int coz_objects_add_fd(struct coz_objects *objects, int fd)
{
	struct file *theirs = fget(fd);
	struct file *ours = ERR_PTR(-EINVAL);
	int id;

	if (!theirs)
		return -EBADF;
	/* The caller's own may hold locks, or write access that stops anyone running the file. */
	if (S_ISREG(file_inode(theirs)->i_mode) && (theirs->f_mode & FMODE_READ))
		ours = open_for_reading(theirs);
	fput(theirs);
	if (IS_ERR(ours))
		return PTR_ERR(ours);
	id = coz_objects_intern(objects, ours, d_real_inode(ours->f_path.dentry));
	fput(ours);
	return id ?: -ENOSPC;
}

struct file *coz_objects_reopen(const struct coz_objects *objects, u32 id)
{
	const struct coz_file *object = coz_objects_find(objects, id);

	return object ? open_for_reading(object->file) : ERR_PTR(-ENOENT);
}

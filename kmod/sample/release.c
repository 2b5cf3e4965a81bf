// SPDX-License-Identifier: GPL-2.0
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/sizes.h>
#include <linux/statfs.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "points/probe.h"
#include "sample/release.h"
#include "sample/space.h"
#include "sample/unwind.h"
#include "session/session.h"

#define EXPIRY_PERIOD		msecs_to_jiffies(100)
/* How long an unmapped file waits for the agent. A deleted one takes room that its owner wants. */
#define NAMED_PATIENCE		(10 * HZ)
#define DELETED_PATIENCE	HZ
/* Deleted files may take one part in this many of the free room, which counts as at most 1 GiB. */
#define ROOM_PARTS		4
#define MAX_ROOM		SZ_1G

/* By anyone, which is quick to ask. If that is no member, the file's room is taken in any case. */
static bool is_mapped(const struct coz_file *object)
{
	struct inode *inode = coz_file_inode(object);

	return inode && mapping_mapped(inode->i_mapping);
}

/* Containers share files, and the mount that we hold may be that of one which has ended. */
static bool is_in_use(const struct coz_file *object)
{
	return is_mapped(object) && !(READ_ONCE(object->refs.path.mnt->mnt_flags) & MNT_UMOUNT);
}

/* NFS only renames a file that is held. One in an overlay's lower layer frees no room. */
static bool is_deleted(const struct coz_file *object)
{
	return !READ_ONCE(object->refs.inode->i_nlink) ||
	       (READ_ONCE(object->refs.path.dentry->d_flags) & DCACHE_NFSFS_RENAMED);
}

static u32 idle_flags(struct coz_session *session, const struct coz_file *object)
{
	if (!coz_file_inode(object) || is_deleted(object) || !coz_file_is_readable(object))
		return COZ_OBJECT_GONE;
	return coz_probes_use(session, object) ? COZ_OBJECT_PROBED : 0;
}

int coz_release_list_idle(struct coz_session *session, struct coz_idle_objects *request)
{
	struct coz_idle_object __user *list = u64_to_user_ptr(request->objects);
	struct coz_objects *objects = &session->objects;
	unsigned int slot;
	int err = 0;

	if (request->room > COZ_MAX_OBJECTS)
		return -EINVAL;
	request->count = 0;
	mutex_lock(&objects->holds_lock);
	coz_for_each_unreleased(slot, objects) {
		const struct coz_file *object = &objects->table->files[slot];
		struct coz_idle_object idle = { .id = READ_ONCE(object->id) };

		if (!idle.id || is_in_use(object) || request->count++ >= request->room)
			continue;
		idle.flags = idle_flags(session, object);
		if (copy_to_user(list++, &idle, sizeof(idle))) {
			err = -EFAULT;
			break;
		}
	}
	mutex_unlock(&objects->holds_lock);
	return err;
}

int coz_release_object(struct coz_session *session, const struct coz_object *request)
{
	struct coz_objects *objects = &session->objects;
	struct coz_file *object = coz_objects_find(objects, request->id);
	bool forgets = request->flags & COZ_OBJECT_FORGET;
	struct coz_file_refs refs;
	bool mapped;

	lockdep_assert_held(&session->lock);
	if ((request->flags & ~COZ_OBJECT_FORGET) || request->reserved)
		return -EINVAL;
	if (!object)
		return -ENOENT;
	mutex_lock(&objects->holds_lock);
	mapped = is_mapped(object);
	mutex_unlock(&objects->holds_lock);
	if ((forgets && mapped) || (!forgets && coz_probes_use(session, object)))
		return -EBUSY;

	coz_probes_remove_from(session, object);
	mutex_lock(&objects->holds_lock);
	refs = coz_objects_let_go(objects, object, COZ_HOLD_RELEASED);
	if (forgets) {
		coz_unwind_drop(objects, &object->unwind);
		coz_space_drop_aliases(object);
		coz_objects_forget(objects, object);
	}
	mutex_unlock(&objects->holds_lock);
	coz_file_refs_put(&refs);
	return 0;
}

/* To ask any other for its room is to wait for a server. */
static bool is_local(const struct coz_file *object)
{
	const struct super_block *disk = object->refs.inode->i_sb;

	return object->refs.path.dentry->d_sb->s_magic != FUSE_SUPER_MAGIC &&
	       (disk->s_magic == TMPFS_MAGIC ||
		((disk->s_type->fs_flags & FS_REQUIRES_DEV) && disk->s_magic != FUSE_SUPER_MAGIC));
}

static u64 room_beside(const struct coz_file *object)
{
	struct kstatfs disk;

	/* A file system with no size of its own is in memory. */
	if (!is_local(object) || vfs_statfs(&object->refs.path, &disk) || !disk.f_blocks)
		return MAX_ROOM;
	return min_t(u64, size_mul(disk.f_bavail, disk.f_bsize), MAX_ROOM);
}

/* @spared_bytes sums the deleted files that this pass has kept. */
static bool has_expired(struct coz_file *object, u64 *spared_bytes)
{
	if (is_in_use(object)) {
		object->used_at = jiffies;
		return false;
	}
	if (!is_deleted(object))
		return time_after(jiffies, object->used_at + NAMED_PATIENCE);
	if (time_after(jiffies, object->used_at + DELETED_PATIENCE) ||
	    *spared_bytes + object->size > room_beside(object) / ROOM_PARTS)
		return true;
	*spared_bytes += object->size;
	return false;
}

/* An agent that is stopped, or waits for a server, must not fill the target's disk. */
void coz_release_expired(struct work_struct *work)
{
	struct coz_objects *objects = container_of(work, struct coz_objects, expiry.work);
	u64 spared_bytes = 0;
	bool waiting = false;
	unsigned int slot;

	coz_for_each_unreleased(slot, objects) {
		struct coz_file *object = &objects->table->files[slot];
		struct coz_file_refs refs = {};

		if (READ_ONCE(object->hold) == COZ_HOLD_CLAIMED)
			continue;
		mutex_lock(&objects->holds_lock);
		if (coz_file_inode(object) && READ_ONCE(object->hold) != COZ_HOLD_CLAIMED) {
			if (has_expired(object, &spared_bytes))
				refs = coz_objects_let_go(objects, object, COZ_HOLD_EXPIRED);
			else
				waiting = true;
		}
		mutex_unlock(&objects->holds_lock);
		coz_file_refs_put(&refs);
		cond_resched();
	}
	if (waiting)
		queue_delayed_work(system_dfl_wq, &objects->expiry, EXPIRY_PERIOD);
}

// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched.h>

#include <coz_abi.h>

#include "arch/arch.h"
#include "sample/object.h"
#include "sample/place.h"
#include "sample/space.h"

/* One library can replace another of its size between two samples, so nothing is kept for long. */
#define MAX_AGE_NS (20 * NSEC_PER_MSEC)

void coz_mappings_refresh(struct coz_mappings *mappings, u64 now, bool may_lock)
{
	struct mm_struct *mm = current->mm;
	unsigned long exec_pages = READ_ONCE(mm->exec_vm);

	mappings->were_locked = false;
	mappings->may_lock = may_lock;
	if (mappings->exec_id == current->self_exec_id && mappings->exec_pages == exec_pages &&
	    (now - mappings->emptied < MAX_AGE_NS || !may_lock || rwsem_is_locked(&mm->mmap_lock)))
		return;
	*mappings = (struct coz_mappings){
		.exec_pages = exec_pages,
		.exec_id = current->self_exec_id,
		.emptied = now,
		.may_lock = may_lock,
	};
}

/* A file that is open for writing holds generated code, which may change at any time. */
static bool is_generated(const struct vm_area_struct *vma)
{
	struct file *file = vma->vm_file;

	return !file || (file->f_mode & FMODE_WRITE) || !S_ISREG(file_inode(file)->i_mode);
}

/* 0 if no file's object is behind @vma, and -EAGAIN if it can't be numbered just now. */
static int object_of(struct vm_area_struct *vma, struct coz_objects *objects)
{
	int id;

	if (coz_is_vdso(vma))
		return COZ_OBJECT_VDSO;
	if (is_generated(vma) || vma->vm_pgoff + vma_pages(vma) > COZ_MAX_OFFSET >> PAGE_SHIFT)
		return 0;
	id = coz_objects_intern(objects, vma->vm_file);
	return id == -ENOSPC ? 0 : id;
}

/*
 * Both ends of the lock are safe in a timer interrupt: a trylock never waits, the wait queue's
 * lock keeps interrupts out, and no scheduler lock is held when the unlock wakes a writer.
 */
static const struct coz_mapping *look_up(struct coz_mappings *mappings,
					 struct coz_objects *objects, unsigned long address)
{
	struct mm_struct *mm = current->mm;
	struct coz_mapping *mapping = NULL;
	struct vm_area_struct *vma;
	int id;

	if (!mappings->may_lock) {
		mappings->were_locked = true;
		return NULL;
	}
	if (!mmap_read_trylock(mm)) {
		/* Its own change to the mappings is unlike its other time, so that is not guessed. */
		mappings->were_locked = atomic_long_read(&mm->mmap_lock.owner) != (long)current;
		return NULL;
	}
	vma = vma_lookup(mm, address);
	id = vma && (vma->vm_flags & VM_EXEC) ? object_of(vma, objects) : -ENOENT;
	mappings->were_locked |= id == -EAGAIN;
	if (id >= 0) {
		u64 offset = vma->vm_file ? (u64)vma->vm_pgoff << PAGE_SHIFT : 0;

		mapping = &mappings->recent[mappings->next++ % COZ_CACHED_MAPPINGS];
		mapping->start = vma->vm_start;
		mapping->end = vma->vm_end;
		mapping->place = id ? COZ_PLACE(id, offset) : 0;
		if (!id && is_generated(vma))
			coz_space_place(objects, mapping, address);
	}
	mmap_read_unlock(mm);
	return mapping;
}

const struct coz_mapping *coz_mapping_of(struct coz_mappings *mappings, struct coz_objects *objects,
					 unsigned long address)
{
	for (int i = 0; i < COZ_CACHED_MAPPINGS; i++) {
		if (address >= mappings->recent[i].start && address < mappings->recent[i].end)
			return &mappings->recent[i];
	}
	return look_up(mappings, objects, address);
}

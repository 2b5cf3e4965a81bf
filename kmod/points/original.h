/* SPDX-License-Identifier: GPL-2.0 */
/* The code around a probe as its file has it, by which a copy of the breakpoint is known. */
#ifndef COZ_ORIGINAL_H
#define COZ_ORIGINAL_H

#include <linux/fs.h>
#include <linux/mm_types.h>

/* An aligned block, which never crosses a page. */
#define COZ_ORIGINAL_BYTES	256
#define COZ_ORIGINAL_SEGMENTS	8

struct coz_original {
	const struct inode *inode;	/* only ever compared */
	loff_t offset;
	u8 code[COZ_ORIGINAL_BYTES];
	u16 first, end;			/* the part of that which is in the probe's segment */

	/* These are addresses as the file was linked. */
	u64 address;
	u64 code_start;
	u64 bases[COZ_ORIGINAL_SEGMENTS];	/* of offset 0, going by each segment */
	u32 nr_bases;
};

/* @inode is the one that is mapped when @file is. */
int coz_original_read(struct coz_original *original, struct file *file, const struct inode *inode,
		      loff_t offset);

/* Whether @block is this code, but for a few breakpoints. */
bool coz_original_matches(const struct coz_original *original, const u8 *block);

/* Whether @vma is memory that text may have been moved to. */
bool coz_may_hold_copy(struct vm_area_struct *vma);

enum coz_copy {
	COZ_COPY_NONE,		/* or none that can be mended */
	COZ_COPY_WHOLE,
	COZ_COPY_BROKEN,	/* it had the breakpoint */
};

/* These two need @mm's lock. This takes the breakpoint out of a copy, and tells what it found. */
enum coz_copy coz_original_mend_at(const struct coz_original *original, struct mm_struct *mm,
				   unsigned long address);

/* The same wherever the file's code would be. True if a copy was broken. */
bool coz_original_mend(const struct coz_original *original, struct mm_struct *mm);

#endif

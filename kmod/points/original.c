// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#include <linux/highmem.h>
#include <linux/hugetlb.h>
#include <linux/magic.h>

#include "compat.h"
#include "points/original.h"

#define MAX_HEADERS		64
#define MIN_COMPARED		16
/* A match needs this many equal bytes for each that a breakpoint hides. */
#define EQUAL_PER_HIDDEN	4

static bool read_whole(struct file *file, void *to, size_t size, loff_t offset)
{
	return offset >= 0 && kernel_read(file, to, size, &offset) == size;
}

/* A copy may lack the neighbours of its segment. But a few bytes alone could be any code's. */
static void narrow(struct coz_original *original, u16 first, u16 end)
{
	if (end - first < MIN_COMPARED)
		return;
	original->first = first;
	original->end = end;
}

static void add_segment(struct coz_original *original, const Elf64_Phdr *segment)
{
	u64 base = segment->p_vaddr - segment->p_offset;
	u64 before = original->offset - segment->p_offset;
	u64 within = original->offset % COZ_ORIGINAL_BYTES;
	u32 count = original->nr_bases;

	if (before < segment->p_filesz) {
		original->address = base + original->offset;
		narrow(original, within - min(within, before),
		       within + min(COZ_ORIGINAL_BYTES - within, segment->p_filesz - before));
	}
	if (segment->p_flags & PF_X)
		original->code_start = min(original->code_start, segment->p_vaddr);
	if (count < COZ_ORIGINAL_SEGMENTS && (!count || original->bases[count - 1] != base))
		original->bases[original->nr_bases++] = base;
}

/* Nothing here is trusted: it only suggests where to look. */
static void read_segments(struct coz_original *original, struct file *file)
{
	Elf64_Phdr segment;
	Elf64_Ehdr header;

	if (!read_whole(file, &header, sizeof(header), 0) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64)
		return;
	for (u32 i = 0; i < min_t(u32, header.e_phnum, MAX_HEADERS); i++) {
		if (!read_whole(file, &segment, sizeof(segment), header.e_phoff + i * sizeof(segment)))
			return;
		if (segment.p_type == PT_LOAD)
			add_segment(original, &segment);
	}
}

int coz_original_read(struct coz_original *original, struct file *file, const struct inode *inode,
		      loff_t offset)
{
	loff_t start = round_down(offset, COZ_ORIGINAL_BYTES);
	ssize_t size;

	*original = (struct coz_original){
		.inode = inode, .offset = offset, .address = offset, .code_start = U64_MAX,
		.end = COZ_ORIGINAL_BYTES,
	};
	size = kernel_read(file, original->code, COZ_ORIGINAL_BYTES, &start);
	if (size < 0)
		return size;
	read_segments(original, file);
	/* Any other kind of file is taken to be mapped in one piece. */
	original->nr_bases = original->nr_bases ?: 1;
	return 0;
}

bool coz_original_matches(const struct coz_original *original, const u8 *block)
{
	unsigned int equal = 0, hidden = 0;

	for (unsigned int i = original->first; i < original->end; i++) {
		/* Linkers and compilers pad with breakpoints, so those prove nothing. */
		if (block[i] == original->code[i])
			equal += block[i] != UPROBE_SWBP_INSN;
		else if (block[i] == UPROBE_SWBP_INSN)
			hidden++;
		else
			return false;
	}
	return equal >= EQUAL_PER_HIDDEN * hidden;
}

bool coz_may_hold_copy(struct vm_area_struct *vma)
{
	const struct inode *inode = vma->vm_file ? file_inode(vma->vm_file) : NULL;

	return !inode || is_vm_hugetlb_page(vma) ||
	       (inode->i_sb->s_magic == TMPFS_MAGIC && !inode->i_nlink);
}

/*
 * The kernel forces no write to shared memory, nor on most kernels to hugetlb pages. Those are
 * changed in place: whoever shares them has the same breakpoint to be rid of.
 */
static bool is_changed_in_place(struct vm_area_struct *vma)
{
	return is_vm_hugetlb_page(vma) || (vma->vm_flags & VM_SHARED);
}

/* We write nowhere that the process could not have written itself. */
static bool may_write(struct vm_area_struct *vma, struct page *page)
{
	if (folio_test_anon(page_folio(page)))
		return true;
	if (vma->vm_flags & VM_SHARED)
		return vma->vm_flags & VM_MAYWRITE;
	return is_vm_hugetlb_page(vma) && (vma->vm_file->f_mode & FMODE_WRITE) &&
	       !coz_hugetlb_is_sealed(file_inode(vma->vm_file));
}

static bool maps_file(const struct coz_original *original, const struct vm_area_struct *vma)
{
	return vma->vm_file && file_inode(vma->vm_file) == original->inode;
}

/* Changes nothing unless @writes. */
static enum coz_copy examine(const struct coz_original *original, struct vm_area_struct *vma,
			     unsigned long address, bool writes)
{
	unsigned int flags = FOLL_FORCE | (writes && !is_changed_in_place(vma) ? FOLL_WRITE : 0);
	struct page *page = coz_get_page(vma->vm_mm, address, flags);
	size_t within = original->offset % COZ_ORIGINAL_BYTES;
	enum coz_copy copy = COZ_COPY_NONE;
	u8 *block;

	if (!page)
		return COZ_COPY_NONE;
	block = kmap_local_page(page) + offset_in_page(address) - within;
	if (coz_original_matches(original, block))
		copy = block[within] == original->code[within] ? COZ_COPY_WHOLE : COZ_COPY_BROKEN;
	if (writes && copy == COZ_COPY_BROKEN && !may_write(vma, page))
		copy = COZ_COPY_NONE;
	writes &= copy == COZ_COPY_BROKEN;
	if (writes)
		WRITE_ONCE(block[within], original->code[within]);
	kunmap_local(block);
	if (writes)
		set_page_dirty_lock(page);
	put_page(page);
	return copy;
}

enum coz_copy coz_original_mend_at(const struct coz_original *original, struct mm_struct *mm,
				   unsigned long address)
{
	struct vm_area_struct *vma = vma_lookup(mm, address);
	enum coz_copy copy;

	/* A breakpoint in the file's own mapping is the kernel's business, or a debugger's. */
	if (!vma || !coz_may_hold_copy(vma) || maps_file(original, vma) ||
	    offset_in_page(address) != offset_in_page(original->offset))
		return COZ_COPY_NONE;
	/* A first look spares other memory the copying of a page. */
	copy = examine(original, vma, address, false);
	return copy == COZ_COPY_BROKEN ? examine(original, vma, address, true) : copy;
}

static bool mend_from(const struct coz_original *original, struct mm_struct *mm, u64 bias)
{
	return coz_original_mend_at(original, mm, bias + original->address) == COZ_COPY_BROKEN;
}

bool coz_original_mend(const struct coz_original *original, struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;
	bool mended;

	mmap_assert_locked(mm);
	/* A program may have moved every one of its segments. */
	mended = mend_from(original, mm, mm->start_code - original->code_start);
	for_each_vma(iterator, vma) {
		u64 base = vma->vm_start - (vma->vm_pgoff << PAGE_SHIFT);

		/* We don't know which segment this is, so each is tried. */
		for (u32 i = 0; maps_file(original, vma) && i < original->nr_bases; i++)
			mended |= mend_from(original, mm, base - original->bases[i]);
	}
	return mended;
}

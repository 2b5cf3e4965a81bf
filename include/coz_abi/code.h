/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/* Part of coz_abi.h, which includes it: objects, places in them, and their unwind rows. */
#ifndef COZ_ABI_CODE_H
#define COZ_ABI_CODE_H

/*
 * Code is named by object and file offset, so one name serves every process that maps the file.
 * Objects are numbered 1, 2, 3... as the session meets them, in a sample or in COZ_IOC_ADD_OBJECT.
 * After COZ_LAST_OBJECT the numbers go round, passing over those in use. A file whose size or
 * modification time has changed is a new object, and the probes on the old one are put into no more
 * processes. An overwrite that keeps both goes unnoticed.
 *
 * The session holds a file that was added, opened or probed until it is released. One that was only
 * sampled is held while it is mapped, and then for 10 s; if it is deleted, for 1 s, or less if its
 * disk is nearly full. Its next sample takes it again. No lock or lease of a member's is ever held.
 *
 * COZ_IOC_ADD_OBJECT: @fd, a regular file open for reading, in; its number out.
 *
 * COZ_IOC_OPEN_OBJECT: @id in (else ENOENT); a new read-only, close-on-exec @fd out. This works
 * for a file that is deleted or in another mount namespace, and after its process has exited.
 * ESTALE: the file is no longer held, or has changed.
 *
 * COZ_IOC_RELEASE_OBJECT: let go of the file of @id. It keeps its number and unwind rows, so its
 * samples are still named and selected, and only COZ_IOC_ADD_OBJECT takes it again. EBUSY: it has
 * probes. With COZ_OBJECT_FORGET the number, rows and probes go too. EBUSY: it is held and mapped.
 */
struct coz_object {
	__u32 id;
	__s32 fd;
	__u32 flags;
	__u32 reserved;
};

#define COZ_LAST_OBJECT		0xfc000
#define COZ_OBJECT_FORGET	(1U << 0)

#define COZ_OBJECT_GONE		(1U << 0)	/* deleted, written over, or no longer held */
#define COZ_OBJECT_PROBED	(1U << 1)	/* has probes, and is not gone */

struct coz_idle_object {
	__u32 id;
	__u32 flags;
};

/*
 * COZ_IOC_IDLE_OBJECTS: the objects that have not been released, and that no process maps or whose
 * mount has gone. Their samples so far are all in the rings.
 */
struct coz_idle_objects {
	__u64 objects;		/* pointer to struct coz_idle_object[room] */
	__u32 room;		/* at most COZ_MAX_OBJECTS */
	__u32 count;		/* out: how many there are, which may be more than were stored */
};

/* A place in the code. Object 0 is memory with no file and no space; its offset means nothing. */
#define COZ_OBJECT_KERNEL		0xffffe	/* with its modules */
#define COZ_OBJECT_VDSO			0xfffff	/* the 64-bit one, the same in every process */
#define COZ_OFFSET_BITS			44
#define COZ_MAX_OFFSET			((1ULL << COZ_OFFSET_BITS) - 1)
#define COZ_PLACE(object, offset)	((__u64)(object) << COZ_OFFSET_BITS | (offset))
#define COZ_PLACE_OBJECT(place)		((__u32)((place) >> COZ_OFFSET_BITS))
#define COZ_PLACE_OFFSET(place)		((place) & COZ_MAX_OFFSET)

/* Text that was copied from a file: the addresses from @start up to @end are named from @place on. */
struct coz_alias {
	__u64 start;
	__u64 end;
	__u64 place;
};

/*
 * A space is an object for one process's code that is in no file, or in one that is open for
 * writing. Its offsets are the low bits of addresses. It is never idle, and can't be opened or
 * probed. A process that forks or calls exec does not pass it on. Forget it when it is done with.
 *
 * COZ_IOC_ADD_SPACE: gives the number of the space of @pid, which is made if need be, and replaces
 * its aliases. Samples may take 20 ms to follow. ESRCH: no such process, or it has no memory.
 */
struct coz_space {
	__u64 aliases;		/* pointer to struct coz_alias[], ascending and disjoint */
	__u32 nr_aliases;
	__s32 pid;
	__u32 flags;
	__u32 id;		/* out */
};

#define COZ_SPACE_OFFSET(address)	((address) & COZ_MAX_OFFSET)

/*
 * The kernel's offsets are not addresses: they are such that this function is at this offset. A
 * module's offsets still hint at where the kernel is, so keep them out of files.
 */
#define COZ_KERNEL_ANCHOR		"schedule"
#define COZ_KERNEL_ANCHOR_OFFSET	(1ULL << 32)

/*
 * COZ_IOC_KERNEL_SYMBOL: the name of the symbol that holds @place, as in /proc/kallsyms, and cut if
 * it is too long. EINVAL: @place is not in COZ_OBJECT_KERNEL. ENOENT: no symbol holds it.
 */
struct coz_kernel_symbol {
	__u64 place;
	char name[248];		/* out; ends with a 0 */
};

/*
 * A row tells how to find a frame's base, which is the caller's stack pointer, and its return
 * address. REG is the value of the register that DWARF numbers @reg. Past the innermost frame only
 * the stack and frame pointers are known. Any other ends the walk, as does one that the CPU lacks.
 */
enum coz_frame_rule {
	COZ_FRAME_UNKNOWN,	/* try the frame pointer, as for code with no row */
	COZ_FRAME_REGISTER,	/* REG + base_offset */
	COZ_FRAME_PLT,		/* REG + 8, and 8 more if address % 16 >= base_offset */
	COZ_FRAME_SAVED_SP,	/* the word at REG + base_offset, plus 8 */
	COZ_FRAME_REALIGNED,	/* the word at REG + base_offset; fp_offset counts from REG */
	COZ_FRAME_OUTERMOST,	/* nobody called it: a thread's start, or a signal's return */
	COZ_FRAME_OTHER_STACK,	/* REG + base_offset, which may be below this frame */
	COZ_FRAME_GOROUTINE,	/* see below */
};

/*
 * COZ_FRAME_GOROUTINE is for Go's runtime, while it works for a goroutine on the thread's own stack.
 * The walk goes on where that goroutine stopped, with return_offset added to its instruction
 * pointer. base_offset is that of curg in the thread's runtime.m.
 */

enum coz_return_rule {
	COZ_RETURN_SAVED,	/* the word at the base + return_offset */
	COZ_RETURN_REGISTER,	/* the value of return_reg */
	COZ_RETURN_NEAR_REG,	/* the word at return_offset from where fp_offset counts */
};

#define COZ_UNWIND_REGISTERS	32
#define COZ_FP_NOT_SAVED	0x7fff

struct coz_unwind_row {
	__u32 offset;		/* in the file; the row holds up to the next one's */
	__s32 base_offset;
	__s16 fp_offset;	/* base to the saved frame pointer, or COZ_FP_NOT_SAVED */
	__u8 rule;		/* enum coz_frame_rule */
	__u8 reg;		/* below COZ_UNWIND_REGISTERS, like return_reg */
	__s16 return_offset;	/* -8 after an x86-64 call */
	__u8 return_rule;	/* enum coz_return_rule */
	__u8 return_reg;
};

/*
 * COZ_IOC_SET_UNWIND: give an object, or COZ_OBJECT_VDSO, its rows. A wrong row gives wrong frames
 * and nothing worse. ENOENT: no such object. EEXIST: it is a file, and has rows already. A space's
 * rows are replaced, and go by the low 32 bits of an address.
 */
struct coz_unwind {
	__u64 rows;		/* pointer to struct coz_unwind_row[], strictly ascending */
	__u32 nr_rows;
	__u32 object;
	__u32 flags;
	__u32 reserved;
};

#endif

// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "sample/kernel_stack.h"

/* The address of offset 0. Modules and generated code are within 2 GiB of COZ_KERNEL_ANCHOR. */
static unsigned long origin(void)
{
	unsigned long anchor = (unsigned long)schedule;

	/* No relocation could hold the difference. */
	OPTIMIZER_HIDE_VAR(anchor);
	return anchor - COZ_KERNEL_ANCHOR_OFFSET;
}

/* Code that is anywhere else, such as the firmware's, is at offset 0. */
static u64 place_of(unsigned long address)
{
	unsigned long offset = address - origin();

	return COZ_PLACE(COZ_OBJECT_KERNEL, offset < 2 * COZ_KERNEL_ANCHOR_OFFSET ? offset : 0);
}

unsigned int coz_kernel_stack_walk(struct pt_regs *regs, bool softirq_only, u64 *frames)
{
	unsigned int count =
		coz_kernel_backtrace(regs, softirq_only, frames, COZ_MAX_KERNEL_FRAMES);

	for (unsigned int i = 0; i < count; i++)
		frames[i] = place_of(frames[i]);
	return count;
}

int coz_kernel_symbol_name(struct coz_kernel_symbol *request)
{
	u64 offset = COZ_PLACE_OFFSET(request->place);
	char *text;
	bool found;

	if (COZ_PLACE_OBJECT(request->place) != COZ_OBJECT_KERNEL)
		return -EINVAL;
	if (!offset || offset >= 2 * COZ_KERNEL_ANCHOR_OFFSET)
		return -ENOENT;
	text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	if (!text)
		return -ENOMEM;

	/* Older kernels read the module's name with nothing to keep it from being unloaded. */
	rcu_read_lock();
	/* It writes "NAME", "NAME [MODULE]", or else the address, which must not get out. */
	sprint_symbol_no_offset(text, origin() + offset);
	rcu_read_unlock();
	text[strcspn(text, " ")] = '\0';
	found = text[0] && !str_has_prefix(text, "0x");
	if (found)
		strscpy_pad(request->name, text, sizeof(request->name));
	kfree(text);
	return found ? 0 : -ENOENT;
}

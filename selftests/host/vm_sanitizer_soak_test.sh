#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each checker of the debug kernel is awake: a fault of its kind fails the run.

. "$SRCDIR/selftests/tap.sh"
. "$SRCDIR/scripts/common.sh"

KERNEL_DIR=$CACHE/kernel-debug/build

cat >planted.c <<'END'
#include <linux/module.h>
#include <linux/slab.h>

static char *fault = "";
static volatile int width = 40;
static char *volatile block;
static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);
module_param(fault, charp, 0);

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static int __init plant(void)
{
	/* Many, since a stale pointer on some stack can hide any one. */
	for (int i = 0; i < 16; i++) {
		block = kzalloc(200, GFP_KERNEL);
		if (strcmp(fault, "leak"))
			kfree(block);
	}
	if (!strcmp(fault, "freed"))
		return *block;
	if (!strcmp(fault, "shift"))
		width = 1 << width;
	lock_both(&first, &second);
	if (!strcmp(fault, "order"))
		lock_both(&second, &first);
	return 0;
}
module_init(plant);
MODULE_LICENSE("GPL");
END
echo 'obj-m := planted.o' >Kbuild
"$SRCDIR/scripts/setup" packages qemu kernel-debug
check "the faulty module builds" env MAKEFLAGS= make -C "$KERNEL_DIR" M="$PWD" modules
check_equal "task_work_add is not exported" "$(grep -c task_work_add "$KERNEL_DIR/Module.symvers")" 0

# plant FAULT REPORT
plant() {
	run "$SRCDIR/scripts/vm" --kernel debug --no-build --no-module --timeout 400 -- \
		sh -c "insmod planted.ko fault=$1; true"
	check_matches "$2 fails the run" "$status $stderr" "^125 .*$2.*reported a fault"
}

plant freed 'KASAN: slab-use-after-free'
plant shift 'UBSAN: shift-out-of-bounds'
plant order 'circular locking dependency'
plant leak 'unreferenced object'

finish

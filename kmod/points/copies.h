/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program that moves its text to huge pages copies our breakpoints with it, and the kernel knows
 * no uprobe there. Such a copy is mended when it is reached, or else when its probe is removed.
 */
#ifndef COZ_COPIES_H
#define COZ_COPIES_H

#include <linux/fs.h>
#include <linux/signal_types.h>

struct coz_session;
struct coz_watch;

/* Looks out for copies of a breakpoint that is about to be set. May return an ERR_PTR(). */
struct coz_watch *coz_copies_watch(struct coz_session *session, struct file *file,
				   const struct inode *inode, loff_t offset);

/* Once the breakpoint has been removed: adds @watch to @ended, for coz_copies_sweep(). */
void coz_copies_end(struct coz_watch *watch, struct list_head *ended);

/*
 * Mends the copies that are left. A copy may yet be put in place, so the session keeps the latest
 * of @ended. Run it on a worker, for the holder of the session's lock.
 */
void coz_copies_sweep(struct coz_session *session, struct list_head *ended);

/* Sweeps for those too, and frees them. Call it once all probes are removed. */
void coz_copies_close(struct coz_session *session);

void coz_on_signal(void *unused, int signal, struct kernel_siginfo *info, struct task_struct *task,
		   int group, int result);

#endif

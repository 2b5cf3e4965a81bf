/* SPDX-License-Identifier: GPL-2.0 */
/* A range of a process's code, and where in an object it is. */
#ifndef COZ_MAPPING_H
#define COZ_MAPPING_H

#include <linux/types.h>

struct coz_mapping {
	unsigned long start;
	unsigned long end;
	u64 place;		/* of start; 0 if no object is behind it */
};

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/coz: checks permission, copies arguments, and hands each request to its owner. */
#ifndef COZ_DEVICE_H
#define COZ_DEVICE_H

int coz_device_init(void);
void coz_device_exit(void);

#endif

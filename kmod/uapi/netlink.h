/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family, and its requests. */
#ifndef COZ_NETLINK_H
#define COZ_NETLINK_H

int coz_netlink_init(void);
void coz_netlink_exit(void);

#endif

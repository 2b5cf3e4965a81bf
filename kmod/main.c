// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <coz_version.h>

#include "members/member.h"
#include "uapi/device.h"
#include "uapi/netlink.h"
#include "unexported.h"

static int __init coz_init(void)
{
	int err = coz_unexported_init();

	if (err)
		return err;
	err = coz_members_init();
	if (err)
		return err;
	err = coz_netlink_init();
	if (err)
		goto exit_members;
	err = coz_device_init();
	if (err)
		goto exit_netlink;
	return 0;

exit_netlink:
	coz_netlink_exit();
exit_members:
	coz_members_exit();
	return err;
}

static void __exit coz_exit(void)
{
	coz_device_exit();
	coz_netlink_exit();
	coz_members_exit();
}

module_init(coz_init);
module_exit(coz_exit);

MODULE_DESCRIPTION("Causal profiler: sampling and virtual speedups");
MODULE_LICENSE("GPL");
MODULE_VERSION(COZ_RELEASE);

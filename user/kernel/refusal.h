/* SPDX-License-Identifier: GPL-2.0 */
/* Why the module can't be used, worded once for all who say so. The functions return false. */
#ifndef KERNEL_REFUSAL_H
#define KERNEL_REFUSAL_H

#include <coz_abi.h>

#include "base/error.h"

#define REFUSAL_NO_DEVICE \
	"the coz module is loaded, but there is no " COZ_DEVICE_PATH "\n" \
	"Run cozctl on the host, or: sudo mount -t devtmpfs none /dev"
#define REMEDY_RELOAD \
	"Load the module built with it: sudo rmmod coz, then sudo modprobe coz or insmod coz.ko"

bool refusal_no_module(GError **err);
bool refusal_no_permission(GError **err);
bool refusal_other_abi(GError **err, unsigned int module_abi);

#endif

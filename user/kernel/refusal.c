// SPDX-License-Identifier: GPL-2.0
#include "kernel/refusal.h"

bool refusal_no_module(GError **err)
{
	return error_set(err, ERROR_NO_MODULE,
			 "the coz module is not loaded\n"
			 "Load it with: sudo insmod coz.ko or, once installed, sudo modprobe coz\n"
			 "Or work in a guest, away from this kernel: scripts/vm -- cozctl ...");
}

bool refusal_no_permission(GError **err)
{
	return error_set(err, ERROR_DENIED,
			 "permission denied: the coz module needs root (CAP_SYS_ADMIN)\n"
			 "Run it again as: sudo cozctl ...");
}

bool refusal_other_abi(GError **err, unsigned int module_abi)
{
	return error_set(err, ERROR_NO_MODULE,
			 "the loaded module has ABI version %u, but this cozctl needs version %u\n"
			 REMEDY_RELOAD, module_abi, COZ_ABI_VERSION);
}

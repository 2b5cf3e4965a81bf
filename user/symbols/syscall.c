// SPDX-License-Identifier: GPL-2.0
#include "symbols/syscall.h"

#include "symbols/nearest.h"
#include "symbols/syscall_names.h"

int syscall_find(const char *name, enum error_kind kind, GError **err)
{
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (int i = 0; i <= COZ_MAX_SYSCALL; i++) {
		if (!g_strcmp0(syscall_names[i], name))
			return i;
	}
	for (int i = 0; i <= COZ_MAX_SYSCALL; i++) {
		if (syscall_names[i])
			nearest_offer(&nearest, syscall_names[i],
				      nearest_distance(name, syscall_names[i]));
	}
	list = nearest_finish(&nearest);
	error_set(err, kind, "No system call is named '%s'. The nearest are:%s", name, list);
	return -1;
}

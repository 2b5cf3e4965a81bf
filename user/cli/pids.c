// SPDX-License-Identifier: GPL-2.0
#include "cli/pids.h"

#include <sys/types.h>

#include "cli/options.h"

bool pids_read(char **operands, GArray *pids, GError **err)
{
	if (!operands || !*operands)
		return error_set(err, ERROR_USAGE,
				 "no PID given\nFind the program's with: pgrep -a NAME");
	for (; *operands; operands++) {
		uint64_t number;
		pid_t pid;

		if (!options_number("PID", *operands, 1, INT32_MAX, &number, err))
			return false;
		pid = (pid_t)number;
		g_array_append_val(pids, pid);
	}
	return true;
}

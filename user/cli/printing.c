// SPDX-License-Identifier: GPL-2.0
#include "cli/printing.h"

#include <errno.h>
#include <stdlib.h>

#include "base/error.h"

struct cozctl_printer printing_to(const char *path, enum cozctl_format format)
{
	return (struct cozctl_printer){
		.size = sizeof(struct cozctl_printer),
		.stream = path ? NULL : stdout,
		.path = path,
		.notes = stderr,
		.format = format,
	};
}

int printing_status(int result, GError **err)
{
	if (result < 0)
		error_set(err, result == -EINVAL ? ERROR_USAGE : ERROR_FAILED, "%s",
			  cozctl_last_error());
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}

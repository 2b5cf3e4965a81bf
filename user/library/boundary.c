// SPDX-License-Identifier: GPL-2.0
#include "library/boundary.h"

#include <coz_abi.h>
#include <coz_version.h>
#include <cozctl.h>

/* Far above any real one, so that a size that was never set is not trusted. */
#define MAX_STRUCT_BYTES 4096

static GPrivate last_error = G_PRIVATE_INIT(g_free);

const char *cozctl_version(void)
{
	return COZ_RELEASE;
}

uint32_t cozctl_abi_version(void)
{
	return COZ_ABI_VERSION;
}

const char *cozctl_last_error(void)
{
	const char *text = g_private_get(&last_error);

	return text ? text : "";
}

int boundary_fail(int number, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_private_replace(&last_error, g_strdup_vprintf(format, args));
	va_end(args);
	return -number;
}

int boundary_error(const GError *error)
{
	return boundary_fail(error_number(error), "%s", error->message);
}

static size_t size_of(const void *theirs)
{
	return *(const size_t *)theirs;
}

bool boundary_check_out(const void *theirs, const char *name, GError **err)
{
	if (!theirs)
		return error_set(err, ERROR_USAGE, "the %s is NULL", name);
	if (size_of(theirs) % sizeof(size_t) || !size_of(theirs) ||
	    size_of(theirs) > MAX_STRUCT_BYTES)
		return error_set(err, ERROR_USAGE, "the %s's size is %zu: set it to its sizeof",
				 name, size_of(theirs));
	return true;
}

bool boundary_copy_in(void *ours, size_t size, const void *theirs, const char *name, GError **err)
{
	if (!boundary_check_out(theirs, name, err))
		return false;
	for (size_t i = size; i < size_of(theirs); i++)
		if (((const char *)theirs)[i])
			return error_set(err, ERROR_USAGE,
					 "the %s sets a field that libcozctl %s doesn't know\n"
					 "Leave it zero, or install a later library",
					 name, COZ_RELEASE);
	memset(ours, 0, size);
	memcpy(ours, theirs, MIN(size, size_of(theirs)));
	return true;
}

bool boundary_check_reserved(const uint8_t *bytes, size_t count, GError **err)
{
	for (size_t i = 0; i < count; i++)
		if (bytes[i])
			return error_set(err, ERROR_USAGE, "the config's reserved bytes must be zero");
	return true;
}

bool boundary_check_pids(const pid_t *pids, size_t count, GError **err)
{
	if (count && !pids)
		return error_set(err, ERROR_USAGE, "nr_pids is %zu, but pids is NULL", count);
	for (size_t i = 0; i < count; i++)
		if (pids[i] <= 0)
			return error_set(err, ERROR_USAGE, "a pid is %d: it must be above 0",
					 pids[i]);
	return true;
}

void boundary_copy_out(void *theirs, const void *ours, size_t size)
{
	size_t room = size_of(theirs);

	memset(theirs, 0, room);
	memcpy(theirs, ours, MIN(size, room));
	*(size_t *)theirs = room;
}

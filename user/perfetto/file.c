// SPDX-License-Identifier: GPL-2.0
#include "perfetto/file.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "perfetto/timeline.h"

#define HEAD_BYTES 40

bool trace_file_fail(const char *path, int cause, GError **err)
{
	return error_set(err, ERROR_FAILED, "can't write the trace to %s: %s\n%s", path,
			 g_strerror(cause),
			 cause == ENOSPC ? "Free some space there." : "Choose another file.");
}

static bool is_ours(const struct destination *file, bool may_be_empty)
{
	char head[HEAD_BYTES];
	ssize_t length = pread(file->fd, head, sizeof(head), 0);

	if (length <= 0)
		return !length && may_be_empty;
	return *head == '\n' && memmem(head, length, TIMELINE_SIGNATURE, strlen(TIMELINE_SIGNATURE));
}

static const char *objection_to(const struct destination *file)
{
	if (!S_ISREG(file->type))
		return "is not a regular file";
	if (flock(file->fd, LOCK_EX | LOCK_NB))
		return "is being written already, as a profile or a trace";
	return is_ours(file, true) ? NULL : "exists and is not a trace of ours";
}

bool trace_file_open(struct destination *file, const char *path, GError **err)
{
	const char *refusal;
	int cause = destination_open(file, path, &refusal);

	if (!cause)
		refusal = objection_to(file);
	if (!cause && !refusal)
		return true;
	destination_close(file);
	if (!refusal)
		return trace_file_fail(path, cause, err);
	return error_set(err, ERROR_FAILED, "%s %s, so it was left alone\n%s", path, refusal,
			 "Choose another file for the trace.");
}

bool trace_file_empty(const struct destination *file, const char *path, GError **err)
{
	return !ftruncate(file->fd, 0) || trace_file_fail(path, errno, err);
}

bool trace_file_check_place(const struct destination *file, const char *path, GError **err)
{
	g_autofree char *what = g_strconcat("the trace in ", path, NULL);

	return destination_check(file, what, err);
}

bool trace_file_check(const struct destination *file, const char *path, GError **err)
{
	if (!trace_file_check_place(file, path, err))
		return false;
	return is_ours(file, false) ||
	       error_set(err, ERROR_FAILED,
			 "the trace in %s was emptied or changed by another program\n%s", path,
			 "Record it again, to a file that nothing else writes.");
}

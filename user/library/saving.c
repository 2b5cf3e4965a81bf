// SPDX-License-Identifier: GPL-2.0
#include "library/saving.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/destination.h"
#include "base/error.h"

static bool fail(const char *path, int cause, GError **err)
{
	return error_set(err, ERROR_FAILED, "can't write to %s: %s\n%s", path, g_strerror(cause),
			 cause == ENOSPC ? "Free some space there." : "Choose another file.");
}

FILE *saving_begin(GError **err)
{
	FILE *draft = tmpfile();

	if (!draft)
		fail(P_tmpdir, errno, err);
	else
		fcntl(fileno(draft), F_SETFD, FD_CLOEXEC);
	return draft;
}

/* Returns 0 or an errno. */
static int copy(FILE *draft, FILE *out)
{
	char block[BUFSIZ];
	size_t size;

	rewind(draft);
	while ((size = fread(block, 1, sizeof(block), draft)))
		if (fwrite(block, 1, size, out) != size)
			return errno;
	return fflush(out) || ferror(draft) ? errno : 0;
}

static bool may_replace(int fd, const char *own_start)
{
	size_t length = own_start ? strlen(own_start) : 0;
	g_autofree char *start = g_malloc0(length + 2);

	return !pread(fd, start, MAX(length, 1), 0) || (own_start && g_str_equal(start, own_start));
}

static int fill(struct destination *file, FILE *draft)
{
	FILE *out;
	int cause;

	if (S_ISREG(file->type) && ftruncate(file->fd, 0))
		return errno;
	/* Only a file that is still open can be removed. */
	out = fdopen(fcntl(file->fd, F_DUPFD_CLOEXEC, 0), "a");
	if (!out)
		return errno;
	cause = copy(draft, out);
	if (fclose(out) && !cause)
		cause = errno;
	if (cause && file->created)
		destination_remove(file);
	return cause;
}

bool saving_finish(FILE *draft, const char *path, const char *own_start, GError **err)
{
	struct destination file;
	const char *refusal = NULL;
	int cause;

	if (fflush(draft) || ferror(draft))
		return fail(P_tmpdir, errno, err);
	if (g_str_equal(path, "-")) {
		cause = copy(draft, stdout);
		return !cause || fail("standard output", cause, err);
	}
	cause = destination_open(&file, path, &refusal);
	if (!cause && S_ISREG(file.type) && !may_replace(file.fd, own_start))
		refusal = own_start ? "exists and is not a page of ours" : "exists already";
	else if (!cause)
		cause = fill(&file, draft);
	destination_close(&file);
	if (refusal)
		return error_set(err, ERROR_FAILED, "%s %s, so it was left alone\n%s", path, refusal,
				 "Remove it, or choose another file.");
	return !cause || fail(path, cause, err);
}

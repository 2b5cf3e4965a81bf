// SPDX-License-Identifier: GPL-2.0
#include "profile/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "profile/gzip.h"
#include "profile/records.h"
#include "profile/syntax.h"

#define HEAD_BYTES	4096

static const char *remedy_for(int cause)
{
	switch (cause) {
	case ENOSPC:
	case EDQUOT:
		return "Free some space, or write to another disk with -o FILE.";
	case EFBIG:
		return "Raise the file size limit (ulimit -f), or start a new file with -o FILE.";
	case EPIPE:
		return "The reader of the pipe has gone: keep it running, or use -o FILE.";
	case ENOENT:
		return "Create its directory, or choose another file with -o FILE.";
	default:
		return "Choose another file with -o FILE.";
	}
}

static bool fail(const struct output *output, int cause, GError **err)
{
	return error_set(err, ERROR_FAILED, "can't write the profile to %s: %s\n%s", output->name,
			 g_strerror(cause), remedy_for(cause));
}

static bool refuse(const struct output *output, const char *reason, GError **err)
{
	return error_set(err, ERROR_FAILED, "%s %s, so it was left alone\n%s", output->name, reason,
			 remedy_for(0));
}

/* Returns 0 or an errno, and the bytes that went out in *@done. */
static int write_all(int fd, const GString *text, size_t *done)
{
	while (*done < text->len) {
		ssize_t count = write(fd, text->str + *done, text->len - *done);

		if (count > 0)
			*done += count;
		else if (!count)
			return ENOSPC;
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

/* Blocks the signals rather than ignoring them, which a target that we start would inherit. */
static int write_without_signals(int fd, const GString *text, size_t *done)
{
	const struct timespec no_wait = { 0 };
	sigset_t fatal, before;
	int cause;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	cause = write_all(fd, text, done);
	if (cause)
		sigtimedwait(&fatal, NULL, &no_wait);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return cause;
}

/* What `cp` or `>` has put in the file is not ours to add to, nor to cut. */
static bool check_size(const struct output *output, GError **err)
{
	struct stat status;

	if (!output->owned || fstat(output->file.fd, &status) || status.st_size == output->size)
		return true;
	return error_set(err, ERROR_FAILED,
			 "the profile in %s was emptied or changed by another program\n%s",
			 output->name, "Record it again, to a file that nothing else writes.");
}

bool output_append(struct output *output, const GString *text, GError **err)
{
	size_t done = 0;
	off_t whole;
	int cause;

	if (output->sink) {
		output->sink(text, output->sink_data);
		return true;
	}
	if (!check_size(output, err))
		return false;
	cause = write_without_signals(output->file.fd, text, &done);
	if (!cause) {
		output->size += (off_t)done;
		return true;
	}
	/* A pipe can't seek, and keeps what it was given. */
	whole = done ? lseek(output->file.fd, -(off_t)done, SEEK_CUR) : -1;
	if (whole >= 0 && ftruncate(output->file.fd, whole)) {
		cause = errno;
		output->size += (off_t)done;
	}
	return fail(output, cause, err);
}

static bool check_not_gzipped(const struct output *output, GError **err)
{
	int fd = destination_reopen(&output->file);
	ssize_t length;
	char head[2];

	if (fd < 0)
		return true;
	length = read(fd, head, sizeof(head));
	close(fd);
	return !gzip_has_magic(head, MAX(length, 0)) ||
	       error_set(err, ERROR_FAILED, "%s is gzipped, so it was left alone\n%s", output->name,
			 "Unpack it with gunzip, or choose another file with -o FILE.");
}

static bool check_head(const struct output *output, GError **err)
{
	char head[HEAD_BYTES + 1] = "";
	ssize_t length = pread(output->file.fd, head, HEAD_BYTES, 0);
	const char *record;

	if (length < 0)
		return fail(output, errno, err);
	record = syntax_skip_padding(head);
	if (record == head + HEAD_BYTES ||
	    !syntax_may_begin(record, head + length - record, PROFILE_RECORD_START))
		return refuse(output, "exists and is not a " PROFILE_SCHEMA " profile", err);
	return true;
}

/* Ends a last line that lacks only its line break, and drops one that was cut off. */
static bool mend_tail(struct output *output, GError **err)
{
	off_t size = output->earlier_size;
	ssize_t length = MIN(size, (off_t)PROFILE_MAX_LINE_BYTES + 1);
	g_autofree char *tail = g_malloc0(length + 1);
	g_autoptr(GString) line_break = g_string_new("\n");
	const char *line, *record;
	struct syntax_error error;
	json_t *whole;

	if (pread(output->file.fd, tail, length, size - length) != length)
		return fail(output, EIO, err);
	line = tail + length;
	while (line > tail && line[-1] != '\n')
		line--;
	if (line == tail + length)
		return true;

	record = syntax_skip_padding(line);
	if (!syntax_may_begin(record, strlen(record), PROFILE_RECORD_START))
		return refuse(output, "ends with something that is not a profile's record", err);
	whole = syntax_parse(record, tail + length - record, &error);
	if (whole) {
		json_decref(whole);
		output->earlier_size++;
		return output_append(output, line_break, err);
	}
	if (error.fault == SYNTAX_NO_MEMORY)
		return fail(output, ENOMEM, err);
	if (error.fault == SYNTAX_TOO_DENSE)
		return refuse(output, "ends with a line that has too many values", err);
	if (error.fault == SYNTAX_OVERRUNS)
		return refuse(output, "has records that no line feed separates", err);
	output->earlier_size -= tail + length - line;
	output->size = output->earlier_size;
	return !ftruncate(output->file.fd, output->earlier_size) || fail(output, errno, err);
}

static bool take_over(struct output *output, GError **err)
{
	const char *busy = "is being written by another cozctl";
	struct stat status;

	if (flock(output->file.fd, LOCK_EX | LOCK_NB))
		return errno == EWOULDBLOCK ? refuse(output, busy, err) : fail(output, errno, err);
	if (fstat(output->file.fd, &status))
		return fail(output, errno, err);
	/* The lock's last holder may have removed the file, or filled one that we created. */
	if (!status.st_nlink)
		return refuse(output, busy, err);
	output->file.created = output->file.created && !status.st_size;
	output->earlier_size = status.st_size;
	output->size = status.st_size;
	output->owned = true;
	return check_not_gzipped(output, err) && check_head(output, err) && mend_tail(output, err);
}

static bool open_path(struct output *output, const char *path, GError **err)
{
	const char *refusal;
	int cause = destination_open(&output->file, path, &refusal);

	if (cause)
		return refusal ? refuse(output, refusal, err) : fail(output, cause, err);
	return !S_ISREG(output->file.type) || take_over(output, err);
}

static bool open_stdout(struct output *output, GError **err)
{
	int fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	int cause = errno;

	destination_adopt(&output->file, fd);
	return fd < 0 ? fail(output, cause, err) : check_not_gzipped(output, err);
}

bool output_open(struct output *output, const char *path, GError **err)
{
	bool is_stdout = !strcmp(path, "-");

	*output = (struct output){ .name = g_strdup(is_stdout ? "standard output" : path) };
	if (is_stdout ? open_stdout(output, err) : open_path(output, path, err))
		return true;
	destination_close(&output->file);
	g_free(output->name);
	return false;
}

static bool take_back(const struct output *output, GError **err)
{
	int cause;

	if (!output->owned || !check_size(output, NULL))
		return true;
	if (output->file.created)
		cause = destination_remove(&output->file);
	else
		cause = ftruncate(output->file.fd, output->earlier_size) ? errno : 0;
	return !cause || fail(output, cause, err);
}

static bool check_kept(const struct output *output, GError **err)
{
	g_autofree char *what = g_strconcat("the profile in ", output->name, NULL);

	return check_size(output, err) && destination_check(&output->file, what, err);
}

bool output_close(struct output *output, bool keep, GError **err)
{
	bool closed;
	int cause;

	if (output->sink)
		return true;
	closed = keep ? check_kept(output, err) : take_back(output, err);
	/* A network file system may report a full disk only now. */
	cause = destination_close(&output->file);
	if (closed && cause)
		closed = fail(output, cause, err);
	g_free(output->name);
	return closed;
}

// SPDX-License-Identifier: GPL-2.0
#include "objects/jvm_attach.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"

#define PATIENCE_NS	(5 * NS_PER_SECOND)
#define POLL_US		5000

/* The protocol's version, the operation, and its three arguments. */
static const char request[] = "1\0jcmd\0Compiler.perfmap\0\0";

static char *trigger_name(const struct jit_files *files)
{
	return g_strdup_printf(".attach_pid%d", files->status.inner_pid);
}

/* Anyone may have put a socket at that path, so nothing is sent unless the JVM is behind it. */
static int connect_to_listener(const struct jit_files *files)
{
	g_autofree char *name = g_strdup_printf(".java_pid%d", files->status.inner_pid);
	int handle = openat(files->tmp_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC), fd = -1;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;
	struct stat status;

	if (handle < 0)
		return -1;
	g_snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", handle);
	if (!fstat(handle, &status) && S_ISSOCK(status.st_mode) && status.st_uid == files->status.uid)
		fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0 && (connect(fd, (struct sockaddr *)&address, sizeof(address)) ||
			getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
			peer.pid != files->pid)) {
		close(fd);
		fd = -1;
	}
	close(handle);
	return fd;
}

/* Without its handler and that thread, as under -Xrs or at its start, the signal would kill it. */
static bool takes_signal(const struct jit_files *files)
{
	struct process_status status;

	return procfs_status(files->pid, &status) && status.start_ticks == files->status.start_ticks &&
	       (status.caught_signals >> (SIGQUIT - 1) & 1) &&
	       procfs_has_thread(files->pid, "Signal Dispatch");
}

bool jvm_attach_is_listening(const struct jit_files *files)
{
	return procfs_has_thread(files->pid, "Attach Listener");
}

bool jvm_attach_is_possible(const struct jit_files *files)
{
	return takes_signal(files) || jvm_attach_is_listening(files);
}

/* As its user, since it chooses what its /tmp is. This changes only our own thread's ids. */
static int make_trigger(const struct jit_files *files, const char *name)
{
	int is_dumpable = prctl(PR_GET_DUMPABLE);
	gid_t own_gid = (gid_t)setfsgid(files->status.gid);
	uid_t own_uid = (uid_t)setfsuid(files->status.uid);
	int fd = openat(files->tmp_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int cause = errno;

	setfsuid(own_uid);
	setfsgid(own_gid);
	prctl(PR_SET_DUMPABLE, is_dumpable);
	errno = cause;
	return fd;
}

/* With no trigger file, or one of another user's, it would print its threads instead. */
static bool start_listener(struct jvm_attach *attach, const struct jit_files *files, GError **err)
{
	g_autofree char *name = trigger_name(files);
	int process = (int)syscall(SYS_pidfd_open, files->pid, 0), fd = -1;
	bool is_ready = process >= 0 && takes_signal(files);

	if (is_ready)
		fd = make_trigger(files, name);
	attach->has_trigger = fd >= 0;
	attach->has_signalled = fd >= 0 && !syscall(SYS_pidfd_send_signal, process, SIGQUIT, NULL, 0);
	if (!is_ready)
		error_set(err, ERROR_FAILED, "it does not listen for tools, and takes no signal to");
	else if (!attach->has_signalled)
		error_set(err, ERROR_FAILED, "can't make /tmp/%s for it: %s", name, g_strerror(errno));
	if (fd >= 0)
		close(fd);
	if (process >= 0)
		close(process);
	if (!attach->has_signalled)
		jvm_attach_clear(attach, files);
	return attach->has_signalled;
}

/* Its reply is a status on a line, and then what the command printed, which is nothing. */
static bool ask(int fd, uint64_t deadline, GError **err)
{
	struct pollfd watched = { .fd = fd, .events = POLLIN };
	uint64_t now = clock_now();
	char reply[2];

	if (send(fd, request, sizeof(request), MSG_NOSIGNAL) != sizeof(request) ||
	    poll(&watched, 1, (int)((MAX(deadline, now) - now) / NS_PER_MS)) <= 0)
		return error_set(err, ERROR_FAILED, "it did not answer");
	if (recv(fd, reply, sizeof(reply), 0) < 1 || reply[0] != '0')
		return error_set(err, ERROR_FAILED, "it refused");
	return true;
}

bool jvm_attach_write_map(struct jvm_attach *attach, const struct jit_files *files, GError **err)
{
	uint64_t deadline = clock_now() + PATIENCE_NS;
	int fd = connect_to_listener(files);
	bool is_written;

	if (fd < 0 && !attach->has_signalled) {
		if (!start_listener(attach, files, err))
			return false;
		while ((fd = connect_to_listener(files)) < 0 && clock_now() < deadline &&
		       !kill(files->pid, 0))
			g_usleep(POLL_US);
	}
	if (fd < 0)
		return error_set(err, ERROR_FAILED, "it did not begin to listen in its /tmp");
	jvm_attach_clear(attach, files);
	is_written = ask(fd, deadline, err);
	close(fd);
	return is_written;
}

void jvm_attach_clear(struct jvm_attach *attach, const struct jit_files *files)
{
	g_autofree char *name = trigger_name(files);

	if (attach->has_trigger)
		unlinkat(files->tmp_fd, name, 0);
	attach->has_trigger = false;
}

// SPDX-License-Identifier: GPL-2.0
#include "perfetto/link.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "perfetto/packet.h"

/* Eight times what the service ever sends. */
#define MAX_FRAME_BYTES	(1 << 20)
#define RECEIVE_BYTES	(1 << 18)
#define SOCKET_FOLDER	"/run/perfetto"

static const char *usual_path(void)
{
	return g_getenv(LINK_SOCKET_VARIABLE) ?:
	       (access(SOCKET_FOLDER, X_OK) ? "/tmp/perfetto-consumer" :
					      SOCKET_FOLDER "/traced-consumer.sock");
}

/* It bounds connecting too. */
static void bound_sending(int fd, int64_t timeout_ms)
{
	struct timeval timeout = { timeout_ms / 1000, timeout_ms % 1000 * 1000 };

	if (timeout_ms > 0)
		setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
}

/* Returns 0 or an errno. As in Perfetto, a name that begins with @ is abstract. */
static int connect_to(int fd, const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t length = g_strlcpy(address.sun_path, path, sizeof(address.sun_path));

	if (length >= sizeof(address.sun_path))
		return ENAMETOOLONG;
	if (*path == '@')
		*address.sun_path = '\0';
	length += offsetof(struct sockaddr_un, sun_path);
	return TEMP_FAILURE_RETRY(connect(fd, (void *)&address, (socklen_t)length)) ? errno : 0;
}

int link_connect(const char *path, int64_t timeout_ms, GError **err)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int cause = errno;

	path = path ?: usual_path();
	if (fd >= 0) {
		bound_sending(fd, timeout_ms);
		cause = connect_to(fd, path);
		if (!cause)
			return fd;
		close(fd);
	}
	error_set(err, cause == EAGAIN ? ERROR_TIMED_OUT : ERROR_NO_SERVICE,
		  "can't reach Perfetto's traced at %s: %s\n"
		  "Start traced and traced_probes, or name the socket in " LINK_SOCKET_VARIABLE,
		  path, g_strerror(cause));
	return -1;
}

void link_init(struct link *link, int fd, int64_t timeout_ms)
{
	*link = (struct link){ .fd = fd, .received = g_byte_array_new() };
	bound_sending(fd, timeout_ms);
}

void link_clear(struct link *link)
{
	close(link->fd);
	g_byte_array_unref(link->received);
}

static bool report_loss(const char *cause, GError **err)
{
	return error_set(err, ERROR_DISCONNECTED,
			 "lost the connection to Perfetto's traced: %s\nSee its log, and restart it.",
			 cause);
}

bool link_nonsense(const char *what, GError **err)
{
	return error_set(err, ERROR_DAMAGED,
			 "Perfetto's traced sent %s\nCheck that the socket is its consumer socket.",
			 what);
}

bool link_send(struct link *link, struct Frame *frame, int passed, GError **err)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(int))];
	} control = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	g_autoptr(GByteArray) bytes = NULL;
	struct iovec parts[2];
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts) };
	uint32_t length;
	ssize_t sent;

	PACKET_SET(*frame, request_id, ++link->requests);
	bytes = packet_encode(&frame->base);
	length = GUINT32_TO_LE(bytes->len);
	parts[0] = (struct iovec){ &length, sizeof(length) };
	parts[1] = (struct iovec){ bytes->data, bytes->len };
	if (passed >= 0) {
		memcpy(CMSG_DATA(&control.header), &passed, sizeof(passed));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	sent = TEMP_FAILURE_RETRY(sendmsg(link->fd, &message, MSG_NOSIGNAL));
	return sent == (ssize_t)(sizeof(length) + bytes->len) ||
	       report_loss(sent < 0 ? g_strerror(errno) : "it has stopped reading", err);
}

static bool fill(struct link *link, GError **err)
{
	unsigned int held = link->received->len;
	ssize_t count;

	g_byte_array_set_size(link->received, held + RECEIVE_BYTES);
	count = recv(link->fd, link->received->data + held, RECEIVE_BYTES, MSG_DONTWAIT);
	g_byte_array_set_size(link->received, held + (unsigned int)MAX(count, 0));
	if (count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR)))
		return true;
	return report_loss(count ? g_strerror(errno) : "it hung up", err);
}

bool link_receive(struct link *link,
		  bool (*take)(const struct Frame *frame, void *data, GError **err), void *data,
		  GError **err)
{
	GByteArray *received = link->received;
	unsigned int used = 0;
	uint32_t length;

	if (!fill(link, err))
		return false;
	while (received->len - used >= sizeof(length)) {
		struct Frame *frame PACKET_AUTO = NULL;

		memcpy(&length, received->data + used, sizeof(length));
		length = GUINT32_FROM_LE(length);
		if (length > MAX_FRAME_BYTES)
			return link_nonsense("a frame of an impossible length", err);
		if (received->len - used - sizeof(length) < length)
			break;
		frame = frame__unpack(NULL, length, received->data + used + sizeof(length));
		if (!frame)
			return link_nonsense("a frame that can't be decoded", err);
		if (!take(frame, data, err))
			return false;
		used += sizeof(length) + length;
	}
	g_byte_array_remove_range(received, 0, used);
	return true;
}

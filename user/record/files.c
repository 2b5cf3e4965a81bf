// SPDX-License-Identifier: GPL-2.0
#include "record/files.h"

#include "base/clock.h"
#include "objects/scanner.h"

/* What a tick may spend on looking for files: while a name is missing, and else in a domain. */
#define EAGER_SCAN_US	5000
#define IDLE_SCAN_US	200

struct files {
	struct files_parts parts;
	struct scanner *scanner;	/* NULL until there are members */
	uint64_t followed_at;
};

struct files *files_new(const struct files_parts *parts)
{
	struct files *files = g_new0(struct files, 1);

	files->parts = *parts;
	return files;
}

void files_free(struct files *files)
{
	scanner_free(files->scanner);
	g_free(files);
}

bool files_listen(struct files *files, GError **err)
{
	files->scanner = scanner_new(files->parts.device, files->parts.sync, err);
	return files->scanner;
}

static void on_forgotten(uint32_t id, void *data)
{
	const struct files_parts *parts = data;

	marked_forget(parts->marked, id);
	samples_forget_object(parts->samples, id);
}

static void scan(struct files *files)
{
	if (names_pending(files->parts.names))
		scanner_scan(files->scanner, EAGER_SCAN_US);
	else if (files->parts.in_domain)
		scanner_scan(files->scanner, IDLE_SCAN_US);
	else
		scanner_skip(files->scanner);
}

bool files_follow(struct files *files, uint64_t lost_events, bool started, GError **err)
{
	struct files_parts *parts = &files->parts;
	const struct object_sync_observer observer = { on_forgotten, parts };

	files->followed_at = clock_now();
	/* The list comes before the samples, so that it has no file whose samples are still to come. */
	if (!scanner_read_events(files->scanner, lost_events, err) ||
	    !object_sync_list_idle(parts->sync, err) ||
	    !(started ? samples_drain(parts->samples, err) : samples_rehearse(parts->samples, err)))
		return false;
	object_sync_forget_gone(parts->sync, &observer);
	scan(files);
	if (!names_search(parts->names, err))
		return false;
	/* A name that is never found is soon refused, with the nearest ones in these files. */
	if (!started || parts->in_domain || !names_pending(parts->names))
		object_sync_close_idle(parts->sync, &observer);
	return true;
}

int files_watch(const struct files *files, int *timeout_ms)
{
	/* Deleted files pile up while we work too, and the module spares only so many. */
	int64_t busy_ms = (int64_t)((clock_now() - files->followed_at) / NS_PER_MS);
	int fd = scanner_fd(files->scanner);

	if (fd < 0)
		*timeout_ms = (int)CLAMP(SCANNER_PERIOD_MS - busy_ms, 0, *timeout_ms);
	return fd;
}

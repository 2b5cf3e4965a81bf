/* SPDX-License-Identifier: GPL-2.0 */
/* Which members may have mapped files that we have not seen, going by the module's events. */
#ifndef OBJECTS_SCANNER_H
#define OBJECTS_SCANNER_H

#include "objects/object_sync.h"

struct scanner;

/* Events from before this are not told, so follow it with object_sync_scan(). */
struct scanner *scanner_new(struct device *device, struct object_sync *sync, GError **err);

/* After device_close(). Takes NULL. */
void scanner_free(struct scanner *scanner);

/* Takes in the events. @lost_events is the module's count of those that it could not send. */
bool scanner_read_events(struct scanner *scanner, uint64_t lost_events, GError **err);

/* Adds the files of those members for about @length_us, the latest first. */
void scanner_scan(struct scanner *scanner, int64_t length_us);

/* For when no new file could hold anything that is sought. */
void scanner_skip(struct scanner *scanner);

/* How soon to come back while there is more to do. That spares a wake-up for each event. */
#define SCANNER_PERIOD_MS 20

/* What to poll() for events, or -1 to come back every SCANNER_PERIOD_MS. */
int scanner_fd(const struct scanner *scanner);

#endif

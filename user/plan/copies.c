// SPDX-License-Identifier: GPL-2.0
#include "plan/copies.h"

#include <glib.h>

struct copies {
	uint64_t lost_ns;	/* the length of the last experiment that was lost */
	char *path;
	uint64_t held_back;
};

struct copies *copies_new(void)
{
	return g_new0(struct copies, 1);
}

void copies_free(struct copies *copies)
{
	g_free(copies->path);
	g_free(copies);
}

void copies_note_loss(struct copies *copies, const struct arrivals *binary, uint64_t length_ns)
{
	g_free(copies->path);
	copies->path = g_strdup(binary->path);
	copies->lost_ns = length_ns;
}

bool copies_hold_back(const struct copies *copies, const struct arrivals *binary, uint64_t now)
{
	return copies->lost_ns && binary->count > 1 && now < binary->latest_at + copies->lost_ns;
}

void copies_note_sample(struct copies *copies, const struct arrivals *binary, uint64_t now)
{
	copies->held_back += copies_hold_back(copies, binary, now);
}

uint64_t copies_held_back(const struct copies *copies)
{
	return copies->held_back;
}

const char *copies_path(const struct copies *copies)
{
	return copies->path;
}

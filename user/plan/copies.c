// SPDX-License-Identifier: GPL-2.0
#include "plan/copies.h"

#include <glib.h>

#include "plan/pace.h"

struct copies {
	uint64_t lost_ns;	/* the length of the last experiment that was lost */
	char *path;
	uint64_t samples;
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

static bool has_copy_within(const struct arrivals *binary, uint64_t span_ns, uint64_t now)
{
	return binary->count > 1 && now < binary->latest_at + span_ns;
}

bool copies_hold_back(const struct copies *copies, const struct arrivals *binary, uint64_t now)
{
	return copies->lost_ns && has_copy_within(binary, copies->lost_ns, now);
}

void copies_note_sample(struct copies *copies, const struct arrivals *binary, uint64_t now)
{
	copies->samples += has_copy_within(binary, MAX(copies->lost_ns, PACE_MIN_LENGTH_NS), now);
}

uint64_t copies_samples(const struct copies *copies)
{
	return copies->path ? copies->samples : 0;
}

const char *copies_path(const struct copies *copies)
{
	return copies->path;
}

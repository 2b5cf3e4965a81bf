// SPDX-License-Identifier: GPL-2.0
#include "plan/copies.h"

void copies_clear(struct copies *copies)
{
	g_free(copies->path);
}

void copies_note_loss(struct copies *copies, const struct target *line, uint64_t length_ns)
{
	g_free(copies->path);
	copies->path = g_strdup(symbolizer_binary(line)->path);
	copies->lost_ns = length_ns;
}

bool copies_hold_back(struct copies *copies, const struct target *line, uint64_t now)
{
	const struct binary *binary = symbolizer_binary(line);
	bool too_new = copies->lost_ns && binary->arrivals > 1 &&
		       now < binary->arrived_at + copies->lost_ns;

	copies->held_back += too_new;
	return too_new;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * A secret is safe because the digest is short, however fast it can be computed. Each word is cut
 * to that length before it meets the others. A hash of the whole command would give away ten more
 * bits of a password for each other command that had it, and this gives away the same ten.
 */
#include "profile/command.h"

#include <glib.h>
#include <zlib.h>

/* A primitive root of COMMAND_DIGESTS, so that each position has a weight of its own. */
#define BASE 10

unsigned int command_digest_add(unsigned int digest, const char *argument)
{
	/* As a profile would hold it. */
	g_autofree char *valid = g_utf8_make_valid(argument, -1);

	/* A script for `sh -c`, or a server's title, is a whole command in one argument. */
	for (const char *word = valid;; word++) {
		size_t length = strcspn(word, " ");

		digest = (digest * BASE + crc32_z(0, (const void *)word, length)) % COMMAND_DIGESTS;
		word += length;
		if (!*word)
			return (digest * BASE + 1) % COMMAND_DIGESTS;
	}
}

unsigned int command_digest(const char *const *command)
{
	unsigned int digest = 0;

	for (; *command; command++)
		digest = command_digest_add(digest, *command);
	return digest;
}

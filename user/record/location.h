/* SPDX-License-Identifier: GPL-2.0 */
/* From the symbolizer's lines to the profile's. */
#ifndef RECORD_LOCATION_H
#define RECORD_LOCATION_H

#include "profile/records.h"
#include "symbols/symbolizer.h"

static inline struct profile_location location_for_profile(const struct location *line)
{
	const struct binary *binary = line->binary;

	return (struct profile_location){ line->file, line->line, binary->path, binary->build_id,
					  binary->checksum };
}

#endif

// SPDX-License-Identifier: GPL-2.0
#include "record/run_ending.h"

bool run_ending_write(const struct run_ending *from, struct profile_writer *writer, GError **err)
{
	const struct coz_status *status = from->run->status;
	g_autoptr(GArray) late = object_sync_describe_new(from->sync);
	struct profile_ending ending = {
		.duration_ns = from->run->elapsed_ns,
		.rested_ns = from->run->elapsed_ns - from->run->plan.awake_ns,
		.missed_members = status->missed_members,
		.objects = (void *)late->data,
		.nr_objects = late->len,
		.warnings = messages_kept(from->messages),
		.verdicts = caveats_all(from->caveats),
		/* The module counts losses rather than writing records of them into the rings. */
		.sampling.lost_event_count = status->lost_events,
		.sampling.lost_samples_count = status->lost_samples,
		.sampling.loss_counter_status = PROFILE_LOSS_AVAILABLE,
		.sampling.loss_counter_value = status->lost_samples,
		.sampling.terminal_status = from->terminal,
	};

	return samples_write_ending(from->samples, writer, ending, err);
}

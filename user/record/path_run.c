// SPDX-License-Identifier: GPL-2.0
#include "record/path_run.h"

#define WRITING_PERIOD_NS NS_PER_SECOND

static bool write_tree(struct path_run *state, const struct symptoms *run, struct samples *samples,
		       struct profile_writer *writer, GError **err)
{
	if (!samples_write_tree(samples, writer, err))
		return false;
	*state = (struct path_run){ run->elapsed_ns, true };
	return true;
}

bool path_run_follow(struct path_run *state, const struct symptoms *run, struct samples *samples,
		     struct profile_writer *writer, GError **err)
{
	return run->elapsed_ns - state->written_at < WRITING_PERIOD_NS ||
	       !diagnosis_most_visits(run) || write_tree(state, run, samples, writer, err);
}

bool path_run_finish(struct path_run *state, const struct settings *settings,
		     const struct symptoms *run, struct samples *samples,
		     struct profile_writer *writer, GError **err)
{
	bool is_visited = diagnosis_most_visits(run) ||
			  (settings->end_to_end && run->members_exited);

	return !is_visited || write_tree(state, run, samples, writer, err);
}

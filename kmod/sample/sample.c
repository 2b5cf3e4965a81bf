// SPDX-License-Identifier: GPL-2.0
#include "clock/experiment.h"
#include "clock/pause.h"
#include "clock/waits.h"
#include "members/lifecycle.h"
#include "members/member.h"
#include "points/visit.h"
#include "sample/capture.h"
#include "sample/lockstep.h"
#include "sample/sample.h"
#include "sample/sampler.h"
#include "session/cost.h"
#include "session/state.h"

static void credit_sample(struct coz_member *member, struct coz_sample *sample,
			  struct coz_session_cpu *cpu, u64 due)
{
	struct coz_tally *tally = &cpu->tally;
	struct coz_clock *clock = &member->clock;
	bool spinning, selected;
	u64 now;
	struct coz_live_experiment *experiment = coz_experiment_running(member->session, &now);

	if (!experiment)
		return;
	if (!(sample->flags & COZ_SAMPLE_KERNEL)) {
		coz_steps_note_cost(&cpu->step_cost_ns, coz_elapsed(due, now));
		coz_steps_note_cost(&cpu->step_entry_ns, coz_elapsed(due, sample->time));
	}
	spinning = coz_is_spinning(&experiment->selection, sample);
	selected = !spinning && coz_selects(&experiment->selection, sample);
	sample->flags |= (selected ? COZ_SAMPLE_SELECTED : 0) |
			 coz_experiment_distortion(experiment, now);
	tally->selected_samples += selected;
	tally->spinning_ns += spinning ? sample->weight_ns : 0;
	if ((sample->flags & COZ_SAMPLE_DEEP) && !selected &&
	    coz_may_select(&experiment->selection, sample))
		tally->deep_ns += sample->weight_ns;

	coz_clock_update(clock, &experiment->epoch, now);
	coz_cost_charge(clock, experiment, cpu);
	if (sample->nr_kernel_frames)
		clock->kernel_selected = selected;
	if (coz_lockstep_join(experiment, current, now)) {
		tally->selected_ns += selected ? sample->weight_ns : 0;
		return;
	}
	if (spinning)
		coz_clock_forgive(clock, &experiment->epoch);
	/* Even if it is selected: to keep only those cut stacks would overstate the share. */
	if ((sample->flags & COZ_SAMPLE_CUT) && experiment->selection.needs_user_frames) {
		tally->selected_ns += coz_meter_guess(&clock->meter, sample->weight_ns);
		coz_clock_skip_sample(clock, &experiment->epoch, sample->weight_ns);
		/* The warm-up's time must not be credited later, inside the window. */
		if (READ_ONCE(experiment->result.window) == COZ_WINDOW_UNOPENED)
			coz_meter_drop_unguessed(&clock->meter);
	} else if (due < clock->arrived) {
		/* It fell due in the switch, and so tells nothing of the segment that came after. */
		tally->selected_ns += selected ? sample->weight_ns : 0;
	} else {
		if (selected)
			tally->selected_ns += sample->weight_ns +
					      coz_meter_instalment(&clock->meter, sample->weight_ns);
		coz_clock_sample(clock, &experiment->epoch, sample->weight_ns, selected);
	}
	if (selected)
		coz_quota_note_gain(sample->quota, &experiment->epoch, clock);
	if (coz_quota_to_waste(&experiment->quotas[sample->quota], sample->quota,
			       &experiment->epoch, clock) ||
	    coz_wait_must_make_way(member, experiment, sample->weight_ns))
		coz_pause_queue(member, &experiment->epoch);
	else
		coz_pause_if_owing(member, &experiment->epoch);
}

static void record_sample(struct coz_member *member, struct coz_sample *sample, u64 due)
{
	struct coz_session *session = member->session;
	struct coz_session_cpu *cpu = this_cpu_ptr(session->cpus);

	coz_lifecycle_watch_code(member);

	cpu->tally.samples++;
	cpu->tally.sampled_ns += sample->weight_ns;
	if (!coz_may_pause(current))
		cpu->tally.unpausable_ns += sample->weight_ns;
	if (sample->flags & COZ_SAMPLE_PROBE)
		cpu->tally.probe_ns += sample->weight_ns;
	sample->quota = coz_quota_table_find(&session->quotas, current, &member->quota);
	coz_path_sample(&member->path, &cpu->path, sample->time, &sample->link);
	credit_sample(member, sample, cpu, due);
	coz_ring_write_sample(session->rings, &cpu->ring, &cpu->last_stack, sample);
	coz_points_poll_at_sample(member);
}

static void take_sample(struct coz_member *member, const struct coz_tick *tick)
{
	struct coz_sample *sample = coz_capture(member, tick->time, tick->regs, true);

	sample->weight_ns = tick->weight_ns;
	record_sample(member, sample, tick->due);
	coz_cost_note_sample(member, sample, tick->due);
}

/* A pause ends with interrupts off, so a sample that is due then comes after it. */
static bool is_in_pause(const struct coz_member *member, u64 due)
{
	return member->clock.pausing || (due >= member->pause_began && due < member->pause_counted);
}

static enum coz_occupant on_tick(const struct coz_tick *tick)
{
	struct coz_member *member = coz_member_find(current);
	enum coz_occupant occupant = COZ_OCCUPANT_NONE;

	if (member && coz_state_takes_samples(member->session))
		occupant = is_in_pause(member, tick->due) ? COZ_OCCUPANT_PAUSING :
							    COZ_OCCUPANT_RUNNING;
	if (occupant == COZ_OCCUPANT_RUNNING)
		take_sample(member, tick);
	coz_points_catch_up();
	return occupant;
}

int coz_samples_start(void)
{
	int err = coz_captures_init();

	if (err)
		return err;
	coz_lockstep_init();
	err = coz_sampler_start(on_tick);
	if (err)
		coz_captures_exit();
	return err;
}

void coz_samples_stop(void)
{
	coz_sampler_stop();
	coz_lockstep_stop();
	coz_captures_exit();
}

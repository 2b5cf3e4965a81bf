// SPDX-License-Identifier: GPL-2.0
#include "simulation/hooks.h"

#define MIN_VISITS 5

struct coz_clock *hooks_updated_clock(struct machine *machine, struct thread *thread)
{
	coz_clock_update(&thread->clock, &machine->epoch, machine->now);
	return &thread->clock;
}

int64_t hooks_to_waste(const struct machine *machine, struct thread *thread)
{
	return coz_quota_to_waste(&thread->cgroup->quota, thread->cgroup->number, &machine->epoch,
				  &thread->clock);
}

static void pause_if_owing(struct machine *machine, struct thread *thread)
{
	thread->pause_queued |= coz_clock_must_pause(&thread->clock, &machine->epoch,
						     next_in_line(machine));
}

static uint32_t site(const struct thread *thread, bool blocks)
{
	return (thread->step * 2 + blocks + 1) * 0x9e3779b9U;
}

static void show(struct machine *machine, const struct thread *thread, struct coz_bare_sample bare,
		 bool is_hot)
{
	struct coz_sample sample = {
		.time = bare.time,
		.weight_ns = bare.weight_ns,
		.flags = bare.flags,
		.quota = thread->cgroup->number,
		.link = bare.link,
	};

	if (machine->watcher)
		machine->watcher(&sample, is_hot, machine->watcher_data);
}

static void show_bare_samples(struct machine *machine, struct thread *thread)
{
	struct coz_cpu_path *cpu = &thread->cpu->path;

	for (unsigned int i = 0; i < cpu->nr_samples; i++)
		show(machine, thread, cpu->samples[i],
		     cpu->samples[i].needs_stack && thread->was_hot);
	cpu->nr_samples = 0;
}

void hooks_take_cpu(struct machine *machine, struct thread *thread)
{
	struct coz_epoch *epoch = &machine->epoch;
	struct cgroup *cgroup = thread->cgroup;
	struct coz_absence absence = { 0 };
	bool credited;

	coz_path_take_cpu(&thread->path, &thread->cpu->path, &machine->peers, machine->now,
			  cgroup->number, &absence);
	show_bare_samples(machine, thread);
	credited = absence.wait == COZ_WAIT_TIMER && thread->was_hot && !epoch->more_cpus;
	if (credited)
		coz_clock_credit_wait(&thread->clock, epoch,
				      coz_elapsed(MAX(absence.began, epoch->began), absence.ended));
	if (absence.throttled_ns)
		coz_quota_skip_hand_over(&thread->cpu->clock, machine->now, absence.throttled_ns);
	thread->pause_queued |= coz_clock_take_cpu(&thread->clock, epoch, &thread->cpu->clock,
						   machine->now, next_in_line(machine));
	if (absence.throttled_ns) {
		thread->pause_queued |= coz_quota_release(&cgroup->quota, cgroup->number, epoch,
							  &thread->clock, &thread->cpu->clock,
							  absence.throttled_ns);
	}
	if (credited)
		coz_quota_note_gain(cgroup->number, epoch, &thread->clock);
	if ((credited || epoch->more_cpus) && !thread->clock.pausing)
		coz_clock_announce(&thread->clock, epoch);
}

static void leave_clocks(struct machine *machine, struct thread *thread, bool blocks)
{
	const struct step *step = &thread->script->steps[thread->step];
	struct coz_clock *clock = hooks_updated_clock(machine, thread);

	if (blocks)
		coz_clock_block(clock, &machine->epoch, site(thread, true));
	if (thread->path.blocked && step->action == HOT_SLEEP && !machine->selects_cpus)
		coz_clock_foresee_wait(clock, &machine->epoch,
				       thread->path.sites[thread->path.site].length_ns);
	coz_clock_leave_cpu(clock, &machine->epoch, &thread->cpu->clock);
	coz_quota_charge(&thread->cgroup->quota, clock);
}

void hooks_leave_cpu(struct machine *machine, struct thread *thread, bool blocks)
{
	enum action action = thread->script->steps[thread->step].action;
	struct cpu *cpu = thread->cpu;

	thread->was_hot = action == HOT_WORK || action == HOT_SLEEP;
	thread->path.pausing = thread->clock.pausing;
	coz_path_leave_cpu(&thread->path, &cpu->path, &machine->peers, machine->now,
			   blocks && !thread->clock.pausing ? site(thread, true) : 0);
	if (is_throttled(thread))
		coz_path_throttle(&cpu->path, thread->cgroup->number);
	leave_clocks(machine, thread, blocks);
}

void hooks_end_sleep(struct machine *machine, struct thread *thread)
{
	struct coz_wake wake = { machine->epoch.id, machine->now, .waker = COZ_WAKER_DEVICE };

	thread->path.wake.time = machine->now;
	thread->path.wake.wait = COZ_WAIT_TIMER;
	coz_clock_post_wake(&thread->clock, &wake);
}

static void wake_path(struct machine *machine, struct thread *waker, struct thread *wakee)
{
	if (waker->script->outsider)
		wakee->path.wake = (struct coz_path_wake){
			machine->now, waker - machine->threads + 1, .wait = COZ_WAIT_IDLE
		};
	else if (wakee->script->outsider)
		coz_path_send_outside(&waker->path, &machine->peers, wakee - machine->threads + 1,
				      machine->now);
	else
		coz_path_wake(&waker->path, &wakee->path, &waker->cpu->path, machine->now);
}

void hooks_wake(struct machine *machine, struct thread *waker, struct thread *wakee)
{
	struct coz_wake wake = { machine->epoch.id, machine->now, .waker = COZ_WAKER_MEMBER };

	wake_path(machine, waker, wakee);
	if (waker->script->outsider) {
		wake.waker = COZ_WAKER_OUTSIDE;
		wake.peer = waker - machine->threads + 1;
	} else {
		coz_clock_synchronise(hooks_updated_clock(machine, waker), &machine->epoch,
				      site(waker, false));
		pause_if_owing(machine, waker);
		wake.paid = waker->clock.paid;
	}
	if (!waker->script->outsider && !wakee->script->outsider)
		coz_clock_note_sharing(&waker->clock);
	if (!wakee->script->outsider)
		coz_clock_post_wake(&wakee->clock, &wake);
	else if (!waker->script->outsider)
		coz_clock_send_outside(&waker->clock, &machine->epoch,
				       wakee - machine->threads + 1);
}

void hooks_visit(struct machine *machine, struct thread *thread)
{
	double virtual_now = (double)machine->now - hooks_updated_clock(machine, thread)->paid;
	struct window *window = &machine->window;

	pause_if_owing(machine, thread);
	coz_path_visit(&thread->path, &thread->cpu->path, machine->now, 0, 0, 0);
	show_bare_samples(machine, thread);
	window->visits++;
	if (machine->now < machine->next_edge)
		return;
	if (machine->state == COZ_WINDOW_UNOPENED) {
		*window = (struct window){ virtual_now, machine->now, 0 };
		machine->state = COZ_WINDOW_CUT;
		machine->next_edge = machine->now + machine->length_ns;
	} else if (machine->state == COZ_WINDOW_CUT && window->visits >= MIN_VISITS) {
		window->virtual_ns = virtual_now - window->virtual_ns;
		window->real_ns = machine->now - window->real_ns;
		machine->state = COZ_WINDOW_CLOSED;
	}
}

void hooks_sample(struct machine *machine, struct thread *thread, uint32_t weight_ns)
{
	bool hot = thread->script->steps[thread->step].action == HOT_WORK;
	bool selected = hot && !machine->selects_cpus;
	struct coz_bare_sample sample = { .time = machine->now, .weight_ns = weight_ns };

	coz_path_sample(&thread->path, &thread->cpu->path, machine->now, &sample.link);
	show(machine, thread, sample, hot);
	coz_clock_sample(hooks_updated_clock(machine, thread), &machine->epoch, weight_ns,
			 selected);
	if (selected)
		coz_quota_note_gain(thread->cgroup->number, &machine->epoch, &thread->clock);
	thread->pause_queued |= hooks_to_waste(machine, thread) > 0;
	if (machine->selects_cpus && next_in_line(machine))
		thread->pause_queued |= coz_clock_foresee_queue(&thread->clock, &machine->epoch,
								weight_ns);
	pause_if_owing(machine, thread);
}

// SPDX-License-Identifier: GPL-2.0
#include "simulation/machine.h"

#include <stdlib.h>

#include "../../kmod/clock/quota.h"
#include "../../kmod/path/path.h"
#include "../../kmod/sample/sampler.h"

#define SLICE_NS	(3 * MS)
#define SWITCH_NS	(3 * US)
#define IDLE_EXIT_NS	(25 * US)
#define TIMER_LATE_NS	(30 * US)
#define MIN_VISITS	5

struct alarm {
	uint64_t at;
	uint64_t order;
	GSequenceIter *entry;
	void (*ring)(struct machine *machine, void *owner);
	void *owner;
};

struct cpu {
	struct thread *thread;
	uint64_t slice_began;
	uint64_t charged;	/* to the quota, up to then */
	uint32_t period_ns;
	uint64_t held_rest_ns;	/* 0 unless the sampler is held */
	struct alarm tick;
	struct coz_cpu_clock clock;
	struct coz_cpu_path path;
};

struct thread {
	const struct script *script;
	unsigned int step;
	uint64_t work_left;
	uint64_t work_began;
	bool working;
	bool pause_queued;
	struct cpu *cpu;	/* the last that it had */
	struct alarm alarm;
	bool was_hot;		/* as it left its CPU */
	struct coz_clock clock;
	struct coz_path path;
};

struct gate {
	unsigned int count;
	GQueue waiters;
};

struct machine {
	const struct program *program;
	double hot_scale;
	GRand *random;
	GSequence *alarms;
	uint64_t now;
	uint64_t nr_alarms;
	struct cpu *cpus;
	struct thread *threads;
	struct gate *gates;
	GQueue runnable;
	int64_t runtime_ns;	/* that the quota has left */
	struct alarm refill;

	machine_watcher *watcher;
	void *watcher_data;
	struct coz_path_peers peers;
	struct coz_quota quota;
	bool selects_cpus;
	struct coz_epoch epoch;
	enum coz_window state;
	uint64_t next_edge;
	uint64_t length_ns;
	struct window window;
};

static void run(struct machine *machine, void *thread);
static void tick(struct machine *machine, void *cpu);

static int compare_alarms(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	const struct alarm *first = a, *second = b;

	if (first->at != second->at)
		return first->at < second->at ? -1 : 1;
	return (first->order > second->order) - (first->order < second->order);
}

static void cancel_alarm(struct alarm *alarm)
{
	g_clear_pointer(&alarm->entry, g_sequence_remove);
}

static void set_alarm(struct machine *machine, struct alarm *alarm, uint64_t delay_ns,
		      void (*ring)(struct machine *machine, void *owner))
{
	alarm->at = machine->now + delay_ns;
	alarm->order = machine->nr_alarms++;
	alarm->ring = ring;
	alarm->entry = g_sequence_insert_sorted(machine->alarms, alarm, compare_alarms, NULL);
}

static uint64_t vary(struct machine *machine, double ns, double jitter)
{
	return ns * g_rand_double_range(machine->random, 1 - jitter, 1 + jitter);
}

static struct coz_clock *updated_clock(struct machine *machine, struct thread *thread)
{
	coz_clock_update(&thread->clock, &machine->epoch, machine->now);
	return &thread->clock;
}

static void pause_if_owing(struct machine *machine, struct thread *thread)
{
	thread->pause_queued |= coz_clock_must_pause(&thread->clock, &machine->epoch,
						     machine->runnable.length);
}

static uint32_t site(const struct thread *thread, bool blocks)
{
	return (thread->step * 2 + blocks + 1) * 0x9e3779b9U;
}

static void hold_sampler(struct machine *machine, struct cpu *cpu)
{
	if (cpu->held_rest_ns)
		return;
	cpu->held_rest_ns = cpu->tick.at - machine->now + 1;
	cancel_alarm(&cpu->tick);
}

static void resume_sampler(struct machine *machine, struct cpu *cpu)
{
	if (cpu->held_rest_ns)
		set_alarm(machine, &cpu->tick, cpu->held_rest_ns, tick);
	cpu->held_rest_ns = 0;
}

static bool is_throttled(const struct machine *machine)
{
	return machine->program->quota_ns && machine->runtime_ns <= 0;
}

static void charge(struct machine *machine, struct cpu *cpu)
{
	machine->runtime_ns -= (int64_t)(machine->now - cpu->charged);
	cpu->charged = machine->now;
}

static void show(struct machine *machine, struct coz_bare_sample bare, bool is_hot)
{
	struct coz_sample sample = {
		.time = bare.time,
		.weight_ns = bare.weight_ns,
		.flags = bare.flags | (machine->program->quota_ns ? COZ_SAMPLE_QUOTA : 0),
		.link = bare.link,
	};

	if (machine->watcher)
		machine->watcher(&sample, is_hot, machine->watcher_data);
}

static void show_bare_samples(struct machine *machine, struct thread *thread)
{
	struct coz_cpu_path *cpu = &thread->cpu->path;

	for (unsigned int i = 0; i < cpu->nr_samples; i++)
		show(machine, cpu->samples[i], cpu->samples[i].needs_stack && thread->was_hot);
	cpu->nr_samples = 0;
}

static void switch_in(struct machine *machine, void *owner)
{
	struct thread *thread = owner;
	struct coz_epoch *epoch = &machine->epoch;
	struct coz_absence absence = { 0 };
	bool credited;

	thread->cpu->slice_began = machine->now;
	thread->cpu->charged = machine->now;
	coz_path_take_cpu(&thread->path, &thread->cpu->path, &machine->peers, machine->now,
			  machine->program->quota_ns, &absence);
	show_bare_samples(machine, thread);
	credited = absence.wait == COZ_WAIT_TIMER && thread->was_hot && !epoch->more_cpus;
	if (credited)
		coz_clock_credit_wait(&thread->clock, epoch,
				      coz_elapsed(MAX(absence.began, epoch->began), absence.ended));
	thread->pause_queued |= coz_clock_take_cpu(&thread->clock, epoch, &thread->cpu->clock,
						   machine->now, machine->runnable.length);
	if (absence.throttled_ns)
		coz_quota_release(&machine->quota, epoch, &thread->clock, &thread->cpu->clock,
				  absence.throttled_ns);
	if (credited)
		coz_clock_announce(&thread->clock, epoch);
	if (!thread->pause_queued)
		resume_sampler(machine, thread->cpu);
	set_alarm(machine, &thread->alarm, SWITCH_NS, run);
}

static void give_cpu(struct machine *machine, struct cpu *cpu, struct thread *thread,
		     uint64_t delay_ns)
{
	cpu->thread = thread;
	thread->cpu = cpu;
	set_alarm(machine, &thread->alarm, delay_ns, switch_in);
}

static void make_runnable(struct machine *machine, struct thread *thread)
{
	unsigned int nr_cpus = machine->program->nr_cpus;
	size_t first = thread->cpu - machine->cpus;

	if (thread->script->outsider) {
		set_alarm(machine, &thread->alarm, IDLE_EXIT_NS, run);
		return;
	}
	thread->path.throttled |= is_throttled(machine);
	for (size_t i = 0; i < nr_cpus && !is_throttled(machine); i++) {
		struct cpu *cpu = &machine->cpus[(first + i) % nr_cpus];

		if (!cpu->thread) {
			give_cpu(machine, cpu, thread, vary(machine, IDLE_EXIT_NS, 0.5));
			return;
		}
	}
	g_queue_push_tail(&machine->runnable, thread);
}

static void leave_clocks(struct machine *machine, struct thread *thread, bool blocks)
{
	const struct step *step = &thread->script->steps[thread->step];
	struct coz_clock *clock = updated_clock(machine, thread);

	if (blocks)
		coz_clock_block(clock, &machine->epoch, site(thread, true));
	if (thread->path.blocked && step->action == HOT_SLEEP && !machine->selects_cpus)
		coz_clock_foresee_wait(clock, &machine->epoch,
				       thread->path.sites[thread->path.site].length_ns);
	coz_clock_leave_cpu(clock, &machine->epoch, &thread->cpu->clock);
	coz_quota_charge(&machine->quota, clock);
}

static void switch_out(struct machine *machine, struct thread *thread, bool blocks)
{
	enum action action = thread->script->steps[thread->step].action;
	struct cpu *cpu = thread->cpu;

	if (thread->script->outsider)
		return;
	charge(machine, cpu);
	thread->was_hot = action == HOT_WORK || action == HOT_SLEEP;
	thread->path.pausing = thread->clock.pausing;
	coz_path_leave_cpu(&thread->path, &cpu->path, &machine->peers, machine->now,
			   blocks && !thread->clock.pausing ? site(thread, true) : 0);
	if (is_throttled(machine))
		coz_path_throttle(&cpu->path);
	leave_clocks(machine, thread, blocks);
	cpu->thread = NULL;
	if (machine->runnable.length && !is_throttled(machine))
		give_cpu(machine, cpu, g_queue_pop_head(&machine->runnable), 0);
}

static void refill(struct machine *machine, void *unused G_GNUC_UNUSED)
{
	GQueue waiters = machine->runnable;

	machine->runtime_ns = MIN(machine->runtime_ns, 0) + (int64_t)machine->program->quota_ns;
	set_alarm(machine, &machine->refill, QUOTA_PERIOD_NS, refill);
	g_queue_init(&machine->runnable);
	while (waiters.length)
		make_runnable(machine, g_queue_pop_head(&waiters));
}

static void end_sleep(struct machine *machine, void *owner)
{
	struct thread *thread = owner;
	struct coz_wake wake = { machine->epoch.id, machine->now, .waker = COZ_WAKER_DEVICE };

	thread->path.wake.time = machine->now;
	thread->path.wake.wait = COZ_WAIT_TIMER;
	coz_clock_post_wake(&thread->clock, &wake);
	make_runnable(machine, thread);
}

static void go_to_sleep(struct machine *machine, struct thread *thread, uint64_t ns)
{
	uint64_t late_ns = vary(machine, TIMER_LATE_NS, 0.5);

	switch_out(machine, thread, true);
	thread->path.wake = (struct coz_path_wake){ .slack_ns = late_ns };
	set_alarm(machine, &thread->alarm, ns + late_ns, end_sleep);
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

static void wake(struct machine *machine, struct thread *waker, struct thread *wakee)
{
	struct coz_wake wake = { machine->epoch.id, machine->now, .waker = COZ_WAKER_MEMBER };

	wake_path(machine, waker, wakee);
	if (waker->script->outsider) {
		wake.waker = COZ_WAKER_OUTSIDE;
		wake.peer = waker - machine->threads + 1;
	} else {
		coz_clock_synchronise(updated_clock(machine, waker), &machine->epoch,
				      site(waker, false));
		pause_if_owing(machine, waker);
		wake.paid = waker->clock.paid;
	}
	if (!wakee->script->outsider)
		coz_clock_post_wake(&wakee->clock, &wake);
	else if (!waker->script->outsider)
		coz_clock_send_outside(&waker->clock, &machine->epoch,
				       wakee - machine->threads + 1);
	make_runnable(machine, wakee);
}

/* True while the pause goes on. */
static bool serve_pause(struct machine *machine, struct thread *thread)
{
	struct coz_clock *clock = updated_clock(machine, thread);
	int64_t debt = coz_clock_debt(clock, &machine->epoch);

	if (debt <= 0) {
		resume_sampler(machine, thread->cpu);
		coz_clock_end_pause(clock);
		thread->pause_queued = false;
		return false;
	}
	if (!clock->pausing)
		hold_sampler(machine, thread->cpu);
	coz_clock_begin_pause(clock);
	if (debt <= COZ_MAX_SPIN_NS && !machine->runnable.length)
		set_alarm(machine, &thread->alarm, debt, run);
	else
		go_to_sleep(machine, thread, MIN(debt, COZ_MAX_SLEEP_NS));
	return true;
}

static void visit(struct machine *machine, struct thread *thread)
{
	double virtual_now = (double)machine->now - updated_clock(machine, thread)->paid;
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

static void next_step(struct thread *thread)
{
	thread->step = (thread->step + 1) % thread->script->nr_steps;
}

static void end_work(struct machine *machine, void *owner)
{
	struct thread *thread = owner;

	thread->working = false;
	thread->work_left = 0;
	next_step(thread);
	run(machine, thread);
}

static void begin_work(struct machine *machine, struct thread *thread, double ns)
{
	if (!thread->work_left)
		thread->work_left = vary(machine, ns, machine->program->jitter) + 1;
	thread->working = true;
	thread->work_began = machine->now;
	set_alarm(machine, &thread->alarm, thread->work_left, end_work);
}

static void block(struct machine *machine, struct thread *thread, struct gate *gate)
{
	g_queue_push_tail(&gate->waiters, thread);
	switch_out(machine, thread, true);
}

/* These three say whether the thread goes on at once. A woken taker tries again, as on a futex. */
static bool take(struct machine *machine, struct thread *thread, struct gate *gate)
{
	if (!gate->count) {
		block(machine, thread, gate);
		return false;
	}
	gate->count--;
	return true;
}

static bool give(struct machine *machine, struct thread *thread, struct gate *gate)
{
	gate->count++;
	if (gate->waiters.length)
		wake(machine, thread, g_queue_pop_head(&gate->waiters));
	return true;
}

static bool meet(struct machine *machine, struct thread *thread, struct gate *gate)
{
	if (gate->waiters.length + 1 < gate->count) {
		block(machine, thread, gate);
		next_step(thread);
		return false;
	}
	while (gate->waiters.length)
		wake(machine, thread, g_queue_pop_head(&gate->waiters));
	return true;
}

static bool perform(struct machine *machine, struct thread *thread, const struct step *step)
{
	switch (step->action) {
	case WORK:
		begin_work(machine, thread, step->value);
		return false;
	case HOT_WORK:
		begin_work(machine, thread, step->value * machine->hot_scale);
		return false;
	case SLEEP:
	case HOT_SLEEP:
		go_to_sleep(machine, thread, step->action == SLEEP ? step->value :
			    vary(machine, step->value * machine->hot_scale, machine->program->jitter));
		next_step(thread);
		return false;
	case TAKE:
		return take(machine, thread, &machine->gates[step->value]);
	case GIVE:
		return give(machine, thread, &machine->gates[step->value]);
	case MEET:
		return meet(machine, thread, &machine->gates[step->value]);
	case VISIT:
		visit(machine, thread);
	}
	return true;
}

static void run(struct machine *machine, void *owner)
{
	struct thread *thread = owner;

	while (!(thread->pause_queued && serve_pause(machine, thread)) &&
	       perform(machine, thread, &thread->script->steps[thread->step]))
		next_step(thread);
}

static void interrupt(struct machine *machine, struct thread *thread, uint32_t weight_ns)
{
	bool hot = thread->script->steps[thread->step].action == HOT_WORK;
	struct coz_bare_sample sample = { .time = machine->now, .weight_ns = weight_ns };

	cancel_alarm(&thread->alarm);
	thread->working = false;
	thread->work_left = MAX(thread->work_left - (machine->now - thread->work_began), 1);

	coz_path_sample(&thread->path, &thread->cpu->path, machine->now, &sample.link);
	show(machine, sample, hot);
	coz_clock_sample(updated_clock(machine, thread), &machine->epoch, weight_ns,
			 hot && !machine->selects_cpus);
	pause_if_owing(machine, thread);
	charge(machine, thread->cpu);
	if (is_throttled(machine) ||
	    (machine->runnable.length && machine->now - thread->cpu->slice_began >= SLICE_NS)) {
		switch_out(machine, thread, false);
		make_runnable(machine, thread);
	} else {
		run(machine, thread);
	}
}

static void tick(struct machine *machine, void *owner)
{
	struct cpu *cpu = owner;
	uint32_t weight_ns = cpu->period_ns;

	if (cpu->thread)
		cpu->period_ns = COZ_SAMPLE_PERIOD_NS - COZ_SAMPLE_JITTER_NS / 2 +
				 g_rand_int_range(machine->random, 0, COZ_SAMPLE_JITTER_NS);
	set_alarm(machine, &cpu->tick, cpu->period_ns, tick);
	if (cpu->thread && cpu->thread->working)
		interrupt(machine, cpu->thread, weight_ns);
}

struct machine *machine_new(const struct program *program, double hot_scale, uint32_t seed)
{
	struct machine *machine = aligned_alloc(_Alignof(struct machine), sizeof(*machine));

	memset(machine, 0, sizeof(*machine));
	machine->program = program;
	machine->hot_scale = hot_scale;
	machine->random = g_rand_new_with_seed(seed);
	machine->alarms = g_sequence_new(NULL);
	machine->cpus = g_new0(struct cpu, program->nr_cpus);
	machine->threads = g_new0(struct thread, program->scripts->len);
	machine->gates = g_new0(struct gate, program->gates->len);

	for (unsigned int i = 0; i < program->gates->len; i++)
		machine->gates[i].count = g_array_index(program->gates, unsigned int, i);
	for (struct cpu *cpu = machine->cpus; cpu < machine->cpus + program->nr_cpus; cpu++) {
		cpu->period_ns = COZ_SAMPLE_PERIOD_NS;
		cpu->tick.owner = cpu;
		cpu->path.last_id = cpu - machine->cpus;
		set_alarm(machine, &cpu->tick, vary(machine, cpu->period_ns, 1), tick);
	}
	if (program->quota_ns)
		refill(machine, NULL);
	for (unsigned int i = 0; i < program->scripts->len; i++) {
		struct thread *thread = &machine->threads[i];

		thread->script = &g_array_index(program->scripts, struct script, i);
		thread->cpu = machine->cpus;
		thread->alarm.owner = thread;
		make_runnable(machine, thread);
	}
	return machine;
}

void machine_free(struct machine *machine)
{
	for (unsigned int i = 0; i < machine->program->gates->len; i++)
		g_queue_clear(&machine->gates[i].waiters);
	g_queue_clear(&machine->runnable);
	g_sequence_free(machine->alarms);
	g_rand_free(machine->random);
	g_free(machine->gates);
	g_free(machine->threads);
	g_free(machine->cpus);
	free(machine);
}

void machine_select_cpus(struct machine *machine)
{
	machine->selects_cpus = true;
}

void machine_watch(struct machine *machine, machine_watcher *watcher, void *data)
{
	machine->watcher = watcher;
	machine->watcher_data = data;
}

uint64_t machine_now(const struct machine *machine)
{
	return machine->now;
}

void machine_experiment(struct machine *machine, double speedup, uint64_t warmup_ns,
			uint64_t length_ns, struct window *sum)
{
	uint64_t deadline = machine->now + COZ_MAX_DEADLINE_NS;

	machine->epoch = (struct coz_epoch){
		.id = machine->epoch.id + 1,
		.began = machine->now,
		.speedup = speedup * COZ_SPEEDUP_SCALE,
		.more_cpus = machine->selects_cpus,
	};
	machine->quota = (struct coz_quota){ .period_ns = QUOTA_PERIOD_NS };
	machine->state = COZ_WINDOW_UNOPENED;
	machine->next_edge = machine->now + warmup_ns;
	machine->length_ns = length_ns;

	while (machine->state != COZ_WINDOW_CLOSED) {
		struct alarm *alarm = g_sequence_get(g_sequence_get_begin_iter(machine->alarms));

		g_assert_cmpuint(alarm->at, <, deadline);
		machine->now = alarm->at;
		cancel_alarm(alarm);
		alarm->ring(machine, alarm->owner);
	}
	sum->virtual_ns += machine->window.virtual_ns;
	sum->real_ns += machine->window.real_ns;
	sum->visits += machine->window.visits;
}

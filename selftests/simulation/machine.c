// SPDX-License-Identifier: GPL-2.0
#include "simulation/machine.h"

#include <stdlib.h>

#include "../../kmod/sample/sampler.h"
#include "simulation/hooks.h"

#define SLICE_NS	(3 * MS)
#define SWITCH_NS	(3 * US)
#define IDLE_EXIT_NS	(25 * US)
#define TIMER_LATE_NS	(30 * US)

static void run(struct machine *machine, void *thread);
static void tick(struct machine *machine, void *cpu);

static void set_alarm(struct machine *machine, struct alarm *alarm, uint64_t delay_ns,
		      void (*ring)(struct machine *machine, void *owner))
{
	alarm->at = machine->now + delay_ns;
	alarm->order = machine->nr_alarms++;
	alarm->ring = ring;
	alarms_add(machine->alarms, alarm);
}

static uint64_t vary(struct machine *machine, double ns, double jitter)
{
	return ns * g_rand_double_range(machine->random, 1 - jitter, 1 + jitter);
}

static void hold_sampler(struct machine *machine, struct cpu *cpu)
{
	if (cpu->held_rest_ns)
		return;
	cpu->held_rest_ns = cpu->tick.at - machine->now + 1;
	alarms_remove(machine->alarms, &cpu->tick);
}

static void resume_sampler(struct machine *machine, struct cpu *cpu)
{
	if (cpu->held_rest_ns)
		set_alarm(machine, &cpu->tick, cpu->held_rest_ns, tick);
	cpu->held_rest_ns = 0;
}

static void charge(struct machine *machine, struct cpu *cpu)
{
	cpu->thread->cgroup->runtime_ns -= (int64_t)(machine->now - cpu->charged);
	cpu->charged = machine->now;
}

static void switch_in(struct machine *machine, void *owner)
{
	struct thread *thread = owner;

	thread->cpu->slice_began = machine->now;
	thread->cpu->charged = machine->now;
	hooks_take_cpu(machine, thread);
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
	thread->path.throttled |= is_throttled(thread);
	for (size_t i = 0; i < nr_cpus && !is_throttled(thread); i++) {
		struct cpu *cpu = &machine->cpus[(first + i) % nr_cpus];

		if (!cpu->thread) {
			give_cpu(machine, cpu, thread, vary(machine, IDLE_EXIT_NS, 0.5));
			return;
		}
	}
	g_queue_push_tail(&machine->runnable, thread);
}

static void switch_out(struct machine *machine, struct thread *thread, bool blocks)
{
	struct cpu *cpu = thread->cpu;
	struct thread *next;

	if (thread->script->outsider)
		return;
	charge(machine, cpu);
	hooks_leave_cpu(machine, thread, blocks);
	cpu->thread = NULL;
	next = next_in_line(machine);
	if (!next)
		return;
	g_queue_remove(&machine->runnable, next);
	give_cpu(machine, cpu, next, 0);
}

static void refill(struct machine *machine, void *owner)
{
	GQueue waiters = machine->runnable;
	struct cgroup *cgroup = owner;

	cgroup->runtime_ns = MIN(cgroup->runtime_ns, 0) + (int64_t)cgroup->quota_ns;
	set_alarm(machine, &cgroup->refill, QUOTA_PERIOD_NS, refill);
	g_queue_init(&machine->runnable);
	while (waiters.length)
		make_runnable(machine, g_queue_pop_head(&waiters));
}

static void end_sleep(struct machine *machine, void *owner)
{
	struct thread *thread = owner;

	hooks_end_sleep(machine, thread);
	make_runnable(machine, thread);
}

static void go_to_sleep(struct machine *machine, struct thread *thread, uint64_t ns)
{
	uint64_t late_ns = vary(machine, TIMER_LATE_NS, 0.5);

	switch_out(machine, thread, true);
	thread->path.wake = (struct coz_path_wake){ .slack_ns = late_ns };
	set_alarm(machine, &thread->alarm, ns + late_ns, end_sleep);
}

static void wake(struct machine *machine, struct thread *waker, struct thread *wakee)
{
	hooks_wake(machine, waker, wakee);
	make_runnable(machine, wakee);
}

static void run_unless_preempted(struct machine *machine, void *owner)
{
	struct thread *thread = owner;

	charge(machine, thread->cpu);
	if (is_throttled(thread) ||
	    (next_in_line(machine) && machine->now - thread->cpu->slice_began >= SLICE_NS)) {
		switch_out(machine, thread, false);
		make_runnable(machine, thread);
	} else {
		run(machine, thread);
	}
}

/* True while the pause goes on. */
static bool serve_pause(struct machine *machine, struct thread *thread)
{
	struct coz_clock *clock = hooks_updated_clock(machine, thread);
	int64_t waste_ns = hooks_to_waste(machine, thread);
	int64_t debt = coz_clock_debt(clock, &machine->epoch);

	if (debt <= 0 && !waste_ns) {
		resume_sampler(machine, thread->cpu);
		coz_clock_end_pause(clock);
		thread->pause_queued = false;
		return false;
	}
	if (!clock->pausing || waste_ns)
		hold_sampler(machine, thread->cpu);
	coz_clock_begin_pause(clock);
	if (waste_ns > 0)
		set_alarm(machine, &thread->alarm, MIN(waste_ns, COZ_MAX_SPIN_NS),
			  run_unless_preempted);
	else if (debt <= COZ_MAX_SPIN_NS && !next_in_line(machine))
		set_alarm(machine, &thread->alarm, debt, run);
	else
		go_to_sleep(machine, thread, MIN(debt, COZ_MAX_SLEEP_NS));
	return true;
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
		hooks_visit(machine, thread);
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
	alarms_remove(machine->alarms, &thread->alarm);
	thread->working = false;
	thread->work_left = MAX(thread->work_left - (machine->now - thread->work_began), 1);

	hooks_sample(machine, thread, weight_ns);
	run_unless_preempted(machine, thread);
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

/* Each cgroup has a timer of its own, so the later ones are out of step with the first. */
static void impose_quota(struct machine *machine, unsigned int index)
{
	struct cgroup *cgroup = &machine->cgroups[index];

	*cgroup = (struct cgroup){
		.quota_ns = machine->program->quota_ns[index],
		.runtime_ns = machine->program->quota_ns[index],
		.refill.owner = cgroup,
		.number = COZ_QUOTA_FIRST_NAMED + index,
	};
	set_alarm(machine, &cgroup->refill,
		  index ? vary(machine, QUOTA_PERIOD_NS / 2, 1) : QUOTA_PERIOD_NS, refill);
}

struct machine *machine_new(const struct program *program, double hot_scale, uint32_t seed)
{
	struct machine *machine = aligned_alloc(_Alignof(struct machine), sizeof(*machine));

	memset(machine, 0, sizeof(*machine));
	machine->program = program;
	machine->hot_scale = hot_scale;
	machine->random = g_rand_new_with_seed(seed);
	machine->alarms = g_ptr_array_new();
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
	for (unsigned int i = 0; i < NR_CGROUPS; i++)
		if (program->quota_ns[i])
			impose_quota(machine, i);
	for (unsigned int i = 0; i < program->scripts->len; i++) {
		struct thread *thread = &machine->threads[i];

		thread->script = &g_array_index(program->scripts, struct script, i);
		thread->cgroup = &machine->cgroups[thread->script->cgroup];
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
	g_ptr_array_unref(machine->alarms);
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

void machine_set_critical_quotas(struct machine *machine, uint64_t mask)
{
	machine->critical_quotas = mask;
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
		.critical_quotas = machine->critical_quotas,
	};
	for (unsigned int i = 0; i < NR_CGROUPS; i++)
		machine->cgroups[i].quota = (struct coz_quota){ .period_ns = QUOTA_PERIOD_NS };
	machine->state = COZ_WINDOW_UNOPENED;
	machine->next_edge = machine->now + warmup_ns;
	machine->length_ns = length_ns;

	while (machine->state != COZ_WINDOW_CLOSED) {
		struct alarm *alarm = alarms_first(machine->alarms);

		g_assert_cmpuint(alarm->at, <, deadline);
		machine->now = alarm->at;
		alarms_remove(machine->alarms, alarm);
		alarm->ring(machine, alarm->owner);
	}
	sum->virtual_ns += machine->window.virtual_ns;
	sum->real_ns += machine->window.real_ns;
	sum->visits += machine->window.visits;
}

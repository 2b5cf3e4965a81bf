// SPDX-License-Identifier: GPL-2.0
#include "record/samples.h"

#include "members/quotas.h"
#include "model/monitor.h"
#include "model/path_finder.h"
#include "objects/stack_builder.h"
#include "profile/sample_counts.h"
#include "profile/tree_writer.h"

/* What is kept of files that are gone is let go of once they are this many. */
#define MAX_FORGOTTEN 128
/* A busy server has too many shorter ones to look into. */
#define LONG_IDLE_NS (10 * NS_PER_MS)

struct samples {
	struct device *device;
	struct scheduler *scheduler;
	struct points *points;
	bool end_to_end;
	struct stack_builder_parts parts;
	struct stack_builder *builder;
	struct sample_counts *counts;
	struct path_finder *finder;
	struct rhythm rhythm;
	struct quotas *quotas;

	uint64_t running_at;
	unsigned int gone_from_tree;	/* files */
	unsigned int gone_from_counts;
	struct sample_totals totals;
};

static uint32_t number_of(const struct target *target, void *counts)
{
	return sample_counts_number(counts, target);
}

/* It remembers numbers of the tree's, and of the counts'. */
static void renew_builder(struct samples *samples)
{
	g_clear_pointer(&samples->builder, stack_builder_free);
	samples->builder = stack_builder_new(&samples->parts);
}

static uint32_t add_wait(uint32_t node, enum coz_wait wait, void *samples)
{
	return stack_builder_add_wait(((struct samples *)samples)->builder, node, wait);
}

static void count_wait(uint32_t node, enum coz_wait wait, uint32_t thread, uint64_t ns, void *data)
{
	struct samples *samples = data;
	uint64_t count = stack_builder_count_wait(samples->builder, node, thread, ns);

	if (wait_is_in_call(wait))
		scheduler_note_wait(samples->scheduler, node, count);
	if ((wait == COZ_WAIT_TIMER || (wait == COZ_WAIT_IDLE && ns >= LONG_IDLE_NS)) &&
	    monitor_sleeps_at(samples->parts.tree, node))
		path_finder_note_monitor(samples->finder, (int32_t)thread);
}

static void count_path(uint32_t point, enum path_kind kind, struct path_count count, void *data)
{
	struct samples *samples = data;
	struct paths *paths = call_tree_paths(samples->parts.tree);
	struct path path = { PROFILE_END_TO_END_POINT, kind };

	if (point < points_count(samples->points))
		path.point = points_at(samples->points, point)->name;
	else if (point != COZ_EXIT_POINT || !samples->end_to_end)
		return;
	if (!count.waiter)
		scheduler_note_path(samples->scheduler, count.node, kind, count.ns);
	count.path = paths_add(paths, path);
	if (paths_nr_counts(paths) < TREE_MAX_COUNTS)
		paths_add_count(paths, count);
}

static void renew_tree(struct samples *samples)
{
	struct call_tree *old = samples->parts.tree;

	samples->parts.tree = call_tree_new();
	samples->gone_from_tree = 0;
	scheduler_watch(samples->scheduler, samples->parts.tree);
	renew_builder(samples);
	g_clear_pointer(&samples->finder, path_finder_free);
	samples->finder = path_finder_new(&(struct path_sink){ add_wait, count_wait, count_path,
							       samples }, &samples->rhythm);
	g_clear_pointer(&old, call_tree_free);
}

struct samples *samples_new(const struct samples_parts *parts)
{
	struct samples *samples = g_new0(struct samples, 1);

	samples->device = parts->device;
	samples->scheduler = parts->scheduler;
	samples->points = parts->points;
	samples->end_to_end = parts->end_to_end;
	samples->counts = sample_counts_new();
	samples->quotas = quotas_new(parts->device);
	samples->parts = (struct stack_builder_parts){
		.symbolizer = parts->symbolizer,
		.kernel = parts->kernel,
		.sync = parts->sync,
		.spins = spin_finder_new(parts->symbolizer),
		.charge = number_of,
		.data = samples->counts,
	};
	renew_tree(samples);
	return samples;
}

void samples_free(struct samples *samples)
{
	path_finder_free(samples->finder);
	stack_builder_free(samples->builder);
	call_tree_free(samples->parts.tree);
	spin_finder_free(samples->parts.spins);
	quotas_free(samples->quotas);
	sample_counts_free(samples->counts);
	g_free(samples);
}

void samples_count_from(struct samples *samples, uint64_t time)
{
	samples->running_at = time;
}

static void charge(struct samples *samples, const struct coz_sample *sample, struct built_stack stack)
{
	samples->totals.trimmed += !stack.is_whole;
	/* No experiment would select it, so it is no target's. */
	if (stack.is_spinning) {
		samples->totals.in_scope += stack.charged != NO_TARGET;
		return;
	}
	if (stack.charged == NO_TARGET) {
		samples->totals.unreached +=
			stack.is_legible &&
			!(sample->flags & (COZ_SAMPLE_CUT | COZ_SAMPLE_SOFTIRQ));
		samples->totals.unnamed += !stack.is_legible;
		return;
	}
	samples->totals.in_scope++;
	sample_counts_add(samples->counts, stack.charged, 1);
	scheduler_note_sample(samples->scheduler, stack.node,
			      sample_counts_target(samples->counts, stack.charged));
}

static void take(const struct coz_sample *sample, void *data)
{
	struct samples *samples = data;
	bool on_cpu = sample->link.type == COZ_TYPE_CPU;
	bool has_stack = sample->link.type <= COZ_TYPE_WAIT && !(sample->flags & COZ_SAMPLE_PROBE);
	struct built_stack stack = { CALL_TREE_ROOT };

	/* To count it as code out of scope would make all gains in that process look smaller. */
	if (has_stack && stack_builder_is_early(samples->builder, sample) && on_cpu &&
	    sample->time >= samples->running_at) {
		samples->totals.early++;
		return;
	}
	samples->totals.read += on_cpu;
	samples->totals.cut += on_cpu && (sample->flags & COZ_SAMPLE_CUT);
	quotas_note_sample(samples->quotas, sample);
	if (sample->time < samples->running_at)
		return;
	if (has_stack) {
		stack = stack_builder_add(samples->builder, sample);
		if (on_cpu)
			charge(samples, sample, stack);
	}
	if (on_cpu && stack.is_spinning)
		path_finder_add_spin(samples->finder, sample, stack.node);
	else
		path_finder_add(samples->finder, sample, stack.node);
}

bool samples_drain(struct samples *samples, GError **err)
{
	uint64_t now = clock_now();

	stack_builder_begin(samples->builder);
	if (!device_drain(samples->device, take, samples, err))
		return false;
	path_finder_advance(samples->finder, now);
	scheduler_note_rhythm(samples->scheduler, &samples->rhythm);
	return quotas_name(samples->quotas, now, err);
}

static void rehearse(const struct coz_sample *sample, void *builder)
{
	stack_builder_rehearse(builder, sample);
}

bool samples_rehearse(struct samples *samples, GError **err)
{
	return device_drain(samples->device, rehearse, samples->builder, err);
}

void samples_forget_object(struct samples *samples, uint32_t id)
{
	stack_builder_forget_object(samples->builder, id);
	spin_finder_forget_object(samples->parts.spins, id);
	samples->gone_from_tree++;
	if (++samples->gone_from_counts % MAX_FORGOTTEN == 0 &&
	    sample_counts_set_aside(samples->counts))
		renew_builder(samples);
}

const GArray *samples_spin_ranges(const struct samples *samples)
{
	return spin_finder_ranges(samples->parts.spins);
}

void samples_prepare_writing(const struct samples *samples, struct profile_writer *writer)
{
	profile_writer_prepare_tree(writer, samples->parts.tree);
}

/* Whether the tree is to be written for the last time. Its paths are then completed. */
static bool close_crowded_tree(struct samples *samples)
{
	if (!stack_builder_is_crowded(samples->builder) && samples->gone_from_tree < MAX_FORGOTTEN)
		return false;
	path_finder_finish(samples->finder, clock_now());
	return true;
}

static void replace_tree(struct samples *samples, struct profile_writer *writer)
{
	profile_writer_forget_tree(writer);
	renew_tree(samples);
}

bool samples_write_experiment(struct samples *samples, struct profile_writer *writer,
			      struct profile_experiment experiment, GError **err)
{
	bool is_last = close_crowded_tree(samples);

	experiment.tree = samples->parts.tree;
	if (!profile_write_experiment(writer, &experiment, err))
		return false;
	if (is_last)
		replace_tree(samples, writer);
	return true;
}

bool samples_write_tree(struct samples *samples, struct profile_writer *writer, GError **err)
{
	bool is_last = close_crowded_tree(samples);

	if (!profile_write_tree(writer, samples->parts.tree, err))
		return false;
	if (is_last)
		replace_tree(samples, writer);
	return true;
}

struct sample_totals samples_totals(const struct samples *samples)
{
	return samples->totals;
}

bool samples_write_ending(const struct samples *samples, struct profile_writer *writer,
			  struct profile_ending ending, GError **err)
{
	path_finder_finish(samples->finder, clock_now());
	ending.tree = samples->parts.tree;
	ending.stacks = samples->totals.in_scope + samples->totals.unreached;
	ending.stacks_unreached = samples->totals.unreached;
	ending.sampling.lost_samples_count += samples->totals.early;
	ending.sampling.record_count = samples->totals.read;
	ending.sampling.sample_record_count = samples->totals.read;
	return sample_counts_write(samples->counts, writer, ending, err);
}

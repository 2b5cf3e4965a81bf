// SPDX-License-Identifier: GPL-2.0
#include "record/samples.h"

#include "objects/stack_builder.h"
#include "profile/sample_counts.h"

/* What is kept of files that are gone is let go of once they are this many. */
#define MAX_FORGOTTEN 128

struct samples {
	struct device *device;
	struct scheduler *scheduler;
	struct stack_builder_parts parts;
	struct stack_builder *builder;
	struct sample_counts *counts;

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

static void renew_tree(struct samples *samples)
{
	struct call_tree *old = samples->parts.tree;

	samples->parts.tree = call_tree_new();
	samples->gone_from_tree = 0;
	scheduler_watch(samples->scheduler, samples->parts.tree);
	renew_builder(samples);
	g_clear_pointer(&old, call_tree_free);
}

struct samples *samples_new(struct device *device, struct symbolizer *symbolizer,
			    struct kernel_symbols *kernel, struct object_sync *sync,
			    struct scheduler *scheduler)
{
	struct samples *samples = g_new0(struct samples, 1);

	samples->device = device;
	samples->scheduler = scheduler;
	samples->counts = sample_counts_new();
	samples->parts = (struct stack_builder_parts){
		.symbolizer = symbolizer,
		.kernel = kernel,
		.sync = sync,
		.charge = number_of,
		.data = samples->counts,
	};
	renew_tree(samples);
	return samples;
}

void samples_free(struct samples *samples)
{
	stack_builder_free(samples->builder);
	call_tree_free(samples->parts.tree);
	sample_counts_free(samples->counts);
	g_free(samples);
}

void samples_count_from(struct samples *samples, uint64_t time)
{
	samples->running_at = time;
}

static void take(const struct coz_sample *sample, void *data)
{
	struct samples *samples = data;
	struct built_stack stack;

	samples->totals.read++;
	samples->totals.cut += !!(sample->flags & COZ_SAMPLE_CUT);
	if (sample->time < samples->running_at || (sample->flags & COZ_SAMPLE_PROBE))
		return;
	stack = stack_builder_add(samples->builder, sample);
	samples->totals.trimmed += !stack.is_whole;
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

bool samples_drain(struct samples *samples, GError **err)
{
	stack_builder_begin(samples->builder);
	return device_drain(samples->device, take, samples, err);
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
	samples->gone_from_tree++;
	if (++samples->gone_from_counts % MAX_FORGOTTEN == 0 &&
	    sample_counts_set_aside(samples->counts))
		renew_builder(samples);
}

void samples_prepare_writing(const struct samples *samples, struct profile_writer *writer)
{
	profile_writer_prepare_tree(writer, samples->parts.tree);
}

/* Only once all of it has been written. */
static void renew_crowded_tree(struct samples *samples, struct profile_writer *writer)
{
	if (stack_builder_is_crowded(samples->builder) ||
	    samples->gone_from_tree >= MAX_FORGOTTEN) {
		profile_writer_forget_tree(writer);
		renew_tree(samples);
	}
}

bool samples_write_experiment(struct samples *samples, struct profile_writer *writer,
			      struct profile_experiment experiment, GError **err)
{
	experiment.tree = samples->parts.tree;
	if (!profile_write_experiment(writer, &experiment, err))
		return false;
	renew_crowded_tree(samples, writer);
	return true;
}

bool samples_write_tree(struct samples *samples, struct profile_writer *writer, GError **err)
{
	if (!profile_write_tree(writer, samples->parts.tree, err))
		return false;
	renew_crowded_tree(samples, writer);
	return true;
}

struct sample_totals samples_totals(const struct samples *samples)
{
	return samples->totals;
}

bool samples_write_ending(const struct samples *samples, struct profile_writer *writer,
			  struct profile_ending ending, GError **err)
{
	ending.tree = samples->parts.tree;
	ending.stacks = samples->totals.in_scope + samples->totals.unreached;
	ending.stacks_unreached = samples->totals.unreached;
	ending.sampling.record_count = samples->totals.read;
	ending.sampling.sample_record_count = samples->totals.read;
	return sample_counts_write(samples->counts, writer, ending, err);
}

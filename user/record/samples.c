// SPDX-License-Identifier: GPL-2.0
#include "record/samples.h"

#include "record/sample_file.h"
#include "record/selection.h"

struct samples {
	struct device *device;
	struct symbolizer *symbolizer;
	struct object_sync *sync;
	struct scheduler *scheduler;

	uint64_t running_at;
	GHashTable *counts;	/* struct target to uint64_t */
	struct sample_file *set_aside;	/* NULL until needed */
	struct sample_totals totals;
};

struct samples *samples_new(struct device *device, struct symbolizer *symbolizer,
			    struct object_sync *sync, struct scheduler *scheduler)
{
	struct samples *samples = g_new0(struct samples, 1);

	samples->device = device;
	samples->symbolizer = symbolizer;
	samples->sync = sync;
	samples->scheduler = scheduler;
	samples->counts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return samples;
}

void samples_free(struct samples *samples)
{
	g_hash_table_unref(samples->counts);
	sample_file_free(samples->set_aside);
	g_free(samples);
}

void samples_count_from(struct samples *samples, uint64_t time)
{
	samples->running_at = time;
}

/* Clears *@legible if a frame whose file is gone may have been the one. */
static const struct target *locate(struct samples *samples, const struct coz_sample *sample,
				   bool *legible)
{
	const struct target *line = NULL;

	/* The outer frames are met too: the module must get past them to a selected caller. */
	for (unsigned int i = sample->nr_kernel_frames; i < sample->nr_frames; i++) {
		uint32_t id = COZ_PLACE_OBJECT(sample->frames[i]);

		if (!object_sync_meet(samples->sync, id, sample->pid))
			*legible = *legible && line;
		else if (!line && *legible)
			line = symbolizer_locate(samples->symbolizer, id,
						 COZ_PLACE_OFFSET(sample->frames[i]));
	}
	return line;
}

void samples_add(struct samples *samples, const struct target *line, uint64_t count)
{
	uint64_t *counter = g_hash_table_lookup(samples->counts, line);

	if (!counter) {
		counter = g_new0(uint64_t, 1);
		g_hash_table_insert(samples->counts, (void *)line, counter);
	}
	*counter += count;
	samples->totals.in_scope += count;
}

static void charge(const struct coz_sample *sample, void *data)
{
	struct samples *samples = data;
	bool legible = true;
	const struct target *line;
	struct arrivals binary;

	samples->totals.read++;
	samples->totals.cut += !!(sample->flags & COZ_SAMPLE_CUT);
	if (sample->time < samples->running_at ||
	    (sample->flags & (COZ_SAMPLE_PROBE | COZ_SAMPLE_SOFTIRQ)))
		return;
	line = locate(samples, sample, &legible);
	if (!line) {
		samples->totals.unreached += legible && !(sample->flags & COZ_SAMPLE_CUT);
		samples->totals.unnamed += !legible;
		return;
	}
	samples_add(samples, line, 1);
	binary = selection_arrivals(line);
	scheduler_note_sample(samples->scheduler, line, &binary);
}

bool samples_drain(struct samples *samples, GError **err)
{
	return device_drain(samples->device, charge, samples, err);
}

static void meet(const struct coz_sample *sample, void *samples)
{
	locate(samples, sample, &(bool){ true });
}

bool samples_rehearse(struct samples *samples, GError **err)
{
	return device_drain(samples->device, meet, samples, err);
}

bool samples_set_aside(struct samples *samples, const struct target *line)
{
	const uint64_t *counter = g_hash_table_lookup(samples->counts, line);
	struct profile_sample sample = { *line, counter ? *counter : 0 };

	if (!counter)
		return true;
	if (!samples->set_aside)
		samples->set_aside = sample_file_new();
	return samples->set_aside && sample_file_add(samples->set_aside, &sample) &&
	       g_hash_table_remove(samples->counts, line);
}

static void append_line(void *key, void *value, void *lines)
{
	const struct target *line = key;
	struct profile_sample sample = { *line, *(uint64_t *)value };

	g_array_append_val(lines, sample);
}

struct sample_totals samples_totals(const struct samples *samples)
{
	return samples->totals;
}

bool samples_write_ending(const struct samples *samples, struct profile_writer *writer,
			  struct profile_ending ending, GError **err)
{
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct profile_sample));

	g_hash_table_foreach(samples->counts, append_line, lines);
	ending.samples = (void *)lines->data;
	ending.nr_samples = lines->len;
	ending.stacks = samples->totals.in_scope + samples->totals.unreached;
	ending.stacks_unreached = samples->totals.unreached;
	ending.sampling.record_count = samples->totals.read;
	ending.sampling.sample_record_count = samples->totals.read;
	return profile_write_ending(writer, &ending, err) &&
	       (!samples->set_aside || sample_file_write(samples->set_aside, writer, err));
}

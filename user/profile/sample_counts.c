// SPDX-License-Identifier: GPL-2.0
#include "profile/sample_counts.h"

#include "profile/sample_file.h"

struct sample_counts {
	struct target_table *targets;
	GArray *samples;		/* struct profile_sample, by number */
	struct sample_file *set_aside;	/* NULL until needed */
};

struct sample_counts *sample_counts_new(void)
{
	struct sample_counts *counts = g_new0(struct sample_counts, 1);

	counts->targets = target_table_new();
	counts->samples = g_array_new(FALSE, FALSE, sizeof(struct profile_sample));
	return counts;
}

void sample_counts_free(struct sample_counts *counts)
{
	sample_file_free(counts->set_aside);
	g_array_unref(counts->samples);
	target_table_free(counts->targets);
	g_free(counts);
}

uint32_t sample_counts_number(struct sample_counts *counts, const struct target *target)
{
	uint32_t number = target_table_add(counts->targets, target);
	struct profile_sample none = { *target_table_at(counts->targets, number), 0 };

	if (number == counts->samples->len)
		g_array_append_val(counts->samples, none);
	return number;
}

const struct target *sample_counts_target(const struct sample_counts *counts, uint32_t number)
{
	return target_table_at(counts->targets, number);
}

void sample_counts_add(struct sample_counts *counts, uint32_t number, uint64_t samples)
{
	g_array_index(counts->samples, struct profile_sample, number).count += samples;
}

bool sample_counts_set_aside(struct sample_counts *counts)
{
	counts->set_aside = counts->set_aside ?: sample_file_new();
	for (unsigned int i = 0; i < counts->samples->len; i++) {
		struct profile_sample *sample = &g_array_index(counts->samples,
							       struct profile_sample, i);

		if (sample->count &&
		    !(counts->set_aside && sample_file_add(counts->set_aside, sample)))
			return false;
		sample->count = 0;
	}
	g_array_set_size(counts->samples, 0);
	target_table_free(counts->targets);
	counts->targets = target_table_new();
	return true;
}

bool sample_counts_write(const struct sample_counts *counts, struct profile_writer *writer,
			 struct profile_ending ending, GError **err)
{
	ending.samples = (void *)counts->samples->data;
	ending.nr_samples = counts->samples->len;
	return profile_write_ending(writer, &ending, err) &&
	       (!counts->set_aside || sample_file_write(counts->set_aside, writer, err));
}

// SPDX-License-Identifier: GPL-2.0
#include "record/samples.h"


void samples_init(struct samples *samples)
{
	samples->counts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void samples_clear(struct samples *samples)
{
	g_hash_table_unref(samples->counts);
	sample_file_free(samples->set_aside);
}

/* Clears *@legible if a frame whose file is gone may have been the one. */
static const struct target *locate(struct session *session, const struct coz_sample *sample,
				   bool *legible)
{
	const struct target *line = NULL;

	/* The outer frames are met too: the module must get past them to a selected caller. */
	for (unsigned int i = sample->nr_kernel_frames; i < sample->nr_frames; i++) {
		uint32_t id = COZ_PLACE_OBJECT(sample->frames[i]);

		if (!object_sync_meet(session->sync, id, sample->pid))
			*legible = *legible && line;
		else if (!line && *legible)
			line = symbolizer_locate(session->symbolizer, id,
						 COZ_PLACE_OFFSET(sample->frames[i]));
	}
	return line;
}

static void count(struct samples *samples, const struct target *line)
{
	uint64_t *counter = g_hash_table_lookup(samples->counts, line);

	if (!counter) {
		counter = g_new0(uint64_t, 1);
		g_hash_table_insert(samples->counts, (void *)line, counter);
	}
	++*counter;
	samples->in_scope++;
}

static void charge(const struct coz_sample *sample, void *data)
{
	struct session *session = data;
	bool legible = true;
	const struct target *line;

	session->samples.read++;
	session->samples.cut += !!(sample->flags & COZ_SAMPLE_CUT);
	if (sample->time < session->running_at ||
	    (sample->flags & (COZ_SAMPLE_PROBE | COZ_SAMPLE_SOFTIRQ)))
		return;
	line = locate(session, sample, &legible);
	if (!line) {
		session->samples.unreached += legible && !(sample->flags & COZ_SAMPLE_CUT);
		session->samples.unnamed += !legible;
		return;
	}
	count(&session->samples, line);
	planner_note_sample(session->planner, line);
	if (copies_hold_back(&session->copies, line, session->now))
		planner_withdraw_line(session->planner, line);
}

bool samples_drain(struct session *session, GError **err)
{
	return device_drain(session->device, charge, session, err);
}

static void meet(const struct coz_sample *sample, void *session)
{
	locate(session, sample, &(bool){ true });
}

bool samples_rehearse(struct session *session, GError **err)
{
	return device_drain(session->device, meet, session, err);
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

GArray *samples_by_line(const struct samples *samples)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct profile_sample));

	g_hash_table_foreach(samples->counts, append_line, lines);
	return lines;
}

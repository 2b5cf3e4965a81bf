// SPDX-License-Identifier: GPL-2.0
#include "discover/survey.h"

#include <fcntl.h>

#include "base/clock.h"
#include "discover/survey_count.h"
#include "discover/survey_search.h"
#include "discover/survey_stacks.h"
#include "kernel/procfs.h"
#include "objects/object_sync.h"
#include "symbols/machines.h"

#define DRAIN_US	20000
/* Samples and system calls, rough counts of all other candidates, and true counts of the best. */
#define STAGES		3
/* The search for inlined copies gets one part in this many of a stage's time. */
#define REFINING_PARTS	4
/* Of one CPU. */
#define IDLE_LOAD	0.01

struct survey {
	struct device *device;
	struct symbolizer *symbolizer;
	struct object_sync *sync;
	struct survey_stacks *stacks;
	GHashTable *hosts;	/* by pid: the survey if it runs a virtual machine, else NULL */
	int64_t attached_at_us;
	int64_t drained_at_us;
};

static bool attach(struct survey *survey, const pid_t *pids, size_t nr_pids, GError **err)
{
	survey->attached_at_us = g_get_monotonic_time();
	for (size_t i = 0; i < nr_pids; i++)
		if (!device_add_target(survey->device, pids[i], err))
			return false;
	/* Stacks from before the scan could not be unwound. */
	return object_sync_scan(survey->sync, err) && device_discard_samples(survey->device, err);
}

static bool runs_virtual_machine(pid_t pid)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
	int fd = open(link, O_RDONLY | O_CLOEXEC);
	g_autofree char *path = fd < 0 ? NULL : procfs_path_of(fd);
	g_autofree char *root = procfs_root(pid);
	struct object *program = fd < 0 ? NULL : object_open(fd, path, root, NULL);
	bool is_machine = program && is_virtual_machine(program);

	object_free(program);
	return is_machine;
}

static bool is_hosted(struct survey *survey, pid_t pid)
{
	void *verdict;

	if (!g_hash_table_lookup_extended(survey->hosts, GINT_TO_POINTER(pid), NULL, &verdict)) {
		verdict = runs_virtual_machine(pid) ? survey : NULL;
		g_hash_table_insert(survey->hosts, GINT_TO_POINTER(pid), verdict);
	}
	return verdict;
}

static void note_sample(const struct coz_sample *sample, void *data)
{
	struct survey *survey = data;

	for (unsigned int i = sample->nr_kernel_frames; i < sample->nr_frames; i++)
		object_sync_meet(survey->sync, COZ_PLACE_OBJECT(sample->frames[i]), sample->pid);
	survey_stacks_note(survey->stacks, sample, is_hosted(survey, (pid_t)sample->pid));
}

static void on_forgotten(uint32_t id, G_GNUC_UNUSED void *stacks)
{
	survey_stacks_forget(stacks, id);
}

static bool take_samples(void *data, GError **err)
{
	struct survey *survey = data;
	const struct object_sync_observer observer = { on_forgotten, survey->stacks };

	if (g_get_monotonic_time() < survey->drained_at_us + DRAIN_US)
		return true;
	if (!object_sync_list_idle(survey->sync, err) ||
	    !device_drain(survey->device, note_sample, survey, err))
		return false;
	object_sync_forget_gone(survey->sync, &observer);
	survey->drained_at_us = g_get_monotonic_time();
	return true;
}

static bool explain_nothing(struct survey *survey, bool too_frequent, GError **err)
{
	double watched_ns = (double)(g_get_monotonic_time() - survey->attached_at_us) * 1000;
	struct coz_status status;

	if (!device_status(survey->device, &status, err))
		return false;
	if (!status.members)
		return error_set(err, ERROR_NOT_FOUND,
				 "the program exited while it was being watched\n"
				 "Give it more work, or time it whole: cozctl run --end-to-end -- COMMAND");
	if ((double)status.tally.sampled_ns < IDLE_LOAD * watched_ns)
		return error_set(err, ERROR_NOT_FOUND,
				 "no progress point found: the program is idle\n"
				 "Put it under load, and try again");
	return error_set(err, ERROR_NOT_FOUND,
			 "no progress point found: the program is busy, but %s\n"
			 "Name a line that runs once per unit of work: cozctl attach -p FILE:LINE PID",
			 too_frequent ? "its functions are called too often to count" :
			 "it entered no named function and did no I/O\n"
			 "If its work comes in long pieces, watch for longer: cozctl points -d 60 PID");
}

/* System calls cost little to count, so their first rates are true, and they are not counted again. */
static bool count_code(struct survey *survey, GPtrArray *candidates, uint64_t stage_ns, GError **err)
{
	const struct survey_counting how = {
		.device = survey->device,
		.symbolizer = survey->symbolizer,
		.replies = point_candidates_replies(candidates),
	};
	g_autoptr(GPtrArray) code = g_ptr_array_new();

	for (unsigned int i = 0; i < candidates->len; i++)
		if (((struct point_candidate *)candidates->pdata[i])->kind != CANDIDATE_SYSCALL)
			g_ptr_array_add(code, candidates->pdata[i]);
	return survey_count(&how, code, stage_ns, err);
}

/* Each search for inlined copies reads a whole file, so the fittest come first, while time lasts. */
static void refine(struct survey *survey, GPtrArray *candidates, uint64_t length_ns)
{
	uint64_t deadline = clock_now() + length_ns;

	for (unsigned int i = 0; i < candidates->len && clock_now() < deadline; i++) {
		struct point_candidate *candidate = candidates->pdata[i];

		if (candidate->kind == CANDIDATE_FUNCTION)
			survey_stacks_refine(survey->stacks, candidate);
	}
}

static bool find_candidates(struct survey *survey, uint64_t stage_ns, GPtrArray *candidates,
			    GError **err)
{
	const struct survey_counting sampling = {
		survey->device, survey->symbolizer, NULL, take_samples, survey
	};
	bool too_frequent = false;

	survey_list_syscalls(candidates);
	if (!survey_count(&sampling, candidates, stage_ns, err))
		return false;
	survey_stacks_propose(survey->stacks, candidates);
	survey_search(survey->symbolizer, candidates);
	if (!count_code(survey, candidates, stage_ns, err))
		return false;
	for (unsigned int i = 0; i < candidates->len; i++)
		too_frequent |= ((struct point_candidate *)candidates->pdata[i])->is_costly;
	point_candidates_shortlist(candidates);
	refine(survey, candidates, stage_ns / REFINING_PARTS);
	if (!count_code(survey, candidates, stage_ns, err))
		return false;
	point_candidates_shortlist(candidates);
	return candidates->len || explain_nothing(survey, too_frequent, err);
}

GPtrArray *survey_run(const pid_t *pids, size_t nr_pids, uint64_t length_ns, GError **err)
{
	g_autoptr(GPtrArray) candidates = point_candidates_new();
	struct survey survey = { 0 };
	bool found;

	for (size_t i = 0; i < nr_pids; i++)
		if (!procfs_check_process(pids[i], err))
			return NULL;
	survey.device = device_open(err);
	if (!survey.device)
		return NULL;
	survey.symbolizer = symbolizer_new(NULL, NULL);
	survey.sync = object_sync_new(survey.device, survey.symbolizer, NULL);
	survey.stacks = survey_stacks_new(survey.symbolizer);
	survey.hosts = g_hash_table_new(NULL, NULL);
	found = attach(&survey, pids, nr_pids, err) &&
		find_candidates(&survey, length_ns / STAGES, candidates, err);
	device_close(survey.device);
	g_hash_table_unref(survey.hosts);
	survey_stacks_free(survey.stacks);
	object_sync_free(survey.sync);
	symbolizer_free(survey.symbolizer);
	return found ? g_ptr_array_ref(candidates) : NULL;
}

/* SPDX-License-Identifier: GPL-2.0 */
/* Measures the rates of candidates, and takes away any probe that hurts the target. */
#ifndef DISCOVER_SURVEY_COUNT_H
#define DISCOVER_SURVEY_COUNT_H

#include "discover/survey_rank.h"
#include "kernel/device.h"
#include "symbols/symbolizer.h"

/* A mark's sparse probes are those of this level. */
#define SPARSE_MARK_LEVEL 2

struct survey_counting {
	struct device *device;
	struct symbolizer *symbolizer;
	/* NULL, or a cheap candidate whose rate is known. It shows how far probes slow the target. */
	const struct point_candidate *replies;
	/* NULL, or called every few milliseconds to take the samples, which are otherwise dropped. */
	bool (*take_samples)(void *data, GError **err);
	void *data;
};

/*
 * Probes @candidates for about @length_ns in all, in as few batches as their rates so far allow:
 * so a first call gives rough rates, and a second gives true ones.
 */
bool survey_count(const struct survey_counting *how, GPtrArray *candidates, uint64_t length_ns,
		  GError **err);

#endif

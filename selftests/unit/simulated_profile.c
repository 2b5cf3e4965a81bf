// SPDX-License-Identifier: GPL-2.0
#include "simulated_profile.h"

#include <math.h>

struct profile *profile;
struct analysis *analysis;
GRand *generator;
double period_ns, noise, drift;

void reset(void)
{
	g_clear_pointer(&analysis, analysis_free);
	g_clear_pointer(&profile, profile_free);
	profile = profile_new();
	profile_point_number(profile, "served");
	period_ns = 1e6;
	noise = 0;
	drift = 0;
}

void begin(void)
{
	g_rand_set_seed(generator, 1);
	reset();
	profile_add_run(profile, NULL);
}

double gaussian(void)
{
	double radius = sqrt(-2 * log(1 - g_rand_double(generator)));

	return radius * cos(2 * G_PI * g_rand_double(generator));
}

uint32_t number_of(unsigned int line)
{
	struct target location = { .name = "a.c", .line = line };

	return profile_target_number(profile, &location);
}

void try(unsigned int line, double speedup, double gain)
{
	struct count visits = { 0, VISITS };
	struct experiment experiment = {
		.target = number_of(line),
		.speedup = lround(speedup * PROFILE_SPEEDUP_SCALE),
		.duration_ns = llround(VISITS * period_ns * (1 - gain + noise * gaussian())),
		.real_duration_ns = llround(VISITS * period_ns * (1 + speedup)),
		.selected_samples = SAMPLES,
	};

	profile_add_experiment(profile, &experiment, &visits, 1);
	profile_last_run(profile)->duration_ns += experiment.real_duration_ns;
	period_ns *= 1 + drift;
}

void try_pairs(unsigned int line, int pairs, double slope)
{
	for (int i = 0; i < pairs; i++) {
		double speedup = g_rand_int_range(generator, 1, 21) * 0.05;

		try(line, 0, 0);
		try(line, speedup, slope * speedup);
	}
}

const struct result *result_for(unsigned int line)
{
	if (!analysis)
		analysis = analysis_new(profile);
	for (size_t i = 0; i < analysis->results->len; i++) {
		if (analysis_result(analysis, i)->target->line == line)
			return analysis_result(analysis, i);
	}
	return NULL;
}

const struct curve_point *curve_at(unsigned int line, size_t index)
{
	return &g_array_index(result_for(line)->curve, struct curve_point, index);
}

void try_at_half(unsigned int line, int pairs, double gain)
{
	for (int i = 0; i < pairs; i++) {
		try(line, 0, 0);
		try(line, 0.5, gain);
	}
}

// SPDX-License-Identifier: GPL-2.0
#include "record/selection.h"

bool selection_begin(struct device *device, struct symbolizer *symbolizer,
		     const struct window *window, const GArray *spins, GError **err)
{
	const struct target *target = window->choice.target;
	struct coz_experiment experiment;
	struct selector selector;
	bool begun;

	selector_init(&selector);
	begun = !target || symbolizer_select(symbolizer, target, &selector, err);
	selector.spins = spins;
	experiment = window_experiment_at(window, clock_now());
	begun = begun && device_begin(device, &experiment, &selector, err);
	selector_clear(&selector);
	return begun;
}

struct arrivals selection_arrivals(const struct target *target, void *symbolizer)
{
	const struct binary *binary = symbolizer_target_binary(symbolizer, target);

	if (!binary)
		return (struct arrivals){ .is_gone = target->object };
	return (struct arrivals){ binary->path, binary->arrivals, binary->arrived_at,
				  !binary->objects };
}

// SPDX-License-Identifier: GPL-2.0
#include "record/selection.h"

/* A new array of struct coz_range. */
static GArray *ranges_of(struct symbolizer *symbolizer, const struct target *target)
{
	g_autoptr(GArray) code = symbolizer_ranges(symbolizer, target);
	GArray *ranges = g_array_sized_new(FALSE, FALSE, sizeof(struct coz_range), code->len);

	for (unsigned int i = 0; i < code->len; i++) {
		const struct code_range *piece = &g_array_index(code, struct code_range, i);
		struct coz_range range = {
			.start = COZ_PLACE(piece->object, piece->start),
			.end = COZ_PLACE(piece->object, piece->end),
		};

		g_array_append_val(ranges, range);
	}
	return ranges;
}

bool selection_begin(struct device *device, struct symbolizer *symbolizer,
		     const struct window *window, GError **err)
{
	const struct target *target = window->choice.target;
	g_autoptr(GArray) ranges = NULL;
	struct selector selector;
	bool begun;

	if (!target)
		return device_begin(device, &window->experiment, NULL, err);
	ranges = ranges_of(symbolizer, target);
	if (ranges->len > COZ_MAX_RANGES) {
		g_autofree char *name = target_spelling(target);

		return error_set(err, ERROR_FAILED,
				 "%s is in %u pieces, and the limit is %d\n"
				 "Leave its file out with: --source-scope PATTERN",
				 name, ranges->len, COZ_MAX_RANGES);
	}
	selector_init(&selector);
	g_array_append_vals(selector.ranges, ranges->data, ranges->len);
	begun = device_begin(device, &window->experiment, &selector, err);
	selector_clear(&selector);
	return begun;
}

struct arrivals selection_arrivals(const struct target *target)
{
	const struct binary *binary = target ? symbolizer_binary(target) : NULL;

	if (!binary)
		return (struct arrivals){ 0 };
	return (struct arrivals){ binary->path, binary->arrivals, binary->arrived_at };
}

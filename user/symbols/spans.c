// SPDX-License-Identifier: GPL-2.0
#include "symbols/spans.h"

#include <stdbool.h>

#include "symbols/sorted.h"

GArray *spans_new(void)
{
	return g_array_new(false, false, sizeof(struct span));
}

void spans_add(GArray *spans, struct span span)
{
	if (span.start < span.end)
		g_array_append_val(spans, span);
}

void spans_merge(GArray *spans)
{
	struct span *all = (struct span *)spans->data;
	unsigned int kept = 0;

	g_array_sort(spans, sorted_compare);
	for (unsigned int i = 0; i < spans->len; i++) {
		if (kept && all[i].start <= all[kept - 1].end)
			all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
		else
			all[kept++] = all[i];
	}
	g_array_set_size(spans, kept);
}

static const struct span *span_at(GArray *array, int i)
{
	return (const struct span *)(array->data + (size_t)i * g_array_get_element_size(array));
}

const void *spans_find(GArray *array, uint64_t offset, uint64_t *end)
{
	int i = sorted_find(array, offset);

	if (i + 1 < (int)array->len)
		*end = MIN(*end, span_at(array, i + 1)->start);
	if (i < 0 || offset >= span_at(array, i)->end)
		return NULL;
	*end = MIN(*end, span_at(array, i)->end);
	return span_at(array, i);
}

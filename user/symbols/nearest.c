// SPDX-License-Identifier: GPL-2.0
#include "symbols/nearest.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

#define MAX_COMPARED 128

size_t nearest_distance(const char *a, const char *b)
{
	size_t a_length = strnlen(a, MAX_COMPARED), b_length = strnlen(b, MAX_COMPARED);
	size_t costs[MAX_COMPARED + 1] = { 0 };

	for (size_t j = 0; j <= b_length; j++)
		costs[j] = j;
	for (size_t i = 0; i < a_length; i++) {
		char letter = g_ascii_tolower(a[i]);
		size_t diagonal = costs[0]++;

		for (size_t j = 0; j < b_length; j++) {
			size_t replace = diagonal + (letter != g_ascii_tolower(b[j]));
			size_t skip = MIN(costs[j], costs[j + 1]) + 1;

			diagonal = costs[j + 1];
			costs[j + 1] = MIN(replace, skip);
		}
	}
	return costs[b_length];
}

size_t nearest_rival(const struct nearest *nearest, const char *a, const char *b)
{
	size_t a_length = strnlen(a, MAX_COMPARED), b_length = strnlen(b, MAX_COMPARED);
	size_t least = MAX(a_length, b_length) - MIN(a_length, b_length);

	if (nearest->count == NEAREST_COUNT && least > nearest->best[NEAREST_COUNT - 1].distance)
		return SIZE_MAX;
	return nearest_distance(a, b);
}

void nearest_offer(struct nearest *nearest, const char *text, size_t distance)
{
	unsigned int place;

	for (place = 0; place < nearest->count; place++) {
		int order = strcmp(text, nearest->best[place].text);

		if (!order)
			return;
		if (distance < nearest->best[place].distance ||
		    (distance == nearest->best[place].distance && order < 0))
			break;
	}
	if (place == NEAREST_COUNT)
		return;
	if (nearest->count == NEAREST_COUNT)
		g_free(nearest->best[--nearest->count].text);
	for (unsigned int i = nearest->count++; i > place; i--)
		nearest->best[i] = nearest->best[i - 1];
	nearest->best[place].text = g_strdup(text);
	nearest->best[place].distance = distance;
}

char *nearest_finish(struct nearest *nearest)
{
	GString *list = g_string_new(NULL);

	for (unsigned int i = 0; i < nearest->count; i++) {
		g_string_append_printf(list, "\n  %s", nearest->best[i].text);
		g_free(nearest->best[i].text);
	}
	nearest->count = 0;
	return g_string_free(list, false);
}

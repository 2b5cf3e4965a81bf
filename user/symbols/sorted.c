// SPDX-License-Identifier: GPL-2.0
#include "symbols/sorted.h"

int sorted_find(GArray *array, uint64_t offset)
{
	size_t size = g_array_get_element_size(array);
	unsigned int low = 0, high = array->len;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;
		const void *element = array->data + middle * size;

		if (*(const uint64_t *)element <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return (int)low - 1;
}

int sorted_compare(const void *a, const void *b)
{
	return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

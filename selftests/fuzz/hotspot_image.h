/* SPDX-License-Identifier: GPL-2.0 */
/* Where seeds/hotspot.S has what libjvm exports. The address of its code comes before them. */
#ifndef FUZZ_HOTSPOT_IMAGE_H
#define FUZZ_HOTSPOT_IMAGE_H

#include <glib.h>
#include <stdint.h>

static const char *const exports[] = {
	"Structs", "StructEntryArrayStride", "StructEntryTypeNameOffset",
	"StructEntryFieldNameOffset", "StructEntryIsStaticOffset", "StructEntryOffsetOffset",
	"StructEntryAddressOffset", "Types", "TypeEntryArrayStride", "TypeEntryTypeNameOffset",
	"TypeEntrySizeOffset",
};

static inline uint64_t image_export(const char *name, void *unused G_GNUC_UNUSED)
{
	for (size_t i = 0; i < G_N_ELEMENTS(exports); i++) {
		if (g_str_equal(name + strlen("gHotSpotVM"), exports[i]))
			return (i + 1) * sizeof(uint64_t);
	}
	return 0;
}

#endif

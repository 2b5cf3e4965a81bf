// SPDX-License-Identifier: GPL-2.0
#include "objects/listing.h"

#include "profile/records.h"

/* Of the objects that come after the start. A sample names its own object in any case. */
#define MAX_LISTED_LATE 4096

struct listing {
	GArray *listed;		/* struct profile_object, with strings from the next */
	GStringChunk *texts;
	GHashTable *fingerprints;
	unsigned int nr_taken;
	bool has_started;
};

struct listing *listing_new(void)
{
	struct listing *listing = g_new0(struct listing, 1);

	listing->listed = g_array_new(FALSE, FALSE, sizeof(struct profile_object));
	listing->texts = g_string_chunk_new(PATH_MAX);
	listing->fingerprints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return listing;
}

void listing_free(struct listing *listing)
{
	g_hash_table_unref(listing->fingerprints);
	g_string_chunk_free(listing->texts);
	g_array_unref(listing->listed);
	g_free(listing);
}

void listing_add(struct listing *listing, const struct object *object)
{
	const char *build_id = object_build_id(object);
	struct profile_object listed = { 0 };

	if (listing->has_started && listing->listed->len - listing->nr_taken >= MAX_LISTED_LATE)
		return;
	if (!g_hash_table_add(listing->fingerprints,
			      g_strjoin(" ", build_id ?: "", object_path(object), NULL)))
		return;
	listed.path = g_string_chunk_insert(listing->texts, object_path(object));
	listed.build_id = build_id ? g_string_chunk_insert(listing->texts, build_id) : NULL;
	g_array_append_val(listing->listed, listed);
}

GArray *listing_take_new(struct listing *listing)
{
	GArray *objects = g_array_copy(listing->listed);

	g_array_remove_range(objects, 0, listing->nr_taken);
	listing->nr_taken = listing->listed->len;
	listing->has_started = true;
	return objects;
}

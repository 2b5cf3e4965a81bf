// SPDX-License-Identifier: GPL-2.0
#include "members/quotas.h"

#include "base/clock.h"
#include "kernel/cgroups.h"

/* In each round, a named quota or another throttled thread is looked up once. */
#define ROUND_NS	(2 * NS_PER_SECOND)
#define MAX_LOOKUPS	128

struct quotas {
	struct device *device;
	char *mount;
	uint64_t round_began;
	uint64_t seen_numbers;
	GHashTable *seen_threads;
	GArray *pending;	/* pid_t */
};

struct quotas *quotas_new(struct device *device)
{
	struct quotas *quotas = g_new0(struct quotas, 1);

	quotas->device = device;
	quotas->seen_threads = g_hash_table_new(NULL, NULL);
	quotas->pending = g_array_new(FALSE, FALSE, sizeof(pid_t));
	return quotas;
}

void quotas_free(struct quotas *quotas)
{
	g_array_unref(quotas->pending);
	g_hash_table_unref(quotas->seen_threads);
	g_free(quotas->mount);
	g_free(quotas);
}

void quotas_note_sample(struct quotas *quotas, const struct coz_sample *sample)
{
	uint64_t bit = 1ULL << sample->quota % COZ_MAX_QUOTAS;
	pid_t tid = sample->tid;

	if (sample->link.wait != COZ_WAIT_THROTTLED || (quotas->seen_numbers & bit) ||
	    g_hash_table_size(quotas->seen_threads) >= MAX_LOOKUPS ||
	    !g_hash_table_add(quotas->seen_threads, GINT_TO_POINTER(tid)))
		return;
	if (sample->quota != COZ_QUOTA_UNNAMED)
		quotas->seen_numbers |= bit;
	g_array_append_val(quotas->pending, tid);
}

static bool name_quota_of(struct quotas *quotas, pid_t tid, GError **err)
{
	g_autofree char *path = cgroups_path_of(tid);
	struct coz_cgroup_quota quota;

	quotas->mount = quotas->mount ?: cgroups_mount();
	return !path || !quotas->mount || !cgroups_find_quota(quotas->mount, path, &quota) ||
	       device_name_quota(quotas->device, &quota, err);
}

bool quotas_name(struct quotas *quotas, uint64_t now, GError **err)
{
	for (unsigned int i = 0; i < quotas->pending->len; i++)
		if (!name_quota_of(quotas, g_array_index(quotas->pending, pid_t, i), err))
			return false;
	g_array_set_size(quotas->pending, 0);
	if (now < quotas->round_began + ROUND_NS)
		return true;
	quotas->round_began = now;
	quotas->seen_numbers = 0;
	g_hash_table_remove_all(quotas->seen_threads);
	return true;
}

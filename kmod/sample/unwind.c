// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "sample/object.h"
#include "sample/unwind.h"

static int copy_rows(struct coz_unwind_table *table, const struct coz_unwind_row __user *rows)
{
	if (copy_from_user(table->rows, rows, table->nr_rows * sizeof(*rows)))
		return -EFAULT;
	for (u32 i = 0; i < table->nr_rows; i++) {
		const struct coz_unwind_row *row = &table->rows[i];

		if (row->rule > COZ_FRAME_GOROUTINE || row->reg >= COZ_UNWIND_REGISTERS ||
		    row->return_rule > COZ_RETURN_NEAR_REG ||
		    row->return_reg >= COZ_UNWIND_REGISTERS ||
		    (i && row->offset <= row[-1].offset))
			return -EINVAL;
	}
	return 0;
}

static void free_table(struct coz_objects *objects, struct coz_unwind_table *table)
{
	if (!table)
		return;
	objects->nr_unwind_rows -= table->nr_rows;
	kvfree_rcu(table, rcu);
}

int coz_unwind_set(struct coz_objects *objects, const struct coz_unwind *request)
{
	struct coz_unwind_table **slot = coz_objects_unwind_slot(objects, request->object);
	const struct coz_file *object = coz_objects_find(objects, request->object);
	bool of_space = object && coz_file_is_space(object);
	struct coz_unwind_table *table, *old;
	int err;

	if (request->flags || request->reserved || request->nr_rows > COZ_MAX_OBJECT_ROWS)
		return -EINVAL;
	if (!slot)
		return -ENOENT;
	old = *slot;
	if (old && !of_space)
		return -EEXIST;
	if (request->nr_rows > COZ_MAX_SESSION_ROWS - objects->nr_unwind_rows + (old ? old->nr_rows : 0))
		return -ENOSPC;

	table = kvmalloc(struct_size(table, rows, request->nr_rows), GFP_KERNEL | __GFP_NOWARN);
	if (!table)
		return -ENOMEM;
	table->nr_rows = request->nr_rows;
	table->of_space = of_space;
	err = copy_rows(table, u64_to_user_ptr(request->rows));
	if (err) {
		kvfree(table);
		return err;
	}
	objects->nr_unwind_rows += table->nr_rows;
	/* Pairs with the acquire in coz_unwind_table_of(): no row is used before its check. */
	smp_store_release(slot, table);
	free_table(objects, old);
	return 0;
}

void coz_unwind_drop(struct coz_objects *objects, struct coz_unwind_table **slot)
{
	free_table(objects, xchg(slot, NULL));
}

const struct coz_unwind_table *coz_unwind_table_of(const struct coz_objects *objects, u32 id)
{
	struct coz_unwind_table **slot = coz_objects_unwind_slot(objects, id);

	/* Pairs with the release in coz_unwind_set(). */
	return slot ? smp_load_acquire(slot) : NULL;
}

const struct coz_unwind_row *coz_unwind_search(const struct coz_unwind_table *table, u64 offset,
					       u32 *hint)
{
	u32 low = 0, high = table->nr_rows;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (table->rows[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	*hint = low - 1;
	return &table->rows[low - 1];
}

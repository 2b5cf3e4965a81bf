/* SPDX-License-Identifier: GPL-2.0 */
/* Gives targets numbers from 0, and keeps a copy of each. */
#ifndef MODEL_TARGET_TABLE_H
#define MODEL_TARGET_TABLE_H

#include <stdint.h>

#include "model/target.h"

#define NO_TARGET UINT32_MAX

struct target_table;

struct target_table *target_table_new(void);
void target_table_free(struct target_table *table);

uint32_t target_table_add(struct target_table *table, const struct target *target);

/* NO_TARGET if it has not been added. */
uint32_t target_table_find(const struct target_table *table, const struct target *target);

uint32_t target_table_size(const struct target_table *table);
const struct target *target_table_at(const struct target_table *table, uint32_t number);

#endif

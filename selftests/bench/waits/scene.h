/* SPDX-License-Identifier: GPL-2.0 */
/* A row's running program, with its devices, peer, quota and CPUs. Every failure exits. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "../accuracy/subject.h"
#include "rows.h"

#define SCENE_PROGRAM "waits-target"

struct scene {
	const struct row *row;
	struct subject subject;
	GPid peer;	/* or 0 */
	GPid rivals[MAX_RIVALS];
};

/* Only a guest has the devices. */
bool scene_is_possible(const struct row *row);

void scene_start(struct scene *scene, const struct row *row);
void scene_stop(struct scene *scene);

/* Really makes the row's change, or undoes it. */
void scene_change(struct scene *scene, bool faster);

/* Scenes share their devices, so this comes after the last. */
void scene_remove_devices(void);

#endif

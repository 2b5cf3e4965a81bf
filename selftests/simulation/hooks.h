/* SPDX-License-Identifier: GPL-2.0 */
/* Calls the rules of clocks and paths, as the module's hooks do. */
#ifndef SIMULATION_HOOKS_H
#define SIMULATION_HOOKS_H

#include "simulation/state.h"

struct coz_clock *hooks_updated_clock(struct machine *machine, struct thread *thread);
int64_t hooks_to_waste(const struct machine *machine, struct thread *thread);

void hooks_take_cpu(struct machine *machine, struct thread *thread);
void hooks_leave_cpu(struct machine *machine, struct thread *thread, bool blocks);
void hooks_end_sleep(struct machine *machine, struct thread *thread);
void hooks_wake(struct machine *machine, struct thread *waker, struct thread *wakee);
void hooks_visit(struct machine *machine, struct thread *thread);
void hooks_sample(struct machine *machine, struct thread *thread, uint32_t weight_ns);

#endif

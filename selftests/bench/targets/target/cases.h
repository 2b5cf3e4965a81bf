/* SPDX-License-Identifier: GPL-2.0 */
/* Programs in which a caller, a subsystem or the kernel can really be given less to do. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "../../workload/work.h"

/* Not inlined, cloned or merged with a function that has the same code. */
#define DISTINCT __attribute__((noipa))

/* After a function's last call, which would otherwise be a jump that leaves no frame. */
#define KEEP_FRAME() ({ asm volatile(""); })

/* The turns of BURN() that take @us, and the same less the control block's speedup. */
int64_t cold_turns(double us);
int64_t hot_turns(double us);

/* Each step is the work of one visit. Its set-up, if it has one, is called once before. */

/* callers.c */
void set_up_sort(void);
void step_sort(void);
void step_outer(void);
void step_recursion(void);
void step_too_deep(void);
void step_shared_callee(void);
extern const char sort_line[], outer_line[], outer_self_line[], recursion_line[], too_deep_line[];

/* subsystems.c */
void step_folder(void);
void step_library(void);
void step_library_function(void);
void set_up_backend(void);
void step_backend(void);

/* kernel.c */
void set_up_kernel(void);
void step_kernel(void);
void step_syscall(void);
void step_kernel_function(void);
extern const char read_line[];

/* ../sqlite/driver.c, which is a program of its own */
extern const char prepare_line[];

#endif

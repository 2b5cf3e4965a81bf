# SPDX-License-Identifier: GPL-2.0
# The kernel options that the build insists on, and that `cozctl doctor` checks.

COZ_NEEDS := CONFIG_PERF_EVENTS CONFIG_HIGH_RES_TIMERS CONFIG_TRACEPOINTS CONFIG_KPROBES \
	CONFIG_UPROBES CONFIG_INET CONFIG_SMP
# The hooks allocate with interrupts off.
COZ_REFUSES := CONFIG_PREEMPT_RT

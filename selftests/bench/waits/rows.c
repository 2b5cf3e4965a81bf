// SPDX-License-Identifier: GPL-2.0
#include "rows.h"

#include <string.h>

#define ALONE		.threads = 1, .work_us = 3000
#define LOCKED		.shape = SHAPE_LOCK, .threads = 4, .work_us = 1000, .held_us = 500
#define POOLED		.shape = SHAPE_POOL, .threads = 8, .work_us = 300, .held_us = 200
#define OFF_PATH	.shape = SHAPE_BACKGROUND, .threads = 1, .work_us = 3000
#define BRIEF		.threads = 1, .work_us = 400, .operation_us = 600
#define SHORT_LOCKED	.shape = SHAPE_LOCK, .threads = 4, .work_us = 100, .operation_us = 280

const struct row rows[] = {
	{ "sleep-alone", "a sleep of 4 ms", GROUP_WAITS, OP_SLEEP, ALONE,
	  .operation_us = 4000 },
	{ "sleep-lock", "the same under a mutex", GROUP_WAITS, OP_SLEEP, LOCKED,
	  .operation_us = 4000 },
	{ "sleep-pool", "in a pool of two slots", GROUP_WAITS, OP_SLEEP, POOLED,
	  .operation_us = 4000 },
	{ "sleep-off-path", "in the background", GROUP_WAITS, OP_SLEEP, OFF_PATH,
	  .operation_us = 4000 },
	{ "fsync-alone", "two writes, each with its fsync", GROUP_WAITS, OP_FSYNC, ALONE },
	{ "fsync-lock", "the same under a mutex", GROUP_WAITS, OP_FSYNC, LOCKED },
	{ "fsync-pool", "in a pool of two slots", GROUP_WAITS, OP_FSYNC, POOLED },
	{ "fsync-off-path", "in the background", GROUP_WAITS, OP_FSYNC, OFF_PATH },
	{ "read-alone", "two direct reads", GROUP_WAITS, OP_READ, ALONE },
	{ "read-lock", "the same under a mutex", GROUP_WAITS, OP_READ, LOCKED },
	{ "read-pool", "in a pool of two slots", GROUP_WAITS, OP_READ, POOLED },
	{ "read-off-path", "in the background", GROUP_WAITS, OP_READ, OFF_PATH },
	{ "fault-alone", "two major faults", GROUP_WAITS, OP_FAULT, ALONE },
	{ "fault-lock", "the same under a mutex", GROUP_WAITS, OP_FAULT, LOCKED },
	{ "fault-pool", "in a pool of two slots", GROUP_WAITS, OP_FAULT, POOLED },
	{ "fault-off-path", "in the background", GROUP_WAITS, OP_FAULT, OFF_PATH },
	{ "remote-alone", "two calls over TCP", GROUP_WAITS, OP_REMOTE, ALONE },
	{ "remote-lock", "the same under a mutex", GROUP_WAITS, OP_REMOTE, LOCKED },
	{ "remote-pool", "in a pool of two slots", GROUP_WAITS, OP_REMOTE, POOLED },
	{ "remote-off-path", "in the background", GROUP_WAITS, OP_REMOTE, OFF_PATH },

	{ "sleep-14ms", "four threads that each sleep 14 ms", GROUP_LENGTHS, OP_SLEEP,
	  .threads = 4, .work_us = 2000, .operation_us = 14000 },
	{ "sleep-280us", "two sleeps of 0.28 ms under a mutex", GROUP_LENGTHS, OP_TWO_SLEEPS,
	  SHORT_LOCKED },
	{ "sleep-280us-slack", "one, whose timer slack and CPU time are not halved",
	  GROUP_LENGTHS, OP_SLACK_SLEEP, SHORT_LOCKED },

	{ "long", "a sleep of 0.5 s every 200 requests", GROUP_EDGES, OP_SLEEP, ALONE,
	  .operation_us = 500000, .every = 200 },
	{ "signalled", "a sleep that is resumed after another thread's signals", GROUP_EDGES,
	  OP_SIGNALLED_SLEEP, ALONE, .operation_us = 8000 },
	{ "alarmed", "the same with an interval timer's", GROUP_EDGES, OP_ALARMED_SLEEP, ALONE,
	  .operation_us = 8000 },
	{ "poll-timeout", "a poll that times out", GROUP_EDGES, OP_POLL, ALONE,
	  .operation_us = 4000 },
	{ "condition-timeout", "a condition wait that times out", GROUP_EDGES, OP_CONDITION, ALONE,
	  .operation_us = 4000 },
	{ "idle-server", "a server's wait for a client that thinks", GROUP_EDGES, OP_SERVE, ALONE },

	{ "quota-one", "60% of one thread's work, on 30% of a CPU", GROUP_QUOTAS, OP_COMPUTE,
	  BRIEF, .quota = QUOTA_OWN },
	{ "quota-threads", "80% of the work of eight", GROUP_QUOTAS, OP_COMPUTE,
	  .threads = 8, .work_us = 200, .operation_us = 800, .quota = QUOTA_OWN },
	{ "quota-spinning", "the serial part of two threads at a barrier that spins", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_SPINNING, .threads = 2, .work_us = 240, .operation_us = 160,
	  .quota = QUOTA_OWN },
	{ "quota-barrier", "the same at one that sleeps", GROUP_QUOTAS, OP_COMPUTE, SHAPE_BARRIER,
	  .threads = 2, .work_us = 240, .operation_us = 160, .quota = QUOTA_OWN },
	{ "quota-lock", "work under a mutex that two threads hand over every 0.4 ms", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_LOCK, .threads = 2, .work_us = 100, .operation_us = 400,
	  .quota = QUOTA_OWN },
	{ "quota-off-path", "work that no request waits for, and 30% of the quota", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_DEFERRED, .threads = 1, .work_us = 1400, .operation_us = 600,
	  .quota = QUOTA_OWN },
	{ "quota-parent", "60% of the work of two, with the quota on a parent cgroup", GROUP_QUOTAS,
	  OP_COMPUTE, .threads = 2, .work_us = 400, .operation_us = 600, .quota = QUOTA_PARENT },
	{ "quota-siblings", "as quota-off-path, in two cgroups under one quota", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_DEFERRED, .threads = 1, .work_us = 1400, .operation_us = 600,
	  .quota = QUOTA_PARENT | QUOTA_FREE_SIBLING },
	{ "quota-each", "as quota-one, beside a busy thread with a quota of its own", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_NEIGHBOUR, BRIEF, .quota = QUOTA_OWN | QUOTA_SIBLING },
	{ "quota-each-threads", "the same with four threads", GROUP_QUOTAS, OP_COMPUTE,
	  SHAPE_NEIGHBOUR, .threads = 4, .work_us = 400, .operation_us = 600,
	  .quota = QUOTA_OWN | QUOTA_SIBLING },
	{ "quota-neighbour", "one thread, where only the busy one has a quota", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_NEIGHBOUR, BRIEF, .quota = QUOTA_SIBLING },
	{ "quota-bystander", "that thread's own work, where each has a quota", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_BACKGROUND, BRIEF, .quota = QUOTA_OWN | QUOTA_SIBLING },
	{ "quota-outside", "the same, where it has none", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_BACKGROUND, BRIEF, .quota = QUOTA_OWN | QUOTA_FREE_SIBLING },
	{ "quota-server", "a throttled server's work, for a client with no quota", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_SERVED, .threads = 1, .work_us = 200, .operation_us = 1000,
	  .quota = QUOTA_SIBLING },
	{ "quota-client", "a free server's work, for a throttled client", GROUP_QUOTAS,
	  OP_COMPUTE, SHAPE_SERVED, .threads = 1, .work_us = 1000, .operation_us = 1000,
	  .quota = QUOTA_OWN | QUOTA_FREE_SIBLING },

	{ "disk", "a faster disk, for a request that reads, calls and sleeps", GROUP_WHAT_IF,
	  OP_MIXED, ALONE, .operation_us = 6000, .change = CHANGE_DISK },
	{ "disk-fsync", "a faster disk, for fsync under a mutex", GROUP_WHAT_IF, OP_FSYNC, LOCKED,
	  .change = CHANGE_DISK },
	{ "network", "a nearer peer, for the request that does all three", GROUP_WHAT_IF, OP_MIXED,
	  ALONE, .operation_us = 6000, .change = CHANGE_NETWORK },
	{ "timer", "a shorter sleep, for the same", GROUP_WHAT_IF, OP_MIXED, ALONE,
	  .operation_us = 6000, .change = CHANGE_TIMER },
	{ "cpu-independent", "a second CPU, for four independent threads", GROUP_WHAT_IF, OP_NONE,
	  .threads = 4, .work_us = 2000, .change = CHANGE_CPUS },
	{ "cpu-barrier", "the same for two at a barrier, with a serial part", GROUP_WHAT_IF,
	  OP_COMPUTE, SHAPE_BARRIER, .threads = 2, .work_us = 6000, .operation_us = 4000,
	  .change = CHANGE_CPUS },
	{ "cpu-serial", "the same for four that work only under a mutex", GROUP_WHAT_IF, OP_NONE,
	  SHAPE_LOCK, .threads = 4, .held_us = 3000, .change = CHANGE_CPUS },
	{ "cpu-serial-fine", "the same, holding it for 0.5 ms", GROUP_WHAT_IF, OP_NONE,
	  SHAPE_LOCK, .threads = 4, .held_us = 500, .change = CHANGE_CPUS },
	{ "cpu-lock", "the same, with a third of the work outside the mutex", GROUP_WHAT_IF, OP_NONE,
	  SHAPE_LOCK, .threads = 4, .work_us = 1000, .held_us = 2000, .change = CHANGE_CPUS },
	{ "cpu-sleepers", "the same for six that sleep for three quarters of each request",
	  GROUP_WHAT_IF, OP_SLEEP, .threads = 6, .work_us = 2000, .operation_us = 6000,
	  .change = CHANGE_CPUS },
	{ "cpu-rivals", "the same for one thread beside three busy outsiders", GROUP_WHAT_IF, OP_NONE,
	  ALONE, .change = CHANGE_CPUS, .rivals = 3 },
	{ "cpu-rivals-lock", "the same for two threads with a mutex, beside two", GROUP_WHAT_IF,
	  OP_NONE, SHAPE_LOCK, .threads = 2, .work_us = 2500, .held_us = 500,
	  .change = CHANGE_CPUS, .rivals = 2 },
	{ "cpu-rivals-napper", "three threads and one that sleeps 0.1 s, beside one", GROUP_WHAT_IF,
	  OP_SLEEP, SHAPE_BACKGROUND, .threads = 3, .work_us = 3000, .operation_us = 100000,
	  .change = CHANGE_CPUS, .rivals = 1 },
	{ "cpu-rivals-sleeper", "one thread that sleeps for half of each request, beside three",
	  GROUP_WHAT_IF, OP_SLEEP, .threads = 1, .work_us = 10000, .operation_us = 10000,
	  .change = CHANGE_CPUS, .rivals = 3 },
	{ "cpu-rivals-ticker", "one thread and one that sleeps 1 ms, beside three", GROUP_WHAT_IF,
	  OP_SLEEP, OFF_PATH, .operation_us = 1000, .change = CHANGE_CPUS, .rivals = 3 },
	{}
};

const struct row *row_find(const char *name)
{
	for (const struct row *row = rows; row->name; row++)
		if (!strcmp(row->name, name))
			return row;
	return NULL;
}

bool row_uses_disk(const struct row *row)
{
	return row->operation == OP_FSYNC || row->operation == OP_READ ||
	       row->operation == OP_FAULT || row->operation == OP_MIXED;
}

bool row_uses_network(const struct row *row)
{
	return row->operation == OP_REMOTE || row->operation == OP_SERVE ||
	       row->operation == OP_MIXED;
}

/* SPDX-License-Identifier: GPL-2.0 */
/* A session on /dev/coz: the ioctls of coz_abi.h, with their errors put into words. */
#ifndef KERNEL_DEVICE_H
#define KERNEL_DEVICE_H

#include <coz_abi.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "model/selector.h"

struct device;

struct device *device_open(GError **err);

/* Ends the session: every member runs free. Takes NULL. */
void device_close(struct device *device);

/* For poll(). */
int device_fd(const struct device *device);
const struct coz_info *device_info(const struct device *device);

bool device_add_target(struct device *device, pid_t pid, GError **err);

/* @cgroup is a descriptor or COZ_WHOLE_MACHINE, and @filters an array of struct coz_filter. */
bool device_set_domain(struct device *device, int cgroup, const GArray *filters, GError **err);

/* A new array of pid_t, the oldest member first, or NULL. */
GArray *device_processes(struct device *device, GError **err);

bool device_ready(struct device *device, bool deferred, GError **err);
bool device_set_outcome(struct device *device, const struct coz_outcome *outcome, GError **err);

bool device_add_object(struct device *device, int fd, uint32_t *id, GError **err);

/* A new descriptor, or -1. */
int device_open_object(struct device *device, uint32_t id, GError **err);

/* Fills @idle, an array of struct coz_idle_object. */
bool device_idle_objects(struct device *device, GArray *idle, GError **err);

/* False if the object has been mapped or probed meanwhile. */
bool device_release_object(struct device *device, uint32_t id, uint32_t flags);

/* Has the session's events sent to that generic netlink @port. */
bool device_listen(struct device *device, uint32_t port, GError **err);

/*
 * Adding a probe twice is harmless. points/prober.h deals with ERROR_UNPROBEABLE and ERROR_STALE.
 */
bool device_add_probe(struct device *device, const struct coz_probe *probe, GError **err);
bool device_clear_point(struct device *device, uint32_t point, GError **err);
bool device_share_counters(struct device *device, const void *page, GError **err);
bool device_latency(struct device *device, uint32_t point, struct coz_latency *latency,
		    GError **err);

/* Which of a latency point's ends may be a window's edges, until device_latency() is next called. */
bool device_set_edge_rule(struct device *device, uint32_t point, struct coz_edge_rule rule,
			  GError **err);

/* @rows is an array of struct coz_unwind_row. */
/* The number of the space of @pid, or 0 if it can have none. @aliases: struct coz_alias. */
uint32_t device_add_space(struct device *device, pid_t pid, const GArray *aliases);

bool device_set_unwind(struct device *device, uint32_t id, const GArray *rows, GError **err);

/* @selector, or nothing if that is NULL, takes the place of the experiment's own. */
bool device_begin(struct device *device, const struct coz_experiment *experiment,
		  const struct selector *selector, GError **err);

/* Past the limit, the rest share COZ_QUOTA_UNNAMED. */
bool device_name_quota(struct device *device, const struct coz_cgroup_quota *quota, GError **err);

/* Extending an experiment that is already over is harmless. */
bool device_extend(struct device *device, uint64_t deadline_ns, GError **err);

/* @spins is an array of struct coz_range. */
bool device_amend(struct device *device, const GArray *spins, bool in_lockstep, GError **err);
bool device_end(struct device *device, struct coz_result *result, GError **err);
bool device_status(struct device *device, struct coz_status *status, GError **err);

bool device_rest(struct device *device, const struct coz_rest *rest, GError **err);
bool device_costs(struct device *device, struct coz_costs *costs, GError **err);

/* The name of the kernel's symbol that holds @place, as a new string, or NULL. */
char *device_kernel_symbol(struct device *device, uint64_t place);

/* Fails once `cozctl stop` has named this session. For a caller that doesn't poll. */
bool device_check_not_stopped(const struct device *device, GError **err);

/*
 * Hands every new sample, with all its frames, to @consume. That may take any time: the rings are
 * emptied meanwhile.
 */
bool device_drain(struct device *device,
		  void (*consume)(const struct coz_sample *sample, void *data), void *data,
		  GError **err);
bool device_discard_samples(struct device *device, GError **err);

/* Asks for the events of a timeline, which are then drained like samples. */
bool device_trace(struct device *device, GError **err);
void device_drain_events(struct device *device,
			 void (*consume)(const struct coz_event *event, void *data), void *data);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A client, a proxy and a backend on one CPU, and a bystander on another, all in one cgroup. The
 * backend has its own pid and mount namespaces, outside which its binary doesn't exist.
 */
#ifndef BENCH_SERVICE_H
#define BENCH_SERVICE_H

#include "../accuracy/subject.h"

#define SERVICE_CGROUP		"/sys/fs/cgroup/coz-bench-service"
#define SERVICE_PROGRESS	"service-client:progress"

/* Runs it until this process ends. @subject counts the client's visits, and speeds the backend. */
void service_start(struct subject *subject);

#endif

// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/fdtable.h>
#include <linux/interrupt.h>
#include <net/af_unix.h>
#include <net/sock.h>
#include <net/tcp_states.h>
#include <asm/unistd.h>

#include "arch/arch.h"
#include "clock/waker.h"
#include "sample/sampler.h"

DEFINE_PER_CPU(struct coz_wake_cause, coz_wake_causes);

void coz_on_softirq(void *unused, unsigned int vector)
{
	struct coz_wake_cause *cause = this_cpu_ptr(&coz_wake_causes);

	cause->socket = NULL;
	cause->role = COZ_ROLE_UNKNOWN;
	cause->vector = vector;
	if (vector != NET_RX_SOFTIRQ) {
		cause->waker = COZ_WAKER_DEVICE;
		return;
	}
	cause->waker = cause->sender == current ? COZ_WAKER_MEMBER : COZ_WAKER_OUTSIDE;
	cause->sender = NULL;
}

/* In the few instructions before a softirq's handler, this still tells of the one before. */
bool coz_in_foreign_softirq(u8 *vector)
{
	const struct coz_wake_cause *cause = this_cpu_ptr(&coz_wake_causes);

	if (!in_serving_softirq() ||
	    (cause->vector == NET_RX_SOFTIRQ && cause->waker == COZ_WAKER_MEMBER))
		return false;
	*vector = cause->vector;
	return true;
}

static bool is_receiving(void)
{
	return in_serving_softirq() || coz_in_napi_thread();
}

/* Names the connection that the wakes which follow in this softirq, or thread, come from. */
static void note_socket(const struct sock *socket, enum coz_role role)
{
	this_cpu_write(coz_wake_causes.socket, socket);
	this_cpu_write(coz_wake_causes.role, role);
}

/* A socket that was accepted has its listener's backlog. */
void coz_on_receive(void *unused, COZ_RECEIVE_ARGS)
{
	if (is_receiving())
		note_socket(socket, READ_ONCE(socket->sk_max_ack_backlog) ? COZ_ROLE_SERVER :
									    COZ_ROLE_CLIENT);
}

void coz_on_socket_state(void *unused, const struct sock *socket, const int before, const int after)
{
	if (is_receiving() && (before == TCP_SYN_SENT || before == TCP_SYN_RECV))
		note_socket(NULL, before == TCP_SYN_SENT ? COZ_ROLE_CLIENT : COZ_ROLE_SERVER);
}

void coz_on_data_ready(void *unused, const struct sock *socket)
{
	if (socket->sk_protocol == IPPROTO_UDP && is_receiving())
		note_socket(NULL, socket->sk_userlocks & SOCK_BINDPORT_LOCK ? COZ_ROLE_SERVER :
									      COZ_ROLE_CLIENT);
}

static bool sends(int syscall)
{
	switch (syscall) {
	case __NR_connect: case __NR_sendfile: case __NR_sendmmsg: case __NR_sendmsg:
	case __NR_sendto: case __NR_write: case __NR_writev:
		return true;
	default:
		return false;
	}
}

static bool receives(int syscall)
{
	switch (syscall) {
	case __NR_read: case __NR_readv: case __NR_recvfrom: case __NR_recvmmsg: case __NR_recvmsg:
		return true;
	default:
		return false;
	}
}

/* A socket that was accepted has its listener's address. Neither of a pair has one. */
static enum coz_role role_of_local_peer(const struct sock *socket)
{
	const struct unix_sock *local = (const struct unix_sock *)socket, *peer;

	/* Only a connection holds on to its peer for as long as it is open. */
	if (socket->sk_family != AF_UNIX || socket->sk_type == SOCK_DGRAM)
		return COZ_ROLE_UNKNOWN;
	peer = (const struct unix_sock *)READ_ONCE(local->peer);
	if (peer && READ_ONCE(peer->addr))
		return COZ_ROLE_SERVER;
	return peer && READ_ONCE(local->addr) ? COZ_ROLE_CLIENT : COZ_ROLE_UNKNOWN;
}

/*
 * The far side of the Unix socket that the current thread's call is on. No tracepoint would do,
 * since to read a request also wakes the client, which waits on for the reply.
 */
static enum coz_role role_of_wakee(void)
{
	struct files_struct *files = current->files;
	int syscall = coz_syscall_of(current);
	enum coz_role role = COZ_ROLE_UNKNOWN;
	struct socket *socket;
	struct file *file;

	/* The lock keeps the file open. It can't be waited for under the scheduler's. */
	if (!files || !(sends(syscall) || receives(syscall)) || !spin_trylock(&files->file_lock))
		return role;
	file = files_lookup_fd_locked(files, coz_first_argument_of(current));
	socket = file ? sock_from_file(file) : NULL;
	if (socket && socket->sk)
		role = role_of_local_peer(socket->sk);
	spin_unlock(&files->file_lock);
	return role;
}

/* These also sleep uninterruptibly, for a grace period or a driver. Most others do so for a file. */
static bool uses_no_file(int syscall)
{
	switch (syscall) {
	case __NR_bind: case __NR_bpf: case __NR_ioctl: case __NR_membarrier: case __NR_mount:
	case __NR_perf_event_open: case __NR_sched_setaffinity: case __NR_setns:
	case __NR_setsockopt: case __NR_umount2: case __NR_unshare:
		return true;
	default:
		return false;
	}
}

static enum coz_wait wait_for_outsider(struct coz_path_wake *wake, int syscall, bool in_request)
{
	struct coz_wake_cause *cause = this_cpu_ptr(&coz_wake_causes);
	enum coz_role role = cause->role;

	wake->peer = (uintptr_t)cause->socket;
	wake->is_connection = cause->socket;
	if (in_task() && !coz_in_napi_thread()) {
		wake->peer = (uintptr_t)current;
		wake->is_connection = false;
		wake->is_early = receives(coz_syscall_of(current));
		role = role_of_wakee();
	}
	if (role == COZ_ROLE_CLIENT || sends(syscall) || (role == COZ_ROLE_UNKNOWN && in_request))
		return COZ_WAIT_NETWORK;
	wake->is_request = syscall != __NR_nanosleep && syscall != __NR_clock_nanosleep &&
			   syscall != __NR_restart_syscall;
	return COZ_WAIT_IDLE;
}

static enum coz_wait wait_for_device(const struct task_struct *task, struct coz_path_wake *wake,
				     int syscall)
{
	const struct hrtimer *timer = in_hardirq() ? coz_sampler_running_timer() : NULL;
	int vector = in_serving_softirq() && !in_hardirq() ?
		     __this_cpu_read(coz_wake_causes.vector) : -1;

	if (vector == BLOCK_SOFTIRQ || syscall == __NR_io_getevents ||
	    syscall == __NR_io_pgetevents)
		return COZ_WAIT_DISK;
	/* Only a timer on the sleeper's own stack is sure not to have been freed by its function. */
	if (timer && (unsigned long)timer - (unsigned long)task->stack < THREAD_SIZE) {
		ktime_t fired = min_t(ktime_t, wake->time + timer->base->offset,
				      hrtimer_get_expires(timer));

		wake->slack_ns = clamp_t(s64, fired - hrtimer_get_softexpires(timer), 0, U32_MAX);
	}
	return timer || vector == TIMER_SOFTIRQ || vector == HRTIMER_SOFTIRQ ? COZ_WAIT_TIMER :
									       COZ_WAIT_OTHER;
}

static enum coz_wait wait_of(struct task_struct *task, struct coz_path *path, enum coz_waker waker,
			     bool in_request)
{
	const struct coz_wait_site *site = &path->sites[READ_ONCE(path->site)];
	unsigned int state = READ_ONCE(task->__state);
	int syscall = coz_syscall_of(task);
	enum coz_wait wait;

	/* io_uring takes any wait to be for I/O, even a server's for its next request. */
	if (task->in_iowait && !(syscall == __NR_io_uring_enter && (state & TASK_INTERRUPTIBLE) &&
				 (waker == COZ_WAKER_OUTSIDE || READ_ONCE(site->serves))))
		return COZ_WAIT_DISK;
	if (state & TASK_UNINTERRUPTIBLE)
		return waker == COZ_WAKER_OUTSIDE || uses_no_file(syscall) ? COZ_WAIT_OTHER :
									     COZ_WAIT_DISK;
	/* It was stopped or frozen. */
	if (!(state & TASK_INTERRUPTIBLE) || cgroup_task_frozen(task))
		return COZ_WAIT_IDLE;
	if (coz_wake_interrupts(task, path))
		return READ_ONCE(site->wait);
	if (task_sigpending(task) && (waker == COZ_WAKER_OUTSIDE || READ_ONCE(site->wait)))
		return COZ_WAIT_IDLE;
	if (waker == COZ_WAKER_OUTSIDE)
		return wait_for_outsider(&path->wake, syscall, in_request);
	wait = wait_for_device(task, &path->wake, syscall);
	return wait == COZ_WAIT_TIMER && READ_ONCE(site->serves) ? COZ_WAIT_IDLE : wait;
}

void coz_wake_describe(struct task_struct *task, struct coz_path *path, enum coz_waker waker,
		       u64 now, bool in_request)
{
	struct coz_path_wake *wake = &path->wake;

	wake->time = now;
	wake->peer = 0;
	wake->slack_ns = 0;
	wake->is_connection = false;
	wake->is_request = false;
	wake->is_early = false;
	wake->wait = wait_of(task, path, waker, in_request);
}

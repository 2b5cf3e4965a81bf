// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "clock/experiment.h"
#include "clock/trace.h"
#include "members/domain.h"
#include "members/member.h"
#include "members/target.h"
#include "points/point.h"
#include "points/probe.h"
#include "sample/kernel_stack.h"
#include "sample/release.h"
#include "sample/sampler.h"
#include "sample/space.h"
#include "sample/unwind.h"
#include "session/control.h"
#include "session/cost.h"
#include "session/open.h"
#include "session/rest.h"
#include "session/session.h"
#include "session/state.h"
#include "session/status.h"
#include "uapi/device.h"
#include "uapi/events.h"

union argument {
	struct coz_info info;
	struct coz_status status;
	struct coz_target target;
	struct coz_object object;
	struct coz_probe probe;
	struct coz_experiment experiment;
	struct coz_amendment amendment;
	struct coz_result result;
	struct coz_unwind unwind;
	struct coz_space space;
	struct coz_domain domain;
	struct coz_processes processes;
	struct coz_outcome outcome;
	struct coz_idle_objects idle;
	struct coz_rest rest;
	struct coz_costs costs;
	struct coz_kernel_symbol symbol;
	struct coz_cgroup_quota quota;
	u64 deadline_ns;
	u64 address;
	u32 point;
	u32 flags;
	u32 port;
};

static int get_info(struct coz_session *session, union argument *arg)
{
	arg->info = (struct coz_info){
		.abi_version = COZ_ABI_VERSION,
		.session = session->id,
		.nr_rings = nr_cpu_ids,
		.ring_words = COZ_RING_WORDS,
		.ring_stride = COZ_RING_STRIDE,
		.sample_period_ns = COZ_SAMPLE_PERIOD_NS,
	};
	return 0;
}

static int get_status(struct coz_session *session, union argument *arg)
{
	coz_session_status(session, &arg->status);
	return 0;
}

/* Even a request that failed with @err may have added members. */
static int welcome_members(struct coz_session *session, u64 joined_before, int err)
{
	int probes_err = 0;

	if (READ_ONCE(session->nr_joined) != joined_before) {
		coz_sampler_rearm_all();
		probes_err = coz_probes_reapply(session);
		coz_probes_reset_latencies(session, U32_MAX);
	}
	return err ?: probes_err;
}

static int add_target(struct coz_session *session, union argument *arg)
{
	u64 joined_before = READ_ONCE(session->nr_joined);

	return welcome_members(session, joined_before, coz_target_add(session, &arg->target));
}

static int set_domain(struct coz_session *session, union argument *arg)
{
	u64 joined_before = READ_ONCE(session->nr_joined);

	return welcome_members(session, joined_before, coz_domain_set(session, &arg->domain));
}

static int list_processes(struct coz_session *session, union argument *arg)
{
	return coz_members_list_processes(session, &arg->processes);
}

static int ready(struct coz_session *session, union argument *arg)
{
	return coz_control_ready(session, arg->flags);
}

static int set_outcome(struct coz_session *session, union argument *arg)
{
	return coz_control_set_outcome(session, &arg->outcome);
}

static int start_trace(struct coz_session *session, union argument *arg)
{
	return coz_trace_start(session, arg->flags);
}

static int add_object(struct coz_session *session, union argument *arg)
{
	int id;

	if (arg->object.flags || arg->object.reserved)
		return -EINVAL;
	id = coz_objects_add_fd(&session->objects, arg->object.fd);
	if (id < 0)
		return id;
	arg->object.id = id;
	return 0;
}

static int add_space(struct coz_session *session, union argument *arg)
{
	return coz_space_add(&session->objects, session->pid_ns, &arg->space);
}

static int list_idle_objects(struct coz_session *session, union argument *arg)
{
	return coz_release_list_idle(session, &arg->idle);
}

static int release_object(struct coz_session *session, union argument *arg)
{
	return coz_release_object(session, &arg->object);
}

static int listen(struct coz_session *session, union argument *arg)
{
	return coz_events_listen(session, arg->port);
}

static int add_probe(struct coz_session *session, union argument *arg)
{
	return coz_rest_add_probe(session, &arg->probe);
}

static int clear_point(struct coz_session *session, union argument *arg)
{
	return coz_point_clear(session, arg->point);
}

static int share_counters(struct coz_session *session, union argument *arg)
{
	return coz_counters_share(&session->counters, arg->address);
}

static int set_unwind(struct coz_session *session, union argument *arg)
{
	return coz_unwind_set(&session->objects, &arg->unwind);
}

static int begin(struct coz_session *session, union argument *arg)
{
	int err = coz_experiment_begin(session, &arg->experiment);

	if (session->rest.resting)
		coz_experiment_halt(session);
	return err;
}

static int rest(struct coz_session *session, union argument *arg)
{
	return coz_rest_request(session, &arg->rest);
}

static int get_costs(struct coz_session *session, union argument *arg)
{
	return coz_cost_report(session, &arg->costs);
}

static int name_kernel_symbol(struct coz_session *session, union argument *arg)
{
	return coz_kernel_symbol_name(&arg->symbol);
}

static int name_quota(struct coz_session *session, union argument *arg)
{
	return coz_quota_table_name(&session->quotas, &arg->quota);
}

static int extend(struct coz_session *session, union argument *arg)
{
	return coz_experiment_extend(session, arg->deadline_ns);
}

static int amend(struct coz_session *session, union argument *arg)
{
	return coz_experiment_amend(session, &arg->amendment);
}

static int end(struct coz_session *session, union argument *arg)
{
	return coz_experiment_end(session, &arg->result);
}

static const struct request {
	unsigned int command;
	int (*handle)(struct coz_session *session, union argument *arg);
} requests[] = {
	{ COZ_IOC_INFO, get_info },
	{ COZ_IOC_STATUS, get_status },
	{ COZ_IOC_ADD_TARGET, add_target },
	{ COZ_IOC_ADD_OBJECT, add_object },
	{ COZ_IOC_ADD_PROBE, add_probe },
	{ COZ_IOC_BEGIN, begin },
	{ COZ_IOC_EXTEND, extend },
	{ COZ_IOC_END, end },
	{ COZ_IOC_SET_UNWIND, set_unwind },
	{ COZ_IOC_CLEAR_POINT, clear_point },
	{ COZ_IOC_SHARE_COUNTERS, share_counters },
	{ COZ_IOC_SET_DOMAIN, set_domain },
	{ COZ_IOC_PROCESSES, list_processes },
	{ COZ_IOC_READY, ready },
	{ COZ_IOC_SET_OUTCOME, set_outcome },
	{ COZ_IOC_TRACE, start_trace },
	{ COZ_IOC_IDLE_OBJECTS, list_idle_objects },
	{ COZ_IOC_RELEASE_OBJECT, release_object },
	{ COZ_IOC_LISTEN, listen },
	{ COZ_IOC_REST, rest },
	{ COZ_IOC_COSTS, get_costs },
	{ COZ_IOC_KERNEL_SYMBOL, name_kernel_symbol },
	{ COZ_IOC_NAME_QUOTA, name_quota },
	{ COZ_IOC_AMEND, amend },
	{ COZ_IOC_ADD_SPACE, add_space },
};

static int serve(struct coz_session *session, const struct request *request, void __user *user)
{
	size_t size = _IOC_SIZE(request->command);
	union argument arg;
	int err;

	if (size > sizeof(arg))
		return -EINVAL;
	memset(&arg, 0, sizeof(arg));
	if ((_IOC_DIR(request->command) & _IOC_WRITE) && copy_from_user(&arg, user, size))
		return -EFAULT;

	if (mutex_lock_killable(&session->lock))
		return -EINTR;
	err = request->handle(session, &arg);
	mutex_unlock(&session->lock);

	/* EBUSY comes with the rival's number. */
	if ((!err || err == -EBUSY) && (_IOC_DIR(request->command) & _IOC_READ) &&
	    copy_to_user(user, &arg, size))
		return -EFAULT;
	return err;
}

/* Apart from the rest, since a descriptor can't be taken back once it is installed. */
static int open_object(struct coz_session *session, struct coz_object __user *user)
{
	struct coz_object object;
	struct file *file;
	int fd;

	if (copy_from_user(&object, user, sizeof(object)))
		return -EFAULT;
	if (object.flags || object.reserved)
		return -EINVAL;
	file = coz_objects_reopen(&session->objects, object.id);
	if (IS_ERR(file))
		return PTR_ERR(file);

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd >= 0 && put_user(fd, &user->fd)) {
		put_unused_fd(fd);
		fd = -EFAULT;
	}
	if (fd < 0) {
		fput(file);
		return fd;
	}
	fd_install(fd, file);
	return 0;
}

/* Apart from the rest, since it is too large for the stack. */
static int get_latency(struct coz_session *session, struct coz_latency __user *user)
{
	struct coz_latency *latency = memdup_user(user, sizeof(*user));
	int err;

	if (IS_ERR(latency))
		return PTR_ERR(latency);
	if (latency->reserved || latency->point >= COZ_MAX_POINTS)
		err = -EINVAL;
	else
		err = mutex_lock_killable(&session->lock);
	if (!err) {
		err = coz_latencies_copy(&session->latencies, latency,
					 rcu_access_pointer(session->experiment));
		mutex_unlock(&session->lock);
	}
	if (!err && copy_to_user(user, latency, sizeof(*user)))
		err = -EFAULT;
	kfree(latency);
	return err;
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct coz_session *session = file->private_data;
	void __user *user = (void __user *)arg;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (command == COZ_IOC_OPEN_OBJECT)
		return open_object(session, user);
	if (command == COZ_IOC_LATENCY)
		return get_latency(session, user);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		if (requests[i].command == command)
			return serve(session, &requests[i], user);
	}
	return -ENOTTY;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct coz_session *session = file->private_data;
	enum coz_state state;
	__poll_t events = 0;

	if (!ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN))
		return EPOLLERR;
	poll_wait(file, &session->poll, table);
	state = coz_state_of(session);
	if (state != COZ_STATE_DEFERRED)
		events |= EPOLLOUT;
	if (state == COZ_STATE_STOPPING)
		events |= EPOLLPRI;
	if (coz_experiment_has_closed(session))
		events |= EPOLLIN;
	if (!READ_ONCE(session->domain) && READ_ONCE(session->nr_joined) &&
	    !atomic_read(&session->live_members))
		events |= EPOLLHUP;
	return events;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct coz_session *session = file->private_data;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (vma->vm_pgoff == coz_rings_size() >> PAGE_SHIFT)
		return coz_trace_map(session, vma);
	return vma->vm_pgoff ? -EINVAL : coz_rings_map(session->rings, vma);
}

static int device_open(struct inode *inode, struct file *file)
{
	struct coz_session *session;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	session = coz_session_open();
	if (IS_ERR(session))
		return PTR_ERR(session);
	file->private_data = session;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	coz_session_close(file->private_data);
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "coz",
	.fops = &operations,
	.mode = 0600,
};

int coz_device_init(void)
{
	return misc_register(&device);
}

void coz_device_exit(void)
{
	misc_deregister(&device);
}

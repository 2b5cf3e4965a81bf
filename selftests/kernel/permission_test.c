// SPDX-License-Identifier: GPL-2.0
/* Everything needs CAP_SYS_ADMIN in the initial user namespace. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <linux/capability.h>
#include <netlink/socket.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "family.h"
#include "session.h"
#include "support.h"

#define NOBODY	65534

static void become_nobody(void)
{
	REQUIRE(setuid(NOBODY) == 0);
}

static void drop_sys_admin(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	REQUIRE(syscall(SYS_capget, &header, sets) == 0);
	sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	REQUIRE(syscall(SYS_capset, &header, sets) == 0);
}

static void become_root_of_a_user_namespace(void)
{
	REQUIRE(unshare(CLONE_NEWUSER) == 0);
	write_text("/proc/self/uid_map", "0 0 1");
}

FIXTURE(caller) {
	struct family family;
};

FIXTURE_VARIANT(caller) {
	void (*lose_privilege)(void);
	int open_error;
};

/* The mode of the device node stops this one before the module is asked. */
FIXTURE_VARIANT_ADD(caller, nobody) { become_nobody, EACCES };
FIXTURE_VARIANT_ADD(caller, root_without_sys_admin) { drop_sys_admin, EPERM };
FIXTURE_VARIANT_ADD(caller, root_of_a_user_namespace) { become_root_of_a_user_namespace, EPERM };

FIXTURE_SETUP(caller)
{
	family_connect(&self->family);
}

FIXTURE_TEARDOWN(caller)
{
}

TEST_F(caller, cannot_open)
{
	variant->lose_privilege();
	ASSERT_EQ(-1, open(COZ_DEVICE_PATH, O_RDWR));
	EXPECT_EQ(variant->open_error, errno);
}

TEST_F(caller, cannot_use_a_descriptor_that_root_opened)
{
	static const unsigned long requests[] = {
		COZ_IOC_INFO, COZ_IOC_STATUS, COZ_IOC_ADD_TARGET, COZ_IOC_ADD_OBJECT,
		COZ_IOC_OPEN_OBJECT, COZ_IOC_ADD_PROBE, COZ_IOC_BEGIN, COZ_IOC_EXTEND, COZ_IOC_END,
		COZ_IOC_SET_UNWIND, COZ_IOC_CLEAR_POINT, COZ_IOC_SHARE_COUNTERS, COZ_IOC_LATENCY,
		COZ_IOC_SET_DOMAIN, COZ_IOC_PROCESSES, COZ_IOC_READY, COZ_IOC_SET_OUTCOME,
		COZ_IOC_TRACE, COZ_IOC_IDLE_OBJECTS, COZ_IOC_RELEASE_OBJECT, COZ_IOC_LISTEN,
		COZ_IOC_REST, COZ_IOC_COSTS, COZ_IOC_KERNEL_SYMBOL, COZ_IOC_NAME_QUOTA, COZ_IOC_AMEND,
		COZ_IOC_ADD_SPACE,
	};
	int session = session_open();
	struct coz_info info = session_info(session);
	size_t size = (size_t)info.nr_rings * info.ring_stride;
	char argument[sizeof(struct coz_latency)] = {};

	variant->lose_privilege();
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		EXPECT_EQ(EPERM, try_ioctl(session, requests[i], argument));
	EXPECT_EQ(POLLERR, session_poll(session, 0));
	ASSERT_EQ(MAP_FAILED, mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, session, 0));
	EXPECT_EQ(EPERM, errno);
}

TEST_F(caller, cannot_use_netlink)
{
	uint32_t number = session_info(session_open()).session;

	variant->lose_privilege();
	EXPECT_EQ(-NLE_PERM, family_request(&self->family, COZ_CMD_GET_MODULE));
	EXPECT_EQ(-NLE_PERM, family_request(&self->family, COZ_CMD_GET_SESSIONS));
	EXPECT_EQ(-NLE_PERM, family_request_on(&self->family, COZ_CMD_GET_SESSION, number));
	EXPECT_EQ(-NLE_PERM, family_request_on(&self->family, COZ_CMD_START, number));
	EXPECT_EQ(-NLE_PERM, family_request_on(&self->family, COZ_CMD_STOP, number));
	EXPECT_EQ(-NLE_PERM, family_subscribe(&self->family, self->family.events_group));
	EXPECT_EQ(-NLE_PERM, family_subscribe(&self->family, self->family.states_group));
}

/* A group's number is given out again when the module is next loaded. */
TEST_F(caller, cannot_listen_by_subscribing_before_the_module_loads)
{
	int socket = nl_socket_get_fd(self->family.socket), status;
	int group = self->family.states_group;
	char event[256];

	ASSERT_EQ(0, try_unload());
	if (!fork()) {
		variant->lose_privilege();
		family_subscribe(&self->family, group);
		_exit(0);
	}
	ASSERT_TRUE(wait(&status) > 0 && !status);
	ASSERT_EQ(0, try_load());
	family_connect(&self->family);
	ASSERT_EQ(group, self->family.states_group);
	close(session_open());
	EXPECT_EQ(-1, recv(socket, event, sizeof(event), MSG_DONTWAIT));
}

TEST_HARNESS_MAIN

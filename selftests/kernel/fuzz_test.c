// SPDX-License-Identifier: GPL-2.0
/*
 * Several threads send damaged requests to shared sessions, and scribble on their rings. A wrong
 * probe may kill a member, as the ABI warns, so only expendable processes can ever join.
 */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <linux/genetlink.h>
#include <netlink/netlink.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "chance.h"
#include "code.h"
#include "domains.h"
#include "family.h"
#include "requests.h"
#include "rings.h"
#include "session.h"
#include "support.h"

#define NR_THREADS	4
#define NR_SESSIONS	2
/* A session takes as long to renew as thousands of calls do. */
#define MAX_RENEWALS	200
#define MIN_LIFETIME	500

static int sessions[NR_SESSIONS];
static struct request_world world;
static long lifetime;
static atomic_long calls_left;
static atomic_long accepted[NR_REQUESTS];
static atomic_long answered;

static void be_expendable(void)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	closefrom(STDERR_FILENO + 1);
	cgroup_move(INNER, 0);
	for (;;) {
		if (!fork()) {
			burn_hot(MS);
			progress();
			_exit(0);
		}
		burn_cold(MS);
		stepped_progress();
		nap(40 * MS);
		wait(NULL);
	}
}

static void keep_member_alive(void)
{
	pid_t pid;

	if (world.member && !waitpid(world.member, NULL, WNOHANG))
		return;
	pid = fork();
	if (!pid)
		be_expendable();
	world.member = pid;
}

/* The old one is closed under whoever is using it. */
static void renew(int session)
{
	unsigned int kind = one_in(2) ? _IOC_NR(COZ_IOC_SET_DOMAIN) : _IOC_NR(COZ_IOC_ADD_TARGET);
	int fresh = open(COZ_DEVICE_PATH, O_RDWR);

	REQUIRE(fresh >= 0 && dup2(fresh, session) == session);
	close(fresh);
	if (one_in(2))
		session_follow_path(session);
	for (int i = 0; i < 4; i++)
		accepted[kind] += request_send(&world, session, kind);
}

static void scribble(int session)
{
	struct coz_info info = session_info(session);
	size_t whole = (size_t)info.nr_rings * info.ring_stride;
	size_t size = one_in(4) ? chance_below(2 * whole) : whole;
	off_t offset = one_in(8) ? chance_word() << 12 : chance_below(2) * whole;
	uint64_t *words = mmap(NULL, size, PROT_READ | PROT_WRITE,
			       one_in(8) ? MAP_PRIVATE : MAP_SHARED, session, offset);
	struct rings rings = { .info = info, .memory = (char *)words };

	if (words == MAP_FAILED)
		return;
	for (unsigned int cpu = 0; cpu < info.nr_rings; cpu++) {
		struct coz_ring *ring = rings_at(&rings, cpu);

		ring->tail = one_in(2) ? ring->head + odd_number() : chance_word();
		ring->head = odd_number();
		ring->data[chance_below(info.ring_words)] = chance_word();
	}
	munmap(words, size);
}

/* Replies are read and dropped, so that dumps are abandoned at every stage. */
static void send_message(const struct family *family, int session)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		struct nlattr attribute;
		uint32_t value;
		char more[16];
	} message = {
		.header = {
			.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN + (one_in(3) ? 0 : 8)),
			.nlmsg_type = family->id,
			.nlmsg_flags = NLM_F_REQUEST | (one_in(4) ? NLM_F_DUMP : NLM_F_ACK),
		},
		.generic = { .cmd = chance_below(COZ_CMD_STATE + 2), .version = COZ_GENL_VERSION },
		.attribute = { .nla_len = 8, .nla_type = COZ_ATTR_SESSION },
		.value = one_in(8) ? session_info(session).session : odd_number(),
	};
	int socket = nl_socket_get_fd(family->socket);
	char reply[256];

	/* The type is left alone: it is what addresses the message to our family. */
	if (one_in(2))
		damage(&message.generic, sizeof(message) - sizeof(message.header));
	if (one_in(8))
		message.header.nlmsg_flags = chance_word();
	if (one_in(4))
		message.header.nlmsg_len = chance_below(sizeof(message) + 1);
	send(socket, &message, message.header.nlmsg_len, 0);
	while (!one_in(8) && recv(socket, reply, sizeof(reply), MSG_DONTWAIT) > 0)
		answered++;
}

static void *fuzz(void *stream)
{
	struct family *family = calloc(1, sizeof(*family));

	chance_start((uintptr_t)stream);
	family_connect(family);
	REQUIRE(family_subscribe(family, family->events_group) == 0);
	while (calls_left-- > 0) {
		int session = sessions[chance_below(NR_SESSIONS)];
		unsigned int kind = chance_below(NR_REQUESTS);

		if (one_in(lifetime))
			renew(session);
		else if (one_in(100))
			scribble(session);
		else if (one_in(8))
			send_message(family, session);
		else
			accepted[kind] += request_send(&world, session, kind);
	}
	nl_socket_free(family->socket);
	free(family);
	return NULL;
}

FIXTURE(fuzzed) {
};

FIXTURE_SETUP(fuzzed)
{
	cgroups_create();
	world.cgroup = open(OUTER, O_RDONLY);
	world.program = open("/proc/self/exe", O_RDONLY);
	keep_member_alive();
	for (int i = 0; i < NR_SESSIONS; i++)
		sessions[i] = session_open();
}

FIXTURE_TEARDOWN_PARENT(fuzzed)
{
	write_text(OUTER "/cgroup.kill", "1");
	cgroups_remove();
}

TEST_F_TIMEOUT(fuzzed, sessions_harm_nothing, SOAK_SECONDS)
{
	long calls = calls_left = rounds_or(10000);
	pthread_t threads[NR_THREADS];
	int never_accepted = 0;

	lifetime = MAX(calls / MAX_RENEWALS, MIN_LIFETIME);
	for (uintptr_t i = 0; i < NR_THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, fuzz, (void *)i));
	while (calls_left > 0) {
		keep_member_alive();
		nap(50 * MS);
	}
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);

	/* A fuzzer whose every request is refused would prove nothing. */
	printf("# %ld calls; %ld replies; accepted, by ioctl number:", calls, answered);
	for (unsigned int kind = 0; kind < NR_REQUESTS; kind++)
		printf(" %ld", accepted[kind]);
	printf("\n");
	for (unsigned int kind = 0; kind < NR_REQUESTS; kind++)
		never_accepted += !accepted[kind];
	/* Targets and domains compete for the one member, and a short run may starve either. */
	EXPECT_LE(never_accepted, 1);
	EXPECT_GT(answered, 0);
	for (int i = 0; i < NR_SESSIONS; i++)
		close(sessions[i]);
	/* Netlink holds the module for an abandoned dump until a grace period after the close. */
	EXPECT_TRUE(EVENTUALLY(try_unload() == 0));
}

TEST_HARNESS_MAIN

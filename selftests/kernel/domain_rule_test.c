// SPDX-License-Identifier: GPL-2.0
/* Setting a domain: its filters, its rivals and its errors; and the list of processes. */
#include <fcntl.h>
#include <kselftest_harness.h>

#include "domains.h"
#include "session.h"
#include "support.h"

#define NO_SUCH_PID	0x3fffffff

static int try_domain(int session, struct coz_domain domain)
{
	return try_ioctl(session, COZ_IOC_SET_DOMAIN, &domain);
}

/* The session that is in the way of @domain, or 0 if none is. */
static uint32_t rival_of(struct coz_domain domain)
{
	int session = session_open(), error = try_ioctl(session, COZ_IOC_SET_DOMAIN, &domain);

	REQUIRE(error == (domain.rival ? EBUSY : 0));
	close(session);
	return domain.rival;
}

FIXTURE(rule) {};

FIXTURE_SETUP(rule)
{
	cgroups_create();
}

FIXTURE_TEARDOWN_PARENT(rule)
{
	cgroups_remove();
}

TEST_F(rule, a_name_must_match_one_pattern_and_no_exclusion)
{
	static const struct {
		const char *name;
		bool passes;
	} cases[] = {
		{ "exact", true }, { "exactly", false }, { "inexact", false }, { "Exact", false },
		{ "web", true }, { "web-1", true }, { "web-old", false }, { "", false },
		{ "abc", true }, { "a-b-b-c-c", true }, { "a-c-b", false },
		{ "x?", true }, { "xy", false }, { "fifteen-letters-and-more", true },
	};
	struct worker *worker = worker_new_in(OUTER), *outsider = worker_new();
	int session = session_open_in(OUTER, FILTERS(NOT_NAME("*old"), NAME("exact"), NAME("web*"),
						     NAME("a%b*c"), NAME("x?"),
						     NAME("fifteen-letters")));

	worker_rename(outsider, "exact");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		worker_rename(worker, cases[i].name);
		EXPECT_EQ(cases[i].passes, session_members(session))
			TH_LOG("named '%s'", cases[i].name);
	}
}

TEST_F(rule, exclusions_alone_let_the_rest_in)
{
	struct worker *parent = worker_new_in(OUTER), *named = worker_new_child(parent);
	struct worker *present = worker_new_child(parent);
	int session;

	worker_rename(named, "unwanted");
	session = session_open_in(OUTER, FILTERS(NOT_PID(parent->pid), NOT_NAME("unwanted")));
	worker_new_thread(parent);
	EXPECT_TRUE(session_lists(session, present->pid));
	EXPECT_TRUE(session_lists(session, worker_new_child(parent)->pid));
	EXPECT_EQ(2, session_members(session));
}

TEST_F(rule, nested_cgroups_are_rivals_even_when_empty)
{
	int session = session_open_in(OUTER, NO_FILTERS);
	uint32_t number = session_info(session).session;

	EXPECT_EQ(number, rival_of(domain_of(OUTER, NO_FILTERS)));
	EXPECT_EQ(number, rival_of(domain_of(INNER, FILTERS(NAME("one")))));
	EXPECT_EQ(number, rival_of(domain_of(TOP, NO_FILTERS)));
	EXPECT_EQ(number, rival_of(domain_of(MACHINE, FILTERS(NAME("one")))));
	EXPECT_EQ(0, rival_of(domain_of(BESIDE, NO_FILTERS)));
	close(session);
	EXPECT_EQ(0, rival_of(domain_of(OUTER, NO_FILTERS)));
}

TEST_F(rule, filtered_domains_are_rivals_only_over_a_thread)
{
	int session = session_open_in(MACHINE, FILTERS(NAME("one")));
	uint32_t number = session_info(session).session;

	worker_rename(worker_new(), "one");
	EXPECT_EQ(0, rival_of(domain_of(MACHINE, FILTERS(NAME("other")))));
	EXPECT_EQ(number, rival_of(domain_of(MACHINE, FILTERS(NAME("on*")))));
	EXPECT_EQ(number, rival_of(domain_of(OUTER, NO_FILTERS)));
	EXPECT_EQ(1, session_members(session));
}

TEST_F(rule, targets_and_domains_are_rivals)
{
	struct worker *worker = worker_new_in(OUTER);
	struct coz_target target = { .pid = worker->pid };
	int session = session_open_on(worker);

	EXPECT_EQ(session_info(session).session, rival_of(domain_of(OUTER, NO_FILTERS)));
	close(session);
	session = session_open_in(OUTER, NO_FILTERS);
	EXPECT_EQ(EBUSY, try_ioctl(session_open(), COZ_IOC_ADD_TARGET, &target));
	EXPECT_EQ(session_info(session).session, target.rival);
}

TEST_F(rule, a_latecomer_stays_in_its_session_and_is_missed)
{
	struct worker *worker = worker_new();
	int first = session_open_on(worker), session = session_open_in(OUTER, NO_FILTERS);

	cgroup_move(OUTER, worker->pid);
	EXPECT_EQ(1, session_status(session).missed_members);
	worker_new_child(worker);
	EXPECT_EQ(2, session_status(session).missed_members);
	EXPECT_EQ(0, session_members(session));
	cgroup_move(TOP, worker->pid);
	EXPECT_EQ(2, session_members(first));
}

TEST_F(rule, a_session_has_targets_or_one_domain)
{
	struct worker *worker = worker_new();
	int with_domain = session_open_in(OUTER, NO_FILTERS), with_target;

	EXPECT_EQ(EEXIST, try_domain(with_domain, domain_of(BESIDE, NO_FILTERS)));
	EXPECT_EQ(EEXIST, try_add_target(with_domain, worker->pid));
	with_target = session_open_on(worker);
	worker_kill(worker);
	EXPECT_EQ(EEXIST, try_domain(with_target, domain_of(BESIDE, NO_FILTERS)));
}

TEST_F(rule, its_cgroup_may_be_removed)
{
	int session = session_open_in(BESIDE, NO_FILTERS);

	cgroups_create();
	worker_new_in(BESIDE);
	EXPECT_EQ(0, session_members(session));
}

TEST_F(rule, a_bad_one_is_refused_and_changes_nothing)
{
	struct coz_filter many[COZ_MAX_FILTERS + 1], bad[] = {
		{ .kind = COZ_FILTER_NOT_PID + 1, .pattern = "name" },
		{ .kind = COZ_FILTER_NAME, .pid = 1, .pattern = "name" },
		{ .kind = COZ_FILTER_NOT_PID, .pid = 1, .pattern = "name" },
		NAME("thirty-two-letters-with-no-end-0"),
	};
	struct coz_domain flagged = { .cgroup = COZ_WHOLE_MACHINE, .flags = 1 };
	int session = session_open();

	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = (struct coz_filter)NOT_NAME("name");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(EINVAL, try_domain(session, domain_of(OUTER, FILTERS_AT(&bad[i], 1))))
			TH_LOG("filter %zu", i);
	}
	EXPECT_EQ(EINVAL, try_domain(session, flagged));
	EXPECT_EQ(EINVAL, try_domain(session, domain_of(OUTER, FILTERS_IN(many))));
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_SET_DOMAIN, NULL));
	EXPECT_EQ(EFAULT, try_domain(session, domain_of(OUTER, FILTERS_AT(NULL, 1))));
	EXPECT_EQ(ESRCH, try_domain(session, domain_of(OUTER, FILTERS(NOT_PID(NO_SUCH_PID)))));
	EXPECT_EQ(EBADF, try_domain(session, (struct coz_domain){ .cgroup = 999 }));
	EXPECT_EQ(EBADF, try_domain(session, (struct coz_domain){ .cgroup = -2 }));
	EXPECT_EQ(EBADF, try_domain(session, domain_of("/sys", NO_FILTERS)));
	EXPECT_EQ(EBADF, try_domain(session, domain_of(OUTER "/cgroup.procs", NO_FILTERS)));
	EXPECT_EQ(0, try_domain(session, domain_of(OUTER, FILTERS_AT(many, COZ_MAX_FILTERS))));
}

TEST_F(rule, processes_are_listed_oldest_member_first)
{
	struct worker *late = worker_new(), *early = worker_new_in(OUTER), *last;
	int session = session_open_in(OUTER, NO_FILTERS);
	pid_t pids[3] = {};
	struct coz_processes list = { .pids = (uintptr_t)pids, .room = 2 };

	worker_new_thread(early);
	cgroup_move(OUTER, late->pid);
	last = worker_new_in(INNER);
	ASSERT_EQ(0, try_ioctl(session, COZ_IOC_PROCESSES, &list));
	EXPECT_EQ(3, list.count);
	EXPECT_EQ(early->pid, pids[0]);
	EXPECT_EQ(late->pid, pids[1]);
	EXPECT_EQ(0, pids[2]);

	worker_kill(early);
	ASSERT_EQ(0, try_ioctl(session, COZ_IOC_PROCESSES, &list));
	EXPECT_EQ(2, list.count);
	EXPECT_EQ(last->pid, pids[1]);
}

TEST(processes_can_be_counted_without_room)
{
	int session = session_open_on(worker_new());
	struct coz_processes list = {};

	ASSERT_EQ(0, try_ioctl(session, COZ_IOC_PROCESSES, &list));
	EXPECT_EQ(1, list.count);
	list.room = 1;
	EXPECT_EQ(EFAULT, try_ioctl(session, COZ_IOC_PROCESSES, &list));
	list.room = COZ_MAX_MEMBERS + 1;
	EXPECT_EQ(EINVAL, try_ioctl(session, COZ_IOC_PROCESSES, &list));
}

TEST_HARNESS_MAIN

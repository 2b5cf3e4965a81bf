// SPDX-License-Identifier: GPL-2.0
/* The syntax of -p and --latency. */
#include <sys/syscall.h>

#include "base/error.h"
#include "symbols/spec.h"
#include "symbols_fixture.h"

static const struct {
	const char *text;
	enum spec_form form;
	const char *lib;
} sites[] = {
	{ "step", SPEC_FUNCTION, NULL },
	{ "libz.so.1:deflate", SPEC_FUNCTION, "libz.so.1" },
	{ "libstdc++:std::thread::join()", SPEC_FUNCTION, "libstdc++" },
	{ "a::b::operator=(a::b const&)", SPEC_FUNCTION, NULL },
	{ "a::operator==(int)", SPEC_FUNCTION, NULL },
	{ "a::operator<(int, int)", SPEC_FUNCTION, NULL },
	{ "a::operator>>=(int)", SPEC_FUNCTION, NULL },
	{ "a::operator,(int)", SPEC_FUNCTION, NULL },
	{ "a::operator()", SPEC_FUNCTION, NULL },
	{ "map<pair<int, int>, long>::at", SPEC_FUNCTION, NULL },
	{ "a::name[abi:cxx11]()", SPEC_FUNCTION, NULL },
	{ "<dyn Fn<(), Output = fn() -> u8> as x::T>::run", SPEC_FUNCTION, NULL },
	{ "net/http.(*conn).serve", SPEC_FUNCTION, NULL },
	{ "src/main.c:42", SPEC_LINE, "src/main.c" },
	{ "nginx:0x4a2f0", SPEC_OFFSET, "nginx" },
	{ "usdt:postgresql:query__done", SPEC_USDT, "usdt:postgresql" },
	{ "syscall:accept4", SPEC_SYSCALL, "syscall" },
};

static void test_forms(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sites); i++) {
		g_autofree char *lib = NULL;
		struct point_spec spec;

		g_assert_cmpint(spec_form(sites[i].text), ==, sites[i].form);
		spec_split(sites[i].text, &lib);
		g_assert_cmpstr(lib, ==, sites[i].lib);
		g_assert_true(point_spec_parse(sites[i].text, false, &spec, NULL));
		g_assert_cmpstr(spec.name, ==, sites[i].text);
		g_assert_null(spec.begin);
		g_assert_cmpstrv(spec.sites, ((const char *[]){ sites[i].text, NULL }));
		point_spec_clear(&spec);
	}
}

static void check_latency(const char *name, const char *begin, const char *end)
{
	g_autofree char *text = g_strdup_printf("%s=%s,%s, a::operator=", name, begin, end);
	struct point_spec spec;

	g_assert_true(point_spec_parse(text, true, &spec, NULL));
	g_assert_cmpstr(spec.name, ==, name);
	g_assert_cmpstr(spec.begin, ==, begin);
	g_assert_cmpstrv(spec.sites, ((const char *[]){ end, "a::operator=", NULL }));
	point_spec_clear(&spec);
}

static void test_every_pair(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sites); i++) {
		for (size_t j = 0; j < G_N_ELEMENTS(sites); j++) {
			if (i != j)
				check_latency("a request", sites[i].text, sites[j].text);
		}
	}
	check_latency("operator", "begin", "end");
}

static void check_refused(const char *text, bool is_latency, const char *pattern)
{
	struct point_spec spec;
	GError *err = NULL;

	g_assert_false(point_spec_parse(text, is_latency, &spec, &err));
	fixture_assert_error(&err, ERROR_USAGE, pattern);
}

static void test_refusals(void)
{
	check_refused("", false, "*is empty*");
	check_refused("name=", false, "*is empty*");
	check_refused("=step", false, "*empty name*");
	check_refused("a,b", false, "*more than one point*");
	check_refused("libz:", false, "*one side of its colon*");
	check_refused(":step", false, "*one side of its colon*");
	check_refused("main.c:0", false, "*not FILE:LINE*");
	check_refused("main.c:4x", false, "*not FILE:LINE*");
	check_refused("nginx:0xg", false, "*not OBJECT:0xOFFSET*");
	check_refused("usdt:done", false, "*not usdt:PROVIDER:PROBE*");
	check_refused("usdt::done", false, "*not usdt:PROVIDER:PROBE*");
	check_refused("syscall:wrte", false, "*nearest are:\n  write\n*");
	check_refused("a.c:1", true, "*has no end*");
	check_refused("syscall:read", true, "*has no end*");
	check_refused("a,", true, "*is empty*");
	check_refused("a,b,a", true, "*'a' twice*");
	check_refused("a,syscall:", true, "No system call*");
}

static void test_syscalls(void)
{
	g_assert_cmpint(spec_syscall("syscall:read"), ==, SYS_read);
	g_assert_cmpint(spec_syscall("syscall:io_uring_enter"), ==, SYS_io_uring_enter);
	g_assert_cmpint(spec_syscall("syscall:nothing"), ==, -1);
	g_assert_cmpint(spec_syscall("read"), ==, -1);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/spec/forms", test_forms);
	g_test_add_func("/spec/every-pair", test_every_pair);
	g_test_add_func("/spec/refusals", test_refusals);
	g_test_add_func("/spec/syscalls", test_syscalls);
	return g_test_run();
}

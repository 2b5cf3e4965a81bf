// SPDX-License-Identifier: GPL-2.0
/* Finding the kernel's functions in the text of /proc/kallsyms. */
#include <coz_abi.h>
#include <string.h>

#include "symbols/kernel/kallsyms.h"
#include "symbols/kernel/kernel_symbols.h"

#define AT(distance) COZ_PLACE(COZ_OBJECT_KERNEL, COZ_KERNEL_ANCHOR_OFFSET + (distance))

/* A module's symbols are in no order. */
static const char listing[] =
	"0000000000001000 A per_cpu_thing\n"
	"ffffffff81000f00 t copy.isra.0\n"
	"ffffffff81000f00 t copy.part.0\n"
	"ffffffff81000f00 T alias\n"
	"ffffffff81000ff0 T __pfx_schedule\n"
	"ffffffff81001000 T schedule\n"
	"ffffffff81001100 t copy.isra.0.cold\n"
	"ffffffff81001120 t copy_more\n"
	"\n"
	"damaged\n"
	"ffffffff81002000 D table\n"
	"ffffffffc1001040 t last\t[disk]\n"
	"ffffffffc1001000 t copy\t[disk]\n";

static struct kallsyms *read_text(const char *text, GError **err)
{
	FILE *file = fmemopen((void *)text, strlen(text), "r");
	struct kallsyms *kallsyms = kallsyms_read(file, err);

	fclose(file);
	return kallsyms;
}

static void test_clones_and_cold_parts(void)
{
	const struct coz_range expected[] = {
		{ AT(-0x100), AT(-0x10) },
		{ AT(0x100), AT(0x120) },
		{ AT(0x40000000), AT(0x40000040) },
	};
	g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct coz_range));
	struct kallsyms *kallsyms = read_text(listing, NULL);

	g_assert_true(kallsyms_find(kallsyms, "copy", ranges, NULL));
	g_assert_cmpmem(ranges->data, ranges->len * sizeof(*expected), expected, sizeof(expected));
	g_assert_true(kallsyms_find(kallsyms, "last", ranges, NULL));
	g_assert_cmpuint(ranges->len, ==, G_N_ELEMENTS(expected) + 1);
	kallsyms_free(kallsyms);
}

static void test_data_is_refused_with_the_nearest(void)
{
	g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct coz_range));
	struct kallsyms *kallsyms = read_text(listing, NULL);
	g_autoptr(GError) error = NULL;

	g_assert_false(kallsyms_find(kallsyms, "table", ranges, NULL));
	g_assert_false(kallsyms_find(kallsyms, "shedule", ranges, &error));
	g_assert_error(error, error_domain(), ERROR_NOT_FOUND);
	g_assert_true(g_regex_match_simple("are:\\s+schedule\n", error->message, 0, 0));
	g_assert_cmpuint(ranges->len, ==, 0);
	kallsyms_free(kallsyms);
}

static void test_hidden_addresses(void)
{
	g_autoptr(GError) error = NULL;

	g_assert_null(read_text("0000000000000000 T schedule\n", &error));
	g_assert_nonnull(strstr(error->message, "kptr_restrict"));
}

static void test_softirq_names(void)
{
	g_assert_cmpstr(kernel_softirq_name(3), ==, "NET_RX");
	g_assert_cmpstr(kernel_softirq_name(9), ==, "RCU");
	g_assert_cmpstr(kernel_softirq_name(10), ==, "UNKNOWN");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/kallsyms/clones", test_clones_and_cold_parts);
	g_test_add_func("/kallsyms/nearest", test_data_is_refused_with_the_nearest);
	g_test_add_func("/kallsyms/hidden", test_hidden_addresses);
	g_test_add_func("/kallsyms/softirqs", test_softirq_names);
	return g_test_run();
}

// SPDX-License-Identifier: GPL-2.0
/* The notes of coz.h, as compilers and linkers leave them. */
#include "symbols/elf/marks.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "symbols_fixture.h"

#include <coz.h>

#define MARKS_OF_C	"0 100% {odd|\"name\"}\\, 0 header, 0 place.c:100, 1 request, 2 request"
#define MARKS_OF_CXX	"0 100% {odd|\"name\"}\\, 0 header, 0 place.c:100, 0 template, " \
			"1 request, 2 request"
#define NOTE_START	"\4\0\0\0\34\0\0\0\1\0\0\0coz"
#define NOTE_WORDS	11
#define BREAKPOINT	0xcc

static const char *const compilers[] = {
	"gcc -O0 -std=gnu89",
	"gcc -O2 -fno-pie -no-pie -static -s",
	"gcc -O3 -flto -ffunction-sections -fdata-sections -Wl,--gc-sections",
	"gcc -O2 -masm=intel -fPIC -shared -Wl,-z,text",
	"g++ -O0 -fPIC -shared -Wl,-z,text",
	"g++ -O2 -ffunction-sections -Wl,--gc-sections -s",
	"g++ -O2 -fuse-ld=gold -ffunction-sections -Wl,--gc-sections",
	"clang -O2 -masm=intel",
	"clang++ -x c++ -O0 -fPIC -shared -Wl,-z,text",
	"clang++ -x c++ -O2 -ffunction-sections -Wl,--gc-sections",
};

static void build(const char *compiler)
{
	g_free(fixture_run("cd \"$SRCDIR\"/selftests/fixtures/marks && %s %s %s", compiler,
			   "-Wall -Wextra -Wshadow -Werror -I../../../include",
			   "-o \"$OLDPWD\"/marked main.c other.c"));
}

static GArray *marks_in(const char *path, char **notice)
{
	struct object *object = fixture_open(path, NULL);
	GArray *marks = object ? marks_list(object) : NULL;

	if (object) {
		*notice = object_take_notice(object);
		object_free(object);
	}
	return marks;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* "KIND NAME, ...", sorted, without repeats. */
static char *summarise(const GArray *marks)
{
	g_autoptr(GHashTable) set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char **texts = NULL;
	unsigned int count;

	for (unsigned int i = 0; i < marks->len; i++) {
		const struct mark *mark = &g_array_index(marks, struct mark, i);

		g_hash_table_add(set, g_strdup_printf("%d %s", mark->kind, mark->name));
	}
	texts = (char **)g_hash_table_get_keys_as_array(set, &count);
	qsort(texts, count, sizeof(*texts), by_text);
	return g_strjoinv(", ", texts);
}

static void test_build(const void *compiler)
{
	g_autofree char *notice = NULL, *summary = NULL;
	g_autoptr(GArray) marks = NULL;

	build(compiler);
	if (!strstr(compiler, "-shared"))
		g_free(fixture_run("./marked"));
	g_free(fixture_run("strip marked"));
	marks = marks_in("marked", &notice);
	summary = summarise(marks);
	g_assert_cmpstr(notice, ==, NULL);
	g_assert_cmpstr(summary, ==, strstr(compiler, "++") ? MARKS_OF_CXX : MARKS_OF_C);
	for (unsigned int i = 0; i < marks->len; i++) {
		for (unsigned int j = 0; j < i; j++) {
			const struct mark *a = &g_array_index(marks, struct mark, i);
			const struct mark *b = &g_array_index(marks, struct mark, j);

			if (a->kind != b->kind || !g_str_equal(a->name, b->name))
				g_assert_cmpuint(a->counter, !=, b->counter);
			else if (a->kind == MARK_END)
				g_assert_cmpuint(a->counter, ==, b->counter);
		}
	}
}

static void test_c89_and_other_machines(void)
{
	g_file_set_contents("old.c",
			    "#include <coz.h>\nvoid f(void);\n"
			    "void f(void) { COZ_PROGRESS; COZ_BEGIN(\"a\"); }\n",
			    -1, NULL);
	g_free(fixture_run("for cc in %s; do $cc %s -I\"$SRCDIR\"/include -c old.c || exit; done",
			   "gcc clang 'gcc -m32' 'clang --target=aarch64-linux-gnu'",
			   "-std=c89 -pedantic -Wall -Wextra -Werror"));
}

static void test_slow_instruction_is_in_the_header(void)
{
	g_autofree char *line = NULL;

	build("gcc -O2 -g");
	line = fixture_run("objdump -dl marked | awk '%s' | sed 's,.*/,,; s/:.*//' | sort -u",
			   "/^\\// { file = $1 } /lock / { print file }");
	g_assert_cmpstr(g_strstrip(line), ==, "coz.h");
}

static unsigned int traps;

static void count_trap(int number G_GNUC_UNUSED)
{
	__atomic_fetch_add(&traps, 1, __ATOMIC_RELAXED);
}

/* A breakpoint is one byte too, so it can stand in for a nop of this very program. */
static void test_levels(void)
{
	char *own_start = (char *)(getauxval(AT_PHDR) & -(unsigned long)getpagesize());
	g_autofree char *notice = NULL;
	g_autoptr(GArray) marks = marks_in("/proc/self/exe", &notice);
	const unsigned int visits = 8192;

	g_assert_cmpuint(marks->len, >=, 1);
	signal(SIGTRAP, count_trap);
	for (int level = MARK_LEVELS - 1, expected = 0; level >= 0; level--) {
		for (unsigned int i = 0; i < marks->len; i++) {
			uint64_t offset = g_array_index(marks, struct mark, i).offsets[level];

			g_assert_no_errno(mprotect(own_start + offset - offset % getpagesize(), 1,
						   PROT_READ | PROT_WRITE | PROT_EXEC));
			own_start[offset] = (char)BREAKPOINT;
		}
		traps = 0;
		for (unsigned int i = 0; i < visits; i++)
			COZ_PROGRESS;
		expected += visits >> (level * MARK_LEVEL_BITS);
		g_assert_cmpuint(traps, ==, expected);
	}
}

static void test_damage(void)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	g_autofree char *bytes = NULL;
	unsigned int refusals = 0;
	char *note;
	size_t size;

	build("gcc -O2 -s");
	g_assert_true(g_file_get_contents("marked", &bytes, &size, NULL));
	note = memmem(bytes, size, NOTE_START, sizeof(NOTE_START));
	g_assert_nonnull(note);
	for (int round = 0; round < 500; round++) {
		uint32_t *word = (uint32_t *)note + g_rand_int_range(rand, 0, 3 * NOTE_WORDS);
		uint32_t before = *word;
		g_autofree char *notice = NULL;
		g_autoptr(GArray) marks = NULL;

		*word += round % 2 ? g_rand_int(rand) : (uint32_t)g_rand_int_range(rand, -40, 40);
		g_file_set_contents_full("damaged", bytes, size, 0, 0600, NULL);
		*word = before;
		marks = marks_in("damaged", &notice);
		refusals += notice && strstr(notice, "marks that are ignored");
		for (unsigned int i = 0; marks && i < marks->len * MARK_LEVELS; i++) {
			const struct mark *mark =
				&g_array_index(marks, struct mark, i / MARK_LEVELS);

			g_assert_cmpuint(mark->kind, <=, MARK_END);
			g_assert_cmpuint(mark->offsets[i % MARK_LEVELS], <, size);
			g_assert_cmphex((uint8_t)bytes[mark->offsets[i % MARK_LEVELS]], ==, 0x90);
		}
	}
	g_assert_cmpuint(refusals, >, 100);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
		g_autofree char *path = g_strdup_printf("/marks/build/%s", compilers[i]);

		g_test_add_data_func(g_strdelimit(path, " ", '_'), compilers[i], test_build);
	}
	g_test_add_func("/marks/c89-and-other-machines", test_c89_and_other_machines);
	g_test_add_func("/marks/slow-instruction", test_slow_instruction_is_in_the_header);
	g_test_add_func("/marks/levels", test_levels);
	g_test_add_func("/marks/damage", test_damage);
	return g_test_run();
}

// SPDX-License-Identifier: GPL-2.0
/* What is left of a program once its file is closed, and once it is forgotten. */
#include <fcntl.h>

#include "flat_tree.h"
#include "heap.h"
#include "plan/planner.h"
#include "profile/sample_counts.h"
#include "symbols_fixture.h"

#define PROGRAMS 3000

/* Those who keep a program's targets. */
struct keepers {
	struct symbolizer *symbolizer;
	struct planner *planner;
	struct call_tree *tree;
	struct sample_counts *counts;
};

static void add_as(struct symbolizer *symbolizer, uint32_t id, const char *path)
{
	symbolizer_add(symbolizer, id, object_open(open("program", O_RDONLY), path, "/", NULL));
	symbolizer_mark_main(symbolizer, id);
}

static unsigned int count_descriptors(void)
{
	g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
	unsigned int count = 0;

	while (g_dir_read_name(folder))
		count++;
	return count;
}

static void test_closed(const void *build)
{
	struct symbolizer *open_one, *closed;
	g_autoptr(GArray) code = NULL;
	unsigned int descriptors;

	fixture_build("gcc -O2 -g", "built");
	g_free(fixture_run("%s", (const char *)build));
	code = fixture_instructions("built", NULL);
	open_one = fixture_symbolizer("built", NULL, NULL);
	descriptors = count_descriptors();
	closed = fixture_symbolizer("built", NULL, NULL);
	symbolizer_close(closed, 1);
	g_assert_cmpuint(count_descriptors(), ==, descriptors);

	for (unsigned int i = 0; i < code->len; i++) {
		uint64_t offset = g_array_index(code, struct fixture_instruction, i).offset;
		const struct target *expected = fixture_locate(open_one, 1, offset);
		const struct target *found = fixture_locate(closed, 1, offset);
		g_autoptr(GArray) ranges = found ? fixture_ranges(closed, found) : NULL;

		g_assert_cmpint(!found, ==, !expected);
		if (!found)
			continue;
		g_assert_true(found == expected);
		g_assert_cmpuint(ranges->len, >, 0);
	}
	symbolizer_free(closed);
	symbolizer_free(open_one);
}

static uint64_t offset_of_main(void)
{
	g_autoptr(GArray) code = fixture_instructions("program", "main");

	return g_array_index(code, struct fixture_instruction, 0).offset;
}

static void test_return(void)
{
	struct symbolizer *symbolizer = symbolizer_new(NULL, NULL);
	uint64_t offset = offset_of_main();
	const struct target *line;

	add_as(symbolizer, 1, "/test");
	add_as(symbolizer, 2, "/test");
	line = fixture_locate(symbolizer, 1, offset);
	g_assert_true(fixture_locate(symbolizer, 2, offset) == line);
	symbolizer_remove(symbolizer, 1);
	symbolizer_remove(symbolizer, 2);

	add_as(symbolizer, 3, "/test");
	g_assert_null(symbolizer_object_binary(symbolizer, 3));
	g_assert_cmpuint(symbolizer_target_binary(symbolizer, line)->arrivals, ==, 2);
	g_assert_true(fixture_locate(symbolizer, 3, offset) == line);
	g_assert_cmpuint(symbolizer_object_binary(symbolizer, 3)->arrivals, ==, 3);
	g_assert_null(symbolizer_target_binary(symbolizer,
					       &(struct target){ .kind = TARGET_KERNEL }));
	symbolizer_free(symbolizer);
}

static void test_orphans(void)
{
	struct symbolizer *symbolizer = symbolizer_new(NULL, NULL);
	const struct target *first = NULL, *last = NULL;
	uint64_t offset = offset_of_main();

	symbolizer_set_granularity(symbolizer, GRANULARITY_FUNCTION);
	for (uint32_t id = 1; id <= 600; id++) {
		g_autofree char *path = g_strdup_printf("/tests/%u", id);

		add_as(symbolizer, id, path);
		last = fixture_locate(symbolizer, id, offset);
		first = first ?: last;
		symbolizer_remove(symbolizer, id);
	}
	g_assert_null(symbolizer_target_binary(symbolizer, first));
	g_assert_cmpstr(symbolizer_target_binary(symbolizer, last)->path, ==, "/tests/600");
	symbolizer_free(symbolizer);
}

static void run_briefly(struct keepers *keepers, uint32_t id, uint64_t offset)
{
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
	g_autofree char *path = g_strdup_printf("/tests/%u", id);
	const struct frame *frame;
	struct choice choice;
	uint32_t node;

	add_as(keepers->symbolizer, id, path);
	symbolizer_frames(keepers->symbolizer, id, offset, frames);
	frame = (void *)frames->data;
	sample_counts_add(keepers->counts, sample_counts_number(keepers->counts, &frame->function),
			  id);
	node = call_tree_add_node(keepers->tree, CALL_TREE_ROOT,
				  call_tree_add_frame(keepers->tree, frame));
	call_tree_add_count(keepers->tree, (struct call_count){ node, id, 1, 1 });
	planner_note_sample(keepers->planner, node);
	if (id % 1000 == 1) {
		g_assert_true(planner_next(keepers->planner, &choice));
		while (target_compare(choice.target, &frame->function))
			g_assert_true(planner_choose_again(keepers->planner, &choice));
	}
	symbolizer_remove(keepers->symbolizer, id);
}

static void renew(struct keepers *keepers)
{
	struct call_tree *old = keepers->tree;

	keepers->tree = flat_tree_new(keepers->planner);
	call_tree_free(old);
	g_assert_true(sample_counts_set_aside(keepers->counts));
}

static void note_sample(const char *text, unsigned int *counted)
{
	json_auto_t *record = json_loads(text, 0, NULL);
	const char *file, *object;
	json_int_t count;

	g_assert_cmpint(json_unpack(record, "{s{ssss}sI}", "location", "file", &file, "object",
				    &object, "count", &count), ==, 0);
	g_assert_cmpint(atoi(object + strlen("/tests/")), ==, count);
	g_assert_true(g_str_has_suffix(file, ":main"));
	++*counted;
}

static void note_samples(const GString *records, void *counted)
{
	g_auto(GStrv) texts = g_strsplit(records->str, "\n", 0);

	for (char **text = texts; *text; text++)
		if (strstr(*text, "\"event\":\"sample\""))
			note_sample(*text, counted);
}

/* By function, since each label has its program's name in it. */
static void test_many(void)
{
	struct keepers keepers = { .symbolizer = symbolizer_new(NULL, NULL) };
	unsigned int written = 0;
	struct profile_writer *writer = profile_writer_to_sink(note_samples, &written);
	uint64_t offset = offset_of_main();
	size_t early = 0;

	symbolizer_set_granularity(keepers.symbolizer, GRANULARITY_FUNCTION);
	keepers.planner = planner_new(1, NULL, 0);
	keepers.tree = flat_tree_new(keepers.planner);
	keepers.counts = sample_counts_new();
	for (uint32_t id = 1; id <= PROGRAMS; id++) {
		run_briefly(&keepers, id, offset);
		if (id % 100 == 0)
			renew(&keepers);
		if (id == PROGRAMS / 3)
			early = __sanitizer_get_current_allocated_bytes();
	}
	g_assert_cmpuint(__sanitizer_get_current_allocated_bytes(), <, early + 16 * PROGRAMS);

	g_assert_true(sample_counts_write(keepers.counts, writer, (struct profile_ending){ 0 },
					   NULL));
	g_assert_cmpuint(written, ==, PROGRAMS);
	profile_writer_close(writer, NULL);
	sample_counts_free(keepers.counts);
	call_tree_free(keepers.tree);
	planner_free(keepers.planner);
	symbolizer_free(keepers.symbolizer);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	fixture_build("gcc -O2 -g", "program");
	g_test_add_data_func("/lifetime/closed/lines", "true", test_closed);
	g_test_add_data_func("/lifetime/closed/functions", "strip -g built", test_closed);
	g_test_add_data_func("/lifetime/closed/debug-file",
			     "objcopy --only-keep-debug built lines && objcopy -g --add-gnu-debuglink=lines built",
			     test_closed);
	g_test_add_func("/lifetime/return", test_return);
	g_test_add_func("/lifetime/orphans", test_orphans);
	g_test_add_func("/lifetime/many", test_many);
	return g_test_run();
}

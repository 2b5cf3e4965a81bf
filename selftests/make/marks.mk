# SPDX-License-Identifier: GPL-2.0
# Marked programs, and the benchmark of a mark's cost.

.PHONY: bench-marks
programs: $(BUILD)/programs/marked-lookup bench-marks
full-programs: $(BUILD)/programs/marked-upstream $(BUILD)/programs/marked-rust

# One program, with other headers in place of our coz.h.
$(BUILD)/programs/marked-lookup: HEADER := -Iselftests/fixtures/marks/lookup
$(BUILD)/programs/marked-lookup: selftests/fixtures/marks/lookup/coz.h
$(BUILD)/programs/marked-upstream: HEADER := -isystem $(BUILD)/bench/coz/usr/include
$(BUILD)/programs/marked-upstream: | $(BUILD)/bench/coz
$(BUILD)/programs/marked-lookup $(BUILD)/programs/marked-upstream: selftests/programs/marked.c
	$(call quiet,CC) $(CC) $(filter-out -Iinclude,$(BASE_CFLAGS)) $(HEADER) -O2 -g -o $@ \
		$(filter %.c,$^) -ldl

$(BUILD)/programs/marked-rust: selftests/fixtures/marks/crate.rs | languages
	$(call quiet,RUSTC) MAKEFLAGS= rustc -O -g --crate-name marked -o $@ $<

# One program, in the shapes that are particular about what is preloaded.
STARTERS := $(addprefix $(BUILD)/programs/starter-,asan tsan static)
CLANG_STARTERS := $(addprefix $(BUILD)/programs/starter-clang-,asan shared-asan msan)
programs: $(STARTERS)
full-programs: $(CLANG_STARTERS) $(BUILD)/programs/exit32

$(BUILD)/programs/starter-asan $(BUILD)/programs/starter-clang-asan: SHAPE := -fsanitize=address
$(BUILD)/programs/starter-tsan: SHAPE := -fsanitize=thread
$(BUILD)/programs/starter-static: SHAPE := -static
$(BUILD)/programs/starter-clang-msan: SHAPE := -fsanitize=memory
$(BUILD)/programs/starter-clang-shared-asan: SHAPE = -fsanitize=address -shared-libasan \
	-Wl,-rpath,$(shell clang -print-runtime-dir)
$(STARTERS): selftests/programs/starter.c
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 $(SHAPE) -o $@ $<

$(CLANG_STARTERS): selftests/programs/starter.c
	$(call quiet,CC) clang $(BASE_CFLAGS) -O2 $(SHAPE) -o $@ $<

$(BUILD)/programs/exit32: selftests/fixtures/marks/exit32.c
	$(call quiet,CC) $(CC) -m32 -fPIE -pie -nostdlib -Wl,-e,start -o $@ $<

MARKS_TARGETS := $(BUILD)/bench/marks-target $(BUILD)/bench/marks-target-marked

bench-marks: $(BUILD)/bench/marks $(MARKS_TARGETS)

$(BUILD)/bench/marks: $(call bench_objects,marks) $(BENCH_DRIVER) \
		$(call objects,selftests/bench/overhead/agent.c)
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/bench/marks-target-marked: SHAPE := -DWITH_MARK
$(MARKS_TARGETS): $(wildcard selftests/bench/marks/target/* selftests/bench/control.[ch]) \
	include/coz.h
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g $(SHAPE) -o $@ $(filter %.c,$^)

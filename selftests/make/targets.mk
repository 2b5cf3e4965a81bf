# SPDX-License-Identifier: GPL-2.0
# The benchmark of callers and of --what-if. A test uses its program too.

.PHONY: bench-targets
TARGETS := selftests/bench/targets
TARGETS_CFLAGS := $(BASE_CFLAGS) -O2 -g -fcf-protection=none
TARGETS_SHARED := $(BENCH_TARGET) $(BENCH_TARGET:.c=.h) $(TARGETS)/target/cases.h \
	selftests/burn.h Makefile

programs: $(BUILD)/bench/targets-target
full-programs: $(BUILD)/bench/targets
bench-targets: $(addprefix $(BUILD)/bench/,targets targets-target targets-sqlite)

$(BUILD)/bench/targets: $(call bench_objects,targets) $(BENCH_DRIVER) \
		$(call objects,selftests/bench/accuracy/subject.c)
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/bench/libsqueeze.so: $(wildcard $(TARGETS)/target/library/*) $(TARGETS_SHARED)
	$(call quiet,CC) $(CC) $(TARGETS_CFLAGS) -fPIC -shared -o $@ $(filter %/squeeze.c,$^)

$(BUILD)/bench/targets-target: $(wildcard $(TARGETS)/target/*.c $(TARGETS)/target/codec/*) \
		selftests/bench/workload/bytes.c $(TARGETS_SHARED) $(BUILD)/bench/libsqueeze.so
	$(call quiet,CC) $(CC) $(TARGETS_CFLAGS) -o $@ $(filter %.c,$^) \
		-L$(@D) -lsqueeze -Wl,-rpath,'$$ORIGIN'

# Fetched and built once, in the cache.
$(BUILD)/bench/sqlite:
	@mkdir -p $(@D); folder=$$(scripts/build-sqlite) && ln -sfn "$$folder" $@

$(BUILD)/bench/targets-sqlite: $(TARGETS)/sqlite/driver.c $(TARGETS_SHARED) | $(BUILD)/bench/sqlite
	$(call quiet,CC) $(CC) $(TARGETS_CFLAGS) -isystem $| -o $@ $(filter %.c,$^) $|/sqlite3.o -lm

# SPDX-License-Identifier: GPL-2.0
# The benchmarks of accuracy, the critical path, cost and ranking. Tests use their programs too.

.PHONY: bench bench-accuracy bench-path bench-overhead bench-ranking
bench_objects = $(call objects,selftests/bench/control.c $(wildcard selftests/bench/$(1)/*.c))

programs: $(BUILD)/bench/workload $(BUILD)/bench/accuracy

$(call bench_objects,workload): override CFLAGS := -O2 -g -fcf-protection=none -fopenmp
$(BUILD)/bench/workload: $(call bench_objects,workload)
	$(call quiet,LD) $(CC) -pthread -fopenmp -o $@ $^

$(BUILD)/bench/accuracy: $(call bench_objects,accuracy) | $(BUILD)/bench/workload
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

full-programs bench-path: $(BUILD)/bench/path
$(BUILD)/bench/path: $(call bench_objects,path) $(call objects,$(patsubst \
		%,selftests/bench/accuracy/%.c,command estimate prediction profiles raw report subject)) \
		| $(BUILD)/bench/workload
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

# The benchmarks of cost and speed, and the programs that they profile.
BENCH_DRIVER := $(call objects,$(addprefix selftests/bench/,accuracy/command.c accuracy/estimate.c \
	accuracy/profiles.c accuracy/report.c overhead/process.c))
BENCH_TARGET := $(addprefix selftests/bench/,control.c overhead/cpus.c workload/work.c)
COST_TARGETS := $(BUILD)/bench/overhead-target $(BUILD)/bench/ranking-target

programs: $(BUILD)/bench/overhead $(BUILD)/bench/ranking

$(BUILD)/bench/overhead: $(call bench_objects,overhead) | $(BUILD)/bench/overhead-target
$(BUILD)/bench/ranking: $(call bench_objects,ranking) | $(BUILD)/bench/ranking-target \
	$(BUILD)/bench/ranking-crawler
$(BUILD)/bench/overhead $(BUILD)/bench/ranking: $(BENCH_DRIVER)
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/bench/overhead-target: $(wildcard selftests/bench/overhead/target/*)
$(BUILD)/bench/ranking-target: selftests/bench/ranking/target/indexer.c
$(BUILD)/bench/ranking-crawler: selftests/bench/ranking/target/crawler.c $(BUILD)/bench/crawler_tail.h
$(COST_TARGETS) $(BUILD)/bench/ranking-crawler: $(BENCH_TARGET) $(BENCH_TARGET:.c=.h) \
		selftests/burn.h Makefile
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -fcf-protection=none -I$(@D) -o $@ \
		$(filter %.c,$^)

$(BUILD)/bench/crawler_tail.h: selftests/make/bench.mk
	@mkdir -p $(@D); seq -f 'TAIL(%g)' 990 >$@

# The same targets for Coz, with its progress marks and the only debug information that it reads.
COZ_CFLAGS := -O2 -g -gdwarf-4 -gno-variable-location-views -fno-omit-frame-pointer \
	-fcf-protection=none -DWITH_COZ_MARKS -isystem $(BUILD)/bench/coz/usr/include

$(BUILD)/bench/coz:
	@scripts/setup coz
	@mkdir -p $(@D); ln -sfn $(dir $(KSELFTEST))coz $@

$(BUILD)/bench/workload-coz: COZ_CFLAGS += -fopenmp
$(BUILD)/bench/workload-coz: $(wildcard selftests/bench/control.[ch] selftests/bench/workload/*)
$(BUILD)/bench/overhead-target-coz: $(wildcard selftests/bench/overhead/target/*)
$(BUILD)/bench/ranking-target-coz: selftests/bench/ranking/target/indexer.c
$(COST_TARGETS:=-coz): $(BENCH_TARGET) $(BENCH_TARGET:.c=.h)
$(BUILD)/bench/workload-coz $(COST_TARGETS:=-coz): selftests/burn.h Makefile | \
		$(BUILD)/bench/coz
	$(call quiet,CC) $(CC) $(filter-out -Iinclude,$(BASE_CFLAGS)) $(COZ_CFLAGS) \
		-o $@ $(filter %.c,$^) -ldl

bench-accuracy: $(BUILD)/bench/accuracy $(BUILD)/bench/workload-coz
bench-overhead bench-ranking: bench-%: $(BUILD)/bench/% $(BUILD)/bench/%-target-coz

bench:
	@BUILD=$(BUILD) scripts/bench $(ONLY) $(BENCH_ARGS)

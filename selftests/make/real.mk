# SPDX-License-Identifier: GPL-2.0
# The benchmark of real programs. They are fetched and built once, in the cache.

.PHONY: bench-real real-objects
REAL := selftests/bench/real
REAL_NAMES := redis memcached sqlite zstd
REAL_PROGRAMS := $(REAL_NAMES:%=$(BUILD)/bench/real-%)
DOUBLED := $(dir $(KSELFTEST))doubled

full-programs bench-real: $(BUILD)/bench/real $(BUILD)/bench/real-load
bench-real: $(REAL_PROGRAMS)
	@ln -sfn $(abspath $(REAL)/start.sh) $(BUILD)/bench/real-start
	@ln -sfn $(DOUBLED)-zstd/text $(BUILD)/bench/real-text

$(BUILD)/bench/real: $(call bench_objects,real) $(BENCH_DRIVER) \
		$(call objects,$(patsubst %,selftests/bench/%.c,accuracy/prediction accuracy/raw \
			accuracy/subject random/batches random/score))
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/bench/real-load: $(call objects,$(wildcard $(REAL)/load/*.c))
	$(call quiet,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

# Only scripts/setup knows whether an object is current, so these are linked every time.
real-objects:
	@scripts/setup $(REAL_NAMES:%=doubled-%)

$(BUILD)/bench/real-redis: REAL_LIBS := -rdynamic -ljemalloc -latomic -llzf -lsystemd -lssl -lcrypto
$(BUILD)/bench/real-memcached: REAL_LIBS := -levent
$(BUILD)/bench/real-sqlite: REAL_LIBS := -isystem $(dir $(KSELFTEST))sqlite
$(BUILD)/bench/real-sqlite: $(REAL)/sqlite/shop.c
$(REAL_PROGRAMS): $(BUILD)/bench/real-%: $(REAL)/twice/twice.c $(BENCH_TARGET) real-objects
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -fcf-protection=none -o $@ $(filter %.c,$^) \
		$(DOUBLED)-$*/$*.o $(REAL_LIBS) -lm

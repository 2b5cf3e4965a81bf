# SPDX-License-Identifier: GPL-2.0
# The benchmarks of a service of several programs, and of a cgroup of many.

.PHONY: bench-service bench-scale
programs bench-service: $(BUILD)/bench/service

SERVICE_TIERS := $(addprefix $(BUILD)/bench/service-,client proxy backend bystander)
TIER_SOURCES := $(BENCH_TARGET) $(addprefix selftests/bench/,workload/bytes.c service/target/tier.c)

$(BUILD)/bench/service: $(call bench_objects,service) $(BENCH_DRIVER) \
		$(call objects,selftests/bench/accuracy/subject.c) | $(SERVICE_TIERS)
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(SERVICE_TIERS): $(BUILD)/bench/service-%: selftests/bench/service/target/%.c $(TIER_SOURCES) \
		$(TIER_SOURCES:.c=.h)
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -fcf-protection=none -o $@ $(filter %.c,$^)

bench-scale: $(BUILD)/programs/crowd $(BUILD)/programs/ticker
	@mkdir -p $(BUILD)/bench
	@ln -sfn $(abspath selftests/bench/scale.sh) $(BUILD)/bench/scale

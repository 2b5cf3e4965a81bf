# SPDX-License-Identifier: GPL-2.0
# The benchmark of waits and quotas. A test runs some of its rows.

.PHONY: bench-waits
WAITS := selftests/bench/waits

programs bench-waits: $(addprefix $(BUILD)/bench/,waits waits-target waits-peer)

$(BUILD)/bench/waits: $(call bench_objects,waits) $(BENCH_DRIVER) \
		$(call objects,selftests/bench/accuracy/subject.c selftests/bench/targets/results.c)
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/bench/waits-target: $(wildcard $(WAITS)/target/* $(WAITS)/rows.[ch]) $(BENCH_TARGET) \
		$(BENCH_TARGET:.c=.h) selftests/burn.h
$(BUILD)/bench/waits-peer: $(WAITS)/peer/main.c
$(BUILD)/bench/waits-target $(BUILD)/bench/waits-peer: $(wildcard $(WAITS)/link/*) Makefile
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -fcf-protection=none -o $@ $(filter %.c,$^)

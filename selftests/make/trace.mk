# SPDX-License-Identifier: GPL-2.0
# Perfetto's service for the slow tests, and the benchmark of querying a large trace.

.PHONY: perfetto bench-trace
full-programs: perfetto

perfetto:
	@scripts/setup perfetto
	@mkdir -p $(BUILD); ln -sfn $(dir $(KSELFTEST))perfetto $(BUILD)/perfetto

$(BUILD)/bench/trace-maker: $(call objects,selftests/bench/trace/main.c) $(BUILD)/stages.a
	$(call quiet,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

bench-trace: agent $(BUILD)/bench/trace-maker
	@scripts/setup bench
	@PATH=$(BUILD):$(BUILD)/bench:$$PATH selftests/bench/trace.sh

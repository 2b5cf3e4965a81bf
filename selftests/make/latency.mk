# SPDX-License-Identifier: GPL-2.0
# The benchmark of latency, and the server that it and the guest test profile.

.PHONY: bench-latency
programs bench-latency: $(BUILD)/bench/latency

$(BUILD)/bench/latency: $(call objects,selftests/bench/latency/main.c \
		$(addprefix selftests/bench/accuracy/,command.c estimate.c report.c)) \
		| $(BUILD)/bench/latency-target
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/bench/latency-target: selftests/bench/latency/target/server.c \
		$(wildcard selftests/bench/control.[ch] selftests/bench/workload/work.[ch])
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -fcf-protection=none -o $@ $(filter %.c,$^) -lm

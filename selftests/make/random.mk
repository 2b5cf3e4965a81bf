# SPDX-License-Identifier: GPL-2.0
# The benchmark of seeded random programs.

.PHONY: bench-random
full-programs bench-random: $(BUILD)/bench/random $(BUILD)/bench/random-target

$(BUILD)/bench/random: $(call bench_objects,random) $(BENCH_DRIVER) \
		$(call objects,$(patsubst %,selftests/bench/accuracy/%.c,prediction raw subject))
	$(call quiet,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

# Tail calls would flatten its nested calls.
$(BUILD)/bench/random-target: $(wildcard selftests/bench/random/target/*) $(BENCH_TARGET) \
		$(BENCH_TARGET:.c=.h) selftests/burn.h Makefile
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -fcf-protection=none -fno-optimize-sibling-calls \
		-o $@ $(filter %.c,$^) -lm

# SPDX-License-Identifier: GPL-2.0
# The fuzzers, which scripts/fuzz builds with clang in a BUILD of their own, and the soak.

.PHONY: fuzz soak
FUZZERS := $(patsubst selftests/fuzz/%.c,$(BUILD)/%,$(wildcard selftests/fuzz/*_fuzz.c))

$(FUZZERS): $(BUILD)/%: $(call objects,selftests/fuzz/%.c selftests/fuzz/fuzz.c) $(BUILD)/stages.a
	$(call quiet,LD) $(CC) -pthread $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS)

$(BUILD)/sample-debug: SHAPE := -g
$(BUILD)/sample $(BUILD)/sample-debug: selftests/fuzz/seeds/sample.c include/coz.h
	$(call quiet,CC) gcc $(BASE_CFLAGS) -O2 $(SHAPE) -fPIC -shared -nostdlib -o $@ $< \
		-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16,-z,common-page-size=16

fuzz:
	@BUILD=$(BUILD) scripts/fuzz $(ONLY)

soak:
	@BUILD=$(BUILD) scripts/soak

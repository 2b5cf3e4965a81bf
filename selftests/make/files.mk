# SPDX-License-Identifier: GPL-2.0
#
# What programs/builder makes copies of.

MODELS := $(BUILD)/programs/brief-bare $(BUILD)/programs/sampled-bare

programs: $(MODELS)

$(MODELS): $(BUILD)/programs/%-bare: $(BUILD)/programs/%
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -static -nostdlib -Wl,-e,main,--build-id=sha1 \
		-o $@ selftests/programs/$*.c

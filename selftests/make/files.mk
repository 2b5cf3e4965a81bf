# SPDX-License-Identifier: GPL-2.0
#
# What programs/builder makes copies of.

programs: $(BUILD)/programs/brief-bare

$(BUILD)/programs/brief-bare: $(BUILD)/programs/brief
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -static -nostdlib -Wl,-e,main,--build-id=sha1 \
		-o $@ selftests/programs/brief.c

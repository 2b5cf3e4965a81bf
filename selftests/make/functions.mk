# SPDX-License-Identifier: GPL-2.0
#
# The targets of guest/forms_test.sh.

programs: $(addprefix $(BUILD)/programs/,ticker-static libplugin.so shop)

$(BUILD)/programs/ticker-static: $(BUILD)/programs/ticker
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -static -o $@ selftests/programs/ticker.c

$(BUILD)/programs/libplugin.so: selftests/fixtures/functions/plugin.c
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -fPIC -shared -o $@ $<

$(BUILD)/programs/shop: selftests/fixtures/functions/shop.cc
	$(call quiet,CXX) $(CXX) -Wall -Wextra -Werror -O2 -g -o $@ $<

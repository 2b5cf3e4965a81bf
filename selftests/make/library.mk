# SPDX-License-Identifier: GPL-2.0
# Users of the shared library, built as anyone's would be: with pkg-config, and none of our flags.

LIBRARY_USERS := $(addprefix $(BUILD)/programs/library-,answers example life-cycle tracing-states)
programs: $(LIBRARY_USERS)

$(BUILD)/programs/library-answers: selftests/fixtures/answers.c
$(BUILD)/programs/library-example: docs/examples/record.c
$(BUILD)/programs/library-life-cycle: selftests/fixtures/life_cycle.c
$(BUILD)/programs/library-tracing-states: selftests/fixtures/tracing_states.c
$(LIBRARY_USERS): include/cozctl.h selftests/fixtures/expect.h | library
	$(call quiet,CC) $(CC) -Wall -Wextra -Werror -o $@ $(filter %.c,$^) -Wl,-rpath,$(BUILD)/lib \
		$$(PKG_CONFIG_PATH=$(BUILD)/lib $(PKG_CONFIG) --cflags --libs cozctl)

# SPDX-License-Identifier: GPL-2.0
#
# make [KDIR=DIR]       cozctl, libcozctl, and coz.ko for the running kernel or the one in DIR
# make install          the tools, under $(DESTDIR)$(PREFIX); and uninstall
# make modules_install  coz.ko, where modprobe finds it; and modules_uninstall
# make deb              Debian packages of both
# make demo             profile an example in a guest
# make test             the tests; docs/testing.md has these, the benchmarks and the linters
# make clean
#
# All else is written under $(BUILD).

BUILD ?= build
override BUILD := $(abspath $(BUILD))
KDIR ?= /lib/modules/$(shell uname -r)/build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# For a BUILD of their own: the unit tests, and with clang the fuzzers.
ifdef SANITIZE
override CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all $(FUZZ_CFLAGS)
endif

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all agent library libraries protos module demo lint print-cflags clean

# quiet,VERB: starts a recipe line, showing one short line; all of it with V=1, none with -s.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
announce = $(if $(SILENT),,printf '  %-7s %s\n' $(1) $(patsubst $(BUILD)/%,%,$@);)
quiet = $(if $(V),,@$(call announce,$(1))) mkdir -p $(@D);
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

LIBRARIES := capstone glib-2.0 jansson libdw libelf liblzma libnl-genl-3.0 libprotobuf-c sqlite3 zlib
# The oldest GLib that we support is that of Red Hat Enterprise Linux 9.
OLDEST_GLIB := 2.68
GLIB_LIMIT := $(foreach limit,MIN_REQUIRED MAX_ALLOWED, \
	-DGLIB_VERSION_$(limit)=GLIB_VERSION_$(subst .,_,$(OLDEST_GLIB)))
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null))
LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) -liberty -lm
ABI_PARTS := $(wildcard include/coz_abi/*.h)
ABI_HEADERS := include/coz_abi.h $(ABI_PARTS)
# Only our own builds set COZ_WERROR: a newer compiler's warning must not stop a user's.
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra $(if $(COZ_WERROR),-Werror) -pthread -Iinclude
AGENT_CFLAGS := $(BASE_CFLAGS) -fPIC -fno-semantic-interposition -Iuser \
	-isystem $(BUILD)/obj/proto -I$(BUILD)/obj $(LIBRARY_CFLAGS)

STAGES := $(filter-out cli,$(patsubst user/%/,%,$(wildcard user/*/)))
STAGE_FOLDERS := $(STAGES:%=user/%) $(patsubst %/,%,$(wildcard user/symbols/*/))
STAGE_OBJECTS := $(call objects,$(wildcard $(STAGE_FOLDERS:=/*.c))) $(BUILD)/obj/syscall_names.o
PROTOS := $(patsubst user/%.proto,$(BUILD)/obj/proto/%.pb-c.c,$(wildcard user/*/*.proto))
STAGE_OBJECTS += $(BUILD)/obj/preload.o $(BUILD)/obj/page.o $(PROTOS:.c=.o)
CLI_OBJECTS := $(call objects,$(wildcard user/cli/*.c))

HAVE_HEADERS := $(wildcard $(KDIR)/Makefile)
KERNEL_RELEASE = $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
MODULE_DIR ?= $(BUILD)/kmod/$(or $(KERNEL_RELEASE),unknown)

all: agent library
ifneq ($(HAVE_HEADERS)$(filter-out file,$(origin KDIR)),)
	@$(MAKE) module
	@cp $(MODULE_DIR)/coz.ko $(BUILD)/coz.ko
	@echo "Built $(BUILD)/cozctl, and $(BUILD)/coz.ko for Linux $(KERNEL_RELEASE)."
else
	@echo "Built $(BUILD)/cozctl, but not coz.ko: the running kernel has no headers in $(KDIR)."
	@echo "Install them, name others with KDIR=DIR, or try the module in a guest: make demo"
endif

# The agent

agent: $(BUILD)/cozctl

libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) && command -v protoc-c >/dev/null || { \
		echo "Development files are missing for some of: $(LIBRARIES), protoc-c."; \
		echo "To install them: scripts/setup build"; exit 1; } >&2
	@$(PKG_CONFIG) --atleast-version=$(OLDEST_GLIB) glib-2.0 || { \
		echo "GLib is $$($(PKG_CONFIG) --modversion glib-2.0): install $(OLDEST_GLIB) or later."; \
		exit 1; } >&2

protos: $(PROTOS)

$(PROTOS): $(BUILD)/obj/proto/%.pb-c.c: user/%.proto | libraries
	$(call quiet,PROTOC) protoc-c -Iuser --c_out=$(BUILD)/obj/proto $<

$(PROTOS:.c=.o) $(BUILD)/obj/syscall_names.o: %.o: %.c $(ABI_HEADERS)
	$(call quiet,CC) $(CC) $(AGENT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# The tests may use a later GLib.
$(BUILD)/obj/user/%.o: AGENT_CFLAGS += $(GLIB_LIMIT)

$(BUILD)/obj/%.o: %.c Makefile $(PROTOS)
	$(call quiet,CC) $(CC) $(AGENT_CFLAGS) $(TEST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/syscall_names.c: Makefile
	$(call quiet,GEN) { echo '#include "symbols/syscall_names.h"'; \
		echo 'const char *const syscall_names[] = {'; \
		$(CC) $(CPPFLAGS) -E -dM -include asm/unistd.h -x c /dev/null | \
			sed -n 's/^.define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p'; \
		echo '};'; } >$@

include kmod/needs.mk
$(BUILD)/obj/user/checkup/kernel_options.o: $(BUILD)/obj/kernel_needs.h
$(BUILD)/obj/kernel_needs.h: kmod/needs.mk
	$(call quiet,GEN) printf '#define %s "%s"\n' COZ_NEEDS '$(strip $(COZ_NEEDS))' \
		COZ_REFUSES '$(strip $(COZ_REFUSES))' >$@

# embed,NAME,FILES: C for an array of their bytes and a zero, and for NAME_size, which leaves that out.
embed = echo 'const unsigned char $(1)[] = {'; cat $(2) | od -An -v -tu1 | sed 's/[0-9]\+/&,/g'; \
	echo '0 }; const unsigned long $(1)_size = sizeof($(1)) - 1;';

# The library that `cozctl run` preloads into other programs, whatever CFLAGS says. It is not linked
# with libc, so that it asks for no version that a program's own may lack.
PRELOAD_SOURCES := $(wildcard user/launch/preload/*.c) user/launch/loadable.c user/launch/offer.c
$(BUILD)/obj/preload.so: $(PRELOAD_SOURCES) $(wildcard user/launch/preload/*.h) $(ABI_HEADERS) \
		$(addprefix user/launch/,bare.h counter_table.h loadable.h offer.h) Makefile
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -Iuser -O2 -fPIC -fvisibility=hidden -ffreestanding \
		-fno-stack-protector -nostdlib -shared -s -Wl,-z,now,-z,initfirst \
		-o $@ $(PRELOAD_SOURCES)

$(BUILD)/obj/preload.o: $(BUILD)/obj/preload.so
	$(call quiet,EMBED) { $(call embed,preload_library,$<) } | $(CC) -fPIC -x c -c -o $@ -

$(BUILD)/obj/page.o: $(wildcard user/view/page/*)
	$(call quiet,EMBED) { $(call embed,page_body,user/view/page/body.html) \
		$(call embed,page_style,user/view/page/style.css) \
		$(call embed,page_script,$(addprefix user/view/page/,chart.js path.js main.js)) \
	} | $(CC) -fPIC -x c -c -o $@ -

# The folders are prerequisites so that a deleted source leaves the archive.
$(BUILD)/stages.a: $(STAGE_OBJECTS) $(STAGE_FOLDERS)
	$(call quiet,AR) rm -f $@; $(AR) qcs $@ $(STAGE_OBJECTS)

$(BUILD)/cozctl: $(CLI_OBJECTS) $(BUILD)/stages.a
	$(call quiet,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

# The library. With $(BUILD)/lib in PKG_CONFIG_PATH, it can be used where it is.

SONAME := libcozctl.so.1
RELEASE := $(shell sed -n 's/^.define COZ_RELEASE "\(.*\)"/\1/p' include/coz_version.h)
# pkg_config_file,LIBDIR,INCLUDEDIR
pkg_config_file = sed -e 's|@LIBDIR@|$(1)|' -e 's|@INCLUDEDIR@|$(2)|' -e 's|@RELEASE@|$(RELEASE)|' \
	user/library/cozctl.pc.in

library: $(BUILD)/lib/$(SONAME) $(BUILD)/lib/cozctl.pc

# It is never unloaded, since a thread that has had an error calls into it as it exits.
$(BUILD)/lib/$(SONAME): $(call objects,$(wildcard user/library/*.c)) $(BUILD)/stages.a \
		user/library/cozctl.map
	$(call quiet,LD) $(CC) -shared -pthread $(CFLAGS) $(LDFLAGS) -o $@ $(filter-out %.map,$^) \
		-Wl,-soname,$(SONAME),--version-script,$(filter %.map,$^),-z,defs,-z,nodelete \
		$(LIBRARY_LIBS) && ln -sf $(SONAME) $(@D)/libcozctl.so

$(BUILD)/lib/cozctl.pc: user/library/cozctl.pc.in include/coz_version.h Makefile
	$(call quiet,GEN) $(call pkg_config_file,$(@D),$(abspath include)) >$@

# The module. Kbuild writes beside the sources, so it is given a tree of links to them.

MODULE_FOLDERS := kmod/ $(sort $(dir $(wildcard kmod/*/*.[ch])))

module:
	@test -n "$(HAVE_HEADERS)" || { \
		echo "There are no kernel headers in $(KDIR). Name their folder with KDIR=DIR."; \
		exit 1; } >&2
	@mkdir -p $(addprefix $(MODULE_DIR)/,$(MODULE_FOLDERS))
	@find $(MODULE_DIR)/kmod -type l -delete
	@ln -sfn $(abspath Kbuild include) $(MODULE_DIR)/
	@$(foreach folder,$(MODULE_FOLDERS), \
		ln -s $(abspath $(wildcard $(folder)*.[ch] $(folder)*.mk)) $(MODULE_DIR)/$(folder) &&) :
	@$(MAKE) -C $(KDIR) M=$(MODULE_DIR) modules

include scripts/package/install.mk selftests/tests.mk

demo:
	@BUILD=$(BUILD) scripts/demo

lint:
	@BUILD=$(BUILD) scripts/lint

print-cflags: protos $(BUILD)/obj/kernel_needs.h
	@echo $(AGENT_CFLAGS) $(GLIB_LIMIT)

clean:
	rm -rf $(addprefix $(BUILD)/,obj lib kmod unit kernel programs bench redis servers demo lint logs)
	rm -rf $(addprefix $(BUILD)/,sanitized fuzz deb perfetto)
	rm -f $(addprefix $(BUILD)/,stages.a cozctl coz.ko)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d $(BUILD)/programs/*.d)

# SPDX-License-Identifier: GPL-2.0
# Installing and removing the tools and the module, and packaging them.

.PHONY: install uninstall modules_install modules_uninstall deb
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INSTALL_MOD_PATH ?= $(DESTDIR)

# Coz has a coz.h too, so ours goes in a folder.
INSTALLED := bin/cozctl include/cozctl.h $(ABI_HEADERS) include/cozctl/coz.h \
	share/man/man1/cozctl.1 share/bash-completion/completions/cozctl
INSTALLED_LIBRARY := $(SONAME) libcozctl.so pkgconfig/cozctl.pc
to_prefix = "$(DESTDIR)$(PREFIX)/$(1)"
to_libdir = "$(DESTDIR)$(LIBDIR)/$(1)"
refresh_loader = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || PATH=$$PATH:/sbin ldconfig)
refresh_modprobe = $(if $(INSTALL_MOD_PATH),,PATH=$$PATH:/sbin depmod $(KERNEL_RELEASE))

install: agent library
	install -D $(BUILD)/cozctl $(call to_prefix,bin/cozctl)
	install -D -m 644 -t $(call to_prefix,include) include/cozctl.h include/coz_abi.h
	install -D -m 644 -t $(call to_prefix,include/coz_abi) $(ABI_PARTS)
	install -D -m 644 -t $(call to_prefix,include/cozctl) include/coz.h
	install -D -m 644 -t $(call to_prefix,share/man/man1) docs/cozctl.1
	install -D -m 644 user/cli/completion.sh $(call to_prefix,share/bash-completion/completions/cozctl)
	install -D -m 644 $(BUILD)/lib/$(SONAME) $(call to_libdir,$(SONAME))
	ln -sf $(SONAME) $(call to_libdir,libcozctl.so)
	$(call pkg_config_file,$(LIBDIR),$(PREFIX)/include) | \
		install -D -m 644 /dev/stdin $(call to_libdir,pkgconfig/cozctl.pc)
	$(refresh_loader)

uninstall:
	rm -f $(foreach file,$(INSTALLED),$(call to_prefix,$(file)))
	rm -f $(foreach file,$(INSTALLED_LIBRARY),$(call to_libdir,$(file)))
	rm -df $(call to_prefix,include/cozctl) $(call to_prefix,include/coz_abi)
	$(refresh_loader)

# It builds nothing, so that sudo leaves no files of root's in $(BUILD).
modules_install:
	@test -e $(MODULE_DIR)/coz.ko || { \
		echo "coz.ko is not built for the kernel in $(KDIR). First run: make KDIR=$(KDIR)"; \
		exit 1; } >&2
	$(MAKE) -C $(KDIR) M=$(MODULE_DIR) INSTALL_MOD_PATH="$(INSTALL_MOD_PATH)" \
		INSTALL_MOD_DIR=updates modules_install
	$(refresh_modprobe)

modules_uninstall: KERNEL_RELEASE := $(or $(KERNEL_RELEASE),$(shell uname -r))
modules_uninstall:
	rm -f "$(INSTALL_MOD_PATH)"/lib/modules/$(KERNEL_RELEASE)/updates/coz.ko*
	$(refresh_modprobe)

deb:
	@BUILD=$(BUILD) scripts/package/build-deb $(RELEASE)

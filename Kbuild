# SPDX-License-Identifier: GPL-2.0

include $(src)/kmod/needs.mk
include $(src)/kmod/compat.mk

# Cleaning reads no configuration.
ifdef CONFIG_MODULES
ifneq ($(filter 2.% 3.% 4.% 5.% 6.0,$(VERSION).$(PATCHLEVEL)),)
$(error coz.ko can't be built for Linux $(VERSION).$(PATCHLEVEL): install Linux 6.1 or later, with its headers)
endif
ifndef CONFIG_X86_64
$(error coz.ko supports only x86-64 (CONFIG_X86_64), and this kernel is for $(UTS_MACHINE))
endif
coz-lacks := $(strip $(foreach option,$(COZ_NEEDS),$(if $($(option)),,$(option))))
coz-clashes := $(strip $(foreach option,$(COZ_REFUSES),$(if $($(option)),$(option))))
$(if $(coz-lacks),$(error coz.ko needs a kernel with $(coz-lacks). Use one that has it))
$(if $(coz-clashes),$(error coz.ko can't run on a kernel with $(coz-clashes). Use one without it))
endif

obj-m := coz.o
coz-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c)))
# Compilers that we never met must still build it for users, so only our own builds set COZ_WERROR.
ccflags-y := -I$(src)/include -I$(src)/kmod $(COZ_FEATURES) $(if $(COZ_WERROR),-Werror)

/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's configuration, against the lists in kmod/needs.mk. */
#ifndef CHECKUP_KERNEL_OPTIONS_H
#define CHECKUP_KERNEL_OPTIONS_H

#include "checkup/findings.h"

void checkup_kernel_options(GArray *findings, const char *release, bool module_is_loaded);

#endif

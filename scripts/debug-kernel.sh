# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Builds the guest kernel `debug` for scripts/setup, which provides $work and $out.

DEBUG_CONFIG=$SRCDIR/scripts/debug-kernel.config
# The same code in a quarter less time: gcc prepares no warnings, and collects no garbage.
QUICK_CFLAGS='-w -ftrack-macro-expansion=0 --param ggc-min-heapsize=1000000'

make_kernel() {
	quietly env -u MAKEFLAGS GLIBC_TUNABLES=glibc.malloc.hugetlb=1 \
		make -s -j"$(nproc)" -C "$work/linux" KCFLAGS="$QUICK_CFLAGS" "$@"
}

configure_debug_kernel() {
	local lost

	make_kernel tinyconfig
	cat "$DEBUG_CONFIG" >>"$work/linux/.config"
	make_kernel olddefconfig
	# Kconfig silently drops an option whose dependencies aren't met.
	lost=$(grep '=y$' "$DEBUG_CONFIG" | grep -vxFf "$work/linux/.config") || return 0
	die "these options of $DEBUG_CONFIG did not take effect:" "$lost"
}

build_debug_kernel() {
	install_missing debug
	download_kernel_source
	mkdir "$work/linux" "$out/modules"
	tar -C "$work/linux" -I 'xz -T0' -xf "$source_archive" --strip-components=1 \
		--exclude='*/drivers/gpu/drm/amd/*.[ch]' # a third of the tree
	# That export is Debian's own, and the module must do without it.
	sed -i '/^EXPORT_SYMBOL.*(task_work_add)/d' "$work/linux/kernel/task_work.c"
	configure_debug_kernel
	make_kernel bzImage modules
	make_kernel run-command KBUILD_RUN_COMMAND="scripts/package/install-extmod-build '$out/build'"
	# For modules alone: the kernel is slow enough to build and to run.
	echo CONFIG_UBSAN_SHIFT=y >>"$out/build/include/config/auto.conf"
	# Booted as an ELF image, it would run instrumented code before KASAN is set up.
	cp "$work/linux/arch/x86/boot/bzImage" "$out/image"
	cp "$work/linux/.config" "$out/config"
}

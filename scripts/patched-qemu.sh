# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Builds the guests' emulator for scripts/setup, which provides $work and $out. It is Debian 13's
# QEMU 10, with scripts/qemu/lockstep.c as the CPU loop of counted guests, and one race mended.

QEMU_DEVICES=(Q35 HPET VIRTIO_{PCI,SERIAL,9P})
QEMU_OPTIONS=(
	--target-list=x86_64-softmmu --without-default-features --enable-{tcg,virtfs,attr}
	--without-default-devices --with-devices-x86_64=counted
	--disable-{download,install-blobs,fdt,werror,debug-info,qom-cast-debug,stack-protector,pie}
	--extra-ldflags=-no-pie --python=/usr/bin/python3
)

# edit_qemu FILE SED_COMMAND: stops unless that changes the file in exactly one place.
edit_qemu() {
	local file=$work/qemu/$1

	sed -E "$2" "$file" >"$work/edited" || true
	if [ "$(diff "$file" "$work/edited" | grep -c '^[0-9]')" -ne 1 ] || ! [ -s "$work/edited" ]; then
		die "Debian's QEMU has changed, and this edit no longer applies to its $1: $2" \
			$'\n'"Adapt it in scripts/patched-qemu.sh. Until then, only --clock host with KVM works."
	fi
	cp "$work/edited" "$file"
}

add_lockstep() {
	local file

	cp "$SRCDIR"/scripts/qemu/lockstep.[ch] "$work/qemu/accel/tcg"
	edit_qemu accel/tcg/meson.build "/'icount-common.c',/a 'lockstep.c',"
	for file in icount-common tcg-accel-ops-{rr,icount}; do
		edit_qemu "accel/tcg/$file.c" '/^#include "qemu\/osdep.h"/a #include "lockstep.h"'
	done
	edit_qemu accel/tcg/tcg-accel-ops-rr.c '/^ {4}while \(first_cpu->stopped\)/i lockstep_run();'
	edit_qemu accel/tcg/icount-common.c 's/(qemu_icount \+ )executed/\1lockstep_elapsed(executed)/'
	edit_qemu accel/tcg/tcg-accel-ops-icount.c '/ tcg_handle_interrupt\(/a lockstep_note_interrupt();'
	# The loop moves an idle guest's clock by itself.
	edit_qemu util/main-loop.c '/icount_start_warp_timer\(\);/d'
	# So that the loop can tell a PAUSE.
	edit_qemu target/i386/tcg/misc_helper.c 's/= EXCP_INTERRUPT;/= EXCP_YIELD;/'
	# A request for a host's file is served by the CPU that makes it, while the clock stands still.
	edit_qemu hw/9pfs/coth.h \
		'/^#define v9fs_co_run_in_worker/,/while \(0\)$/c #define v9fs_co_run_in_worker(b) do { b; } while (0)'
}

mend_stale_int3() {
	local file=target/i386/tcg/excp_helper.c

	cp "$SRCDIR/scripts/qemu/int3.h" "$work/qemu/${file%/*}"
	edit_qemu "$file" '/^#include "helper-tcg.h"/a #include "int3.h"'
	edit_qemu "$file" \
		'/^ {4}raise_interrupt\(env, intno, next_eip/i restart_if_int3_is_stale(env, intno, next_eip_addend);'
}

# Each of a thousand files begins with it, and most have little else.
precompile_header() {
	local command

	quietly ninja config-poison.h
	command=$(ninja -t commands libqemuutil.a.p/util_id.c.o | tail -n 1)
	mkdir -p qemu
	quietly sh -c "${command% -MD *} -o qemu/osdep.h.gch ../qemu/include/qemu/osdep.h"
}

build_patched_qemu() {
	install_missing emulator
	add_source bookworm trixie
	download -t trixie meson
	unpack_downloads "$work/meson"
	unpack_source qemu/trixie "$work/qemu"
	add_lockstep
	mend_stale_int3
	cp "$SRCDIR/scripts/qemu/cc" "$work/qemu"
	# Debian's source has no firmware, nor what the tests need.
	truncate -s 0 "$work"/qemu/{pc-bios,tests}/meson.build
	printf 'CONFIG_%s=y\n' "${QEMU_DEVICES[@]}" >"$work/qemu/configs/devices/x86_64-softmmu/counted.mak"
	mkdir "$work/build"
	cd "$work/build" || exit
	export PYTHONPATH=$work/meson/usr/lib/python3/dist-packages
	quietly env -u MAKEFLAGS -u CFLAGS ../qemu/configure --cc="$work/qemu/cc" "${QEMU_OPTIONS[@]}"
	precompile_header
	quietly ninja -j"$(nproc)" qemu-system-x86_64
	cp qemu-system-x86_64 "$out"
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Unpacks Debian's kernels for scripts/setup, which provides $work and $out. Each kernel's folder has
# image, config, modules/ (loaded at boot), drivers/ (for scripts/vm-device) and build/ (its KDIR).

GUEST_MODULES=(virtio_pci virtio_console 9pnet_virtio 9p overlay)
# What builds modules for Debian 13's kernels, less what Debian 12 has too.
NEWER_TOOLCHAIN=({gcc,cpp}-14-x86-64-linux-gnu libgcc-14-dev libc6 libelf1t64 libssl3t64 libzstd1)

# QEMU boots the ELF image directly, which saves decompressing it on an emulated CPU.
extract_vmlinux() {
	local sectors offset length decompress=zstd

	sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
	dd if="$1" of="$work/payload" bs=1M iflag=skip_bytes,count_bytes status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
	if grep -qx CONFIG_KERNEL_XZ=y "$out/config"; then
		decompress=xz
	fi
	"$decompress" -dc <"$work/payload" >"$out/image"
}

# collect_modules FOLDER MODULE...: with those that they need, named in the order of loading.
collect_modules() {
	local module name count=10

	mkdir -p "$1"
	modprobe -C /dev/null -d "$work/image" -S "$release" --show-depends -a "${@:2}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >"$work/modules"
	while read -r module; do
		name=$((count++))-$(basename "$module" .xz)
		xz -dcf "$module" >"$1/$name"
	done <"$work/modules"
}

# unpack_headers PACKAGE FINAL_FOLDER
unpack_headers() {
	local parts

	parts=$(dependencies "$1" '^linux-(headers|kbuild)-')
	# shellcheck disable=SC2086
	download "$1" $parts
	unpack_downloads "$out/headers"
	ln -s "headers/usr/src/$1" "$out/build"
	sed -i "s|/usr/src/|$2/headers/usr/src/|" "$out/build/Makefile"
	# With this file present, Kbuild would want pahole to give the module BTF.
	rm -f "$out/build/vmlinux"
}

# unpack_toolchain FINAL_FOLDER: its programs and Kbuild's are pointed at Debian 13's C library, so
# that they run where they are, with no chroot and no root.
unpack_toolchain() {
	local program libraries=$1/headers/usr/lib/x86_64-linux-gnu

	download -t trixie "${NEWER_TOOLCHAIN[@]}"
	unpack_downloads "$out/headers"
	find "$out"/headers/usr/{bin,libexec,lib/linux-kbuild-*} -type f -executable |
		while read -r program; do
			patchelf --print-interpreter "$program" &>/dev/null || continue
			patchelf --force-rpath --set-rpath "$libraries" "$program"
			patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program"
		done
	echo "CC = $1/headers/usr/bin/x86_64-linux-gnu-gcc-14" >>"$out/build/.kernelvariables"
}

# These two set $release, and where $config and $image are within the packages.
download_bookworm_image() {
	local package

	add_source bookworm-security bookworm-security
	package=$(dependencies "$1" '^linux-image-')
	release=${package#linux-image-}
	config=boot/config-$release image=boot/vmlinuz-$release
	download "$package"
}

download_backported_image() {
	add_source bookworm trixie
	add_source bookworm trixie-backports
	release=$(private_apt apt-cache pkgnames "linux-binary-unsigned-$1." |
		sed -n 's/^linux-binary-unsigned-\(.*deb13-amd64\)$/\1/p' | sort -V | tail -n 1)
	[ -n "$release" ] || die "Debian's trixie-backports no longer has Linux $1."
	config=lib/modules/$release/config image=lib/modules/$release/vmlinuz.unsigned
	download linux-{base,binary-unsigned,modules}-"$release"
}

unpack_image() {
	unpack_downloads "$work/image"
	[ -e "$work/image/lib" ] || ln -s usr/lib "$work/image/lib"
	quietly depmod -b "$work/image" "$release"
}

unpack_kernel() {
	local release config image

	case $1 in
	6.1) download_bookworm_image linux-image-amd64 ;;
	6.12) download_bookworm_image linux-image-6.12-amd64 ;;
	7.3) download_backported_image "$1" ;;
	esac
	unpack_image
	cp "$work/image/$config" "$out/config"
	extract_vmlinux "$work/image/$image"
	collect_modules "$out/modules" "${GUEST_MODULES[@]}"
	collect_modules "$out/drivers/disk" null_blk ext4
	collect_modules "$out/drivers/network" veth sch_netem
	unpack_headers "linux-headers-$release" "$CACHE/kernel-$1"
	[ "$1" != 7.3 ] || unpack_toolchain "$CACHE/kernel-$1"
}

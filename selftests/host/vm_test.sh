#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# scripts/vm gives a command its arguments, streams and files, and returns its status.
# shellcheck disable=SC2016

. "$SRCDIR/selftests/tap.sh"

vm() {
	"$SRCDIR/scripts/vm" --timeout 90 "$@"
}

bare_vm() {
	vm --no-build --no-module "$@"
}

# refused MESSAGE ARGUMENT...
refused() {
	run bare_vm "${@:2}"
	check_matches "refuses: ${*:2}" "$status $stderr" "^125 vm: .*$1"
}

refused 'give a command' --
refused 'one of: 6.1 6.12' --kernel 5.4 -- true
refused "from 1 to 64, not '0'" --cpus 0 -- true
refused "not '1m'" --timeout=1m -- true
refused 'one of: counted host' --clock wall -- true
refused 'one of: 250 500 1000' --clock counted --mips 300 -- true
refused 'Add: --clock counted' --mips 500 -- true
refused 'needs a value' --cpus
refused 'no option --fast' --fast -- true

# The first guest also does any setting up, which the later ones would report on stderr.
run vm --cpus 3 -- sh -c 'id -u; nproc; command -v cozctl; ls /dev/coz; cat /sys/class/net/lo/flags
	stat -f -c %T /sys/fs/cgroup /sys/kernel/tracing /dev/pts; test -f "$COZ_MODULE"'
check_status "a guest boots" 0
check_equal "it has root, the CPUs, cozctl, the module, loopback and the kernel's filesystems" \
	"$stdout" "$(printf '%s\n' 0 3 "$BUILD/cozctl" /dev/coz 0x9 cgroup2fs tracefs devpts)"

outside=$PWD/outside
echo host >"$outside"
mkdir "odd, 'dir'"
cd "odd, 'dir'" || exit
arguments=('' 'two  words' "it's" '"$HOME"' '`id`; *' $'new\nline' "\\" '&' -- 'a=b' 'é')
head -c 3000000 /dev/urandom >input
status=0
bare_vm -- sh -c 'printf "[%s]" "$@" >arguments; cat "$0" >seen; echo guest >"$0"
	echo temporary >/tmp/coz-vm-test && cat /tmp/coz-vm-test >>seen
	touch "$SRCDIR/coz-vm-test" 2>>refusal; ls /sys/module >modules; dmesg >log
	for word in one two three; do echo $word >>appended; sync; done
	sleep 1000 &
	cat; echo complaint >/dev/stderr; exit 42' "$outside" "${arguments[@]}" \
	<input >output 2>errors || status=$?
check_equal "the exit status passes through, with a process left running" "$status" 42
check "binary data passes from stdin to stdout, with nothing added" cmp input output
check_equal "appended lines reach the host once each" "$(<appended)" $'one\ntwo\nthree'
check_equal "stderr is apart, and clean" "$(<errors)" complaint
check_equal "odd arguments arrive whole" "$(<arguments)" "$(printf '[%s]' "${arguments[@]}")"
check_equal "the host's files are visible, and /tmp is writable" "$(<seen)" $'host\ntemporary'
check_equal "a write outside the current directory does not reach the host" "$(<"$outside")" host
check_contains "the checkout is read-only" "$(<refusal)" "Read-only file system"
check_equal "--no-module leaves the module out" "$(grep -cx coz modules)" 0
check_equal "the second CPU starts only once PCI memory is mapped" \
	"$(grep -oE 'pci 0000:|Booting (Node|SMP)' log | cut -d ' ' -f 1 | uniq)" $'pci\nBooting'

# Probes the entry point of a program on the shared root, in the current directory and in /tmp.
cp /bin/true true
cat >probe <<'END'
cd /sys/kernel/tracing && cp /bin/true /tmp/true || exit
for program in /bin/true "$OLDPWD/true" /tmp/true; do
	ln -sf "$program" /run/program
	echo "p:entry /run/program:$1" >uprobe_events && echo 1 >events/uprobes/enable
	"$program"
	grep -c ' entry: ' trace
	echo 0 >events/uprobes/enable && : >uprobe_events && : >trace
done
END
run bare_vm -- sh probe "$(readelf -h /bin/true | awk '/Entry point/ { print $NF }')"
check_equal "programs take uprobes wherever they are" "$stdout$stderr" $'1\n1\n1'

run bare_vm -- "$BUILD/programs/patcher" 6
check_matches "a breakpoint that another CPU has cleared never traps" "$stdout" '^[0-9]+ [1-9][0-9]* 0$'

run bare_vm -- no-such-command
check_matches "a missing command gives 127 and its name" "$status $stderr" '^127 .*no-such-command'

VM=$SRCDIR/scripts/vm run script -qec '"$VM" --timeout 90 --no-build --no-module -- \
	sh -c "test -t 0 && test -t 2 && tty; exit 7"' /dev/null
check_matches "a terminal is passed on" "$status $stdout" '^7 .*/dev/hvc0'

finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The library of counters reaches the programs that look it up, and no other is the worse for it.
# shellcheck disable=SC2016 # the variables are the command's

[ "${1-}" = private ] || exec unshare --mount "$0" private

# shellcheck source=selftests/guest/marks.sh
. "$SRCDIR/selftests/guest/marks.sh"

mount -t tmpfs -o mode=755 tmpfs /mnt
cd /mnt || exit
install "$PROGRAMS"/starter{,-asan,-tsan,-static} .
install -m 4755 -o 4242 starter starter-setuid
mkdir jail
# shellcheck disable=SC2046
cp --parents $(ldd starter | grep -o '/[^ ]*') jail
cp starter jail
echo ./starter >no-interpreter
echo $'#!/usr/bin/env sh\n./starter' >script
chmod +x no-interpreter script
PATH=$PATH:/mnt

commands=(./starter-asan ./starter-tsan './starter-asan execv starter' ./script 'env no-interpreter'
	"make -s -f /dev/null --eval 'all: ; ./starter-asan'" 'env -i ./starter'
	'LD_PRELOAD=libm.so.6 ./starter' 'LD_PRELOAD=libc.so.6 ./starter' './starter <&- 2>&-')
for call in execl execle execv execve posix_spawn; do
	commands+=("./starter $call ./starter")
done
for call in execlp execvp execvpe posix_spawnp system popen; do
	commands+=("(cd jail/lib64 && starter $call starter)")
done
check_starts counted "${commands[@]}"

check_starts uncounted ./starter-static './starter-static execv starter-asan' ./starter-setuid \
	'./starter handler ./starter' \
	'chroot jail /starter' 'unshare --pid --fork --mount-proc ./starter' \
	'unshare --user ./starter' 'setpriv --reuid 4242 ./starter' 'setpriv --euid 4242 ./starter' \
	'setpriv --bounding-set -all ./starter' 'setpriv --securebits +noroot ./starter'

run cozctl run -o other.jsonl -- ./starter-asan
check_equal "a command built with AddressSanitizer runs, and is counted" "$stdout" counted

show='env; tr -s "\0" "\n" </proc/$$/environ; grep -c -m 1 libm.so /proc/self/maps'
run env -i LD_PRELOAD=libm.so.6 "$(which cozctl)" run -o other.jsonl -- /bin/sh -c "$show"
check_equal "the environment is the user's own, and so is what it preloads" "$stdout" \
	"$(env -i LD_PRELOAD=libm.so.6 /bin/sh -c "$show")"
run cozctl run -o other.jsonl -- sh -c 'grep -c -m 1 coz-preload /proc/$$/maps
	cat /proc/self/maps | grep -c coz-preload'
check_equal "a shell has the library, and a program with no use for it doesn't" "$stdout" $'1\n0'

mkfifo go
daemon='(while [ ! -e stop ]; do ./starter; done; read -r line <go; ./starter; env) >log 2>&1 &'
run cozctl run -d 0.1 -o other.jsonl -- sh -c "$daemon until [ -s log ]; do sleep 0.01; done"
touch stop
echo >go
wait_until 20 grep -q ^PATH= log
check_equal "a daemon's programs are counted, then not, and never hear from the loader" \
	"$(sed '/=/,$d' log | uniq | xargs)" "counted uncounted"
check_equal "and it has no path of ours" "$(grep -c /proc/ log)" 0

finish

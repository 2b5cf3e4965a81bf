#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each failure gives its cause and its remedy, and never status 0.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

attach() {
	run timeout 40 cozctl attach "$target" "$@"
}

start_ticker ticker

rmmod coz
attach -p tick -d 1
check_refused "no module" 'not loaded' 'insmod|modprobe'
run cozctl status
check_contains "status says so too" "$stdout$stderr" 'not loaded'
insmod "$COZ_MODULE"

run setpriv --bounding-set -sys_admin cozctl attach "$target" -p tick -d 1
check_refused "no CAP_SYS_ADMIN" CAP_SYS_ADMIN sudo
run setpriv --bounding-set -sys_admin cozctl status
check_refused "status needs it too" CAP_SYS_ADMIN sudo

# Pids stay below pid_max.
absent=$(</proc/sys/kernel/pid_max)
run cozctl attach "$absent" -p tick -d 1
check_refused "no such process" "$absent" 'pgrep|pidof|ps '

attach -d 1
check_refused "no progress point" 'progress point' '-p |--progress'
attach -p tikc -d 1
check_refused "no such function, with the nearest" tikc 'tick([^e]|$)'
attach -p tick -d 1 --fixed-line ticker.c:1
check_refused "no such line, with the nearest" 'ticker\.c:1([^0-9]|$)' '[1-9][0-9]'
attach -p tick -d 1 --fixed-line tikcer.c:20
check_refused "no such file, with the nearest" 'tikcer\.c' 'ticker\.c'
attach -p tick -d 1 --fixed-function tsak
check_refused "no such function to speed up, with the nearest" tsak 'ticker:task'
attach -p tick -d 1 --fixed-function libc:puts
check_refused "a function out of scope" '--binary-scope .*libc'
attach -p tick -d 1 --granularity file
check_refused "an unknown granularity" file 'function or line'
attach -p tick -d 1 -s '%/nothing.c'
check_refused "a scope that matches nothing" 'in scope' --source-scope 'ticker\.c'
attach -p tick -d 1 --speedups 0,101
check_refused "a speedup out of range" 101 100
attach -p tick -d soon
check_refused "a duration that is no number" soon 'duration|-d'
check "none of these leaves a profile" test ! -e profile.jsonl

attach -p never_called -o unvisited.jsonl
check_refused "a point that is never hit ends the run by itself" never_called '-p |--progress'

attach -p tick -d 1 -o nowhere/profile.jsonl
check_refused "an output folder that is missing" nowhere/profile.jsonl '-o |--output'
echo 'my notes' >notes.txt
attach -p tick -d 1 -o notes.txt
check_refused "an output that is no profile" 'notes\.txt' '-o |--output'
check_equal "is left as it was" "$(<notes.txt)" 'my notes'

# fill_after_experiment PROFILE: leaves it only the rest of its last page.
fill_after_experiment() {
	wait_until 20 has_experiments "$1"
	cat /dev/zero >small/filling 2>/dev/null
}

mkdir small
mount -t tmpfs -o size=1m small small
fill_after_experiment small/profile.jsonl &
attach -p tick --speedups 0,20 -o small/profile.jsonl
check_refused "a disk that fills during the run" 'No space|full' 'small/profile\.jsonl' \
	'-o |--output'
check "keeps whole records" jq -es 'any(.event == "experiment")' small/profile.jsonl
attach -p tick -d 1 -o small/second.jsonl
check_refused "a disk that is full from the start" 'No space|full' '-o |--output'
rm small/{profile.jsonl,filling}
fill_after_experiment small/run.jsonl &
run cozctl run -p tick --speedups 0,20 -o small/run.jsonl -- \
	sh -c "timeout 4 '$PROGRAMS/ticker' >/dev/null; true"
check_refused "run fails for it too, though its command succeeds" 'No space|full' 'wrote [1-9]'
umount small
check "the target has run through all this" test "$(tocks_in 0.5)" -gt 0

start_ticker ticker-stripped
attach -p tick -d 1 --granularity line
check_refused "no debug info" ticker-stripped 'debug info' '-g'
attach -p tick -d 1 --fixed-line "$TASK"
check_refused "no debug info for a fixed line" ticker-stripped 'debug info' '-g'

finish

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cozctl run --user: who the command is, what it can't keep, and how it is found.
# shellcheck disable=SC2016 # the variables are the command's

# Our own list of users is seen by this test alone.
[ "${1-}" = private ] || exec unshare --mount "$0" private

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

mount -t tmpfs -o mode=755 tmpfs /mnt
cd /mnt || exit
printf '%s\n' root:x:0:0::/root:/bin/sh tester:x:4242:4243::/home/tester:/bin/dash >passwd
printf '%s\n' root:x:0: tester:x:4243: extra:x:4244:tester >group
mount --bind passwd /etc/passwd
mount --bind group /etc/group

describe='id; echo $HOME $USER $LOGNAME $SHELL; grep -E "^(Uid|Gid|Cap[IPEA])" /proc/self/status
	ls /proc/self/fd'
run setpriv --groups 0 --inh-caps +net_raw --ambient-caps +net_raw --securebits +no_setuid_fixup \
	cozctl run --user tester -- sh -c "$describe"
check_contains "the command has the user's groups, and none of ours" "$stdout" \
	$'uid=4242(tester) gid=4243(tester) groups=4243(tester),4244(extra)\n'
check_contains "and the user's variables" "$stdout" "/home/tester tester tester /bin/dash"
check_equal "no id is kept in reserve" "$(grep -cP '^.id:(\t424[23]){4}$' <<<"$stdout")" 2
check_equal "nor any capability" "$(grep -cP '^Cap...:\t0+$' <<<"$stdout")" 4
descriptors=$(grep -x '[0-9]*' <<<"$stdout")
run ls /proc/self/fd
check_equal "nor any descriptor" "$descriptors" "$stdout"

run cozctl run --user 4242 --repeat 2 -- id -un
check_equal "a uid works, and for each repeat" "$stdout" $'tester\ntester'

run cozctl run --user no-such-user -- touch ran
check_refused "an unknown user is refused" 'no-such-user: no such user' getent
check "and nothing is run" test ! -e ran

mkdir -m 700 private
install /bin/true private/id
run env PATH="/mnt/private:$PATH" cozctl run --user tester -- id -un
check_equal "the command is looked up as the user" "$stdout" tester
run cozctl run --user tester -- private/id
check_status "one that only root can reach is refused" 126
check_contains "naming the user" "$stderr" "user tester can't run private/id"

install "$PROGRAMS/marked-lookup" marked
run cozctl run --user tester --fixed-speedup 0 -o marked.jsonl -- sh -c './marked 500 1000 2; :'
check_complete "the user's programs are given counters" marked.jsonl
check_equal "with their names" "$(distinct marked.jsonl throughput .name)" "batch item request"
install "$PROGRAMS/starter-asan" .
run cozctl run --user tester --repeat 2 -o other.jsonl -- sh -c './starter-asan 2>&1; :'
check_equal "and in each repeat, with AddressSanitizer too" "$stdout" $'counted\ncounted'
check_equal "no process of the user is left" "$(pgrep -c -u 4242)" 0

finish

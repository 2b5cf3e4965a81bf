#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A program that is slow to start is waited for, and a mistyped name is not.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

LIBRARY=$PROGRAMS/libticker.so
# A virtual machine is known by its name.
cp "$PROGRAMS/laggard" java

run cozctl run -p libticker:tick -b '%' -o late.jsonl -- "$PROGRAMS/laggard" 7 "$LIBRARY" -n 600
check_complete "a library that is loaded after 7 s is waited for" late.jsonl
check_contains "with a word of why" "$stderr" "still starting"

run cozctl run -p tick -b '%' -o java.jsonl -- ./java 7 "$LIBRARY" -n 600
check_complete "so is any name while a virtual machine is busy" java.jsonl

run cozctl run -p strated -o typo.jsonl -- "$PROGRAMS/laggard" 7 "$LIBRARY" -n 1
check_refused "another program's mistyped name is refused" "No function is named 'strated'" started
check_equal "before the program has loaded its library" "$(grep -c 'still starting' <<<"$stderr")" 0

./java 17 "$LIBRARY" -n 800 >/dev/null &
target=$!
wait_until 20 test "/proc/$target/exe" -ef java
run cozctl attach -p syscall:write -b '%' -o attached.jsonl "$target"
check_complete "an attach waits over 10 s for a virtual machine's first visit" attached.jsonl
check_contains "and says so meanwhile" "$stderr" "is not hit yet"

finish

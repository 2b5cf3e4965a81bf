#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The web page: what it may embed, and how it behaves in Chromium.

# shellcheck source=selftests/host/profiles.sh
. "$SRCDIR/selftests/host/profiles.sh"

"$SRCDIR/scripts/setup" browser
BROWSER=(chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync
	--disable-background-networking --disable-component-update --allow-file-access-from-files
	--user-data-dir="$PWD/browser" --dump-dom)
[ "$EUID" -ne 0 ] || BROWSER+=(--no-sandbox)
TRAP='</script><img src=x onerror=hacked=1><!--'

# seen WHAT EXPECTED
seen() {
	check_equal "$1" "$(sed -n "s/^$1: //p" <<<"$stdout")" "$2"
}

mkdir code
{ seq 6; echo "slow(); $TRAP"; seq 8 20; } >code/slow.c
{
	profile /src/slow.c
	profile "<img src=x onerror=hacked=1>\\\"\\u001b"$'\xff'.c | sed "s|served|$TRAP|"
} >two.jsonl
run cozctl report --html page.html --source-map /src=code two.jsonl
check_contains "each embedded file is named" "$stderr" "has lines of $PWD/code/slow.c"
cp "$SRCDIR/selftests/fixtures/visitor.html" .

run "${BROWSER[@]}" "file://$PWD/visitor.html"
seen answer 'Optimise slow.c:7: made 50% faster, it cuts time per visit by 30.0%.'
seen rows 'slow.c:7 hot.c:3'
seen chart '1 1 4'
seen source '9 7slow(); &lt;/script&gt;&lt;img src=x onerror=hacked=1&gt;&lt;!--'
seen scheme light
seen readable true
seen down hot.c:3
seen 'by samples' 'hot.c:3 slow.c:7'
seen slash search
seen search slow.c:7
check_contains "another point, with an odd name" "$stdout" \
	'other point: Optimise &lt;img src=x onerror=hacked=1&gt;"\u001b'$'\xef\xbf\xbd.c:7'
seen markup '0 2 undefined'
seen fetched 0
run "${BROWSER[@]}" --blink-settings=preferredColorScheme=0 "file://$PWD/visitor.html"
seen scheme dark
seen readable true

sed "s|a:save|a:$TRAP|" "$SRCDIR/selftests/fuzz/seeds/profile.path" >path.jsonl
cozctl report --html path.html path.jsonl 2>/dev/null
run "${BROWSER[@]}" "file://$PWD/path.html"
check_contains "a run with no pause has an answer" "$stdout" '<h1>Look first at a.c:7'
check_contains "the parts of its path" "$stdout" '<dt>disk</dt><dd>70%'
check_matches "its shares" "$stdout" '<div>a.c:7 in &lt;/script&gt;[^%]*<td>80.0%'
check_contains "and its lock" "$stdout" '<p>What runs under it: a.c:7 in '
check_equal "in which a name stays text" "$(grep -c '<img' <<<"$stdout")" 0

yes SECRET | head >secret
ln -s secret link.c
mkfifo pipe.c
for file in secret link.c pipe.c; do
	profile "$PWD/$file" >prying.jsonl
	run timeout 10 cozctl report --html page.html prying.jsonl
	check_equal "$file is not embedded" "$status $(grep -c SECRET page.html)" '0 0'
done
cozctl report --html page.html --no-source --source-map /src=code two.jsonl 2>/dev/null
check_equal "--no-source embeds nothing" "$(grep -c 'slow();' page.html)" 0
run cozctl report --html two.jsonl two.jsonl
check_matches "only a page is replaced" "$status $stderr" '^1 .*not a page of ours'

finish

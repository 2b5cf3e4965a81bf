#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's nginx: a master, and workers under another user that overlap their requests. Then the
# same as a proxy, profiled with its client and a backend that forks for each request.
# timeout: 3600

# shellcheck source=selftests/guest/servers.sh
. "$SRCDIR/selftests/guest/servers.sh"

# shellcheck disable=SC2317
work_done() {
	busybox wget -Y off -qO- http://127.0.0.1:8080/status | awk 'NR == 3 { print $3 }'
}

# start_load CONNECTIONS PATH
start_load() {
	wrk -t 1 -c "$1" -d 600 --timeout 30 "http://127.0.0.1:8080$2" >load.log &
	load=$!
	wait_until 30 is_working
}

stop_load() {
	kill -INT "$load"
	wait "$load"
	check_contains "the load ran" "$(<load.log)" Requests/sec
	check_equal "every request succeeded" "$(grep -E 'Socket errors|Non-2xx' load.log)" ""
}

mkdir html
seq 1000 >html/index.html
cat >nginx.conf <<-END
	daemon off;
	user nobody nogroup;
	worker_processes 2;
	pid nginx.pid;
	events {}
	http {
		access_log off;
		$(printf '%s_temp_path temporary; ' client_body proxy fastcgi uwsgi scgi)
		server {
			listen 127.0.0.1:8080 reuseport;
			location /status { stub_status; }
			location /backend/ { proxy_pass http://127.0.0.1:8081/; }
		}
	}
END
nginx -p "$PWD" -c nginx.conf -e error.log &
target=$!
check "nginx starts" wait_until 30 test -s nginx.pid
start_load 16 /
workers=$(pgrep -P "$target")

profile_under_load 3 -p freed=ngx_http_free_request \
	--latency request=ngx_http_create_request,ngx_http_free_request "$target"
check_ranked freed nginx
check_between "requests were timed" \
	"$(jq -s '[.[] | select(.event == "latency") | .departures] | add' profile.jsonl)" 100 1e9
check_hottest_gain "writing replies is worth optimising" 10 profile.jsonl \
	-p ngx_http_free_request "$target"
stop_load

busybox httpd -f -p 127.0.0.1:8081 -h html &
backend=$!
check "the backend starts" wait_until 20 busybox wget -Y off -qO- http://127.0.0.1:8081/
start_load 4 /backend/
profile_as_a_whole freed=nginx:ngx_http_free_request "$target" "$backend" "$load"
check_programs nginx busybox wrk
# So small a gain takes longer to measure.
HOTTEST_SECONDS=20
check_hottest_gain "and so is the backend's fork" 4.4 whole.jsonl \
	-p nginx:ngx_http_free_request --cgroup "$CGROUP"
stop_load

check_equal "no worker was replaced" "$(pgrep -P "$target")" "$workers"
check_equal "it logged no error" "$(<error.log)" ""
kill "$backend" "$target"
wait "$target"

finish

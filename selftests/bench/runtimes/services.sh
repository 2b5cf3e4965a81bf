# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# Starts and times the programs of selftests/fixtures/services. The caller provides die, the folder
# $scratch, and $BUILD with the services, runtimes and servers in it.

PORT=8080
BACKEND_PORT=8081
REDIS_PORT=8082
CONNECTIONS=16
CGROUP=/sys/fs/cgroup/shop
SERVICES=$BUILD/services
SERVERS=$BUILD/servers
JAVA=("$BUILD/runtimes/bin/java" -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions
	-XX:+DebugNonSafepoints)
NODE=("$BUILD/runtimes/bin/node" --perf-prof --interpreted-frames-native-stack)
PYTHON=("$BUILD/runtimes/bin/python3" -X perf)
PACKAGED=(env "LD_LIBRARY_PATH=$SERVERS/usr/lib/x86_64-linux-gnu:$SERVERS/lib/x86_64-linux-gnu")

# The client has the last CPU to itself, as if it were on another machine.
CLIENT_CPU=$(($(nproc) - 1))
SERVICE_CPUS=0-$((CLIENT_CPU - 1))

started=()

share_cpus() {
	SERVICE_CPUS=0-$CLIENT_CPU
	CLIENT_CPU=$SERVICE_CPUS
}

# launch TEXT COMMAND...: returns once it has printed the text. Sets $pid.
launch() {
	local log=$scratch/log-${#started[@]}

	: >"$log"
	taskset -c "$SERVICE_CPUS" env -C "$scratch" "${@:2}" &>>"$log" &
	pid=$!
	started+=("$pid")
	until [[ $(<"$log") == *"$1"* ]]; do
		kill -0 "$pid" 2>/dev/null || die "a program has ended: ${*:2}: $(<"$log")"
		sleep 0.2
	done
}

start_mixed() {
	cat >"$scratch/nginx.conf" <<-END
	daemon off;
	master_process off;
	pid nginx.pid;
	error_log stderr notice;
	events {}
	http {
		access_log off;
		$(printf '%s_temp_path temporary; ' client_body proxy fastcgi uwsgi scgi)
		keepalive_requests 1000000;
		upstream shop {
			server 127.0.0.1:$BACKEND_PORT;
			keepalive $CONNECTIONS;
			keepalive_requests 1000000;
		}
		server {
			listen 127.0.0.1:$PORT;
			location / {
				proxy_pass http://shop;
				proxy_http_version 1.1;
				proxy_set_header Connection "";
			}
		}
	}
	END
	launch 'Ready to accept' "${PACKAGED[@]}" "$SERVERS/usr/bin/redis-server" \
		--bind 127.0.0.1 --port "$REDIS_PORT" --save ''
	launch listening "${NODE[@]}" "$SERVICES/service.js" "$BACKEND_PORT" "$REDIS_PORT"
	launch getrlimit "${PACKAGED[@]}" "$SERVERS/usr/sbin/nginx" -p "$scratch" -c nginx.conf -e stderr
	mkdir -p "$CGROUP"
	for pid in "${started[@]}"; do
		echo "$pid" >"$CGROUP/cgroup.procs"
	done
}

# start_service NAME: sets $members and $point for cozctl, and $warm_seconds for its compiler.
start_service() {
	point=syscall:write warm_seconds=1
	case $1 in
	go | go-stripped)
		launch listening "$SERVICES/shop${1#go}" "$PORT"
		point=main.handle
		;;
	java)
		launch listening "${JAVA[@]}" -jar "$SERVICES/shop.jar" "$PORT"
		warm_seconds=40
		;;
	java-plain)
		launch listening "${JAVA[0]}" -jar "$SERVICES/shop.jar" "$PORT"
		warm_seconds=40
		;;
	node)
		launch listening "${NODE[@]}" "$SERVICES/service.js" "$PORT"
		point=syscall:writev warm_seconds=12
		;;
	python)
		launch listening "${PYTHON[@]}" "$SERVICES/service.py" "$PORT"
		point=syscall:sendto
		;;
	mixed)
		start_mixed
		members=(--cgroup "$CGROUP") point=nginx:ngx_http_free_request warm_seconds=15
		return
		;;
	esac
	members=("$pid")
}

# exec_wrk half|full SECONDS
exec_wrk() {
	exec taskset -c "$CLIENT_CPU" "${PACKAGED[@]}" "$SERVERS/usr/bin/wrk" -t 1 -c "$CONNECTIONS" \
		-d "$2" --timeout 60 "http://127.0.0.1:$PORT/$1"
}

# service_rate half|full SECONDS: prints the requests in a second.
service_rate() {
	local output

	output=$(exec_wrk "$@")
	[[ $output != *Non-2xx* && $output != *'Socket errors'* &&
	   $output =~ Requests/sec:\ *([0-9.]+) ]] || die "requests failed: $output"
	echo "${BASH_REMATCH[1]}"
}

start_load() {
	exec_wrk full 3600 >/dev/null &
	started+=($!)
}

# start_goroutines SHAPE: like start_service. It needs no load.
start_goroutines() {
	coproc goroutines { exec taskset -c "$SERVICE_CPUS" "$SERVICES/goroutines" "$1"; }
	started+=("$goroutines_PID")
	members=("$goroutines_PID") point=main.done
	# A subshell can't use a coprocess's own descriptors.
	exec 7<&"${goroutines[0]}" 8>&"${goroutines[1]}"
}

# goroutines_rate PERCENT MILLISECONDS: prints the units in a second, with price that much faster.
goroutines_rate() {
	local rate

	echo "$*" >&8
	read -r rate <&7 || die "the program has ended"
	echo "$rate"
}

stop_all() {
	[ ${#started[@]} -eq 0 ] || { kill -KILL "${started[@]}"; wait "${started[@]}"; } 2>/dev/null || true
	started=()
	[ ! -d "$CGROUP" ] || rmdir "$CGROUP"
}

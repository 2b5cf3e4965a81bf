# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Perfetto's own service, on sockets in the test's folder.

export PERFETTO_CONSUMER_SOCK_NAME=$PWD/consumer PERFETTO_PRODUCER_SOCK_NAME=$PWD/producer
traced=
probes=

# shellcheck disable=SC2317
offers_ftrace() {
	[[ $(cozctl status) == *linux.ftrace* ]]
}

stop_traced() {
	# shellcheck disable=SC2086
	[ -z "$traced" ] || { kill -KILL $traced $probes; wait $traced $probes; } 2>/dev/null
	traced='' probes=''
	rm -f consumer producer
	# A traced_probes that was killed leaves the kernel tracing.
	echo 0 >/sys/kernel/tracing/tracing_on
	echo >/sys/kernel/tracing/set_event
}

# start_traced [alone]: with traced_probes, unless it is alone.
start_traced() {
	stop_traced
	"$BUILD/perfetto/traced" &>>traced.log &
	traced=$!
	wait_until 30 test -S consumer
	[ $# -eq 0 ] || return 0
	"$BUILD/perfetto/traced_probes" &>>traced.log &
	probes=$!
	wait_until 30 offers_ftrace
}

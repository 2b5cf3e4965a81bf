# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Builds redis, memcached, SQLite and zstd from Debian's source, edited so that some functions can do
# their work twice. Each becomes one object, NAME.o, which the Makefile links with twice.c.

TWICE=$SRCDIR/selftests/bench/real/twice/twice.h

# edit_source FILE FUNCTION REPLACEMENT: a Perl expression replaces the head of the function's
# definition, which is $&. Its parts are in $linkage, $type, $name and $parameters.
edit_source() {
	# shellcheck disable=SC2016
	NAME=$2 perl -0777 -i -pe '
		$name = $ENV{NAME};
		$edits = s{^((?:static|SQLITE_PRIVATE)\ )?([\w *]+?)\s*\b$name\s*\(([^();]*)\)\s*\{}{
			($linkage, $type, $parameters) = ($1, $2, $3);
			'"$3"'
		}gme;
		END { $? = 1 if $edits != 1 }' "$1" ||
		die "${1##*/} no longer defines $2. Adapt scripts/doubled-programs.sh."
}

# double FILE FUNCTION...: each must be idempotent, and not recursive.
double() {
	local name

	for name in "${@:2}"; do
		# shellcheck disable=SC2016
		edit_source "$1" "$name" '
			$arguments = join ", ", ($parameters =~ s!/\*.*?\*/!!gsr) =~ /(\w+)\s*(?:,|\z)/g;
			"TWICE($linkage, $type, $name, ($parameters), ($arguments)) \{"'
	done
}

# count_calls FILE FUNCTION: makes it the progress point.
count_calls() {
	edit_source "$1" "$2" '"$& work_done();"'
}

# in_folder FOLDER COMMAND...: the caller's make must not lend its flags or variables to another.
in_folder() {
	quietly env -C "$1" -i PATH="$PATH" "${@:2}"
}

# Debian's flags are remembered from the first build.
double_redis() {
	local source=$work/redis/src

	cp -a "$CACHE/redis" "$work/redis"
	double "$source/listpack.c" lpFind
	double "$source/bitops.c" redisPopcount
	double "$source/t_zset.c" zzlStrtod
	count_calls "$source/server.c" processCommand
	in_folder "$source" make -j"$(nproc)" redis-server USE_SYSTEM_JEMALLOC=yes USE_JEMALLOC=yes \
		CPPFLAGS="-D_FORTIFY_SOURCE=2 -include $TWICE" REDIS_LD='ld -r' \
		FINAL_LIBS=../deps/hiredis/libhiredis_ssl.a
	cp "$source/redis-server" "$out/redis.o"
}

double_memcached() {
	local source=$work/memcached

	unpack_source memcached "$source"
	double "$source/murmur3_hash.c" MurmurHash3_x86_32
	double "$source/assoc.c" assoc_find
	double "$source/memcached.c" _store_item_copy_data
	count_calls "$source/proto_text.c" process_get_command
	in_folder "$source" ./configure --disable-docs
	in_folder "$source" make -j"$(nproc)" memcached CFLAGS="-O2 -g -pthread -include $TWICE" \
		LINK='ld -r -o $@' LIBS=
	cp "$source/memcached" "$out/memcached.o"
}

double_sqlite() {
	cp "$CACHE/sqlite/sqlite3.c" "$work"
	double "$work/sqlite3.c" likeFunc sqlite3BtreeIndexMoveto replaceFunc
	in_folder "$work" cc -O2 -g -include "$TWICE" -c sqlite3.c -o "$out/sqlite.o"
}

double_zstd() {
	local source=$work/zstd

	unpack_source libzstd "$source"
	# Something for it to compress.
	cat "$source"/lib/{common,compress}/*.[ch] >"$out/text"
	truncate -s 1M "$out/text"
	double "$source/lib/compress/zstd_compress_sequences.c" ZSTD_encodeSequences
	double "$source/lib/compress/zstd_compress_literals.c" ZSTD_compressLiterals
	double "$source/lib/compress/zstdmt_compress.c" findSynchronizationPoint
	count_calls "$source/lib/compress/zstd_compress.c" ZSTD_compressBlock_internal
	in_folder "$source" cc -O2 -g -include "$TWICE" -r -o "$out/zstd.o" \
		-DZSTD_{MULTITHREAD,NODECOMPRESS,NOBENCH,NODICT,NOTRACE} \
		"$source"/{lib/{common,compress}/*.c,programs/{zstdcli,util,timefn,fileio*}.c}
}

# build_doubled NAME
build_doubled() {
	case $1 in
	redis | sqlite) "$SRCDIR/scripts/build-$1" >/dev/null ;;
	memcached) install_missing memcached ;;
	esac
	build_part "doubled-$1" "$1 with functions that can work twice" "double_$1" \
		"${BASH_SOURCE[0]}" "$TWICE"
}

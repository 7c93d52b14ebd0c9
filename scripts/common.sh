# shellcheck shell=sh
# What the scripts share. Set $root to the top of the checkout, then source this file.

: "${root:?}"
# shellcheck disable=SC2034 # for the scripts that source this one
build=${D2C_BUILD:-$root/build}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	else
		sudo "$@"
	fi
}

is_installed() {
	[ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]
}

# install_packages PURPOSE...: installs what scripts/packages lists for them, if it is missing.
install_packages() {
	needed=$(for purpose; do sed -n "s/^$purpose //p" "$root/scripts/packages"; done | xargs)
	if ! command -v apt-get >/dev/null; then
		echo "This is not Debian. Install your system's equivalents of: $needed" >&2
		return
	fi
	set --
	for package in $needed; do
		is_installed "$package" || set -- "$@" "$package"
	done
	[ $# -gt 0 ] || return 0
	echo "Installing $*" >&2
	as_root apt-get -qq update || true # one stale source need not stop the installation
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
		"$@" >/dev/null || die "cannot install these Debian packages: $*"
}

# Runs a command, and shows its output only if it fails.
quietly() {
	output=$("$@" 2>&1) || {
		echo "$output" >&2
		die "failed: $*"
	}
}

# configure DIR [OPTION]...: makes or updates a build directory.
configure() {
	directory=$1
	shift
	if [ ! -f "$directory/build.ninja" ]; then
		quietly meson setup "$@" "$directory" "$root"
	elif [ $# -gt 0 ]; then
		quietly meson configure "$@" "$directory"
	fi
}

# compile DIR [TARGET]...
compile() {
	echo "Building in $1" >&2
	quietly ninja -C "$@"
}

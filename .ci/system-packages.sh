#!/bin/sh
# On Debian and Ubuntu, install what Qt and a virtual environment need and the system lacks.
# Any arguments are further packages.
set -eu

python=${PYTHON:-python3}
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "Ravine needs Python 3.11 or newer. Name one like this: make run PYTHON=python3.12" >&2
    exit 1
fi
command -v apt-get >/dev/null || exit 0

wanted="libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libfreetype6 libx11-6 libx11-xcb1
    libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1
    libxcb-randr0 libxcb-render-util0 libxcb-render0 libxcb-shape0 libxcb-shm0 libxcb-sync1
    libxcb-util1 libxcb-xfixes0 libxcb-xkb1 $*"
"$python" -c 'import ensurepip' 2>/dev/null ||
    wanted="$wanted $("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"

# Newer releases call some libraries NAMEt64, and still install them by the old name.
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/t64$//; s/^installed //p')
missing=$(printf '%s\n' $wanted | grep -vxF "$installed" | tr '\n' ' ')
[ -n "$missing" ] || exit 0

echo "Ravine needs these system packages, and will now install them with apt-get: $missing"
[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
$as_root apt-get update -qq || true # one unreachable source need not stop the install
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing ||
    echo "That failed. If Ravine does not start, have an administrator install: $missing" >&2

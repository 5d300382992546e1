# shellcheck shell=bash
# Sourced by the scripts: installs the Debian packages that a fresh machine lacks.

install=${install:-yes}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

refresh_packages() {
  [[ -n ${refreshed:-} ]] || as_root apt-get update -qq >&2
  refreshed=yes
}

# Each argument is PACKAGE, or PROGRAM:PACKAGE where a program on the PATH will do.
need() {
  local each missing=()
  for each; do
    [[ $each == *:* ]] && command -v "${each%:*}" >/dev/null && continue
    [[ $(dpkg-query -W -f='${db:Status-Status}' "${each#*:}" 2>/dev/null) == installed ]] || missing+=("${each#*:}")
  done
  ((${#missing[@]})) || return 0
  if [[ $install == no ]] || ! command -v apt-get >/dev/null; then
    echo "Not installing, and going on without: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing: ${missing[*]}" >&2
  refresh_packages
  local log
  if ! log=$(as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" 2>&1); then
    echo "$log" >&2
    return 1
  fi
}

# Unpacks the package $2, which has the program $1, into build/$2, and puts it on the PATH.
need_unpacked() {
  PATH+=:$PWD/build/$2/usr/bin
  if [[ $install == no ]] || command -v "$1" >/dev/null || ! command -v apt-get >/dev/null; then return 0; fi
  echo "Unpacking into build/$2: $2" >&2
  refresh_packages
  mkdir -p "build/$2"
  (cd "build/$2" && apt-get download -qq "$2" && dpkg -x "$2"_*.deb .)
}

# Installs the packages that follow into the folder $1.
need_from_conda_forge() {
  if [[ $install == no ]] || ! command -v micromamba >/dev/null; then
    echo "Not installing, or micromamba is missing. From conda-forge, this needs: ${*:2}" >&2
    return 2
  fi
  echo "Installing into $1: ${*:2}" >&2
  micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}"
}

# With the Python $1, makes the virtual environment $2, and installs into it what follows, which pip reads.
need_from_pypi() {
  local request="$*"
  [[ $(cat "$2/installed" 2>/dev/null) == "$request" ]] && return 0
  if [[ $install == no ]]; then
    echo "Not installing from PyPI: ${*:3}" >&2
    return 2
  fi
  echo "Installing into $2: ${*:3}" >&2
  "$1" -m venv "$2" && "$2/bin/pip" install -q --disable-pip-version-check "${@:3}" && echo "$request" >"$2/installed"
}

# What builds, tests and checks the Python package, in build/venv.
need_python_tools() {
  need python3-dev python3-venv
  need_from_pypi /usr/bin/python3 "$PWD/build/venv" 'nanobind>=3.1,<4' numpy pytest pyopencl pandas safetensors \
    ml_dtypes mypy ruff
}

# shellcheck disable=SC2034
to_build=(c++:g++ cmake:cmake ninja:ninja-build libboost-dev libboost-program-options-dev
  libfmt-dev nlohmann-json3-dev ocl-icd-opencl-dev)

# Each compiler takes up to about a gigabyte.
jobs=$(awk -v cpus="$(nproc)" '/MemAvailable/ { n = int($2 / 1e6); print n < 1 ? 1 : n < cpus ? n : cpus }' /proc/meminfo)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}

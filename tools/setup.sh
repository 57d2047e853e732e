# What the scripts in this folder share. They source it, with `root` naming the repository.

# Installs those of some Debian packages that are missing. Elsewhere it leaves that to the user, and CMake names any gap.
need_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "installing ${missing[*]}" >&2
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

build_packages=(binutils libc6-dev ninja-build pkg-config libxxhash-dev libjansson-dev)
viewer_packages=(libsdl2-dev libsdl2-ttf-dev libsdl2-image-dev libfontconfig-dev fonts-dejavu-core)

# Kernels for any other instruction set would only lengthen the build.
best_set() {
  if [[ $(uname -m) != x86_64 ]]; then echo neon
  elif grep -qw avx512_vbmi2 /proc/cpuinfo; then echo avx512
  elif grep -qw avx2 /proc/cpuinfo; then echo avx2
  else echo sse2; fi
}

# configure FOLDER [OPTION...]
configure() {
  local folder=$1 first_time=()
  shift
  [[ -e $root/$folder/CMakeCache.txt ]] || first_time=("-DSIMUL_PREBUILT_SETS=$(best_set)")
  cmake -S "$root" -B "$root/$folder" -G Ninja "${first_time[@]}" "$@" >&2
}

# Makes the virtual environment of the tests, outside the tree and once for each set of requirements. Sets `venv`.
need_test_python() {
  local requirements=$root/tests/requirements.txt
  need_packages python3 python3-venv
  venv=${XDG_CACHE_HOME:-$HOME/.cache}/simul-tests/$( (cat "$requirements" && python3 -V) | sha256sum | cut -c1-12)
  [[ -e $venv/complete ]] && return
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --requirement "$requirements" >&2
  touch "$venv/complete"
}

# shellcheck shell=bash
# Shared by the scripts in this folder. Sourcing it changes to the top of the checkout.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

cache=${XDG_CACHE_HOME:-$HOME/.cache}/nodeledger
kubernetes_version=1.34.3
helm_version=4.2.0
# shellcheck disable=SC2034 # for the scripts of a release
architectures=(amd64 arm64)
# shellcheck disable=SC2034 # for scripts/test-sanitized and CI
sanitizers=(address thread)

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# The list "cross" is made up here, because it depends on the host.
packages_in() { # list
  [[ $1 == cross ]] || { cat "scripts/packages/$1.txt" && return; }
  [[ $(dpkg --print-architecture) == amd64 ]] && echo g++-aarch64-linux-gnu || echo g++-x86-64-linux-gnu
}

# Installs the missing packages from the named lists in scripts/packages. All output goes to standard error.
install_packages() { # list...
  local list package missing=()
  for list in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done < <(packages_in "$list")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Puts a program on PATH by unpacking its package into the cache. Installing the package would start a server.
unpack_program() { # program package
  PATH=$PATH:$cache/programs/usr/bin
  ! command -v "$1" >/dev/null || return 0
  mkdir -p "$cache/programs"
  apt-cache show "$2" &>/dev/null || as_root apt-get update -qq >&2
  (cd "$cache/programs" && apt-get download -qq "$2" && dpkg-deb -x "$2"_*.deb . && rm "$2"_*.deb) >&2
}

triplet_of() { dpkg-architecture -a "$1" -q DEB_HOST_GNU_TYPE 2>/dev/null; }

# An apt-get with its own state in FOLDER, which knows Debian's source packages and those of one architecture.
own_apt() { # folder architecture argument...
  apt-get -qq -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=/dev/null -o Dir::State="$1" \
    -o Dir::State::status=/dev/null -o Dir::Cache="$1" -o APT::Architecture="$2" -o APT::Architectures="$2" \
    -o APT::Sandbox::User=root "${@:3}"
}

# It uses the host's mirrors of Debian.
update_own_apt() { # folder architecture
  mkdir -p "$1"/{lists,archives}/partial
  # shellcheck disable=SC2016 # apt expands these
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
    grep -E ' (bookworm|oldstable|oldoldstable)(-updates|-security)? main$' | sort -u | sed 's/.*/deb &\ndeb-src &/' >"$1/sources.list"
  own_apt "$1" "$2" update
}

libraries_folder() { echo "$cache/libraries-$1"; }
libraries_recipe() { cat scripts/libraries scripts/packages/bundled.txt; }

rebuild_libraries() { # architecture
  rm -rf "$(libraries_folder "$1")" && scripts/libraries "$1" "$(libraries_folder "$1")"
}

# Prints the folder with the static libraries, and builds them if they are missing or their recipe has changed.
static_libraries() { # architecture
  local folder
  folder=$(libraries_folder "$1")
  libraries_recipe | cmp -s - "$folder/recipe" || rebuild_libraries "$1" || return
  echo "$folder"
}

compile() ( # folder "cmake options" target...
  read -ra options <<<"$2 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache"
  # Two scripts may want the same folder at once.
  mkdir -p "$1"
  exec {lock}<"$1"
  flock "$lock"
  [[ -e $1/CMakeCache.txt ]] || options+=(-G Ninja)
  cmake -S . -B "$1" "${options[@]}" --log-level=WARNING >&2
  # CCACHE_BASEDIR lets checkouts in different places share the cache.
  CCACHE_BASEDIR=$PWD cmake --build "$1" -j "$(nproc)" --target "${@:3}" >&2
)

build() { # tests:ON|OFF [target]
  local flags
  flags="-DNODELEDGER_TESTS=$1 -DNODELEDGER_LIBRARIES=$(static_libraries "$(dpkg --print-architecture)")"
  [[ $1 == OFF ]] || flags+=" -DNODELEDGER_WERROR=ON"
  compile build "$flags" "${2:-all}"
}

build_for_release() { # architecture target
  local flags triplet
  flags="-DNODELEDGER_WERROR=ON -DNODELEDGER_LIBRARIES=$(static_libraries "$1")"
  triplet=$(triplet_of "$1")
  [[ $1 == "$(dpkg --print-architecture)" ]] || flags+=" --toolchain cmake/Cross.cmake -DMACHINE=${triplet%%-*}"
  compile "build-$1" "$flags -DNODELEDGER_BENCHMARKS=OFF" "$2"
}

build_sanitized() { # address|thread|fuzz
  local targets=(nodeledger)
  [[ $1 != address ]] || targets+=(unit_tests)
  [[ $1 != fuzz ]] || targets=(fuzzer)
  compile "build-$1" "-DNODELEDGER_SANITIZER=$1 -DCMAKE_CXX_COMPILER=clang++" "${targets[@]}"
}

build_product() {
  install_packages build
  build OFF nodeledger
}

# Puts a program on PATH, installing it from conda-forge if it is missing. Fails if that is not possible.
find_program() { # program folder package...
  local prefix=$cache/$2
  ! command -v "$1" >/dev/null || return 0
  if [[ ! -x $prefix/bin/$1 ]]; then
    command -v micromamba >/dev/null || return 1
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${@:3}" >&2 || return 1
  fi
  PATH=$PATH:$prefix/bin
}

find_kubernetes() {
  [[ -z ${KUBEBUILDER_ASSETS:-} ]] || PATH=$KUBEBUILDER_ASSETS:$PATH
  local program
  for program in kube-apiserver kube-scheduler; do
    find_program "$program" "kubernetes-$kubernetes_version" "kubernetes-"{server,client}"=$kubernetes_version" || return
  done
}

find_helm() { find_program helm "helm-$helm_version" "kubernetes-helm=$helm_version"; }

# Uses Debian's Python, because other interpreters do not see the modules that apt installs.
run_pytest() { /usr/bin/python3 -m pytest -p no:cacheprovider "$@"; }

find_test_programs() {
  unpack_program etcd etcd-server
  unpack_program promtool prometheus
  find_kubernetes || echo "No kube-apiserver or kube-scheduler in KUBEBUILDER_ASSETS or PATH, and no micromamba to install one." >&2
  find_helm || echo "No helm in PATH, and no micromamba to install one." >&2
}

# One shard for each CPU.
run_unit_tests() { # command...
  seq 0 $(($(nproc) - 1)) | GTEST_TOTAL_SHARDS=$(nproc) xargs -P 0 -I {} env GTEST_SHARD_INDEX={} "$@" --gtest_brief=1
}

# The tests mostly wait, so three files run at a time, each with an API server of its own.
run_end_to_end() { run_pytest tests/e2e --numprocesses 3 --dist loadfile "$@"; }

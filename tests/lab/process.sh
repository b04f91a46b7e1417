# shellcheck shell=bash
# Background processes with pid files in $run. Sourced by `lab` and `control-plane`.
: "${run:?}"

wait_for() { # what seconds command...
  local what=$1 deadline=$((SECONDS + $2))
  shift 2
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $what; logs are in $run" >&2; return 1; }
    sleep 0.3
  done
  echo "$what after ${SECONDS}s"
}

spawn() { # name command...
  local name=$1
  shift
  setsid "$@" </dev/null >>"$run/$name.log" 2>&1 &
  echo $! >"$run/$name.pid"
}

stop() { # name...
  local name pid
  for name in "$@"; do
    [[ -e $run/$name.pid ]] || continue
    pid=$(<"$run/$name.pid")
    # A pid can be reused; ours all name $run on their command line.
    while grep -qsF "$run" "/proc/$pid/cmdline"; do
      kill -KILL "$pid" 2>/dev/null || true
      sleep 0.1
    done
    rm "$run/$name.pid"
  done
}

#!/usr/bin/env bash
# Runs xhpl under srun and sbatch, on a one-node Slurm in a network namespace of its own.
# Usage: slurm_test.sh XHPL MPIEXEC
set -euo pipefail
xhpl=$1
mpiexec=$2
tests=$(dirname "$(realpath "$0")")/..

skip() {
  echo "skipped: $*"
  exit 77
}

if [[ ${3:-} != isolated ]]; then
  for program in slurmctld slurmd srun sbatch munged ip; do
    command -v "$program" >/dev/null || skip "no $program"
  done
  unshare --net true || skip "no right to make a network namespace"
  (($(env -u OMP_NUM_THREADS nproc) > 1)) || skip "only one CPU"
  exec unshare --net bash "$0" "$xhpl" "$mpiexec" isolated
fi

# Slurm cannot resolve its own name, nor mpirun find an interface, with only the loopback device.
ip link set lo up
ip link add near type veth peer name far
ip address add 10.77.1.1/24 dev near
ip link set near up
ip link set far up

folder=$(mktemp -d)
daemons=()
clean_up() {
  for daemon in "${daemons[@]}"; do kill "$daemon" && wait "$daemon"; done
  rm -rf "$folder"
}
trap 'clean_up || true' EXIT
cd "$folder"
mkdir state spool

unset "${!SLURM_@}" OMP_NUM_THREADS
export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SchedulerParameters=batch_sched_delay=0
$(slurmd -C | sed -n 's/^NodeName=[^ ]*/NodeName=localhost/p')
PartitionName=test Nodes=ALL Default=YES
END

# eventually COMMAND...
eventually() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.2
  done
  tail ./*.log
  return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%T 2>&1) == idle ]]; }

mungekey --create --keyfile=munge.key
munged --foreground --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munged.pid" --seed-file="$folder/munge.seed" &>munged.log &
daemons=("$!")
eventually test -S munge.socket
slurmctld -D &>slurmctld.log &
daemons=("$!" "${daemons[@]}")
slurmd -D -N localhost &>slurmd.log &
daemons=("$!" "${daemons[@]}")
eventually node_is_idle

pmi=pmi2
[[ $("$mpiexec" --version) != *Open[\ R]* ]] || pmi=pmix
[[ $(srun --mpi=list 2>&1) == *$pmi* ]] || skip "this Slurm has no $pmi"

# expect COUNT PATTERN FILE
expect() {
  [[ $(grep -cE "$2" "$3") == "$1" ]] && return
  echo "expected $1 lines with '$2' in:"
  cat "$3"
  exit 1
}

solve=("$xhpl" --device cpu -N 200)
on_grid() { echo "^W[^ ]* +200 +[0-9]+ +$1 +$2 "; }

echo "srun solves on two tasks"
srun --mpi=$pmi --ntasks=2 "${solve[@]}" -P 1 -Q 2 >srun.out
expect 1 "$(on_grid 1 2)" srun.out
expect 1 PASSED srun.out

echo "srun's binding is kept"
srun --mpi=$pmi --ntasks=1 --cpu-bind=map_cpu:1 sh -c \
  'grep Cpus_allowed_list /proc/self/status && exec "$@"' sh "$xhpl" placement --device cpu >bound.out
cpu=$(awk '/^Cpus_allowed_list/ { print $2 }' bound.out)
expect 1 "^0 .* 1 +$cpu\$" bound.out

echo "tasks that MPI does not see are refused"
if srun --mpi=none --ntasks=2 "${solve[@]}" &>alone.out; then exit 1; fi
expect 0 PASSED alone.out

echo "a batch script may use srun, mpiexec or no launcher"
printf -v command '%q ' "${solve[@]}"
sbatch --wait --quiet --ntasks=2 --output=batch.out \
  --wrap "srun --mpi=$pmi $command -P 1 -Q 2 && $mpiexec $command -P 2 -Q 1 && $command" || cat batch.out
expect 1 "$(on_grid 1 2)" batch.out
expect 1 "$(on_grid 2 1)" batch.out
expect 1 "$(on_grid 1 1)" batch.out
expect 3 PASSED batch.out

XHPL=$xhpl SLURM_MPI_TYPE=$pmi "$tests/acceptance/sbatch_test.sh"

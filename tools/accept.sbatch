#!/usr/bin/env bash
# Tests each node of a Slurm job in a step of its own, so that one which crashes takes no other with it.
# The nodes that come through are then tested together, and all results make one report.
#
#   sbatch --nodes=64 --ntasks-per-node=8 --gpus-per-node=8 --time=14:00:00 accept.sbatch \
#     [--node-input FILE] [--system-input FILE] [OPTION_OF_XHPL_ACCEPT...]
#
# The inputs are HPL.dat files for one node and for all; what is not given is planned. XHPL names the
# program if it is not on the PATH, and SLURM_MPI_TYPE the PMI if srun's default does not suit the MPI.
# The working folder must be shared by the nodes. The exit status is that of xhpl report.
#
#SBATCH --job-name=xhpl-accept
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --no-requeue
#SBATCH --signal=B:USR1@120
set -euo pipefail

fail() {
  echo "accept.sbatch: error: $*" >&2
  exit 1
}

xhpl=${XHPL:-xhpl}
all_hosts=${SLURM_JOB_NODELIST:?submit this script with sbatch}
tasks=${SLURM_NTASKS_PER_NODE:?give sbatch --ntasks-per-node, with one task for each GPU}
folder=xhpl-accept-$SLURM_JOB_ID
command -v "$xhpl" >/dev/null || fail "there is no $xhpl; set XHPL to its path"
# Some versions of srun do not take this from the job.
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK

node_input=() system_input=() options=() plan_options=()
while (($#)); do
  [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
  case $1 in
    --node-input) node_input=("${2:?$1 needs a file}") && shift ;;
    --system-input) system_input=("${2:?$1 needs a file}") && shift ;;
    -N* | -P* | -Q*) fail "$1 cannot suit both one node and all; give --node-input or --system-input" ;;
    --device | --threads | --threads-per-core | --bind | --*-affinity | --cpu-share | --gpu-memory | --time)
      options+=("$1" "${2:?$1 needs a value}") plan_options+=("$1" "$2") && shift
      ;;
    *) options+=("$1") ;;
  esac
  shift
done
[[ " ${plan_options[*]} " == *" --time "* ]] || plan_options+=(--time 1m)

mapfile -t hosts < <(scontrol show hostnames "$all_hosts")
mkdir -p "$folder/nodes"

# Shortly before the time limit, the steps are stopped so that there is still a report.
out_of_time=
trap 'out_of_time=1; jobs -pr | xargs -r kill' USR1
await_steps() { until wait; do :; done; }

# start_step LOG NODES SRUN_OPTION... XHPL ARGUMENT...
start_step() {
  srun --nodes="$2" --ntasks=$(($2 * tasks)) --ntasks-per-node="$tasks" --kill-on-bad-exit "${@:3}" &>"$1" &
}

# Nodes can be compared only if they solve the same problem, so one plans it for all.
for host in "${hosts[@]:0:3}"; do
  [[ ${#node_input[@]} == 0 && ! $out_of_time ]] || break
  start_step "$folder/plan.log" 1 --nodelist="$host" --time=15 \
    "$xhpl" plan --output "$folder/node.dat" "${plan_options[@]}"
  if wait $!; then node_input=("$folder/node.dat"); fi
done
((${#node_input[@]})) || fail "no problem could be planned: $(cat "$folder/plan.log")"

for host in "${hosts[@]}"; do
  start_step "$folder/nodes/$host.log" 1 --nodelist="$host" \
    "$xhpl" accept "${node_input[@]}" --one-of "$all_hosts" --json "$folder/nodes/$host.jsonl" "${options[@]}"
done
await_steps

lost=()
for host in "${hosts[@]}"; do
  grep -qs '"record":"verdict"' "$folder/nodes/$host.jsonl" && continue
  lost+=("$host")
  echo "$host did not finish. Its log ends with:"
  tail -n 5 "$folder/nodes/$host.log"
done

if ((${#lost[@]} < ${#hosts[@]})) && [[ ! $out_of_time ]]; then
  without=()
  ((${#lost[@]} == 0)) || without=(--exclude="$(IFS=, && echo "${lost[*]}")")
  start_step "$folder/system.log" $((${#hosts[@]} - ${#lost[@]})) "${without[@]}" \
    "$xhpl" accept "${system_input[@]}" --across-nodes --json "$folder/system.jsonl" "${options[@]}"
  await_steps
  grep '^xhpl: error:' "$folder/system.log" || true
fi

shopt -s nullglob
results=("$folder"/nodes/*.jsonl "$folder"/*.jsonl)
((${#results[@]})) || fail "no node wrote any results"
exec "$xhpl" report "${results[@]}" --html "$folder/report.html"

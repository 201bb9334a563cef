#!/usr/bin/env bash
# Submits tools/accept.sbatch. tests/machine/slurm_test.sh runs this in a scratch folder, once its Slurm is up.
set -euo pipefail
trap 'tail -n 30 slurm-*.out xhpl-accept-*/{*,nodes/*}.log' ERR

submit() {
  job=$(sbatch --parsable --nodes=1 --ntasks-per-node=2 "$(dirname "$0")/../../tools/accept.sbatch" \
    --device cpu --threads=1 --time 0.1s --repeat 1 "$@")
}

# sbatch --wait would look only after 2, 10 and 42 seconds.
ends_with() {
  while [[ $(squeue --noheader --jobs="$job") ]]; do sleep 0.2; done
  [[ $(scontrol show job "$job") == *" ExitCode=$1:0"* ]]
}

echo "accept.sbatch tests each node, then the system, and writes a report"
submit --duration 0.1s --nodes 1 --min-node-gflops 1e-6 --min-system-gflops 1e-6
ends_with 0
grep -E "^Stages +node, system, burn-in +2 of 2 runs complete" "slurm-$job.out"
grep -E "^Verdict: +accepted" "slurm-$job.out"
test -s "xhpl-accept-$job/report.html"

echo "it still reports when the time limit is near"
input=xhpl-accept-$job/node.dat
submit --node-input "$input" --duration 1h
timeout 120 sh -c "until grep -qs PASSED xhpl-accept-$job/nodes/*.log; do sleep 0.2; done"
scancel --batch --signal=USR1 "$job"
ends_with 3
grep "cut short .* the burn-in stage" "slurm-$job.out"

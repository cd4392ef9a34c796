"""Trains a Gaussian mixture on MFCCs with Kaldi, as a recipe would: jobs make features and statistics for their splits.

cubeyard run examples/training/kaldi_gmm.py -p workers=3 -p jobs=6
"""

from cubeyard import dsl

RECIPE = r"""
set -o pipefail
nj=$1
rm -rf data exp
mkdir -p data exp

# In place of speech, each split has a noisy tone of its own.
python3 - "$nj" <<'END'
import array, math, random, sys, wave

for job in range(1, int(sys.argv[1]) + 1):
    noise = random.Random(job)
    samples = (8000 * math.sin(job * tick / 8) + noise.gauss(0, 300) for tick in range(32000))
    with wave.open(f"data/{job}.wav", "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(array.array("h", map(round, samples)).tobytes())
    with open(f"data/wav.{job}.scp", "w") as listing:
        print(f"tone{job} data/{job}.wav", file=listing)
END

$train_cmd --mem 1G JOB=1:$nj exp/log/mfcc.JOB.log \
  compute-mfcc-feats --dither=0 scp:data/wav.JOB.scp ark:- \| \
  copy-feats ark:- ark,scp:data/mfcc.JOB.ark,data/mfcc.JOB.scp
$train_cmd exp/log/init.log gmm-global-init-from-feats --num-gauss=$((2 * nj)) --num-iters=2 --num-frames=$((25 * nj)) \
  "scp:cat data/mfcc.*.scp |" exp/0.gmm

for pass in 0 1 2 3; do
  $train_cmd JOB=1:$nj exp/log/acc.$pass.JOB.log \
    gmm-global-acc-stats exp/$pass.gmm scp:data/mfcc.JOB.scp exp/$pass.JOB.acc
  $train_cmd exp/log/update.$pass.log \
    gmm-global-est exp/$pass.gmm "gmm-global-sum-accs - exp/$pass.*.acc |" exp/$((pass + 1)).gmm
done
cp exp/4.gmm "$CUBEYARD_OUTPUT"

likelihood() {
  gmm-global-get-frame-likes --average=true "$1" "scp:cat data/mfcc.*.scp |" ark,t:- 2>/dev/null |
    awk '{ sum += $2 } END { print sum / NR }'
}
frames=$(feat-to-len "scp:cat data/mfcc.*.scp |" ark,t:- 2>/dev/null | awk '{ sum += $2 } END { print sum }')
members=$(sed -n 's/^# Running on \(.*\)/"\1"/p' exp/log/mfcc.*.log | sort -u | paste -sd, -)
echo "{\"frames\": $frames, \"before\": $(likelihood exp/0.gmm), \"after\": $(likelihood exp/4.gmm), \
\"members\": [$members]}" | tee "$CUBEYARD_VALUE"
"""
kaldi = dsl.job_template("kaldi")


@dsl.pipeline
def kaldi_gmm(workers: int = 2, jobs: int = 4):
    return kaldi(workers=workers, folder="kaldi-gmm", command=RECIPE, arguments=[f"{jobs}"]).outputs["value"]

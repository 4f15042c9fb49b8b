"""The experiments behind the manual's figures."""

from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

SWEEPS = {path.stem: path for path in sorted(HERE.glob("*.sweep"))}
# The others are normalised to the best collector on each workload.
BASELINES = {"barriers": "epsilon", "overview": "epsilon", "programs": "stock",
             "program-pauses": "stock", "service": "stock"}
# The collectors that a sweep needs copies of, as plug-ins.
PLUG_INS = {"plug-ins": ("g1", "cms")}
# It is behind no figure, and needs a large machine.
ONLY_BY_NAME = ("scaling",)

COMPARE = "bench/peers/compare.py"
BUSY = "lull:onthefly lull:zgc lull:cms@2 lull:g1@2 jvm:zgc jvm:shenandoah"
# What no sweep can make. Each runs in the folder of results, and its first word is in the checkout.
SCRIPTS = {
    "peers-latency": f"{COMPARE} --mode latency floor lull:onthefly,--nursery=0 lull:cms@2"
                     " lull:g1@2 jvm:cms,-Xmn2m jvm:cms,-Xmn8m jvm:g1@2,-Xmn3m jvm:g1@2,-Xmn8m"
                     " jvm:shenandoah",
    "peers-pauseless": f"{COMPARE} --mode latency floor lull:onthefly jvm:zgc jvm:shenandoah",
    "peers-rate": f"{COMPARE} --mode maxrate --workloads cache --chart load.svg lull:cms@2"
                  " lull:g1@2 lull:onthefly,--nursery=0 jvm:cms,-Xmn2m jvm:g1@2,-Xmn8m"
                  " jvm:shenandoah",
    "peers-throughput": f"{COMPARE} lull:cms@2 jvm:cms lull:g1@2 jvm:g1 lull:marksweep boehm",
    "peers-defaults": f"{COMPARE} lull:onthefly lull:g1 lull:parallel lull:immix lull:shenandoah"
                      " jvm:g1 jvm:parallel jvm:zgc jvm:shenandoah go boehm",
    "peers-baselines": f"{COMPARE} --workloads trees,ring,cache,splay,graph lull:zgc jvm:zgc"
                       " lull:shenandoah jvm:shenandoah",
    "peers-one-core": f"{COMPARE} --mode latency --cpus 1 --seconds 4 floor {BUSY}",
    "peers-two-mutators": f"{COMPARE} --mode latency --threads 2 --seconds 3 {BUSY}",
    "peers-one-core-rate": f"{COMPARE} --mode maxrate --cpus 1 --bounds 10 --workloads ring,cache"
                           f" --scale 0.3 --rate-factor 0.25 --runs 2 {BUSY}",
    "neighbours": f"{COMPARE} --mode neighbours --scale 0.3 --workloads ring,cache,splay"
                  " lull:serial lull:cms lull:g1 lull:onthefly lull:zgc lull:shenandoah lull:lxr",
    "scaling-bounds": "bench/experiments/scaling_bounds.py",
    "overview-chart": "bench/peers/overview.py chart --out overview.svg",
    "programs-tuned": "bench/experiments/ocaml_suite.py",
    "operations": "dev bench --collector=g1 --benchmark_repetitions=5",
}

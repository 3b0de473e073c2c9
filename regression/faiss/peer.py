"""Faiss as a peer in the benchmarks, in memory.

Arguments: "search" or "build", the dimension, the partitions, and two files of little-endian floats, the rows and the queries.
Each line of output is JSON: a label, the seconds of the build, and the searches as Timed holds them.
"""
import json
import sys
import time

import faiss
import numpy

task, dimension, partitions = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
rows, queries = (numpy.fromfile(name, "<f4").reshape(-1, dimension) for name in sys.argv[4:6])
if "AVX" not in faiss.get_compile_options():
    sys.exit("This Faiss is built without AVX2; take conda-forge's faiss-cpu=1.7.4")


def build(description):
    start = time.perf_counter()
    index = faiss.index_factory(dimension, description)
    inverted = index if task == "build" else faiss.downcast_index(index.base_index)
    inverted.cp.niter = inverted.pq.cp.niter = 10
    inverted.cp.max_points_per_centroid = inverted.pq.cp.max_points_per_centroid = 32 if task == "build" else 128
    inverted.pq.cp.min_points_per_centroid = inverted.cp.min_points_per_centroid = 1
    index.train(rows)
    index.add(rows)
    return index, inverted, time.perf_counter() - start


def report(label, index, built):
    faiss.omp_set_num_threads(1)
    for _ in range(2):
        answers = []
        begun = time.perf_counter()
        for at in range(len(queries)):
            start = time.perf_counter()
            ids = index.search(queries[at : at + 1], 10)[1]
            answers.append({"millis": 1000 * (time.perf_counter() - start), "ids": ids[0].tolist()})
    print(json.dumps({"label": label, "built": built, "timed": {"seconds": time.perf_counter() - begun, "answers": answers}}))


if task == "build":
    index, inverted, built = build(f"IVF{partitions},PQ{sys.argv[6]}np")
    inverted.nprobe = 32
    report("light", index, built)
else:
    index, inverted, built = build(f"IVF{partitions},PQ{dimension // 2}x4fs,RFlat")
    for inverted.nprobe in (1, 2, 4, 8, 12, 16, 24, 32, 36, 40, 48, 64, 96):
        for index.k_factor in (2, 4, 8, 16, 32):
            report(f"nprobe={inverted.nprobe}, k_factor={index.k_factor:.0f}", index, built)

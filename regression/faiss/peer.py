"""Faiss as a peer in the benchmarks, in memory. It needs a build with AVX2, such as conda-forge's faiss-cpu.

Arguments: "search" or "build", the dimension, the partitions, and two files of little-endian floats: the rows and the queries.
"build" prints the seconds that an IVF_PQ index with light training takes. "search" then reads lines of a number of
probes and a rerank factor, and answers each with the searches of all queries on one thread, in JSON.
"""
import json
import sys
import time

import faiss
import numpy

task, dimension, partitions = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
rows, queries = (numpy.fromfile(name, "<f4").reshape(-1, dimension) for name in sys.argv[4:6])
if "AVX" not in faiss.get_compile_options():
    sys.exit("This Faiss is built without AVX2; take conda-forge's faiss-cpu")

start = time.perf_counter()
codes = f"PQ{dimension // 16}np" if task == "build" else f"PQ{dimension // 2}x4fs,RFlat"
index = faiss.index_factory(dimension, f"IVF{partitions},{codes}")
inverted = index if task == "build" else faiss.downcast_index(index.base_index)
for clustering in (inverted.cp, inverted.pq.cp):
    clustering.niter = 10
    clustering.min_points_per_centroid = 1
    clustering.max_points_per_centroid = 32 if task == "build" else 128
index.train(rows)
index.add(rows)
print(time.perf_counter() - start, flush=True)

faiss.omp_set_num_threads(1)
for line in sys.stdin:
    inverted.nprobe, index.k_factor = map(int, line.split())
    answers = []
    for at in range(len(queries)):
        start = time.perf_counter()
        ids = index.search(queries[at : at + 1], 10)[1]
        answers.append({"millis": 1000 * (time.perf_counter() - start), "ids": ids[0].tolist()})
    print(json.dumps({"seconds": sum(answer["millis"] for answer in answers) / 1000, "answers": answers}), flush=True)

// Other fracture tools, given the same solid and the same seeds.
#pragma once

#include "bench/registry.h"
#include "fracture/cut.h"

namespace spall::bench {

/// A row for each peer that is installed and can finish in about `options.peer_seconds`.
std::vector<Row> run_fracture_peers(const std::string& benchmark, const Solid& solid, const std::vector<Vec3>& seeds,
                                    const Options& options);

/// Says how far the pieces' volume is from the solid's, and marks the row if that is over a thousandth.
void judge_volume(Row& row, double volume, const Solid& solid);

} // namespace spall::bench

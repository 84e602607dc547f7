// Further seeds, in the zones where pieces are to be small.
#include "fracture/stages.h"

#include "core/algebra.h"
#include "fracture/solid_sampler.h"

namespace spall {

std::vector<std::vector<Vec3>> detail_seeds(const Division& division, const FractureDef& def) {
    std::vector<std::vector<Vec3>> seeds(division.portions.size());
    if (def.detail.empty()) return seeds;
    std::vector<SolidSampler> samplers;
    Bounds model;
    for (const Portion& portion : division.portions) {
        const Solid& solid = portion.solid;
        samplers.emplace_back(solid, portion.tree, 0);
        model = merged(model, Bounds{solid.origin + solid.bounds.low * solid.scale,
                                     solid.origin + solid.bounds.high * solid.scale});
    }
    Random random(~def.seed);
    for (const auto& [zone, pieces] : def.detail) {
        if (!overlaps(model, zone.bounds)) continue;
        const Bounds box{highest(model.low, zone.bounds.low), lowest(model.high, zone.bounds.high)};
        // Lines find a thin wall as readily as a block, which points would not.
        for (int line = 0, found = 0; found < pieces && line < 2000 + 200 * found; ++line) {
            const int axis = line % 3;
            const Vec3 start = random.in_box(box.low, box.high), direction = Mat3::identity()[axis];
            for (std::size_t i = 0; i < samplers.size(); ++i) {
                const Solid& solid = division.portions[i].solid;
                for (const auto& span : samplers[i].spans_along((start - solid.origin) / solid.scale, direction)) {
                    const double from = std::max(span.from * solid.scale, box.low[axis] - start[axis]);
                    const double to = std::min(span.to * solid.scale, box.high[axis] - start[axis]);
                    if (from >= to || found == pieces) continue;
                    const Vec3 point = start + direction * random.uniform(from, to);
                    if (!zone.contains(point)) continue;
                    seeds[i].push_back((point - solid.origin) / solid.scale);
                    ++found;
                }
            }
        }
    }
    return seeds;
}

} // namespace spall

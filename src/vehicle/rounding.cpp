// Rounds off a surface of quads by splitting each in four, and averaging.
#include "vehicle/coachwork.h"

#include <map>

namespace spall::soft {
namespace {

struct Net {
    std::vector<Vec3> points;
    std::vector<std::array<Index, 4>> quads;

    Vec3 middle(const std::array<Index, 4>& quad) const {
        return (points[quad[0]] + points[quad[1]] + points[quad[2]] + points[quad[3]]) / 4.0;
    }
};

void split(Net& net) {
    std::map<std::pair<Index, Index>, Index> halfway;
    const auto add = [&](Vec3 place) {
        net.points.push_back(place);
        return static_cast<Index>(net.points.size() - 1);
    };
    const auto between = [&](Index a, Index b) {
        const auto [entry, added] = halfway.try_emplace({std::min(a, b), std::max(a, b)}, a);
        if (added && a != b) entry->second = add((net.points[a] + net.points[b]) / 2.0);
        return entry->second;
    };
    std::vector<std::array<Index, 4>> quarters;
    for (const auto& quad : net.quads) {
        const Index middle = add(net.middle(quad));
        for (std::size_t i = 0; i < 4; ++i)
            quarters.push_back(
                {quad[i], between(quad[i], quad[(i + 1) % 4]), middle, between(quad[(i + 3) % 4], quad[i])});
    }
    net.quads = std::move(quarters);
}

void average(Net& net, double share) {
    std::vector<Vec3> sums(net.points.size());
    std::vector<double> counts(net.points.size());
    for (const auto& quad : net.quads) {
        for (const Index corner : quad) {
            sums[corner] += net.middle(quad);
            ++counts[corner];
        }
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
        if (counts[i] > 0) net.points[i] += (sums[i] / counts[i] - net.points[i]) * share;
    }
}

} // namespace

Facets rounded_outside(const VehicleModel& model, Index part, double roundness, double offset) {
    Net net{model.rest};
    for (const VehicleModel::Quad& quad : model.quads) {
        if ((model.parts[quad.part].in_body ? 0 : quad.part) == part) net.quads.push_back(quad.corners);
    }
    split(net);
    average(net, roundness);
    split(net);
    average(net, 1);

    std::vector<Vec3> normals(net.points.size());
    for (const auto& [a, b, c, d] : net.quads) {
        const Vec3 area = cross(net.points[c] - net.points[a], net.points[d] - net.points[b]);
        for (const Index corner : {a, b, c, d}) normals[corner] += normalized(area);
    }
    const auto corner = [&](Index i) {
        return Facet::Corner{net.points[i] + normalized(normals[i]) * offset, normalized(normals[i])};
    };
    Facets facets;
    for (const auto& [a, b, c, d] : net.quads) {
        facets.push_back({{corner(a), corner(b), corner(c)}, 0, part});
        facets.push_back({{corner(a), corner(c), corner(d)}, 0, part});
    }
    return facets;
}

} // namespace spall::soft

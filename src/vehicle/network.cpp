// Turns a design's grids, points and joints into one network.
#include "vehicle/model.h"

#include "core/text.h"

#include <map>
#include <set>

namespace spall::soft {
namespace {

using Kind = VehicleDesign::JointKind;
using Cell = std::array<int, 3>;

constexpr double same_place = 1e-3, shortest_link = 0.02, hinge_tolerance = 0.02;

/// The three edges of a cell, and the two diagonals of each of its faces.
constexpr std::array<Cell, 9> link_steps{
    {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0}, {1, -1, 0}, {1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1}}};

/// A grid's points by column, row and section.
struct Block {
    Cell size;
    std::vector<Index> points;

    Index at(Cell cell) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (cell[axis] < 0 || cell[axis] >= size[axis]) return no_index;
        }
        return points[(cell[2] * size[1] + cell[1]) * size[0] + cell[0]];
    }
    Cell cell(int index) const { return {index % size[0], index / size[0] % size[1], index / (size[0] * size[1])}; }
};

Cell moved(Cell cell, std::size_t axis, int by = 1) {
    cell[axis] += by;
    return cell;
}

class NetworkBuilder {
public:
    explicit NetworkBuilder(VehicleModel& model) : model_(model) {}

    Status add_part(Index index) {
        const VehicleDesign::Part& source = model_.design.parts[index];
        VehicleModel::Part& part = model_.parts[index];
        part_ = index;
        weld_ = nullptr;
        for (const VehicleDesign::Joint& joint : model_.design.joints) {
            if (joint.kind == Kind::weld && joint.part == source.name) weld_ = &joint;
        }
        part.in_body = index == 0 || weld_ != nullptr;
        part.first = static_cast<Index>(model_.rest.size());
        for (const VehicleDesign::Grid& grid : source.grids) add_grid(grid);
        const auto given = mapped(source.points, [&](Vec3 point) { return add_point(point); });
        for (const auto [a, b] : source.links) add_own_link(given[a], given[b]);
        for (const auto [a, b, c] : source.faces) {
            model_.faces.push_back({{given[a], given[b], given[c]}, index});
            model_.quads.push_back({{given[a], given[b], given[c], given[c]}, index});
        }
        part.count = static_cast<Index>(model_.rest.size()) - part.first;
        if (too_short_) return Error{concat("a link is shorter than ", shortest_link, " m")};
        if (part.count == 0) return Error{"it has no point of its own"};
        if (weld_ != nullptr && part.cluster.points.size() < part.count + 3)
            return Error{"it is welded, but fewer than three of its points coincide with the body's"};
        model_.mass.resize(model_.rest.size(), static_cast<float>(source.mass / part.count));
        return {};
    }

    Status add_joint(const VehicleDesign::Joint& source) {
        const VehicleModel::Part& parent = model_.parts[model_.part_named(source.parent)];
        const Index part = model_.part_named(source.part);
        VehicleModel::Joint& joint = model_.joints.emplace_back(VehicleModel::Joint{
            source.kind, part, static_cast<Index>(model_.links.ends.size()), 0, source.wear, source.parting_speed});
        if (!parent.in_body) return Error{concat("its parent \"", source.parent, "\" is not welded into the body")};
        if (source.kind == Kind::weld) return {};
        if (model_.parts[part].in_body) return Error{"it is welded, so it can have no other kind of joint"};
        std::size_t held = 0;
        for (const Index point : model_.parts[part].cluster.points) {
            const Vec3 offset = model_.rest[point] - source.position;
            if (length(offset) > source.reach) continue;
            if (source.kind == Kind::hinge && length(cross(offset, normalized(source.axis))) > hinge_tolerance)
                continue;
            pin(point, parent.cluster.points, source.law);
            ++held;
        }
        joint.link_count = static_cast<Index>(model_.links.ends.size()) - joint.first_link;
        if (source.kind == Kind::hinge && held < 2)
            return Error{"fewer than two of its points lie on its hinge's axis"};
        if (joint.link_count == 0) return Error{"none of its points is within reach of its joint"};
        return {};
    }

    /// Where two blocks meet, their faces cancel.
    void add_faces() {
        for (const auto& [key, quad] : quads_) {
            if (quad.part == no_index) continue;
            model_.quads.push_back(quad);
            auto [a, b, c, d] = quad.corners;
            // The choice of diagonal is the same in a mirror.
            const auto rank = [&](Index i) { return dot(absolute(model_.rest[i]), {1, 1.37, 1.71}); };
            if (std::max(rank(a), rank(c)) < std::max(rank(b), rank(d))) std::tie(a, b, c, d) = std::tuple(b, c, d, a);
            model_.faces.push_back({{a, b, c}, quad.part});
            model_.faces.push_back({{a, c, d}, quad.part});
        }
        std::ranges::stable_sort(model_.faces, {}, [&](const VehicleModel::Face& face) {
            return std::pair(face.part, std::ranges::min(face.corners));
        });
    }

private:
    using Quad = VehicleModel::Quad;

    Index add_point(Vec3 place) {
        VehicleModel::Part& part = model_.parts[part_];
        Index found = 0;
        for (; found < model_.rest.size(); ++found) {
            const bool shared = found >= part.first || (part.in_body && model_.in_body(found));
            if (shared && length_squared(model_.rest[found] - place) < square(same_place)) break;
        }
        if (found == model_.rest.size()) {
            model_.rest.push_back(place);
            model_.part_of.push_back(part_);
            if (part.in_body) model_.body.push_back(found);
        }
        if (std::ranges::count(part.cluster.points, found) == 0) part.cluster.points.push_back(found);
        return found;
    }

    void add_link(Index a, Index b, const VehicleDesign::LinkLaw& law) {
        if (!linked_.emplace(std::min(a, b), std::max(a, b)).second) return;
        const double span = length(model_.rest[b] - model_.rest[a]), yield_stretch = law.yield / law.stiffness;
        too_short_ = too_short_ || span < shortest_link;
        LinkTable& links = model_.links;
        links.ends.push_back({a, b});
        links.length.push_back(static_cast<float>(span));
        links.stiffness.push_back(static_cast<float>(law.stiffness));
        links.damping.push_back(static_cast<float>(law.damping));
        links.yield_stretch.push_back(static_cast<float>(yield_stretch));
        links.hardening.push_back(static_cast<float>(yield_stretch * law.hardening / std::max(span, shortest_link)));
        model_.tear_length.push_back(static_cast<float>(span * (1 + law.tear)));
    }

    void add_own_link(Index a, Index b) {
        const bool crosses = model_.part_of[a] != part_ || model_.part_of[b] != part_;
        add_link(a, b, crosses ? weld_->law : model_.design.parts[part_].law);
    }

    void add_grid(const VehicleDesign::Grid& grid) {
        Block block{{grid.columns, static_cast<int>(grid.sections[0].size()), static_cast<int>(grid.sections.size())}};
        for (const auto& section : grid.sections) {
            for (const auto& [from, to] : section) {
                for (int i = 0, last = grid.columns - 1; i <= last; ++i)
                    block.points.push_back(add_point((from * double(last - i) + to * double(i)) / double(last)));
            }
        }
        for (const Cell step : link_steps) {
            for (int i = 0; i < std::ssize(block.points); ++i) {
                const Cell cell = block.cell(i);
                const Index other = block.at({cell[0] + step[0], cell[1] + step[1], cell[2] + step[2]});
                if (other != no_index) add_own_link(block.points[i], other);
            }
        }
        add_quads(block);
    }

    void add_quads(const Block& block) {
        const auto edge = [&](std::size_t axis) {
            return model_.rest[block.at(moved({}, axis))] - model_.rest[block.points[0]];
        };
        const bool right_handed = dot(cross(edge(0), edge(1)), edge(2)) > 0;
        for (int i = 0; i < std::ssize(block.points); ++i) {
            const Cell cell = block.cell(i);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const std::size_t u = (axis + 1) % 3, v = (axis + 2) % 3;
                std::array corners{block.at(cell), block.at(moved(cell, u)), block.at(moved(moved(cell, u), v)),
                                   block.at(moved(cell, v))};
                if (corners[2] == no_index || (cell[axis] > 0 && cell[axis] + 1 < block.size[axis])) continue;
                if ((cell[axis] == 0) == right_handed) std::swap(corners[1], corners[3]);
                std::array key = corners;
                std::ranges::sort(key);
                if (const auto [entry, added] = quads_.try_emplace(key, Quad{corners, part_}); !added)
                    entry->second.part = no_index;
            }
        }
    }

    /// Links a point to the parent's nearest, until they hold it in every direction.
    void pin(Index point, std::span<const Index> parent, const VehicleDesign::LinkLaw& law) {
        constexpr double firm = 0.35, least_span = 0.05;
        constexpr std::size_t fewest = 3, most = 12;
        Mat3 spread;
        double reached = 0;
        std::size_t count = 0;
        for (const Index other : nearest_points(model_, parent, model_.rest[point], most)) {
            const Vec3 span = model_.rest[other] - model_.rest[point];
            if (length(span) < least_span) continue;
            if (count >= fewest && length(span) > reached + 1e-6 && symmetric_eigensystem(spread).values.x > firm)
                break;
            add_link(point, other, law);
            spread += outer(normalized(span), normalized(span));
            reached = length(span);
            ++count;
        }
    }

    VehicleModel& model_;
    Index part_ = 0;
    const VehicleDesign::Joint* weld_ = nullptr;
    bool too_short_ = false;
    std::set<std::pair<Index, Index>> linked_;
    std::map<std::array<Index, 4>, Quad> quads_;
};

} // namespace

std::vector<Index> nearest_points(const VehicleModel& model, std::span<const Index> among, Vec3 place,
                                  std::size_t count) {
    auto ranked = mapped(among, [&](Index i) { return std::pair(length_squared(model.rest[i] - place), i); });
    if (count < ranked.size()) {
        std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count) - 1);
        std::erase_if(ranked,
                      [last = ranked[count - 1].first](const auto& entry) { return entry.first > last + 1e-9; });
    }
    std::ranges::sort(ranked);
    return mapped(ranked, &std::pair<double, Index>::second);
}

Status build_network(VehicleModel& model) {
    NetworkBuilder builder(model);
    for (Index part = 0; part < model.design.parts.size(); ++part) {
        if (const Status status = builder.add_part(part); !status)
            return part_error(model.parts[part].name, status.error());
    }
    for (const VehicleDesign::Joint& joint : model.design.joints) {
        if (const Status status = builder.add_joint(joint); !status) return part_error(joint.part, status.error());
    }
    builder.add_faces();
    return {};
}

} // namespace spall::soft

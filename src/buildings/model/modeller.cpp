#include "buildings/model/modeller.h"

#include "buildings/building_index.h"
#include "buildings/damage/part_records.h"
#include "core/algebra.h"
#include "core/text.h"
#include "core/try.h"

namespace spall::buildings {
namespace {

constexpr double fine_cell_size = 0.36, widest_breach = 0.95, deepest_bite = 0.7, shard_size = 0.55;

enum Purpose : std::uint8_t { for_cells, for_losses, for_cracks, for_lumps, for_rubble };

Vec3 in_metres(WidePoint point) { return point.as<double>() / 100; }

double breadth(const PartFrame& frame) { return std::min(extent(frame.box).x, extent(frame.box).y); }

Result<Solid> solid_around(std::span<const Vec3> points, std::uint32_t material, bool detail = false) {
    SPALL_TRY_ASSIGN(const ConvexHull hull, convex_hull(points));
    return Solid{to_polyhedron(hull), material, detail};
}

/// Replaces a solid that reaches into a lost cell with its fragments in the others.
void keep_remains(const Solid& solid, const Cells& cells, std::span<const std::uint8_t> lost, Solids& remains) {
    bool harmed = false;
    for (std::size_t cell = 0; cell < lost.size() && !harmed; ++cell) {
        harmed = lost[cell] && !cells.fragment(solid, cell).faces.empty();
    }
    if (!harmed) {
        remains.push_back(solid);
        return;
    }
    for (std::size_t cell = 0; cell < lost.size(); ++cell) {
        Solid fragment = lost[cell] ? Solid{} : cells.fragment(solid, cell);
        for (Solid::Face& face : fragment.faces) {
            if (face.label >= 0 && lost[static_cast<std::size_t>(face.label)]) face.label = broken_face;
        }
        if (!fragment.faces.empty()) remains.push_back(std::move(fragment));
    }
}

} // namespace

Result<std::shared_ptr<const Modeller>> Modeller::create(const Building& building) {
    Modeller modeller(building);
    modeller.appearance_ = building_appearance(building.def());
    modeller.ground_level_ = unlimited;
    for (std::uint32_t index = 0; index < building.def().parts.size(); ++index) {
        const BuildingPart& part = building.def().parts[index];
        const auto points = mapped(part.envelope, [](Centimetres at) { return in_metres(at.as<std::int64_t>()); });
        Result<Solid> envelope = solid_around(points, part.material);
        if (!envelope) return Error{concat("part \"", part.key, "\": ", envelope.error().message)};
        Solids solids = part.pieces.empty() ? Solids{*envelope} : Solids{};
        for (const PartPiece& piece : part.pieces) {
            Result<Solid> solid = solid_around(piece.points, piece.material, piece.detail);
            if (!solid) return Error{concat("a piece of part \"", part.key, "\": ", solid.error().message)};
            solids.push_back(*std::move(solid));
        }

        BodyDef body = modeller.body(index, solids);
        const PartFrame frame = frame_of(*envelope);
        modeller.parts_.push_back({*std::move(envelope), frame,
                                   std::make_shared<PartModel>(PartModel{std::move(solids), std::move(body), {}})});
        if (part.anchor) {
            modeller.ground_level_ =
                std::min(modeller.ground_level_, in_metres(BuildingIndex::of(building).part_bounds[index].high).y);
        }
    }
    // An anchor that is itself tall, such as a pier, is no floor for rubble.
    if (modeller.ground_level_ > 0.5) modeller.ground_level_ = 0;
    return std::make_shared<const Modeller>(std::move(modeller));
}

Random Modeller::random(std::uint32_t part, std::uint64_t purpose) const {
    return Random(hash_combine(hash_combine(building_.fingerprint(), part), purpose));
}

Vec3 Modeller::spot(const PartDamage& damage) const {
    return in_metres(spot_position(BuildingIndex::of(building_).part_bounds[damage.part], damage.spot));
}

bool Modeller::is_glass(const Solid& solid) const {
    return building_.def().materials[solid.material].physical.kind == MaterialKind::glass;
}

Cells Modeller::fine_cells(std::uint32_t part) const {
    Random jitter = random(part, for_cells);
    return {parts_[part].frame, std::clamp(breadth(parts_[part].frame) / 4, 0.15, fine_cell_size), jitter};
}

std::vector<std::uint8_t> Modeller::lost_cells(const PartDamage& damage, const Cells& cells,
                                               std::span<const std::uint8_t> gone) const {
    const PartFrame& frame = parts_[damage.part].frame;
    std::vector<const Solid*> gaps;
    if (!building_.def().parts[damage.part].indestructible && breadth(frame) > 0.5) {
        for (const auto& link : BuildingIndex::of(building_).graph.links(damage.part)) {
            if (gone[link.other]) gaps.push_back(&parts_[link.other].envelope);
        }
    }
    const auto near_gap = [&](Vec3 seed, double reach) {
        for (const Vec3 direction : {frame.axes.x, -frame.axes.x, frame.axes.y, -frame.axes.y}) {
            for (int step = 1; 0.09 * step < reach; ++step) {
                const Vec3 probe = seed + direction * (0.09 * step);
                if (std::ranges::any_of(gaps, [&](const Solid* gap) { return gap->contains(probe, 0); })) return true;
            }
        }
        return false;
    };

    Random chance = random(damage.part, for_losses);
    const double radius = std::min(0.4 * breadth(frame), std::max(widest_breach, 0.2 * breadth(frame)));
    const Vec3 wave = chance.in_box({0, 0, 0}, {7, 7, 7});
    std::vector<std::uint8_t> lost;
    for (const Vec3 seed : cells.seeds()) {
        const Vec3 offset = transposed_times(frame.axes, seed - spot(damage));
        const double hole = radius * chance.uniform(0.85, 1.2);
        // A bite's depth varies smoothly along the edge, so that no cell is left hanging beyond a lost one.
        const double phase = dot(seed + wave, Vec3{0.61, 0.73, 0.67});
        const double bite = std::min(deepest_bite, 0.3 * breadth(frame)) * 2 * std::abs(phase - std::round(phase));
        const bool in_breach =
            damage.state == PartState::breached && square(offset.x) + square(offset.y) < square(hole);
        lost.push_back(in_breach || near_gap(seed, bite));
    }
    return lost;
}

std::vector<Crack> Modeller::cracks(const PartDamage& damage) const {
    std::vector<Crack> found;
    if (damage.state == PartState::intact) return found;
    const PartFrame& frame = parts_[damage.part].frame;
    const double stride = std::clamp(breadth(frame) / 11, 0.05, 1.0);
    Random chance = random(damage.part, for_cracks);
    const auto run = [&](Vec3 from, double heading, double width, int stretches) {
        for (int i = 0; i < stretches; ++i) {
            const Vec3 direction = rotation_about(frame.axes.z, heading + chance.uniform(-0.7, 0.7)) * frame.axes.x;
            const Vec3 to = from + direction * (stride * chance.uniform(0.6, 1.4));
            found.push_back(
                {from, to, frame.axes.z, width * (stretches - i) / stretches, width * (stretches - i - 1) / stretches});
            from = to;
        }
    };
    constexpr int branches = 6;
    for (int branch = 0; branch < branches; ++branch) {
        const double heading = 2 * pi * (branch + chance.uniform()) / branches;
        run(spot(damage), heading, 0.13 * stride,
            (damage.state == PartState::breached ? 8 : 5) + static_cast<int>(chance.below(4)));
        const Crack fork = found[found.size() - 4];
        run(fork.from, heading + (branch % 2 == 0 ? 0.9 : -0.9), 0.7 * fork.width_from, 3);
    }
    return found;
}

bool Modeller::is_unglazed(const BuildingDamage& damage, std::uint32_t part) const {
    const std::int64_t wear = record_of(damage, part).wear;
    return wear > 0 && std::ranges::any_of(intact(part)->solids, [&](const Solid& solid) {
               return is_glass(solid) && wear >= building_.def().materials[solid.material].thresholds.cracked;
           });
}

PartModel Modeller::damaged(const PartDamage& damage, std::span<const std::uint8_t> gone, bool unglazed) const {
    const Cells cells = fine_cells(damage.part);
    PartModel model{.lost_cells = lost_cells(damage, cells, gone), .harm = Harm{damage, {}, unglazed}};
    for (const auto& link : BuildingIndex::of(building_).graph.links(damage.part)) {
        if (gone[link.other]) model.harm->gone_neighbours.push_back(link.other);
    }
    const Solids& whole = intact(damage.part)->solids;
    const bool all_glass =
        std::ranges::all_of(whole, [&](const Solid& solid) { return solid.detail || is_glass(solid); });
    for (const Solid& solid : whole) {
        if ((unglazed || damage.state != PartState::intact) && is_glass(solid) && !all_glass) continue;
        if (damage.state == PartState::breached && solid.detail) continue;
        keep_remains(solid, cells, model.lost_cells, model.solids);
    }
    if (std::ranges::all_of(model.solids, &Solid::detail)) {
        model.solids.clear();
    } else {
        model.body = body(damage.part, model.solids, cracks(damage));
    }
    return model;
}

bool Modeller::loses_cells(const PartDamage& damage, std::span<const std::uint8_t> gone, const PartModel& model) const {
    const auto is_gone = [&](const SupportGraph::Link& link) { return gone[link.other] != 0; };
    if (damage.state != PartState::breached &&
        std::ranges::none_of(BuildingIndex::of(building_).graph.links(damage.part), is_gone))
        return false;
    const std::vector<std::uint8_t> lost = lost_cells(damage, fine_cells(damage.part), gone);
    return model.lost_cells.empty() ? std::ranges::count(lost, 1) > 0 : lost != model.lost_cells;
}

std::vector<Solids> Modeller::chips(std::uint32_t part, const PartModel& before, const PartModel& after) const {
    const Cells cells = fine_cells(part);
    std::vector<Solids> found;
    for (std::size_t cell = 0; cell < after.lost_cells.size(); ++cell) {
        if (!after.lost_cells[cell] || (!before.lost_cells.empty() && before.lost_cells[cell])) continue;
        Solid largest;
        for (const Solid& solid : intact(part)->solids) {
            Solid fragment = solid.detail || is_glass(solid) ? Solid{} : cells.fragment(solid, cell);
            if (fragment.volume() > largest.volume()) largest = std::move(fragment);
        }
        for (Solid::Face& face : largest.faces) face.label = face.label >= 0 ? broken_face : face.label;
        if (!largest.faces.empty()) found.push_back({std::move(largest)});
    }
    return found;
}

std::vector<Solids> Modeller::shards(std::uint32_t part, const PartModel& before, const PartModel& after) const {
    const auto is_pane = [&](const Solid& solid) { return !solid.detail && is_glass(solid); };
    if (std::ranges::any_of(after.solids, is_pane) || std::ranges::none_of(before.solids, is_pane)) return {};
    return lumps(part, filtered(before.solids, is_pane), shard_size);
}

std::vector<Solids> Modeller::lumps(std::uint32_t part, const Solids& solids, double size) const {
    const Solids opaque = filtered(solids, [&](const Solid& solid) { return !is_glass(solid); });
    const bool all_glass = std::ranges::all_of(opaque, &Solid::detail);
    Random jitter = random(part, for_lumps);
    return broken_up(all_glass ? solids : opaque, Cells(parts_[part].frame, size, jitter));
}

std::vector<Solids> Modeller::blocks(std::uint32_t part, double size) const {
    const Solids& whole = intact(part)->solids;
    const PartFrame& frame = parts_[part].frame;
    const BuildingDef& def = building_.def();
    if (!def.materials[def.parts[part].material].mortar || std::abs(frame.axes.y.y) < 0.99)
        return lumps(part, whole, size);
    const Solids opaque = filtered(whole, [&](const Solid& solid) { return !solid.detail && !is_glass(solid); });
    Random jitter = random(part, for_lumps);
    return broken_up(opaque, Courses(frame, opaque, size, jitter));
}

Solids Modeller::rubble(std::uint32_t part) const {
    Random chance = random(part, for_rubble);
    const Solid& envelope = parts_[part].envelope;
    const Bounds bounds = bounds_of({envelope});
    const double size = std::clamp(0.25 * breadth(parts_[part].frame), 0.1, 0.6);
    Solids lumps;
    for (int lump = 0; lump < std::clamp(envelope.volume() * 2, 1.0, 4.0); ++lump) {
        Vec3 middle = chance.in_box(bounds.low, bounds.high);
        middle.y = ground_level_ + 0.1 * size;
        std::array<Vec3, 10> points;
        for (Vec3& point : points) point = middle + scaled(chance.direction(), Vec3{size, 0.7 * size, size});
        Result<Solid> solid = solid_around(points, building_.def().parts[part].material);
        if (!solid) continue;
        for (Solid::Face& face : lumps.emplace_back(*std::move(solid)).faces) face.label = broken_face;
    }
    return lumps;
}

BodyDef Modeller::body(std::uint32_t part, const Solids& solids, std::span<const Crack> cracks) const {
    const BuildingPart& described = building_.def().parts[part];
    const Vec3 origin = centre(bounds_of(solids));
    Compound compound;
    for (const Solid& solid : solids) {
        if (solid.detail) continue;
        compound.parts.push_back({Hull{mapped(solid.corners(), [&](Vec3 corner) { return corner - origin; })}, {}});
    }
    const bool all_glass = std::ranges::all_of(solids, [&](const Solid& solid) { return is_glass(solid); });
    return {.shape = std::move(compound),
            .position = origin,
            .material = building_.def().materials[all_glass ? solids[0].material : described.material].physical,
            .motion = Motion::fixed,
            .mesh = part_mesh(described, solids, cracks, origin, appearance_)};
}

BodyDef shrunk(BodyDef body, double scale) {
    for (Compound::Part& part : std::get<Compound>(body.shape).parts) {
        // Each hull shrinks into itself; scaling them together would push a concave body into its neighbours.
        std::vector<Vec3>& points = std::get<Hull>(part.shape).points;
        const Vec3 middle = mean_of(points);
        for (Vec3& point : points) point = middle + (point - middle) * scale;
    }
    auto mesh = std::make_shared<Mesh>(*body.mesh);
    for (Vec3& point : mesh->positions) point *= scale;
    body.mesh = std::move(mesh);
    return body;
}

} // namespace spall::buildings

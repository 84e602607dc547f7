// Checks and indexes a building's description.
#include "asset/checks.h"
#include "buildings/building_index.h"
#include "core/algebra.h"
#include "core/random.h"
#include "core/text.h"

namespace spall {
namespace {

constexpr double metres_per_centimetre = 0.01;

Status check_envelope(std::span<const Centimetres> envelope) {
    if (envelope.size() < 4 || envelope.size() > max_envelope_points) {
        return Error{concat("its envelope has ", envelope.size(), " points, and needs 4 to ", max_envelope_points)};
    }
    const IntegerBounds bounds = bounds_of(envelope);
    if (largest(highest(-bounds.low, bounds.high)) > max_building_reach) {
        return Error{concat("it lies more than ", max_building_reach / 100, " m from the building's origin")};
    }
    if (largest(bounds.high - bounds.low) > max_envelope_width) {
        return Error{concat("it is more than ", max_envelope_width / 100, " m across")};
    }
    if (!spans_volume(envelope)) return Error{"its envelope is flat"};
    return {};
}

Status check_pieces(const BuildingPart& part) {
    const IntegerBounds bounds = bounds_of(part.envelope);
    const Bounds allowed = grown(
        {bounds.low.as<double>() * metres_per_centimetre, bounds.high.as<double>() * metres_per_centimetre}, 0.02);
    for (const PartPiece& piece : part.pieces) {
        if (piece.points.size() < 4) return Error{"a piece has fewer than 4 points"};
        for (const Vec3 point : piece.points) {
            if (!is_finite(point) || !contains(allowed, {point, point})) {
                return Error{"a piece reaches outside the envelope (pieces are in metres, envelopes in centimetres)"};
            }
        }
    }
    if (!part.pieces.empty() && std::ranges::all_of(part.pieces, &PartPiece::detail)) {
        return Error{"all its pieces are details"};
    }
    return {};
}

Status check_part(const BuildingPart& part, std::size_t material_count) {
    std::uint32_t material = part.material;
    for (const Facing& facing : part.facings) material = std::max(material, facing.material);
    for (const PartPiece& piece : part.pieces) material = std::max(material, piece.material);
    if (material >= material_count) {
        return Error{concat("it uses material ", material, ", but the building has ", material_count, " materials")};
    }
    SPALL_TRY(check_envelope(part.envelope));
    return check_pieces(part);
}

Status check_connections(const BuildingDef& def) {
    for (std::size_t i = 0; i < def.connections.size(); ++i) {
        const Connection& connection = def.connections[i];
        if (const std::uint32_t last = std::max(connection.part, connection.other); last >= def.parts.size()) {
            return Error{concat("connection ", i, " dangles: it names part ", last, ", but the building has ",
                                def.parts.size(), " parts")};
        }
        if (connection.part == connection.other) {
            return Error{concat("connection ", i, " joins \"", def.parts[connection.part].key, "\" to itself")};
        }
    }
    return {};
}

Status check_def(const BuildingDef& def) {
    if (def.parts.empty() || def.parts.size() > max_building_parts) {
        return Error{concat("a building needs 1 to ", max_building_parts, " parts, not ", def.parts.size())};
    }
    if (def.max_lateral_steps < 0) return Error{"max_lateral_steps is negative"};
    SPALL_TRY(check_range("piece_size", def.piece_size, 0.3, 10));
    for (std::size_t i = 0; i < def.materials.size(); ++i) {
        if (const Status status = check_material(def.materials[i].physical); !status)
            return in_place(concat("material ", i), status.error());
        if (const Status status = check_material(def.materials[i].mortar.value_or(materials::mortar)); !status)
            return in_place(concat("the mortar of material ", i), status.error());
        const DamageThresholds& at = def.materials[i].thresholds;
        if (at.cracked < 1 || at.breached < at.cracked || at.gone < at.breached) {
            return Error{concat("material ", i, ": thresholds must be 1 <= cracked <= breached <= gone, not ",
                                at.cracked, ", ", at.breached, ", ", at.gone)};
        }
    }
    for (std::size_t i = 0; i < def.parts.size(); ++i) {
        const BuildingPart& part = def.parts[i];
        if (part.key.empty()) return Error{concat("part ", i, " has no key")};
        if (Status status = check_part(part, def.materials.size()); !status) {
            return Error{concat("part \"", part.key, "\": ", status.error().message)};
        }
    }
    if (std::ranges::none_of(def.parts, &BuildingPart::anchor)) return Error{"no part is an anchor"};
    return check_connections(def);
}

std::uint64_t fingerprint_of(const BuildingIndex& index) {
    std::uint64_t hash = 0;
    const auto add = [&](auto... values) { ((hash = hash_combine(hash, static_cast<std::uint64_t>(values))), ...); };
    add(index.def.max_lateral_steps);
    for (std::size_t i = 0; i < index.def.parts.size(); ++i) {
        const BuildingPart& part = index.def.parts[i];
        const DamageThresholds& at = index.def.materials[part.material].thresholds;
        add(index.key_hashes[i], part.anchor, part.indestructible, at.cracked, at.breached, at.gone);
        for (const Centimetres point : part.envelope) add(point.x, point.y, point.z);
    }
    for (const Connection& connection : index.def.connections) add(connection.part, connection.other, connection.kind);
    return hash;
}

} // namespace

Result<Building> Building::create(BuildingDef def) {
    SPALL_TRY(check_def(def));
    auto index = std::make_shared<BuildingIndex>();
    index->def = std::move(def);
    const std::vector<BuildingPart>& parts = index->def.parts;

    index->parts_by_key = tabulated(static_cast<std::uint32_t>(parts.size()));
    const auto key = [&](std::uint32_t part) -> const std::string& { return parts[part].key; };
    std::ranges::sort(index->parts_by_key, {}, key);
    if (const auto twin = std::ranges::adjacent_find(index->parts_by_key, {}, key); twin != index->parts_by_key.end()) {
        return Error{concat("two parts have the key \"", key(*twin), "\"")};
    }

    index->graph = SupportGraph(index->def);
    if (const std::vector<std::uint32_t> loose = index->graph.unsupported({}); !loose.empty()) {
        return Error{concat("part \"", key(loose[0]), "\" has no supported path to an anchor within ",
                            index->def.max_lateral_steps, " lateral steps")};
    }

    index->bounds = bounds_of(parts[0].envelope);
    for (const BuildingPart& part : parts) {
        const IntegerBounds& bounds = index->part_bounds.emplace_back(bounds_of(part.envelope));
        index->bounds = {lowest(index->bounds.low, bounds.low), highest(index->bounds.high, bounds.high)};
        index->key_hashes.push_back(hash_letters(0, part.key));
    }
    index->fingerprint = fingerprint_of(*index);
    return Building(std::move(index));
}

const BuildingDef& Building::def() const { return index_->def; }

std::uint64_t Building::fingerprint() const { return index_->fingerprint; }

std::optional<std::uint32_t> Building::find_part(std::string_view key) const {
    const auto key_of = [&](std::uint32_t part) -> std::string_view { return index_->def.parts[part].key; };
    const auto found = std::ranges::lower_bound(index_->parts_by_key, key, {}, key_of);
    if (found == index_->parts_by_key.end() || key_of(*found) != key) return std::nullopt;
    return *found;
}

Result<Centimetres> to_centimetres(Vec3 metres) {
    if (!is_finite(metres) || largest(absolute(metres)) > 1e7) {
        return Error{"the point is not within 10,000 km of the origin"};
    }
    return Vec3{std::round(metres.x * 100), std::round(metres.y * 100), std::round(metres.z * 100)}.as<std::int32_t>();
}

BuildingMaterial building_material(const Material& physical) {
    switch (physical.kind) {
    case MaterialKind::brick: return {.physical = physical};
    case MaterialKind::stone: return {{300, 800, 1700}, physical, {0.5F, 0.44F, 0.34F}, {0.58F, 0.54F, 0.46F}};
    case MaterialKind::concrete: return {{300, 750, 1500}, physical, {0.52F, 0.51F, 0.48F}, {0.36F, 0.35F, 0.33F}};
    case MaterialKind::mortar: return {{100, 300, 650}, physical, {0.78F, 0.74F, 0.65F}, {0.46F, 0.42F, 0.37F}};
    case MaterialKind::wood: return {{120, 320, 700}, physical, {0.33F, 0.19F, 0.09F}, {0.62F, 0.44F, 0.24F}};
    case MaterialKind::metal: return {{600, 1600, 3200}, physical, {0.3F, 0.33F, 0.36F}, {0.5F, 0.5F, 0.52F}};
    case MaterialKind::ceramic:
    case MaterialKind::tile: return {{80, 220, 500}, physical, {0.36F, 0.11F, 0.06F}, {0.55F, 0.25F, 0.13F}};
    case MaterialKind::glass:
    case MaterialKind::ice: break;
    }
    return {{20, 50, 120}, physical, {0.16F, 0.26F, 0.33F}, {0.4F, 0.6F, 0.6F}};
}

} // namespace spall

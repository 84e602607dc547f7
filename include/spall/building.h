// Buildings as plain data: parts, and how they hold each other up.
#pragma once

#include <spall/asset.h>
#include <spall/result.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spall {

/// A point in whole centimetres.
using Centimetres = Vector3<std::int32_t>;

/// The nearest whole centimetres. Fails for a point more than 10,000 km from the origin.
Result<Centimetres> to_centimetres(Vec3 metres);

/// The damage, in the abstract units of an event's energy, at which a part reaches each state.
struct DamageThresholds {
    std::int32_t cracked = 200, breached = 550, gone = 1200;
};

struct BuildingMaterial {
    DamageThresholds thresholds;
    Material physical = materials::brick; ///< For debris and true loads. Its kind picks the pattern.
    Colour colour{0.42F, 0.16F, 0.1F};
    Colour cut_colour{0.5F, 0.24F, 0.15F}; ///< Of broken faces.
    /// Makes it masonry: under true loads it is cut along its courses, and its pieces are laid in this.
    std::optional<Material> mortar;
};

/// Thresholds and colours that suit the kind of `physical`.
BuildingMaterial building_material(const Material& physical);

/// A convex solid. The damage rule never reads these.
struct PartPiece {
    std::vector<Vec3> points; ///< In metres, in the building's frame.
    std::uint32_t material = 0;
    bool detail = false; ///< Drawn, but without mass or collisions.
};

/// A finish on one side of a part, such as plaster or roof tiles.
struct Facing {
    Vec3 direction; ///< The way that side looks.
    std::uint32_t material = 0;
};

struct BuildingPart {
    std::string key;                   ///< Unique in its building, such as "storey0/wall/north/2".
    std::vector<Centimetres> envelope; ///< 4 to 32 points, whose convex hull the damage rule measures to.
    std::uint32_t material = 0;        ///< Index into the building's materials.
    bool anchor = false;               ///< Needs no support.
    bool indestructible = false;       ///< Takes no damage, though it falls if it loses its support.
    std::vector<PartPiece> pieces;     ///< If there are none, the part fills its envelope.
    std::vector<Facing> facings;
};

enum class ConnectionKind : std::uint8_t {
    rests, ///< `part` rests on `other`, and gives it no support in return.
    ties,  ///< Each can hold the other, at the cost of one lateral step.
};

struct Connection {
    std::uint32_t part = 0, other = 0; ///< Indices into the building's parts.
    ConnectionKind kind = ConnectionKind::rests;
};

/// For a game's own use, such as placing people. Nothing in Spall reads rooms.
struct Room {
    int storey = 0;
    std::vector<Vec3> outline;             ///< Convex, at floor level, in metres.
    std::vector<std::uint32_t> neighbours; ///< The rooms that a doorway or stairs lead to.
    bool entrance = false;
};

struct BuildingDef {
    std::vector<BuildingMaterial> materials;
    std::vector<BuildingPart> parts;
    std::vector<Connection> connections;
    int max_lateral_steps = 1; ///< How many ties a part's path to an anchor may cross in all.
    std::vector<Room> rooms;
    double piece_size = 1.5; ///< About how wide its pieces are under true loads, from 0.3 to 10 m.
};

/// A description that has been checked and indexed. It never changes, and copies share it.
class Building {
public:
    /// Refuses a description that is malformed, too large, or not fully supported.
    static Result<Building> create(BuildingDef def);

    const BuildingDef& def() const;
    std::optional<std::uint32_t> find_part(std::string_view key) const;
    /// A hash of all that the damage rule reads.
    std::uint64_t fingerprint() const;

private:
    explicit Building(std::shared_ptr<const struct BuildingIndex> index) : index_(std::move(index)) {}
    std::shared_ptr<const BuildingIndex> index_;

    friend BuildingIndex;
};

/// The building as bonded pieces, which stand or fall under true loads. Each piece has the name of its part.
Result<Asset> building_asset(const Building& building);

} // namespace spall

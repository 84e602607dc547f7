// What a building's parts look like in each state. A model follows from the damage alone, so it survives a reload.
#pragma once

#include "buildings/model/cells.h"
#include "core/fields.h"

#include <spall/building_damage.h>
#include <spall/world.h>

namespace spall::buildings {

/// One straight stretch of a crack, which shows on the faces that it crosses, seen along `axis`.
struct Crack {
    Vec3 from, to, axis;
    double width_from = 0, width_to = 0;
};

/// All that the look of a damaged part follows from.
struct Harm {
    PartDamage damage;
    std::vector<std::uint32_t> gone_neighbours;
    bool unglazed = false; ///< Its wear has broken its windows, though not the part.

    friend SPALL_FIELDS(Harm, damage, gone_neighbours, unglazed);
};

/// Solids, and how to turn them into a body. Its position is in the building's frame.
struct PartModel {
    Solids solids;
    BodyDef body;
    std::vector<std::uint8_t> lost_cells; ///< Of the part's fine cells; empty if none is.
    std::optional<Harm> harm;             ///< A save holds this in place of the model.
};

/// Models the parts of one building, and keeps what every copy of it can share.
class Modeller {
public:
    static Result<std::shared_ptr<const Modeller>> create(const Building& building);

    const Building& building() const { return building_; }
    const std::shared_ptr<const PartModel>& intact(std::uint32_t part) const { return parts_[part].intact; }

    /// With cracks, a breach, and ragged edges beside the parts that `gone` marks. It has no solids if none is left.
    PartModel damaged(const PartDamage& damage, std::span<const std::uint8_t> gone, bool unglazed) const;
    /// Whether the part has windows, and has taken what cracks their glass.
    bool is_unglazed(const BuildingDamage& damage, std::uint32_t part) const;
    /// Whether `damaged` would take away anything that `model` still has.
    bool loses_cells(const PartDamage& damage, std::span<const std::uint8_t> gone, const PartModel& model) const;
    /// What `before` has and `after` has lost.
    std::vector<Solids> chips(std::uint32_t part, const PartModel& before, const PartModel& after) const;
    /// Of the panes that `before` has and `after` has lost.
    std::vector<Solids> shards(std::uint32_t part, const PartModel& before, const PartModel& after) const;
    /// Lumps about `size` metres across, without glass or details.
    std::vector<Solids> lumps(std::uint32_t part, const Solids& solids, double size) const;
    /// The same for a whole part, but along its courses if it is upright masonry.
    std::vector<Solids> blocks(std::uint32_t part, double size) const;
    /// A few lumps lying on the ground below a part.
    Solids rubble(std::uint32_t part) const;

    /// A fixed body about the middle of `solids`, at least one of which must not be a detail.
    BodyDef body(std::uint32_t part, const Solids& solids, std::span<const Crack> cracks = {}) const;
    bool is_glass(const Solid& solid) const;
    Random random(std::uint32_t part, std::uint64_t purpose) const;
    Vec3 spot(const PartDamage& damage) const;

private:
    struct Part {
        Solid envelope;
        PartFrame frame;
        std::shared_ptr<const PartModel> intact;
    };

    explicit Modeller(Building building) : building_(std::move(building)) {}
    Cells fine_cells(std::uint32_t part) const;
    std::vector<std::uint8_t> lost_cells(const PartDamage& damage, const Cells& cells,
                                         std::span<const std::uint8_t> gone) const;
    std::vector<Crack> cracks(const PartDamage& damage) const;

    Building building_;
    std::shared_ptr<const Appearance> appearance_;
    std::vector<Part> parts_;
    double ground_level_ = 0; ///< The top of the lowest anchor.
};

/// Two surfaces for each material, whole and broken, and then one for cracks.
std::shared_ptr<const Appearance> building_appearance(const BuildingDef& def);

/// Positions are relative to `origin`. Texture coordinates are in metres, and continue from one part to the next.
std::shared_ptr<const Mesh> part_mesh(const BuildingPart& part, const Solids& solids, std::span<const Crack> cracks,
                                      Vec3 origin, const std::shared_ptr<const Appearance>& appearance);

/// Shrinks a body that `Modeller::body` made, so that it can come free without jamming.
BodyDef shrunk(BodyDef body, double scale);

struct BondedBuilding {
    Asset asset;
    std::vector<std::uint32_t> part_of_piece;
    std::vector<Solids> solids_of_piece;
};
/// Unless it is `coursed`, masonry is cut as any other material is.
Result<BondedBuilding> bonded_building(const Modeller& modeller, bool coursed = true);
/// Gives a stronger grade of its material to each bond that the building's weight on Earth would nearly break.
Status strengthen(Asset& asset);

} // namespace spall::buildings

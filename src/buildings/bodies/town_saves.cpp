// The bodies of a town as bytes. Models are not saved, but made again from the harm that each part had taken.
#include "buildings/bodies/town_state.h"
#include "core/text.h"
#include "world/saved_types.h"

namespace spall {

SPALL_ENUM(PartState, gone);
SPALL_FIELDS(PartDamage, part, state, spot);
SPALL_FIELDS(PartWear, part, amount);
SPALL_FIELDS(BuildingDamage, parts, wear, unsupported);
SPALL_FIELDS(TownBodiesDef, cuts_per_update, max_debris, shatter_speed);
SPALL_FIELDS(TownBodies::Part, lot, part);

namespace buildings {

/// A model that is read has nothing but its harm.
static void transfer(Archive& archive, std::shared_ptr<const PartModel>& model) {
    bool present = model != nullptr;
    spall::transfer(archive, present);
    if (!present) return;
    std::optional<Harm> harm;
    if (model) harm = model->harm;
    spall::transfer(archive, harm);
    if (archive.reading()) model = std::make_shared<const PartModel>(PartModel{.harm = harm});
}

namespace {

constexpr Format format{"SPALLTWN", "save of a town's bodies", 1};

struct SavedTown {
    TownState state;
    std::map<Town::Lot, std::uint64_t> fingerprints;

    friend SPALL_FIELDS(SavedTown, state, fingerprints);
};

std::size_t part_count_of(const Shown& shown) { return shown.modeller->building().def().parts.size(); }

bool make_again(const Shown& shown, std::uint32_t part, std::shared_ptr<const PartModel>& model) {
    if (!model) return false;
    if (!model->harm) {
        model = shown.modeller->intact(part);
        return true;
    }
    const Harm harm = *model->harm;
    std::vector<std::uint8_t> gone(part_count_of(shown));
    if (harm.damage.part != part || harm.damage.spot >= spot_count) return false;
    for (const std::uint32_t neighbour : harm.gone_neighbours) {
        if (neighbour >= gone.size()) return false;
        gone[neighbour] = 1;
    }
    model = std::make_shared<const PartModel>(shown.modeller->damaged(harm.damage, gone, harm.unglazed));
    return !model->solids.empty();
}

bool rebuild(Shown& shown) {
    if (!check_damage(shown.modeller->building(), shown.damage)) return false;
    if (shown.instance) {
        Result<BondedBuilding> bonded = bonded_building(*shown.modeller, shown.coursed);
        if (!bonded || bonded->asset.pieces.size() != shown.bodies.size()) return false;
        shown.bonded = std::make_shared<const BondedBuilding>(*std::move(bonded));
        return true;
    }
    const std::size_t count = part_count_of(shown);
    if (shown.released.size() != count || shown.models.size() != count || shown.bodies.size() != count) return false;
    for (std::uint32_t part = 0; part < count; ++part) {
        if (!shown.models[part]) {
            shown.bodies[part] = {};
        } else if (!make_again(shown, part, shown.models[part])) {
            return false;
        }
    }
    return true;
}

bool rebuild_jobs(TownState& state) {
    const auto exists = [&](const auto& item) {
        const auto shown = state.lots.find(item.lot);
        return shown != state.lots.end() && item.part < part_count_of(shown->second);
    };
    const auto second_exists = [&](const auto& entry) { return exists(entry.second); };
    if (!std::ranges::all_of(state.releases, second_exists) || !std::ranges::all_of(state.remodels, exists) ||
        !std::ranges::all_of(state.owners, second_exists)) {
        return false;
    }
    for (auto& [body, model] : state.sections) {
        const auto owner = state.owners.find(body);
        if (owner == state.owners.end()) return false;
        if (!make_again(state.lots.at(owner->second.lot), owner->second.part, model)) return false;
    }
    return state.def.cuts_per_update > 0;
}

} // namespace

std::vector<std::uint8_t> encode_town(TownState state) {
    SavedTown saved{std::move(state)};
    for (const auto& [lot, shown] : saved.state.lots)
        saved.fingerprints[lot] = shown.modeller->building().fingerprint();
    return encode(format, saved);
}

Result<TownState> decode_town(std::span<const std::uint8_t> bytes, const Town& town, const TownState& present) {
    SavedTown saved;
    SPALL_TRY(decode(format, bytes, saved));
    TownState& state = saved.state;
    TownState modellers{.lots = present.lots};
    for (auto& [lot, shown] : state.lots) {
        const Town::Site* site = town.find(lot);
        if (site == nullptr || site->building.fingerprint() != saved.fingerprints[lot]) {
            return Error{concat("lot ", lot, " does not hold the building that was saved")};
        }
        SPALL_TRY_ASSIGN(auto modeller, modellers.modeller_of(site->building));
        modellers.lots[lot].modeller = shown.modeller = std::move(modeller);
        if (!rebuild(shown)) return Error{concat("the saved bodies of lot ", lot, " do not fit its building")};
    }
    if (!rebuild_jobs(state)) return Error{"the saved debris does not fit the town's buildings"};
    return std::move(state);
}

} // namespace buildings
} // namespace spall

// All that TownBodies remembers. town_saves.cpp checks each index in one that was read.
#pragma once

#include "buildings/building_index.h"
#include "buildings/model/modeller.h"

#include <spall/town_bodies.h>

#include <deque>
#include <map>
#include <set>

namespace spall::buildings {

struct Blast {
    Vec3 position;
    double radius = 0;

    friend SPALL_FIELDS(Blast, position, radius);
};

struct Job {
    Town::Lot lot = 0;
    std::uint32_t part = 0;
    std::optional<Blast> blast; ///< None for a part that only lost its support, or a neighbour.

    friend SPALL_FIELDS(Job, lot, part, blast);
};

struct Shown {
    std::shared_ptr<const Modeller> modeller;
    Pose pose;
    BuildingDamage damage;
    std::vector<std::uint8_t> released;
    std::vector<std::shared_ptr<const PartModel>> models;
    std::vector<BodyId> bodies; ///< One for each part; under true loads, for each piece.
    std::shared_ptr<const BondedBuilding> bonded;
    InstanceId instance;
    bool coursed = false; ///< How its masonry was cut. It was not, in the first saves.

    BodyDef placed(BodyDef body) const {
        body.position = pose * body.position;
        body.rotation = pose.rotation;
        return body;
    }

    friend SPALL_FIELDS_EXCEPT(Shown, (modeller, bonded), pose, damage, released, models, bodies, instance, coursed);
};

struct Debris {
    BodyId body;
    std::uint64_t born = 0;

    friend SPALL_FIELDS(Debris, body, born);
};

struct TownState {
    TownBodiesDef def;
    std::map<Town::Lot, Shown> lots;
    std::multimap<std::uint64_t, Job> releases; ///< By tick.
    std::deque<Job> remodels;
    std::set<std::pair<Town::Lot, std::uint32_t>> awaiting_remodel;
    std::map<BodyId, TownBodies::Part> owners;
    std::map<BodyId, std::shared_ptr<const PartModel>> sections; ///< Falling whole.
    std::set<BodyId> landed;
    std::vector<Debris> debris; ///< Only from an old save, whose world does not list them yet.
    std::uint64_t tick = 0;

    Result<std::shared_ptr<const Modeller>> modeller_of(const Building& building) const {
        for (const auto& entry : lots) {
            if (entry.second.modeller &&
                &BuildingIndex::of(entry.second.modeller->building()) == &BuildingIndex::of(building))
                return entry.second.modeller;
        }
        return Modeller::create(building);
    }

    friend SPALL_FIELDS(TownState, def, lots, releases, remodels, awaiting_remodel, owners, sections, landed, debris,
                        tick);
};

std::vector<std::uint8_t> encode_town(TownState state);
/// Takes what modellers it can from `present`.
Result<TownState> decode_town(std::span<const std::uint8_t> bytes, const Town& town, const TownState& present);

} // namespace spall::buildings

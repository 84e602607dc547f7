#include "render/particles.h"

#include "looks/palettes.h"

namespace spall::render {
namespace {

/// Keeps the newest.
template <class T> void limit(std::vector<T>& items, std::size_t most) {
    if (items.size() > most) items.erase(items.begin(), items.end() - std::ptrdiff_t(most));
}

} // namespace

double Particles::Puff::radius() const { return full_radius * (0.3 + 0.7 * std::sqrt(age / lifetime)); }

double Particles::Puff::opacity() const { return thickness * std::min(age * 14, 1.0) * square(1 - age / lifetime); }

void Particles::burst(const Burst& burst, Looks& looks) {
    const Palette& kind = palette_of({.kind = burst.material});
    const std::uint32_t look = looks.generated({.kind = burst.material}, true);
    for (int i = 0; i < std::min(burst.chips, kind.chips); ++i) {
        Chip chip{.look = look};
        chip.position = burst.point + random_.direction() * (0.4 * burst.size);
        chip.velocity = random_.direction() + Vec3{0, 0.35, 0};
        chip.velocity *= burst.speed * random_.uniform(0.2, 1);
        chip.spin = random_.direction() * 18.0;
        chip.rotation = random_.rotation();
        chip.size = kind.chip_shape * float(std::min(burst.size, 0.3) * (0.04 + 0.16 * square(random_.uniform())));
        chip.life_left = random_.uniform(5, 9);
        chips_.push_back(chip);
    }
    for (double due = burst.dust * kind.dustiness; due > random_.uniform(); --due) {
        Puff puff{.colour = kind.dust};
        puff.position = burst.point + random_.direction() * (0.5 * burst.size);
        puff.velocity = random_.direction() * (0.7 * burst.speed);
        puff.full_radius = std::min(burst.size * random_.uniform(2.5, 6), 2.2);
        puff.thickness = random_.uniform(0.25, 0.5);
        puff.lifetime = random_.uniform(1.5, 3) * std::clamp(std::sqrt(puff.full_radius) * 1.3, 0.4, 1.6);
        puff.seed = random_.uniform();
        puffs_.push_back(puff);
    }
}

void Particles::emit(const Events& events, double scale, Looks& looks) {
    // Events are subsampled, or one step of a large collapse would overflow the particle limits.
    constexpr std::size_t most_bursts = 60;
    const auto pace = [](double size) { return 6 * std::sqrt(size); };
    for (std::size_t i = 0; i < events.breaks.size(); i += events.breaks.size() / most_bursts + 1) {
        const BreakEvent& event = events.breaks[i];
        const double size = std::clamp(event.size, 0.01 * scale, 0.06 * scale);
        burst({event.point, event.material, size, pace(size), 4, 0.16}, looks);
    }
    for (std::size_t i = 0; i < events.hits.size(); i += events.hits.size() / most_bursts + 1) {
        const HitEvent& event = events.hits[i];
        if (event.speed < 2) continue;
        const double size = std::min(event.size, 0.06 * scale);
        const double violence = std::min(event.speed / 10, 4.0);
        burst({event.point, event.material, size, pace(size) * std::sqrt(violence), int(2 * violence),
               std::min(square(violence) * 0.5, 1.5)},
              looks);
    }
    for (const FractureEvent& event : events.fractures) {
        const double size = std::min(0.15 * event.size, 0.06 * scale);
        for (int i = 0; i < 8; ++i) burst({event.point, event.material, size, pace(size), 4, 0.6}, looks);
    }
    for (std::size_t i = 0; i < events.crushes.size(); i += events.crushes.size() / most_bursts + 1) {
        const CrushEvent& event = events.crushes[i];
        // One that was cut again is among the fractures. The rest vanish, so the cloud must cover where they were.
        if (!event.pieces.empty()) continue;
        const double size = std::clamp(0.5 * event.size, 0.01 * scale, 0.06 * scale);
        for (int k = 0; k < 4; ++k) burst({event.point, event.material, size, pace(size), 4, 1.5}, looks);
    }
    for (std::size_t i = 0; i < events.holes.size(); i += events.holes.size() / most_bursts + 1) {
        const HoleEvent& event = events.holes[i];
        burst({event.point, event.material, event.size, 2 * pace(event.size), 6, 1.5}, looks);
    }
    limit(puffs_, most_puffs);
    limit(chips_, most_chips);
}

void Particles::advance(double dt, Vec3 gravity, std::optional<double> ground_height) {
    const double floor = ground_height.value_or(-unlimited);
    for (Puff& puff : puffs_) {
        const Vec3 breeze = Vec3{0.2, 0.12, -0.05} * puff.full_radius;
        puff.velocity += (breeze - puff.velocity) * std::min(2.2 * dt, 1.0);
        puff.position += puff.velocity * dt;
        puff.position.y = std::max(puff.position.y, floor + 0.3 * puff.radius());
        puff.age += dt;
    }
    for (Chip& chip : chips_) {
        chip.velocity += gravity * dt;
        chip.position += chip.velocity * dt;
        if (const double rest = floor + 0.5 * smallest(chip.size); chip.position.y < rest) {
            chip.position.y = rest;
            chip.velocity = scaled(chip.velocity, {0.5, -0.3, 0.5});
            chip.spin *= 0.5;
        }
        chip.rotation = normalized(from_rotation_vector(chip.spin * dt) * chip.rotation);
        chip.life_left -= dt;
    }
    std::erase_if(puffs_, [](const Puff& puff) { return puff.age >= puff.lifetime; });
    std::erase_if(chips_, [](const Chip& chip) { return chip.life_left <= 0; });
}

void Particles::clear() {
    puffs_.clear();
    chips_.clear();
}

void Particles::arrange(const StoredMesh& shard, const Looks& looks) {
    if (chips_.empty() && chip_set_.batches.empty()) return;
    chip_set_.resize(chips_.size());
    if (!chips_.empty()) chip_set_.origin = chips_.front().position;
    InstancesByBatch sorted;
    for (std::uint32_t i = 0; i < chips_.size(); ++i) {
        const Chip& chip = chips_[i];
        chip_set_.set_pose(i, chip.position, chip.rotation);
        chip_set_.pieces[i] = {.size = chip.size, .pattern_origin = chip.size * 100.0F};
        chip_set_.states[i] = {.scale = float(std::min(chip.life_left, 1.0))};
        sorted[{looks[chip.look].coverage, false, chip.look}].push_back({i, shard.first_index});
    }
    chip_set_.set_batches(sorted);
    ++chip_set_.pose_revision;
    ++chip_set_.state_revision;
}

} // namespace spall::render

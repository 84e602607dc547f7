#include "game.h"

#include "must.h"

#include <spall/shot.h>

#include <algorithm>
#include <utility>

using namespace spall;

namespace {

constexpr std::size_t player_count = 8;
constexpr double walking_speed = 3.5, patrol_radius = 12, eye_height = 1.6;
constexpr std::uint64_t steps_per_round = 30, steps_per_grenade = 480, fuse_steps = 120;
constexpr double grenade_tnt = 0.18, charge_tnt = 2, cutting_reach = 3.2, ceiling_height = 2.6;

} // namespace

Game::Game(const Level& level, const WorldDef& def) : world(must(World::create(def))), houses(level.load(world)) {
    for (std::size_t i = 0; i < player_count; ++i) {
        const Vec3 start = Level::sites[i % 4] + Vec3{i < 4 ? patrol_radius : -patrol_radius, 0, 0};
        const Vec3 feet = *terrain_at(world, start.x, start.z) + Vec3{0, 0.2, 0};
        players_.push_back(
            {must(Character::create(world, {.position = feet, .network_id = ++last_network_id_})), feet});
    }
}

void Game::play(std::size_t index) {
    Player& player = players_[index];
    const std::uint64_t step = world.stats().steps;
    const bool fights = step < ceasefire_step;
    const Vec3 site = Level::sites[index % 4], outwards{player.feet.x - site.x, 0, player.feet.z - site.z};
    const Vec3 heading = normalized(cross({0, 1, 0}, outwards) + outwards * (patrol_radius - length(outwards)));
    const CharacterState now = must(player.character.move(
        world, fights ? CharacterInput{heading * walking_speed, player.stuck ? 4.0 : 0.0} : CharacterInput{}));
    player.stuck = length(now.velocity) < walking_speed / 4;
    tally.metres_walked += length(now.position - std::exchange(player.feet, now.position));
    if (!fights) return;

    const Vec3 eye = now.position + Vec3{0, eye_height, 0};
    const std::uint64_t own_step = step + index * 61;
    if (own_step % steps_per_round == 0) {
        const Vec3 aim = normalized(site + Vec3{0, 1.0 + tally.rounds % 5, 0} - eye);
        must(world.shoot({.from = eye + aim * 0.5, .velocity = aim * 900.0}));
        ++tally.rounds;
    }
    if (own_step % steps_per_grenade == 0) throw_grenade(eye, site + normalized(outwards) * 7.0);
}

void Game::throw_grenade(Vec3 from, Vec3 target) {
    constexpr double flight = 0.8;
    const Vec3 velocity = (target - from) / flight - world.gravity() * (flight / 2);
    const BodyId body = must(world.add_body({.shape = Sphere{0.03},
                                             .position = from + normalized(velocity) * 0.6,
                                             .velocity = velocity,
                                             .material = materials::iron,
                                             .network_id = ++last_network_id_}));
    grenades_.push_back({body, last_network_id_, world.stats().steps + fuse_steps});
    news_.push_back(introduction(body, last_network_id_));
    ++tally.grenades;
}

/// One after another, around the ground floor. Each cuts out the walls near it, and blasts the rest.
void Game::set_off_charges() {
    constexpr std::uint64_t count = 12, steps_apart = 4;
    const std::uint64_t step = world.stats().steps, charge = (step - demolition_step) / steps_apart;
    if (step < demolition_step || (step - demolition_step) % steps_apart != 0 || charge >= count) return;
    const Vec3 outwards = rotation_about({0, 1, 0}, 2 * pi * double(charge) / count) * Vec3{1, 0, 0};
    const double to_wall = 1 / std::max(std::abs(outwards.x) / 5.3, std::abs(outwards.z) / 4.3);
    const Vec3 position = Level::sites[0] + outwards * to_wall + Vec3{0, 1.2, 0};
    for (const BodyId piece : must(world.overlap(Sphere{cutting_reach}, {position}))) {
        const BodyInfo info = must(world.info(piece));
        const double height = (must(world.poses({&piece, 1}))[0] * info.mass.centre).y - Level::sites[0].y;
        if (info.instance && info.motion == Motion::dynamic && height < ceiling_height) must(world.remove(piece));
    }
    must(world.explode({.position = position, .tnt = charge_tnt}));
}

std::vector<Announcement> Game::tick() {
    for (std::size_t i = 0; i < players_.size(); ++i) play(i);
    while (!grenades_.empty() && grenades_.front().due <= world.stats().steps) {
        const Vec3 position = must(world.state(grenades_.front().body)).position;
        must(world.remove(grenades_.front().body));
        must(world.explode({.position = position, .tnt = grenade_tnt}));
        news_.push_back({grenades_.front().network_id});
        grenades_.erase(grenades_.begin());
    }
    set_off_charges();
    must(world.step());
    return std::exchange(news_, {});
}

Announcement Game::introduction(BodyId body, std::uint32_t network_id) const {
    const BodyInfo info = must(world.info(body));
    return {network_id, BodyDef{.shape = *info.shape,
                                .position = must(world.state(body)).position,
                                .material = *info.material,
                                .locks = info.locks,
                                .network_id = network_id}};
}

std::vector<Announcement> Game::introductions() const {
    std::vector<Announcement> all;
    for (const Player& player : players_)
        all.push_back(introduction(player.character.body(), player.character.def().network_id));
    for (const Grenade& grenade : grenades_) all.push_back(introduction(grenade.body, grenade.network_id));
    return all;
}

// The server's game: eight players who patrol, shoot and throw grenades, and one who blows up the first house.
#pragma once

#include "level.h"

#include <spall/character.h>

/// What the game itself tells its clients, reliably: a body to add under its number, or to remove.
struct Announcement {
    std::uint32_t network_id = 0;
    std::optional<spall::BodyDef> added;
};

class Game {
public:
    static constexpr std::uint64_t demolition_step = 240, ceasefire_step = 600;

    Game(const Level& level, const spall::WorldDef& def);
    /// Lets each player act, and steps the world. Returns what the clients must be told.
    std::vector<Announcement> tick();
    /// For a client that joins now.
    std::vector<Announcement> introductions() const;
    spall::Vec3 position_of_player(std::size_t index) const { return players_[index].feet; }

    spall::World world;
    std::vector<spall::InstanceId> houses;
    struct Tally {
        int rounds = 0, grenades = 0;
        double metres_walked = 0;
    } tally;

private:
    struct Player {
        spall::Character character;
        spall::Vec3 feet;
        bool stuck = false;
    };
    struct Grenade {
        spall::BodyId body;
        std::uint32_t network_id = 0;
        std::uint64_t due = 0;
    };

    void play(std::size_t index);
    void throw_grenade(spall::Vec3 from, spall::Vec3 target);
    void set_off_charges();
    Announcement introduction(spall::BodyId body, std::uint32_t network_id) const;

    std::vector<Player> players_;
    std::vector<Grenade> grenades_;
    std::vector<Announcement> news_;
    std::uint32_t last_network_id_ = 0;
};

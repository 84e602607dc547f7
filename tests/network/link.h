// A server and a client, joined by a link that loses, repeats and reorders.
#pragma once

#include "core/random.h"
#include "support/worlds.h"

#include <spall/destructible.h>
#include <spall/network.h>

#include <map>

namespace spall::test {

/// A wall of heavy blocks, one of light bricks, a pane, a steel sheet, a crate, a welded arm and a hanging sign.
struct Level {
    World world;
    InstanceId blocks, bricks;
    BodyId pane, sheet, crate;
    BondId weld;
    JointId hook;

    explicit Level(const WorldDef& def = {}) : world(cpu_world(def)) {
        blocks = must(world.add(block_grid({4, 5, 1}, {0.8, 0.6, 0.3}, materials::mortar, true)));
        bricks =
            must(world.add(block_grid({4, 4, 1}, {0.2, 0.1, 0.1}, materials::mortar, true), {.position = {-4, 0, 0}}));
        const auto panel = [&](double x, double thickness, const Material& material) {
            return must(world.add_destructible(
                {.shape = Box{{1, 1, thickness}}, .position = {x, 1, 0}, .material = material, .motion = Motion::fixed},
                {.max_pieces = 6, .depth = 2}));
        };
        pane = panel(6, 0.2, materials::glass);
        sheet = panel(8, 0.004, materials::steel);
        crate = add_box(world, {10, 0.5, 0}, {1, 1, 1}, materials::wood);
        const BodyId post = add_box(world, {12, 0.4, 0}, {0.4, 0.8, 0.4}, {}, Motion::fixed);
        weld =
            must(world.add_bond({post, add_box(world, {12, 1, 0}, {0.4, 0.4, 0.4}), {}, {}, Weld{.break_force = 9e3}}));
        hook = must(world.add_joint(
            {.a = add_box(world, {14, 1, 0}, {0.6, 0.6, 0.2}), .anchor = {14, 1.3, 0}, .law = {.break_force = 4e3}}));
    }

    void shoot() {
        must(world.fire({.from = {1.6, 1.4, 1}, .velocity = {0, 0, -20}, .radius = 0.3}));
        for (const double x : {6.0, 10.0, 12.0, 14.0})
            must(world.fire({.from = {x, 0.95, 1}, .velocity = {0, 0, -25}}));
        must(world.fire({.from = {-3.6, 0.3, 1}, .velocity = {0, 0, -8}, .radius = 0.08}));
        must(world.fire({.from = {8, 1, 1}, .velocity = {0, 0, -30}, .radius = 0.05}));
    }
};

struct Link {
    double loss = 0;
    std::uint32_t latency = 3, jitter = 0; ///< In steps.
    Random random{1};
    std::multimap<std::uint64_t, Bytes> in_flight;
    std::size_t bytes = 0, largest = 0;

    void send(const Bytes& datagram, std::uint64_t now) {
        if (datagram.empty()) return;
        bytes += datagram.size();
        largest = std::max(largest, datagram.size());
        for (int copies = random.uniform() < loss / 2 ? 2 : 1; copies > 0; --copies) {
            if (random.uniform() >= loss) in_flight.emplace(now + latency + random.below(jitter + 1), datagram);
        }
    }
    template <class Take> void deliver(std::uint64_t now, const Take& take) {
        while (!in_flight.empty() && in_flight.begin()->first <= now)
            take(in_flight.extract(in_flight.begin()).mapped());
    }
};

struct Client {
    Level level{{.follower = true}};
    Sender sender;
    Receiver receiver;
    Link down, up;

    explicit Client(const World& server, const Link& link = {}, const SenderDef& def = {})
        : sender(must(Sender::create(server, def))), receiver(must(Receiver::join(level.world, sender.join_bytes()))),
          down(link), up(link) {}

    /// After the server's step.
    void follow(const World& server) {
        const std::uint64_t now = server.stats().steps;
        up.deliver(now, [&](const Bytes& bytes) { must(sender.acknowledge(bytes)); });
        down.send(must(sender.packet(server)), now);
        down.deliver(now, [&](const Bytes& bytes) {
            must(receiver.receive(bytes));
            up.send(receiver.acknowledgement(), now);
        });
        must(receiver.update(level.world));
        must(level.world.step());
    }
};

inline void play(Level& server, Client& client, int steps) {
    for (int step = 0; step < steps; ++step) {
        run(server.world, 1);
        client.follow(server.world);
    }
}

} // namespace spall::test

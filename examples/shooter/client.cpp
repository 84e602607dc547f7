#include "client.h"

#include "must.h"

using namespace spall;

namespace {

/// All that a client's own physics moves is light debris, which decides nothing.
constexpr Budget debris_budget{.work = 20000, .freeze = true};

} // namespace

Client::Client(const Level& level, const Game& game, std::size_t player)
    : world(must(World::create({.ground = false, .follower = true, .budget = debris_budget}))),
      houses(level.load(world)), player_(player), sender_(must(Sender::create(game.world))),
      receiver_(must(Receiver::join(world, sender_.join_bytes()))), down_(std::uint32_t(2 * player)),
      up_(std::uint32_t(2 * player + 1)) {
    for (const Announcement& each : game.introductions()) announced_.emplace(0, each);
}

void Client::serve(const Game& game, const std::vector<Announcement>& news) {
    const std::uint64_t step = game.world.stats().steps;
    for (const Announcement& each : news) announced_.emplace(step + Link::latency_steps, each);
    for (Bytes datagram; !(datagram = up_.receive(step)).empty();) must(sender_.acknowledge(datagram));
    must(sender_.set_viewpoint(game.position_of_player(player_)));
    down_.send(must(sender_.packet(game.world)), step);
}

void Client::follow(std::uint64_t step) {
    while (!announced_.empty() && announced_.begin()->first <= step) {
        const Announcement news = std::move(announced_.extract(announced_.begin()).mapped());
        if (news.added) {
            numbered_[news.network_id] = must(world.add_body(*news.added));
        } else {
            must(world.remove(numbered_.extract(news.network_id).mapped()));
        }
    }
    for (Bytes datagram; !(datagram = down_.receive(step)).empty();) {
        must(receiver_.receive(datagram));
        up_.send(receiver_.acknowledgement(), step);
    }
    must(receiver_.update(world));
    must(world.step());
}

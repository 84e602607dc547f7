// One client: its world, the two ends of its stream, and the link between them.
#pragma once

#include "game.h"
#include "link.h"

#include <spall/network.h>

class Client {
public:
    /// Loads the level, and joins the game as it is now. It watches from where `player` is.
    Client(const Level& level, const Game& game, std::size_t player);

    /// The server's work, after its step.
    void serve(const Game& game, const std::vector<Announcement>& news);
    /// The client's work, for one step.
    void follow(std::uint64_t step);

    std::size_t join_bytes() const { return sender_.join_bytes().size(); }
    std::size_t bytes_sent() const { return down_.bytes_sent; }

    spall::World world;
    std::vector<spall::InstanceId> houses;

private:
    std::size_t player_;
    spall::Sender sender_;
    spall::Receiver receiver_;
    Link down_, up_;
    std::multimap<std::uint64_t, Announcement> announced_; ///< By the step at which each arrives.
    std::map<std::uint32_t, spall::BodyId> numbered_;
};

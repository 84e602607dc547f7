// One direction of a simulated link: 100 ms, give or take 17, and 5% of datagrams lost.
#pragma once

#include <spall/bytes.h>

#include <map>
#include <random>

class Link {
public:
    static constexpr std::uint64_t latency_steps = 6;

    explicit Link(std::uint32_t seed) : random_(seed) {}

    void send(spall::Bytes datagram, std::uint64_t step) {
        constexpr std::size_t udp_and_ip_headers = 28;
        if (datagram.empty()) return;
        bytes_sent += datagram.size() + udp_and_ip_headers;
        if (random_() % 100 >= 5) in_flight_.emplace(step + latency_steps - 1 + random_() % 3, std::move(datagram));
    }

    /// Empty if nothing more is due.
    spall::Bytes receive(std::uint64_t step) {
        if (in_flight_.empty() || in_flight_.begin()->first > step) return {};
        return std::move(in_flight_.extract(in_flight_.begin()).mapped());
    }

    std::size_t bytes_sent = 0;

private:
    std::mt19937 random_;
    std::multimap<std::uint64_t, spall::Bytes> in_flight_;
};

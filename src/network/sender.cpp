// The server's end: a join, and then packets within a budget. Damage is sent again until it is acknowledged, and a
// lost pose is replaced by a newer one.
#include "network/ledger.h"
#include "network/pose_picker.h"

#include <spall/network.h>

namespace spall {
namespace net {
namespace {

constexpr double packet_interval = 1.0 / 30;
/// A packet is lost once so many later ones have arrived, or after so many seconds.
constexpr std::uint64_t overtaken_by = 3;
constexpr double longest_flight = 2;
constexpr std::uint64_t packets_per_refresh = 4;
/// While poses wait, damage takes no more of a packet than this.
constexpr double damage_share = 0.6;
/// The most that these take, beside their contents.
constexpr std::size_t packet_overhead = 24 + seal_bytes, fragment_overhead = 8;
constexpr std::size_t least_packet_bytes = packet_overhead + fragment_overhead + fragment_bytes;

std::size_t bits_of(Sample& sample, Vec3 previous) {
    Coder coder;
    code(coder, sample, previous);
    return coder.bit_count();
}

Status check_sender(const SenderDef& def) {
    return first_failure({check_range("bytes_per_second", def.bytes_per_second, 500, 1e9),
                          check_range("packet_bytes", double(def.packet_bytes), 256, most_packet_bytes),
                          check_range("least_mass", def.least_mass, 0, limits::mass),
                          check_range("tolerance", def.tolerance, 0.004, 1e3)});
}

} // namespace
} // namespace net

struct Sender::Impl {
    struct Waiting {
        net::Fragment fragment;
        bool in_flight = false;
    };
    struct Flight {
        std::uint64_t number = 0, step = 0;
        std::vector<std::uint64_t> fragments;
        std::vector<Slot> bodies;
    };

    SenderDef def;
    net::PosePicker picker{def.tolerance};
    net::Ledger ledger;
    Bytes join;
    std::uint64_t session = 0;
    std::optional<Vec3> viewpoint;

    std::uint64_t last_step = 0, last_packet_step = 0, packets = 0, fragments = 0;
    double allowance = 0;
    std::map<std::uint64_t, Waiting> unacknowledged;
    std::vector<Flight> flights;

    void write_join(const net::WorldImpl& world) {
        const net::Census census(world, def.least_mass);
        net::Join message{world.state.settings.dt, def.least_mass};
        std::vector<Slot> light;
        world.state.bodies.for_each([&](Slot body) {
            if (world.type(body).dynamic() && !census.is_streamed(body) && census.leader(body) == body)
                light.push_back(body);
        });
        // What is not debris is part of the level, and cannot be left out.
        const auto is_debris = [&](Slot body) { return world.state.bodies[body].debris; };
        std::ranges::sort(light, {}, [&](Slot body) { return std::tuple(is_debris(body), -census.mass(body), body); });
        const auto add = [&](net::Sample sample) {
            const Vec3 previous = message.samples.empty() ? Vec3{} : message.samples.back().motion.pose.position;
            const std::size_t bits = net::bits_of(sample, previous);
            message.samples.push_back(sample);
            return bits;
        };
        std::size_t bits = 0;
        for (const auto& choice : picker.due(world, census, {}, false)) {
            bits += add(choice.sample);
            picker.note_sent(choice.body, message.samples.back(), world.state.steps);
        }
        net::Changes damage = net::Ledger().take_changes(world, census);
        damage.holes.clear();
        // The header, and some room for the lists of what is left out.
        bits += 8 * (net::bytes_of(damage).size() + 64) + 4 * light.size();
        std::vector<bool> left_out(world.state.bodies.slot_count());
        for (const Slot body : light) {
            left_out[body] = is_debris(body) && bits + 400 > 8 * def.join_bytes;
            if (!left_out[body]) bits += add({net::name_of(world, body), world.motion(body)});
        }
        world.state.bodies.for_each([&](Slot body) { left_out[body] = left_out[census.leader(body)]; });
        message.changes = ledger.take_changes(world, census, left_out);
        std::erase_if(message.changes.holes, [&](net::HoleRecord& holes) {
            const std::size_t more = 8 * net::bytes_of(holes).size();
            if (bits + more > 8 * def.join_bytes) return true;
            bits += more;
            return false;
        });
        join = net::wrap_join(net::bytes_of(message));
        session = net::session_of(join);
    }

    void queue(net::Changes changes) {
        if (changes.empty()) return;
        const Bytes bytes = net::bytes_of(changes);
        for (std::span rest(bytes); !rest.empty(); ++fragments) {
            const auto part = rest.first(std::min(rest.size(), net::fragment_bytes));
            rest = rest.subspan(part.size());
            unacknowledged[fragments] = {{fragments, rest.empty(), {part.begin(), part.end()}}};
        }
    }

    /// Returns the bytes that are left of `room`.
    std::size_t add_fragments(net::Packet& packet, Flight& flight, std::size_t room) {
        for (auto& [number, waiting] : unacknowledged) {
            if (waiting.in_flight) continue;
            const std::size_t size = waiting.fragment.bytes.size() + net::fragment_overhead;
            if (size > room || number >= unacknowledged.begin()->first + net::fragment_window / 2) break;
            room -= size;
            waiting.in_flight = true;
            packet.fragments.push_back(waiting.fragment);
            flight.fragments.push_back(number);
        }
        return room;
    }

    Bytes write_packet(const net::WorldImpl& world) {
        const net::Census census(world, def.least_mass);
        queue(ledger.take_changes(world, census));
        net::Packet packet{++packets, world.state.steps};
        Flight flight{packet.number, packet.step};
        const std::size_t room = static_cast<std::size_t>(allowance) - net::packet_overhead;
        const std::size_t share =
            std::max(std::size_t(double(room) * net::damage_share), net::fragment_bytes + net::fragment_overhead);
        std::size_t bits = 8 * (room - share + add_fragments(packet, flight, share));
        for (auto& [body, sample, priority] :
             picker.due(world, census, viewpoint, packets % net::packets_per_refresh == 0)) {
            const std::size_t size =
                net::bits_of(sample, packet.samples.empty() ? Vec3{} : packet.samples.back().motion.pose.position);
            if (size > bits) break;
            bits -= size;
            packet.samples.push_back(sample);
            flight.bodies.push_back(body);
            picker.note_sent(body, sample, packet.step);
        }
        add_fragments(packet, flight, bits / 8);
        flights.push_back(std::move(flight));
        return net::sealed(net::bytes_of(packet), session);
    }

    /// `fate(flight)` says whether it arrived, or nothing if that is still open.
    template <class Fate> void settle(const Fate& fate) {
        std::erase_if(flights, [&](const Flight& flight) {
            const std::optional<bool> arrived = fate(flight);
            if (!arrived) return false;
            for (const std::uint64_t number : flight.fragments)
                *arrived ? void(unacknowledged.erase(number)) : void(unacknowledged[number].in_flight = false);
            for (const Slot body : *arrived ? std::span<const Slot>() : flight.bodies)
                picker.note_lost(body, flight.step);
            return true;
        });
    }
};

Sender::Sender(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Sender::Sender(Sender&&) noexcept = default;
Sender& Sender::operator=(Sender&&) noexcept = default;
Sender::~Sender() = default;

Result<Sender> Sender::create(const World& world, const SenderDef& def) {
    SPALL_TRY(net::check_sender(def));
    auto impl = std::make_unique<Impl>(Impl{def});
    impl->last_step = impl->last_packet_step = world.stats().steps;
    impl->write_join(WorldAccess::of(world));
    if (impl->join.size() > net::most_message_bytes)
        return Error{concat("the join would take ", impl->join.size(), " bytes, past the limit of ",
                            net::most_message_bytes, ": raise least_mass")};
    return Sender(std::move(impl));
}

const Bytes& Sender::join_bytes() const { return impl_->join; }

Result<Bytes> Sender::packet(const World& world) {
    Impl& self = *impl_;
    const std::uint64_t step = world.stats().steps;
    if (step < self.last_step) return Error{"the world has been rewound, so the client must join again"};
    if (self.unacknowledged.size() * net::fragment_bytes > net::most_message_bytes)
        return Error{"the client is megabytes of damage behind, and must join again", ErrorKind::failed};
    if (step == self.last_step) return Bytes{};
    const auto seconds_since = [&](std::uint64_t then) { return double(step - then) * world.dt(); };
    const auto most = static_cast<double>(self.def.packet_bytes);
    self.allowance =
        std::min(most, self.allowance + self.def.bytes_per_second * seconds_since(std::exchange(self.last_step, step)));
    self.ledger.note_events(world.events());
    const bool is_due = seconds_since(self.last_packet_step) > 0.99 * net::packet_interval ||
                        (self.allowance == most && self.def.bytes_per_second * net::packet_interval > most);
    // With less, damage would leave no room for a pose.
    if (!is_due || self.allowance < 1.5 * net::least_packet_bytes) return Bytes{};
    self.last_packet_step = step;
    self.settle([&](const Impl::Flight& flight) {
        return seconds_since(flight.step) > net::longest_flight ? std::optional(false) : std::nullopt;
    });
    Bytes bytes = self.write_packet(WorldAccess::of(world));
    self.allowance -= static_cast<double>(bytes.size());
    return bytes;
}

Status Sender::acknowledge(std::span<const std::uint8_t> acknowledgement) {
    SPALL_TRY_ASSIGN(const auto contents, net::unsealed(acknowledgement, ~impl_->session, "acknowledgement"));
    SPALL_TRY_ASSIGN(const auto heard, net::read<net::Acknowledgement>(contents, "acknowledgement"));
    if (heard.newest > impl_->packets) return Error{"the acknowledgement is of a packet that was never sent"};
    impl_->settle([&](const Impl::Flight& flight) -> std::optional<bool> {
        if (flight.number > heard.newest) return std::nullopt;
        const std::uint64_t back = heard.newest - flight.number;
        if (back < 64 && ((heard.received >> back) & 1U) != 0) return true;
        return back >= net::overtaken_by ? std::optional(false) : std::nullopt;
    });
    return {};
}

Status Sender::set_viewpoint(Vec3 point) {
    SPALL_TRY(check_vector("viewpoint", point, limits::coordinate));
    impl_->viewpoint = point;
    return {};
}

} // namespace spall

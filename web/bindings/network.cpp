// The two ends of a stream from a server to a client.
#include "stage.h"

#include <spall/network.h>

namespace spall::web {
namespace {

void add_sender(Call& call) {
    const Json options = call.options();
    options.allow_keys({"bytes_per_second", "packet_bytes", "least_mass", "tolerance", "join_bytes"});
    const SenderDef usual;
    const SenderDef def{options["bytes_per_second"].number_or(usual.bytes_per_second),
                        std::size_t(options["packet_bytes"].whole_or(usual.packet_bytes, 0, UINT32_MAX)),
                        options["least_mass"].number_or(usual.least_mass),
                        options["tolerance"].number_or(usual.tolerance),
                        std::size_t(options["join_bytes"].whole_or(usual.join_bytes, 0, UINT32_MAX))};
    const auto sender = std::make_shared<Sender>(value_of(Sender::create(world_of(call), def)));
    call.put_handle(sender);
    call.put_array(sender->join_bytes());
}

void join(Call& call) {
    auto& stage = call.object<Stage>();
    const Json options = call.options();
    options.allow_keys({"delay", "blend"});
    const ReceiverDef usual, def{options["delay"].number_or(usual.delay), options["blend"].number_or(usual.blend)};
    call.put_handle(std::make_shared<Receiver>(value_of(Receiver::join(stage.world(), call.bytes(), def))));
    stage.earlier.clear();
}

} // namespace

void define_network() {
    define("sender.create", add_sender);
    define("sender.packet", [](Call& call) {
        const World& world = world_of(call);
        call.put_array(value_of(call.object<Sender>().packet(world)));
    });
    define("sender.acknowledge", [](Call& call) { require(call.object<Sender>().acknowledge(call.bytes())); });
    define("sender.viewpoint", [](Call& call) {
        auto& sender = call.object<Sender>();
        require(sender.set_viewpoint(call.vector()));
    });
    define("receiver.join", join);
    define("receiver.receive", [](Call& call) { require(call.object<Receiver>().receive(call.bytes())); });
    define("receiver.acknowledgement", [](Call& call) { call.put_array(call.object<Receiver>().acknowledgement()); });
    define("receiver.step", [](Call& call) { call.put(call.object<Receiver>().server_step()); });
    define("receiver.update", [](Call& call) {
        World& world = world_of(call);
        require(call.object<Receiver>().update(world));
    });
}

} // namespace spall::web

#include "call.h"

#include <malloc.h>

#include <algorithm>
#include <map>
#include <utility>

namespace spall::web {
namespace {

struct Command {
    std::string_view name;
    void (*run)(Call&);
};

std::vector<Command> commands;
std::map<std::uint32_t, std::any> objects;
std::uint32_t last_handle = 0;

std::array<double, 32> arguments;
std::vector<Bytes> inputs;
Call::Reply last_reply;
std::string warnings; ///< Each ends in a NUL.
std::vector<std::uintptr_t> reply_header;

void define_all() {
    define("release", [](Call& call) { objects.erase(call.whole("a handle")); });
    define("memory", [](Call& call) { call.put(static_cast<std::uint32_t>(mallinfo().uordblks)); });
    for (const auto group : {define_assets, define_bodies, define_damage, define_game, define_gpu, define_instances,
                             define_joints, define_meshes, define_network, define_scenes, define_sound, define_stepping,
                             define_stress, define_threads, define_vehicles, define_worlds}) {
        group();
    }
}

template <class Range> void describe(const Range& part) {
    reply_header.push_back(reinterpret_cast<std::uintptr_t>(part.data()));
    reply_header.push_back(part.size() * sizeof(part[0]));
}

} // namespace

std::uint32_t whole_number(double value, std::string_view name, std::uint32_t most) {
    if (!(value >= 0 && value <= most) || value != std::floor(value))
        refuse(name, " must be a whole number from 0 to ", most, ", not ", value);
    return static_cast<std::uint32_t>(value);
}

std::uint32_t keep(std::any object) {
    objects.emplace(++last_handle, std::move(object));
    return last_handle;
}

std::any& kept(std::uint32_t handle) {
    const auto found = objects.find(handle);
    if (found == objects.end()) refuse("the object has been disposed");
    return found->second;
}

void warn(std::span<const std::string> messages) {
    for (const std::string& message : messages) (warnings += message) += '\0';
}

SceneReader plain_reader() {
    static const SceneOptions none;
    return SceneReader(none);
}

void define(std::string_view name, void (*command)(Call&)) { commands.push_back({name, command}); }

std::string_view Call::text() {
    const auto given = array<char>();
    return {given.data(), given.size()};
}

Json Call::options() {
    document_ = std::make_unique<JsonDocument>(text(), "options");
    return document_->root();
}

void Call::put_number(double value) { reply.numbers.push_back(value); }
void Call::put_one(Vec3 v) { put(v.x, v.y, v.z); }
void Call::put_one(Quat q) { put(q.x, q.y, q.z, q.w); }

SPALL_EXPORT(spall_arguments) double* spall_arguments() { return arguments.data(); }

/// Room for the next call's next input. If there is none, it drops that call's inputs and returns null.
SPALL_EXPORT(spall_input) std::uint8_t* spall_input(std::size_t size) {
    try {
        Bytes& input = inputs.emplace_back();
        input.reserve(std::max<std::size_t>(size, 1));
        input.resize(size);
        return input.data();
    } catch (const std::exception&) {
        inputs.clear();
        return nullptr;
    }
}

/// The number of the command that the one input names, or -1.
SPALL_EXPORT(spall_find) int spall_find() {
    if (commands.empty()) define_all();
    Call call({}, std::exchange(inputs, {}));
    const auto found = std::ranges::find(commands, call.text(), &Command::name);
    return found == commands.end() ? -1 : static_cast<int>(found - commands.begin());
}

/// Returns a status, and then the address and the byte length of each part of the reply.
SPALL_EXPORT(spall_call) const std::uintptr_t* spall_call(std::size_t command) {
    last_reply = {};
    warnings.clear();
    Call call(arguments, std::exchange(inputs, {}));
    const auto status = guarded<Status>([&] {
        commands[command].run(call);
        return Status{};
    });
    last_reply = status ? std::move(call.reply) : Call::Reply{.text = status.error().message};
    reply_header.assign(1, status ? 0 : 1 + static_cast<std::uintptr_t>(status.error().kind));
    describe(last_reply.numbers);
    describe(last_reply.text);
    describe(warnings);
    for (const Bytes& array : last_reply.arrays) describe(array);
    return reply_header.data();
}

} // namespace spall::web

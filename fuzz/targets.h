// What the fuzzers run. The tests replay their seeds, and the inputs in fuzz/inputs/NAME, through the same code.
#pragma once

#include <spall/result.h>

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace spall {
class World;
struct Mesh;
} // namespace spall

namespace spall::fuzz {

using Input = std::span<const std::uint8_t>;
using Inputs = std::vector<std::vector<std::uint8_t>>;

struct Target {
    /// Returns why the input was refused, if it was. Throws if Spall has broken a promise.
    Status (*run)(Input);
    /// Sound inputs to start from.
    Inputs (*seeds)();
};

extern const Target scene, vehicle, gltf, model, save, network, repair, cutting;
inline constexpr auto targets = std::to_array<std::pair<std::string_view, const Target*>>({{"scene", &scene},
                                                                                           {"vehicle", &vehicle},
                                                                                           {"gltf", &gltf},
                                                                                           {"model", &model},
                                                                                           {"save", &save},
                                                                                           {"network", &network},
                                                                                           {"repair", &repair},
                                                                                           {"cutting", &cutting}});

inline void insist(bool holds, const std::string& otherwise) {
    if (!holds) throw std::logic_error(otherwise);
}

/// Any input is either taken or blamed.
inline Status refusal(const Error& error) {
    insist(error.kind == ErrorKind::bad_input && !error.message.empty(), "no proper refusal: " + error.message);
    return error;
}

inline std::vector<std::uint8_t> bytes_of(std::string_view text) { return {text.begin(), text.end()}; }
inline std::string_view text_of(Input input) { return {reinterpret_cast<const char*>(input.data()), input.size()}; }

void insist_on_a_sound_mesh(const Mesh& mesh);
/// Throws unless every body is somewhere, and the world can be saved and resumed.
void insist_on_a_sound_world(World& world);

} // namespace spall::fuzz

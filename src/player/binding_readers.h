// What the bindings to other languages share, beside item_readers.h. Faults are thrown.
#pragma once

#include "player/scene_reader.h"

#include <spall/character.h>
#include <spall/stress.h>

namespace spall {

/// From a list of steps, each a "piece", a "span", a "bond" or an "auto_bond".
Asset read_built_asset(const Json& steps, const SceneReader& reader);
/// An item of "structures", not yet placed.
Asset read_structure(const Json& item);
CharacterDef read_character_def(const Json& options);
StressDef read_stress_def(const Json& options);

/// Carries an asset exactly, which a GLB would not: that merges equal surfaces, and rounds.
Bytes pack_asset(Asset asset);
Asset unpack_asset(std::span<const std::uint8_t> bytes);

} // namespace spall

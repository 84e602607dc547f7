// Plays the steps of a Builder, written as JSON.
#include "player/binding_readers.h"
#include "player/physics_json.h"

#include <spall/builder.h>

namespace spall {
namespace {

constexpr auto piece_keys = std::to_array<std::string_view>({"material", "fixed", "grain", "name", "group", "mask"});
constexpr auto bond_keys = std::to_array<std::string_view>({"material", "weld", "tolerance"});

PieceDef read_piece(const Json& item, const SceneReader& reader) {
    return {reader.material(item["material"]), item["fixed"].boolean_or(false),
            item["grain"] ? item["grain"].direction() : Vec3{}, read_filter(item),
            std::string(item["name"].text_or(""))};
}

PieceBondDef read_bond(const Json& item, const SceneReader& reader) {
    PieceBondDef def;
    if (item["material"]) def.material = reader.material(item["material"]);
    if (item["weld"]) def.weld = read_weld(item["weld"]);
    if (item["tolerance"]) def.tolerance = item["tolerance"].number(0);
    return def;
}

void add_piece(const Json& item, const SceneReader& reader, Builder& builder) {
    auto keys = joined_keys(piece_keys, {"position", "rotation"});
    keys.insert(keys.end(), shape_keys.begin(), shape_keys.end());
    item.allow_keys(keys);
    builder.add_piece(read_shape(item), read_pose(item), read_piece(item, reader));
}

void add_span(const Json& item, const SceneReader& reader, Builder& builder) {
    item.allow_keys(joined_keys(piece_keys, {"from", "to", "width", "height", "up", "segments"}));
    const CrossSection usual;
    const CrossSection section{item["width"].positive_or(usual.width), item["height"].positive_or(usual.height),
                               item["up"].vector_or(usual.up)};
    builder.add_member(item["from"].vector(), item["to"].vector(), section,
                       static_cast<int>(item["segments"].whole_or(1, 1, INT32_MAX)), read_piece(item, reader));
}

std::uint32_t read_index(const Json& given, const Builder& builder) {
    return static_cast<std::uint32_t>(given.index(builder.piece_count()));
}

void bond_touching(const Json& item, const SceneReader& reader, Builder& builder) {
    item.allow_keys(joined_keys(bond_keys, {"these", "those"}));
    const auto listed = [&](std::string_view key) {
        std::vector<std::uint32_t> pieces;
        for (const Json& piece : item[key].elements()) pieces.push_back(read_index(piece, builder));
        return pieces;
    };
    const PieceBondDef def = read_bond(item, reader);
    if (item["those"] && !item["these"]) item.fail("\"those\" needs \"these\"");
    if (item["those"]) {
        builder.auto_bond(listed("these"), listed("those"), def);
    } else if (item["these"]) {
        builder.auto_bond(listed("these"), def);
    } else {
        builder.auto_bond(def);
    }
}

} // namespace

Asset read_built_asset(const Json& steps, const SceneReader& reader) {
    Builder builder;
    for (const Json& step : steps.elements()) {
        step.allow_keys({"piece", "span", "auto_bond", "bond"});
        if (step["piece"]) add_piece(step["piece"], reader, builder);
        if (step["span"]) add_span(step["span"], reader, builder);
        if (step["auto_bond"]) bond_touching(step["auto_bond"], reader, builder);
        if (const Json item = step["bond"]) {
            item.allow_keys(joined_keys(bond_keys, {"a", "b"}));
            builder.add_bond(read_index(item["a"], builder), read_index(item["b"], builder), read_bond(item, reader));
        }
    }
    return value_of(builder.build());
}

} // namespace spall

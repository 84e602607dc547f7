// Reads vehicle files (docs/vehicles.md). The ranges of the numbers are left to make_vehicle_model.
#include "core/algebra.h"
#include "player/physics_json.h"
#include "text/words.h"

#include <spall/scene.h>
#include <spall/vehicle.h>

namespace spall {

extern const char* const sedan_text;
extern const char* const pickup_text;

namespace {

using Design = VehicleDesign;

constexpr std::uint64_t vehicle_version = 1;
constexpr std::size_t most_vehicle_bytes = std::size_t{16} << 20U, most_vehicle_items = 200;
constexpr auto law_keys = std::to_array<std::string_view>({"stiffness", "damping", "yield", "hardening", "tear"});
constexpr auto vehicle_joint_kinds = std::to_array<std::string_view>({"weld", "mount", "latch", "hinge"});

/// Items are written for the left side, and read once for each side that they have.
struct Flank {
    std::string_view suffix;
    bool mirrored = false;

    Vec3 place(const Json& given) const {
        const Vec3 v = given.vector();
        return {mirrored ? -v.x : v.x, v.y, v.z};
    }
    /// A mirror also reverses the sense of a turn.
    Vec3 axis(const Json& given) const { return place(given) * (mirrored ? -1.0 : 1.0); }
};

std::vector<Flank> flanks_of(const Json& item) {
    if (!item["mirror"].boolean_or(false)) return {{}};
    return {{"_left", false}, {"_right", true}};
}

std::vector<Json> items_of(const Json& list) {
    if (list.size() > most_vehicle_items) list.fail("more than the limit of ", most_vehicle_items, " items");
    return list.elements();
}

Design::LinkLaw read_law(const Json& item, const Design::LinkLaw& usual) {
    return {item["stiffness"].number_or(usual.stiffness), item["damping"].number_or(usual.damping),
            item["yield"].number_or(usual.yield), item["hardening"].number_or(usual.hardening),
            item["tear"].number_or(usual.tear)};
}

Design::Wear read_wear(const Json& given) {
    const Design::Wear usual;
    if (!given) return usual;
    given.allow_keys({"shock_speed", "shock_travel", "stretch", "endurance"});
    return {given["shock_speed"].positive_or(usual.shock_speed), given["shock_travel"].positive_or(usual.shock_travel),
            given["stretch"].positive_or(usual.stretch), given["endurance"].positive_or(usual.endurance)};
}

Design::Grid read_grid(const Json& given, const Flank& flank) {
    given.allow_keys({"columns", "sections"});
    Design::Grid grid{static_cast<int>(given["columns"].whole_or(2, 2, 1000))};
    for (const Json& section : given["sections"].elements()) {
        auto& rows = grid.sections.emplace_back();
        for (const Json& row : section.elements()) {
            if (row.size() == 2) {
                rows.push_back({flank.place(row.at(0)), flank.place(row.at(1))});
            } else {
                const Vec3 end = flank.place(row);
                rows.push_back({end, {-end.x, end.y, end.z}});
            }
        }
    }
    return grid;
}

template <std::size_t count> std::array<std::uint32_t, count> read_corners(const Json& given) {
    given.numbers(count);
    std::array<std::uint32_t, count> corners{};
    for (std::size_t i = 0; i < count; ++i) corners[i] = static_cast<std::uint32_t>(given.at(i).whole(0, UINT32_MAX));
    return corners;
}

/// A mirrored item that names a mirrored part means the one on its own side.
std::string part_named(const Json& given, const Flank& flank, const Design& design) {
    std::vector<std::string_view> known;
    for (const Design::Part& part : design.parts) known.push_back(part.name);
    for (const std::string& name : {concat(given.text(), flank.suffix), std::string(given.text())}) {
        if (std::ranges::count(known, name) > 0) return name;
    }
    given.fail(unknown_name("part", given.text(), known));
}

Design::Joint read_vehicle_joint(const Json& item, const Design::Part& part, const Flank& flank, const Design& design) {
    item.allow_keys(
        joined_keys(law_keys, {"kind", "parent", "position", "reach", "axis", "limits", "wear", "parting_speed"}));
    Design::Joint joint{static_cast<Design::JointKind>(item["kind"].choice("kind of joint", vehicle_joint_kinds)),
                        part.name, part_named(item["parent"], flank, design), read_law(item, part.law)};
    if (item["position"] || item["reach"] || joint.kind == Design::JointKind::hinge)
        joint.position = flank.place(item["position"]);
    if (joint.kind == Design::JointKind::hinge) joint.axis = flank.axis(item["axis"]);
    if (item["limits"]) {
        joint.lower = item["limits"].numbers(2)[0];
        joint.upper = item["limits"].numbers(2)[1];
    }
    joint.reach = item["reach"].positive_or(joint.reach);
    joint.wear = read_wear(item["wear"]);
    joint.parting_speed = item["parting_speed"].number_or(joint.parting_speed);
    return joint;
}

void read_part(const Json& item, const Flank& flank, Design& design) {
    Design::Part part{concat(item["name"].text(), flank.suffix), item["mass"].positive(), read_law(item, {})};
    for (const Json& grid : items_of(item["grids"])) part.grids.push_back(read_grid(grid, flank));
    for (const Json& point : item["points"].elements()) part.points.push_back(flank.place(point));
    for (const Json& link : item["links"].elements()) part.links.push_back(read_corners<2>(link));
    for (const Json& face : item["faces"].elements()) {
        auto& corners = part.faces.emplace_back(read_corners<3>(face));
        if (flank.mirrored) std::swap(corners[1], corners[2]);
    }
    if (item["colour"]) part.colour = read_colour(item["colour"]);
    for (const Json& joint : items_of(item["joints"]))
        design.joints.push_back(read_vehicle_joint(joint, part, flank, design));
    design.parts.push_back(std::move(part));
}

void read_wheel(const Json& item, const Flank& flank, Design& design) {
    Design::Wheel wheel{concat(item["name"].text(), flank.suffix), flank.place(item["position"])};
    for (const auto& [key, value] : {std::pair{"radius", &wheel.radius},
                                     {"width", &wheel.width},
                                     {"mass", &wheel.mass},
                                     {"stiffness", &wheel.stiffness},
                                     {"damping", &wheel.damping},
                                     {"travel", &wheel.travel},
                                     {"steering", &wheel.steering},
                                     {"drive", &wheel.drive},
                                     {"brake", &wheel.brake},
                                     {"grip", &wheel.grip},
                                     {"strength", &wheel.strength}})
        *value = item[key].number_or(*value);
    wheel.wear = read_wear(item["wear"]);
    design.wheels.push_back(std::move(wheel));
}

void read_window(const Json& item, const Flank& flank, Design& design) {
    Design::Window window{concat(item["name"].text(), flank.suffix)};
    if (item["corners"].elements().size() != 4)
        item["corners"].fail("a window needs \"corners\": four points, in order around it");
    for (std::size_t i = 0; i < 4; ++i) window.corners[i] = flank.place(item["corners"].at(i));
    if (item["part"]) window.part = part_named(item["part"], flank, design);
    window.flex = item["flex"].positive_or(window.flex);
    design.windows.push_back(std::move(window));
}

void read_detail(const Json& item, const Flank& flank, Design& design) {
    const Bounds box = merged(merged(Bounds{}, flank.place(item["from"])), flank.place(item["to"]));
    design.details.push_back({box, read_colour(item["colour"]), item["solid"].boolean_or(false)});
}

} // namespace

Result<VehicleDesign> parse_vehicle(std::string_view text, const std::string& source) {
    return guarded<Result<VehicleDesign>>([&] {
        if (text.size() > most_vehicle_bytes) refuse(source, ": larger than the limit of 16 MiB");
        const JsonDocument document(text, source);
        const Json root = document.root();
        if (const Json version = root["version"]; version.whole_or(1, 1) > vehicle_version)
            version.fail("version ", version.whole(), " needs a newer Spall; this one reads up to ", vehicle_version);
        root.allow_keys({"version", "$schema", "power", "drag_area", "paint", "parts", "wheels", "windows", "details"});
        Design design;
        design.power = root["power"].number_or(design.power);
        design.drag_area = root["drag_area"].number_or(design.drag_area);
        if (root["paint"]) design.paint = read_colour(root["paint"]);
        const auto read_all = [&](std::string_view key, const auto& read, const std::vector<std::string_view>& keys) {
            for (const Json& item : items_of(root[key])) {
                item.allow_keys(joined_keys(keys, {"mirror"}));
                for (const Flank& flank : flanks_of(item)) read(item, flank, design);
            }
        };
        read_all("parts", read_part,
                 joined_keys(law_keys, {"name", "mass", "grids", "points", "links", "faces", "colour", "joints"}));
        read_all("wheels", read_wheel,
                 {"name", "position", "radius", "width", "mass", "stiffness", "damping", "travel", "steering", "drive",
                  "brake", "grip", "strength", "wear"});
        read_all("windows", read_window, {"name", "corners", "part", "flex"});
        read_all("details", read_detail, {"from", "to", "colour", "solid"});
        return design;
    });
}

Result<VehicleDesign> built_in_vehicle(std::string_view name) {
    if (same_name(name, "sedan")) return parse_vehicle(sedan_text, "sedan");
    if (same_name(name, "pickup") || same_name(name, "pick-up")) return parse_vehicle(pickup_text, "pickup");
    return Error{unknown_name("built-in vehicle", name, std::to_array<std::string_view>({"sedan", "pickup"}))};
}

} // namespace spall

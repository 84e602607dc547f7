#include "vehicle/gunfire.h"

#include "geometry/carve.h"

namespace spall::soft {
namespace {

constexpr double glazing = 0.004, bodywork = 0.001; // m
/// The faces that collide run on over the windows, within this distance of them.
constexpr double window_recess = 0.3;

} // namespace

void add_sheets(const Vehicle& vehicle, VehicleId id, const ShotDef& def, std::vector<damage::Sheet>& sheets) {
    const VehicleModel& model = *vehicle.model;
    const Vec3 direction = normalized(def.velocity);
    const Bounds bounds = reach_of(vehicle, 0);
    if ((vehicle.filter.group & def.mask) == 0 ||
        length(cross(centre(bounds) - def.from, direction)) > length(extent(bounds)) / 2)
        return;
    const auto add = [&](const Crossing& at, const Material& material, double thickness, Index part) {
        if (at.distance >= 0 && at.distance <= def.range)
            sheets.push_back({id, part, &material, at.distance, thickness / std::abs(dot(at.normal, direction))});
    };
    std::vector<double> openings;
    for (std::size_t window = 0; window < model.design.windows.size(); ++window) {
        const auto [a, b, c, d] = window_corners(vehicle, window);
        const auto found =
            crossings({.positions = {a, b, c, d}, .triangles = {{{0, 1, 2}}, {{0, 2, 3}}}}, def.from, direction);
        if (found.empty()) continue;
        openings.push_back(found[0].distance);
        if (vehicle.parts[model.window_part(window)].attachment != Attachment::shattered)
            add(found[0], materials::glass, glazing, model.window_part(window));
    }
    Mesh triangle{.triangles = {{{0, 1, 2}}}};
    for (const auto& [corners, part] : model.faces) {
        if (!model.parts[part].in_body) continue;
        triangle.positions = mapped(corners, [&](Index point) { return vehicle.place(point); });
        for (const Crossing& at : crossings(triangle, def.from, direction)) {
            if (std::ranges::none_of(openings, [&](double d) { return std::abs(d - at.distance) < window_recess; }))
                add(at, materials::steel, bodywork, part);
        }
    }
}

void take_round(Vehicle& vehicle, const damage::Sheet& sheet, Vec3 point, Vec3 impulse, EventList& events) {
    const VehicleModel& model = *vehicle.model;
    Lump lump = lump_of(vehicle, model.body);
    const double size = std::min(length(impulse), fastest_speed * lump.mass);
    push(vehicle, model.body, lump, normalized(impulse) * size, cross(point - lump.centre, normalized(impulse) * size));
    vehicle.wake();
    if (!model.is_window(sheet.part)) return;
    vehicle.parts[sheet.part].attachment = Attachment::shattered;
    events.push_back({.kind = VehicleEventKind::shatter, .vehicle = sheet.vehicle, .part = sheet.part, .point = point});
}

} // namespace spall::soft

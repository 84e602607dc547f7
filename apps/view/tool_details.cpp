#include "view/controls.h"

#include <imgui.h>

#include <algorithm>

namespace spall::app {
namespace {

constexpr ImU32 mark_colour = IM_COL32(255, 214, 90, 255);
/// In the order of MaterialKind.
constexpr std::array kind_names{"Stone", "Concrete", "Brick",   "Mortar", "Wood",
                                "Metal", "Glass",    "Ceramic", "Tile",   "Ice"};

std::optional<ImVec2> on_screen(Session& session, Vec3 point) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    const Vec3 drawn_at = render::exploded(point, session.scenery().home(), session.view.explode);
    const Vec3 seen = session.view.camera.project(drawn_at, size.x / size.y);
    return seen.z > 0 ? std::optional(ImVec2{float(seen.x) * size.x, float(seen.y) * size.y}) : std::nullopt;
}

void mark(Session& session, Vec3 point, const std::string& label = {}) {
    const auto place = on_screen(session, point);
    if (!place) return;
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddCircleFilled(*place, 6, IM_COL32_BLACK);
    list.AddCircleFilled(*place, 4.5F, mark_colour);
    list.AddText({place->x + 8, place->y - 8}, IM_COL32_WHITE, label.c_str());
}

void show_bonds(Session& session, BodyId body) {
    const World& world = session.world();
    std::vector<Load> loads;
    const std::vector<BondId> bonds = *world.bonds(body);
    for (const BondId id : bonds) {
        if (const BondState bond = *world.state(id); !bond.broken) loads.push_back(bond.load);
    }
    ImGui::Text("%zu of %zu bonds intact", loads.size(), bonds.size());
    if (loads.empty() || !ImGui::BeginTable("bonds", 4, ImGuiTableFlags_RowBg)) return;
    for (const char* heading : {"Bond", "Force, N", "Torque, N m", "Load"}) ImGui::TableSetupColumn(heading);
    ImGui::TableHeadersRow();
    constexpr std::size_t most_shown = 12;
    std::stable_sort(loads.begin(), loads.end(),
                     [](const Load& a, const Load& b) { return a.utilisation > b.utilisation; });
    for (std::size_t i = 0; i < std::min(loads.size(), most_shown); ++i) {
        const auto cell = [](const char* format, double value) {
            ImGui::TableNextColumn();
            ImGui::Text(format, value);
        };
        cell("%.0f", double(i + 1));
        cell("%.4g", length(loads[i].force));
        cell("%.4g", length(loads[i].torque));
        cell("%.2f%%", loads[i].utilisation * 100);
        mark(session, loads[i].point, std::to_string(i + 1));
    }
    ImGui::EndTable();
}

void show_piece(Session& session, BodyId body) {
    const BodyInfo info = *session.world().info(body);
    const BodyState state = *session.world().state(body);
    ImGui::Text("%s, %.4g kg", kind_names[std::size_t(info.material->kind)], info.mass.mass);
    ImGui::Text("At %.3f, %.3f, %.3f m", state.position.x, state.position.y, state.position.z);
    if (info.motion == Motion::fixed || state.asleep) {
        ImGui::TextUnformatted(info.motion == Motion::fixed ? "Fixed" : "Asleep");
    } else {
        ImGui::Text("%.2f m/s, %.2f rad/s", length(state.velocity), length(state.angular_velocity));
    }
    show_bonds(session, body);
}

} // namespace

void show_tool_details(Session& session, Tools& tools) {
    if (const auto bond = tools.bond_under_pointer()) mark(session, *bond);
    if (const auto tether = tools.tether()) {
        const auto held = on_screen(session, (*tether)[0]);
        if (held) ImGui::GetBackgroundDrawList()->AddLine(*held, ImGui::GetMousePos(), mark_colour, 2);
        mark(session, (*tether)[0]);
    }
    if (tools.tool != Tool::inspect || !session.world().contains(tools.inspected)) return;
    ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x - 10, 10}, ImGuiCond_Always, {1, 0});
    bool stays_open = true;
    if (ImGui::Begin("Piece", &stays_open, ImGuiWindowFlags_AlwaysAutoResize)) show_piece(session, tools.inspected);
    ImGui::End();
    if (!stays_open) tools.inspected = {};
}

} // namespace spall::app

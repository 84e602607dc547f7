#include "io/files/files.h"
#include "player/physics_json.h"
#include "view/controls.h"

#include <imgui.h>

#include <cstdio>

namespace spall::app {
namespace {

constexpr float panel_width = 300, label_width = 104;
constexpr double freezing = 273.15;

/// One of a row of three buttons.
bool button(const char* label, const char* key, bool is_on, int place) {
    if (place % 3 != 0) ImGui::SameLine();
    const ImGuiStyle& style = ImGui::GetStyle();
    const float width =
        (ImGui::GetContentRegionAvail().x - style.ItemSpacing.x * float(2 - place % 3)) / float(3 - place % 3);
    ImGui::PushStyleColor(ImGuiCol_Button, style.Colors[is_on ? ImGuiCol_ButtonActive : ImGuiCol_Button]);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, style.Colors[is_on ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered]);
    const bool pressed = ImGui::Button(label, {width, 0});
    ImGui::PopStyleColor(2);
    ImGui::SetItemTooltip("Key: %s", key);
    return pressed;
}

bool slider(const char* label, double& value, double low, double high, const char* format, bool logarithmic = false) {
    return ImGui::SliderScalar(label, ImGuiDataType_Double, &value, &low, &high, format,
                               ImGuiSliderFlags_AlwaysClamp | (logarithmic ? ImGuiSliderFlags_Logarithmic : 0));
}

/// The index of the name that was just chosen.
template <class Names>
std::optional<std::size_t> picker(const char* label, std::string_view current, const Names& names) {
    std::optional<std::size_t> chosen;
    if (!ImGui::BeginCombo(label, std::string(current).c_str(), ImGuiComboFlags_HeightLarge)) return chosen;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (ImGui::Selectable(std::string(names[i]).c_str(), names[i] == current)) chosen = i;
    }
    ImGui::EndCombo();
    return chosen;
}

/// Returns whether one was chosen. If `may_be_none`, the list starts with leaving materials as they are.
bool material_picker(const char* label, std::optional<Material>& material, bool may_be_none) {
    std::vector<std::string_view> names = material_preset_names();
    if (may_be_none) names.insert(names.begin(), "as built");
    std::string_view current = "custom";
    for (const std::string_view name : names) {
        if (material_preset(name) == material) current = name;
    }
    const auto chosen = picker(label, current, names);
    if (chosen) material = material_preset(names[*chosen]);
    return chosen.has_value();
}

void show_tools(Tools& tools, bool has_buildings) {
    ImGui::SeparatorText("Tool");
    for (std::size_t i = 0; i < tool_names.size(); ++i) {
        if (button(tool_names[i], std::to_string(i + 1).c_str(), tools.tool == Tool(i), int(i))) tools.tool = Tool(i);
    }
    if (tools.tool == Tool::explode && has_buildings) {
        slider("Radius", tools.damage_radius, 0.5, 15, "%.1f m");
        slider("Energy", tools.damage_energy, 100, 20000, "%.0f", true);
    } else if (tools.tool == Tool::explode) {
        slider("Impulse", tools.blast_impulse, 1, 1e6, "%.0f N s", true);
    } else if (tools.tool == Tool::rifle) {
        slider("Round speed", tools.round_speed, 100, 1500, "%.0f m/s");
        slider("Round mass", tools.round.mass, 0.001, 10, "%.3f kg", true);
        slider("Calibre", tools.round.calibre, 0.004, 0.12, "%.4f m", true);
    } else if (tools.tool == Tool::charge) {
        slider("TNT", tools.tnt, 0.01, 1000, "%.2f kg", true);
    } else if (tools.tool == Tool::quake) {
        slider("Peak", tools.quake_g, 0.02, 2, "%.2f g", true);
    }
    if (tools.tool != Tool::shoot) return;
    slider("Ball speed", tools.ball_speed, 1, 400, "%.1f m/s", true);
    slider("Ball radius", tools.ball.radius, 0.003, 1, "%.3f m", true);
    std::optional<Material> material = tools.ball.material;
    if (material_picker("Ball", material, false)) tools.ball.material = *material;
}

/// It runs over the timeline's moments, which lie closer together the more recent they are.
void show_rewind_slider(Session& session) {
    int moment = int(session.present_moment());
    const int last = std::max(int(session.timeline().moments().size()) - 1, moment);
    std::array<char, 32> time{};
    std::snprintf(time.data(), time.size(), "%.2f s", double(session.world().stats().steps) * session.world().dt());
    if (ImGui::SliderInt("Rewind", &moment, 0, last, time.data(), ImGuiSliderFlags_NoInput)) {
        session.rewind(std::size_t(moment));
    }
    if (ImGui::IsItemActive()) session.paused = true;
    ImGui::SetItemTooltip("Key: Comma");
}

void show_time_and_view(Session& session) {
    ImGui::SeparatorText("Time");
    if (button("Rebuild", "R", false, 0)) session.rebuild();
    if (button("Pause", "Space", session.paused, 1)) session.paused = !session.paused;
    if (button("Step", "Full stop", false, 2)) session.request_step();
    slider("Speed", session.speed, 0.02, 1, "x %.2f", true);
    show_rewind_slider(session);
    ImGui::SeparatorText("View");
    if (button("Loads", "L", session.view.loads, 0)) session.view.loads = !session.view.loads;
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    if (button("Frame", "F", false, 1)) session.reset_camera(size.x / size.y);
    Speaker& speaker = session.speaker;
    ImGui::BeginDisabled(!speaker.has_device());
    if (button("Sound", "M", speaker.has_device() && !speaker.muted, 2)) speaker.muted = !speaker.muted;
    ImGui::EndDisabled();
    slider("Exploded", session.view.explode, 0, 2, "%.2f");
}

void show_counts(Session& session, const std::string& adapter) {
    const WorldStats stats = session.world().stats();
    ImGui::Separator();
    ImGui::Text("Step %.2f ms, frame %.1f ms", session.step_milliseconds(), 1000 / ImGui::GetIO().Framerate);
    ImGui::Text("%zu pieces, %zu awake", stats.bodies, stats.awake_bodies);
    ImGui::Text("%zu of %zu bonds broken", stats.broken_bonds, stats.bonds);
    ImGui::Text("%zu contacts", stats.contacts);
    ImGui::TextDisabled("%s", adapter.c_str());
}

} // namespace

void Panel::show_scene_settings(Session& session) {
    Session::Settings wanted = session.settings();
    FractureDef& cutting = wanted.model.fracture;
    bool has_changed = false;
    const std::vector<std::string> subjects = subject_names();
    if (const auto chosen = picker("Scene", to_text(to_path(wanted.subject).filename()), subjects)) {
        wanted.subject = subjects[*chosen];
        wanted.model.material.reset();
        has_changed = true;
    }
    has_changed |= material_picker("Material", wanted.model.material, true);

    const bool is_cut = is_cut_on_opening(wanted.subject);
    ImGui::BeginDisabled(!is_cut);
    ImGui::BeginGroup();
    if (const auto chosen = picker("Pattern", pattern_names[std::size_t(cutting.pattern)], pattern_names)) {
        cutting.pattern = Pattern(*chosen);
        has_changed = true;
    }
    ImGui::SliderInt("Pieces", &pieces_, 2, 5000, "%d", ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
    if (ImGui::IsItemDeactivatedAfterEdit()) {
        cutting.pieces = pieces_;
        has_changed = true;
    } else if (!ImGui::IsItemActive() && !session.is_opening()) {
        pieces_ = cutting.pieces;
    }
    ImGui::EndGroup();
    ImGui::EndDisabled();
    if (!is_cut) ImGui::SetItemTooltip("These cut a model. Drop one on the window,\nor pick block, slab or pillar.");
    if (has_changed) session.reopen(wanted);
}

void Panel::show_world_settings(Session& session) {
    const Session::Settings& settings = session.settings();
    ImGui::SliderFloat("Temperature", &celsius_, -200, 200, "%.0f C", ImGuiSliderFlags_AlwaysClamp);
    if (ImGui::IsItemDeactivatedAfterEdit()) {
        session.rebuild(celsius_ + freezing, settings.gpu);
    } else if (!ImGui::IsItemActive()) {
        celsius_ = float(settings.temperature - freezing);
    }
    double gravity = 0 - session.world().gravity().y;
    if (slider("Gravity", gravity, 0, 50, "%.2f m/s2")) session.set_gravity(gravity);
    constexpr std::array<std::string_view, 2> back_ends{"CPU", "GPU"};
    if (const auto chosen = picker("Back end", back_ends[settings.gpu ? 1 : 0], back_ends)) {
        session.rebuild(settings.temperature, *chosen == 1);
    }
}

void Panel::show(Session& session, Tools& tools, const std::string& adapter) {
    ImGui::SetNextWindowPos({10, 10}, ImGuiCond_FirstUseEver);
    ImGui::SetNextWindowSizeConstraints({panel_width, 0}, {panel_width, ImGui::GetIO().DisplaySize.y - 48});
    if (ImGui::Begin("Spall", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
        ImGui::PushItemWidth(-label_width);
        show_scene_settings(session);
        show_world_settings(session);
        show_tools(tools, session.player().has_buildings());
        show_time_and_view(session);
        show_counts(session, adapter);
        ImGui::PopItemWidth();
    }
    ImGui::End();
}

} // namespace spall::app

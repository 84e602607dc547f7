#include "view/overlay.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace spall {
extern const char* const overlay_shader;
}

namespace spall::app {
namespace {

constexpr ImU32 backing = IM_COL32(18, 20, 24, 205);

void set_style() {
    ImGuiStyle& style = ImGui::GetStyle();
    ImGui::StyleColorsDark();
    style.FontSizeBase = 15;
    style.WindowRounding = 8;
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
    style.WindowBorderSize = 0;
    style.WindowPadding = {12, 10};
    style.FramePadding = {7, 4};
    const auto paint = [&](std::initializer_list<ImGuiCol> parts, ImU32 colour) {
        for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
    };
    paint({ImGuiCol_WindowBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive, ImGuiCol_TitleBgCollapsed},
          IM_COL32(18, 20, 24, 232));
    paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header}, IM_COL32(52, 57, 66, 255));
    paint({ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered},
          IM_COL32(78, 85, 98, 255));
    paint({ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive,
           ImGuiCol_CheckMark, ImGuiCol_PlotHistogram},
          IM_COL32(205, 104, 48, 255));
}

} // namespace

Gui::Gui() {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
    io.Fonts->AddFontDefaultVector();
    set_style();
}

Gui::~Gui() { ImGui::DestroyContext(); }

void Gui::begin_frame(ImVec2 size, float density, double elapsed) {
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = size;
    io.DisplayFramebufferScale = {density, density};
    io.DeltaTime = std::max(float(elapsed), 1e-5F);
    ImGui::NewFrame();
}

void show_load_legend() {
    // How the stops of `load_colour` in surfaces.wgsl come out in daylight.
    constexpr std::array stops{IM_COL32(48, 98, 200, 255), IM_COL32(40, 186, 204, 255), IM_COL32(112, 202, 92, 255),
                               IM_COL32(226, 208, 48, 255), IM_COL32(224, 44, 34, 255)};
    constexpr float width = 280;
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const ImVec2 corner{ImGui::GetIO().DisplaySize.x - width - 34, ImGui::GetIO().DisplaySize.y - 54};
    list.AddRectFilled({corner.x - 14, corner.y - 28}, {corner.x + width + 22, corner.y + 42}, backing, 8);
    list.AddText({corner.x, corner.y - 21}, IM_COL32_WHITE, "Bond load, as a share of strength");
    for (std::size_t i = 0; i + 1 < stops.size(); ++i) {
        const float left = corner.x + width / 4 * float(i);
        list.AddRectFilledMultiColor({left, corner.y}, {left + width / 4, corner.y + 14}, stops[i], stops[i + 1],
                                     stops[i + 1], stops[i]);
    }
    for (const int percent : {0, 1, 10, 50, 100}) {
        const std::string label = std::to_string(percent) + "%";
        const float x = corner.x + width * std::cbrt(float(percent) / 100);
        list.AddLine({x, corner.y + 10}, {x, corner.y + 18}, IM_COL32_WHITE);
        list.AddText({x - ImGui::CalcTextSize(label.c_str()).x / 2, corner.y + 20}, IM_COL32_WHITE, label.c_str());
    }
}

void show_caption(const std::string& text) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const ImVec2 size = ImGui::CalcTextSize(text.c_str());
    const ImVec2 corner{14, ImGui::GetIO().DisplaySize.y - size.y - 12};
    list.AddRectFilled({corner.x - 7, corner.y - 4}, {corner.x + size.x + 7, corner.y + size.y + 4}, backing, 5);
    list.AddText(corner, IM_COL32_WHITE, text.c_str());
}

OverlayRenderer::OverlayRenderer(const render::Graphics& graphics, WGPUTextureFormat format)
    : graphics_(graphics),
      layout_(graphics.layout({render::Binding::uniform, render::Binding::image, render::Binding::sampler})),
      sampler_(graphics.sampler(WGPUAddressMode_ClampToEdge)), canvas_(graphics.buffer(16, WGPUBufferUsage_Uniform)) {
    const std::array<WGPUVertexAttribute, 3> attributes{{{WGPUVertexFormat_Float32x2, offsetof(ImDrawVert, pos), 0},
                                                         {WGPUVertexFormat_Float32x2, offsetof(ImDrawVert, uv), 1},
                                                         {WGPUVertexFormat_Unorm8x4, offsetof(ImDrawVert, col), 2}}};
    const WGPUVertexBufferLayout vertex_layout{WGPUVertexStepMode_Vertex, sizeof(ImDrawVert), attributes.size(),
                                               attributes.data()};
    const Shader shader = graphics.context().shader(overlay_shader);
    pipeline_ = graphics.pipeline({.shader = shader.get(),
                                   .vertex = "place_overlay",
                                   .fragment = "shade_overlay",
                                   .layouts = {layout_.get()},
                                   .colour = format,
                                   .blend = WGPUBlendFactor_One,
                                   .vertex_layout = &vertex_layout});
    copy_pipeline_ = graphics.pipeline({.shader = shader.get(),
                                        .vertex = "cover_window",
                                        .fragment = "shade_overlay",
                                        .layouts = {layout_.get()},
                                        .colour = format});
}

Status OverlayRenderer::copy(const render::Texture& picture, WGPUTextureView target) const {
    render::Encoder encoder = graphics_.encoder();
    render::Pass pass = render::begin_pass(encoder, target);
    wgpuRenderPassEncoderSetPipeline(pass.get(), copy_pipeline_.get());
    render::set_group(pass, 0, graphics_.group(layout_, {canvas_, picture.view, sampler_}));
    wgpuRenderPassEncoderDraw(pass.get(), 3, 1, 0, 0);
    pass.reset();
    return graphics_.submit(std::move(encoder));
}

void OverlayRenderer::update_textures(const ImDrawData& data) {
    for (ImTextureData* source : *data.Textures) {
        const auto id = ImTextureID(source->UniqueID) + 1;
        if (source->Status == ImTextureStatus_WantDestroy || source->Status == ImTextureStatus_Destroyed) {
            textures_.erase(id);
            source->SetTexID(ImTextureID_Invalid);
            source->SetStatus(ImTextureStatus_Destroyed);
        } else if (source->Status != ImTextureStatus_OK || !textures_.contains(id)) {
            const render::Texture texture =
                graphics_.texture({.width = std::uint32_t(source->Width),
                                   .height = std::uint32_t(source->Height),
                                   .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst});
            graphics_.write(texture, 0, source->Pixels);
            textures_[id] = graphics_.group(layout_, {canvas_, texture.view, sampler_});
            source->SetTexID(id);
            source->SetStatus(ImTextureStatus_OK);
        }
    }
}

void OverlayRenderer::upload_geometry(const ImDrawData& data) {
    std::vector<ImDrawVert> vertices;
    std::vector<std::uint32_t> indices;
    for (const ImDrawList* list : data.CmdLists) {
        vertices.insert(vertices.end(), list->VtxBuffer.begin(), list->VtxBuffer.end());
        indices.insert(indices.end(), list->IdxBuffer.begin(), list->IdxBuffer.end());
    }
    vertices_.assign(graphics_, vertices);
    indices_.assign(graphics_, indices);
    graphics_.write_value(canvas_, data.DisplaySize);
}

Status OverlayRenderer::draw(const render::Target& target) {
    ImGui::Render();
    const ImDrawData& data = *ImGui::GetDrawData();
    update_textures(data);
    upload_geometry(data);

    render::Encoder encoder = graphics_.encoder();
    render::Pass pass = render::begin_pass(encoder, target.view, true);
    wgpuRenderPassEncoderSetPipeline(pass.get(), pipeline_.get());
    wgpuRenderPassEncoderSetVertexBuffer(pass.get(), 0, vertices_.get(), 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetIndexBuffer(pass.get(), indices_.get(), WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
    const auto pixel = [](float place, float size, std::uint32_t pixels) {
        return std::uint32_t(std::clamp(place / size, 0.0F, 1.0F) * float(pixels));
    };
    std::uint32_t first_vertex = 0, first_index = 0;
    for (const ImDrawList* list : data.CmdLists) {
        for (const ImDrawCmd& command : list->CmdBuffer) {
            const std::uint32_t left = pixel(command.ClipRect.x, data.DisplaySize.x, target.width);
            const std::uint32_t top = pixel(command.ClipRect.y, data.DisplaySize.y, target.height);
            const std::uint32_t right = pixel(command.ClipRect.z, data.DisplaySize.x, target.width);
            const std::uint32_t bottom = pixel(command.ClipRect.w, data.DisplaySize.y, target.height);
            if (right <= left || bottom <= top || command.ElemCount == 0) continue;
            wgpuRenderPassEncoderSetScissorRect(pass.get(), left, top, right - left, bottom - top);
            render::set_group(pass, 0, textures_[command.GetTexID()]);
            wgpuRenderPassEncoderDrawIndexed(pass.get(), command.ElemCount, 1, first_index + command.IdxOffset,
                                             std::int32_t(first_vertex + command.VtxOffset), 0);
        }
        first_vertex += std::uint32_t(list->VtxBuffer.Size);
        first_index += std::uint32_t(list->IdxBuffer.Size);
    }
    pass.reset();
    return graphics_.submit(std::move(encoder));
}

} // namespace spall::app

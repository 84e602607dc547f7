// The renderer's shaders, bind layouts and pipelines.
#pragma once

#include "render/graphics.h"
#include "render/looks.h"

#include <map>
#include <string>

namespace spall::render {

inline constexpr WGPUTextureFormat light_format = WGPUTextureFormat_RGBA16Float;
inline constexpr WGPUTextureFormat occlusion_format = WGPUTextureFormat_RG16Float;
inline constexpr std::uint32_t scene_samples = 4;

/// Each pipeline is compiled when it is first asked for, so that a single picture pays only for what it shows.
class Pipelines {
public:
    Pipelines(Graphics graphics, WGPUTextureFormat output_format);

    WGPURenderPipeline pieces(bool is_box, Coverage coverage);
    WGPURenderPipeline shadows(bool is_box, bool is_thin);
    WGPURenderPipeline depth(bool is_box);
    WGPUComputePipeline sort(bool is_lit); ///< For the camera if lit, and else for a shadow map.
    WGPURenderPipeline outlines();
    WGPURenderPipeline outline_shadows();
    WGPURenderPipeline ground();
    WGPURenderPipeline sky();
    WGPURenderPipeline occlusion();
    WGPURenderPipeline compose();
    WGPURenderPipeline dust();

    BindLayout frame_layout, set_layout, light_layout, surface_layout;
    BindLayout depth_layout, compose_layout, list_layout, sorting_layout;

private:
    PipelineDef scene_def(const char* vertex, const char* fragment) const;
    WGPURenderPipeline compiled(const PipelineDef& def);

    Graphics graphics_;
    WGPUTextureFormat output_format_;
    Shader scene_shader_, finish_shader_;
    std::map<std::string, Pipeline> compiled_; ///< By entry points.
    std::array<Kernel, 2> sorts_;
};

/// The texture of generated patterns, with its mip levels.
Result<Texture> bake_patterns(const Graphics& graphics);

} // namespace spall::render

#include "render/scenery_buffers.h"

#include "core/text.h"
#include "render/picture.h"

#include <bit>
#include <utility>

namespace spall::render {

const Texture& SceneryBuffers::image(const Graphics& graphics, const Image& source, std::size_t role) {
    Texture& texture = images_[{source.bytes.get(), role}];
    if (texture.handle) return texture;

    constexpr std::size_t colour_role = 0, normal_role = 1;
    Picture picture = role == normal_role ? Picture{1, 1, {128, 128, 255, 255}} : Picture::blank(1, 1);
    if (source.bytes) {
        if (auto decoded = decode_picture(*source.bytes)) {
            picture = std::move(*decoded);
        } else {
            warnings.push_back(concat("the image \"", source.name, "\" is left out: ", decoded.error().message));
        }
    }
    constexpr std::uint32_t longest_side = 4096;
    while (std::max(picture.width, picture.height) > longest_side) picture = halved(picture);
    texture = graphics.texture(
        {.width = picture.width,
         .height = picture.height,
         .format = role == colour_role ? WGPUTextureFormat_RGBA8UnormSrgb : WGPUTextureFormat_RGBA8Unorm,
         .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
         .levels = std::uint32_t(std::bit_width(std::max(picture.width, picture.height)))});
    for (std::uint32_t level = 0; level < texture.def.levels; ++level) {
        graphics.write(texture, level, picture.texels.data());
        picture = halved(picture);
    }
    return texture;
}

void SceneryBuffers::add_look(const Graphics& graphics, const Pipelines& pipelines, const Look& look) {
    const Buffer uniform = graphics.buffer(sizeof look.uniform, WGPUBufferUsage_Uniform);
    graphics.write_value(uniform, look.uniform);
    looks.push_back(graphics.group(pipelines.surface_layout,
                                   {uniform, image(graphics, look.images[0], 0).view,
                                    image(graphics, look.images[1], 1).view, image(graphics, look.images[2], 2).view}));
}

void SceneryBuffers::update_meshes(const Graphics& graphics, const MeshStore& meshes) {
    if (mesh_layout_ != meshes.layout()) vertices_sent_ = indices_sent_ = 0;
    vertices_.assign(graphics, meshes.vertices(), vertices_sent_);
    indices_.assign(graphics, meshes.indices(), indices_sent_);
    mesh_layout_ = meshes.layout();
    vertices_sent_ = meshes.vertices().size();
    indices_sent_ = meshes.indices().size();
}

void SceneryBuffers::update_set(const Graphics& graphics, const Pipelines& pipelines, Set& set, const PieceSet& source,
                                Vec3 eye, WGPUBuffer solver_poses) const {
    if (!set.origin) set.origin = graphics.buffer(16, WGPUBufferUsage_Uniform);
    graphics.write_value(set.origin, ((solver_poses != nullptr ? Vec3{} : source.origin) - eye).as<float>());
    if (solver_poses == nullptr && std::exchange(set.pose_revision, source.pose_revision) != source.pose_revision) {
        set.poses.assign(graphics, source.poses);
    }
    if (std::exchange(set.state_revision, source.state_revision) != source.state_revision) {
        set.states.assign(graphics, source.states);
    }
    if (std::exchange(set.revision, source.revision) != source.revision) {
        set.pieces.assign(graphics, source.pieces);
        set.instances.assign(graphics, source.instances);
    }
    set.drawn_poses = solver_poses != nullptr ? solver_poses : set.poses.get();
    set.group = group_of(graphics, pipelines, set, set.instances.get());
}

BindGroup SceneryBuffers::group_of(const Graphics& graphics, const Pipelines& pipelines, const Set& set,
                                   WGPUBuffer instances) const {
    return graphics.group(pipelines.set_layout, {set.origin, set.drawn_poses, set.pieces.get(), set.states.get(),
                                                 instances, vertices_.get(), indices_.get()});
}

void SceneryBuffers::update(const Graphics& graphics, const Pipelines& pipelines, const Scenery& scenery, Vec3 eye,
                            WGPUBuffer solver_poses) {
    while (looks.size() < scenery.looks().size()) {
        add_look(graphics, pipelines, scenery.looks()[std::uint32_t(looks.size())]);
    }
    update_meshes(graphics, scenery.meshes());
    update_set(graphics, pipelines, pieces, scenery.pieces(), eye, solver_poses);
    update_set(graphics, pipelines, chips, scenery.particles().chips(), eye, nullptr);
    update_set(graphics, pipelines, ropes, scenery.ropes(), eye, nullptr);
}

} // namespace spall::render

#include "io/files/assimp_reader.h"

#include "io/files/format_checks.h"
#include "io/files/mesh_assembly.h"
#include "io/text/bad_input.h"
#include "io/text/limits.h"
#include "io/text/words.h"

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <map>

namespace spall {
namespace {

/// All that assimp can open: the model, and the material libraries that were fetched for it.
class PreparedFiles : public Assimp::IOSystem {
public:
    explicit PreparedFiles(const std::map<std::string, std::string>& files) : files_(files) {}

    bool Exists(const char* name) const override { return find(name) != nullptr; }
    char getOsSeparator() const override { return '/'; }
    Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
        const std::string* contents = find(name);
        return contents != nullptr ? new Assimp::MemoryIOStream(as_bytes(*contents).data(), contents->size()) : nullptr;
    }
    void Close(Assimp::IOStream* stream) override { delete stream; }

private:
    const std::string* find(const std::string& name) const {
        const auto found = files_.find(name.substr(name.find_last_of('/') + 1));
        return found != files_.end() ? &found->second : nullptr;
    }

    const std::map<std::string, std::string>& files_;
};

/// FBX packs its faces, and its models share meshes, so only now can they be counted: before any is split or copied.
void check_size(const aiScene& scene, const std::string& source) {
    std::vector<std::uint64_t> triangles_of(scene.mNumMeshes);
    for (unsigned i = 0; i < scene.mNumMeshes; ++i) {
        const aiMesh& mesh = *scene.mMeshes[i];
        for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
            if (face.mNumIndices > input_limits::face_corners) {
                refuse(source, ": mesh ", in_quotes(mesh.mName.C_Str()), ": a face has ", face.mNumIndices,
                       " corners, more than the limit of ", input_limits::face_corners);
            }
            triangles_of[i] += std::max(face.mNumIndices, 2U) - 2;
        }
    }
    std::uint64_t vertices = 0, triangles = 0;
    std::vector<const aiNode*> nodes{scene.mRootNode};
    for (std::size_t next = 0; next < nodes.size(); ++next) {
        const aiNode& node = *nodes[next];
        for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
            vertices += scene.mMeshes[index]->mNumVertices;
            triangles += triangles_of[index];
        }
        nodes.insert(nodes.end(), node.mChildren, node.mChildren + node.mNumChildren);
    }
    check_mesh_size(vertices, triangles, concat(source, ": all of its objects"));
}

class Converter {
public:
    Converter(const aiScene& scene, std::string_view format, const std::string& source, const ModelFolder& folder)
        : scene_(scene), format_(format), source_(source), folder_(folder) {}

    Mesh convert() {
        for (const aiMaterial* material : std::span(scene_.mMaterials, scene_.mNumMaterials)) {
            appearance_.surfaces.push_back(surface(*material));
        }
        Mesh mesh;
        std::vector<std::pair<const aiNode*, Affine>> nodes{{scene_.mRootNode, {}}};
        for (std::size_t next = 0; next < nodes.size(); ++next) {
            const aiNode& node = *nodes[next].first;
            const aiMatrix4x4& m = node.mTransformation;
            const Affine transform =
                nodes[next].second *
                Affine{{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}}, {m.a4, m.b4, m.c4}};
            for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
                const std::string place = concat(source_, ": object ", in_quotes(node.mName.C_Str()));
                append_part(mesh, part(*scene_.mMeshes[index]), transform, format_ == "fbx" ? place : source_);
            }
            for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
                nodes.emplace_back(child, transform);
        }
        mesh.appearance = std::make_shared<const Appearance>(std::move(appearance_));
        return mesh;
    }

private:
    int image(const aiMaterial& material, aiTextureType type) {
        aiString path;
        if (material.GetTexture(type, 0, &path) != AI_SUCCESS) return -1;
        const auto [entry, added] = images_.try_emplace(path.C_Str(), -1);
        if (!added) return entry->second;
        const auto bytes = [&]() -> Result<Bytes> {
            const aiTexture* embedded = scene_.GetEmbeddedTexture(path.C_Str());
            if (embedded == nullptr || embedded->mHeight != 0) return folder_.read(path.C_Str());
            const auto* data = reinterpret_cast<const std::uint8_t*>(embedded->pcData);
            return Bytes(data, data + embedded->mWidth);
        }();
        const std::string& name = entry->first;
        auto made = bytes ? make_image(name.substr(name.find_last_of("/\\") + 1), *bytes) : std::nullopt;
        if (!made) {
            const auto cause = bytes ? concat(in_quotes(name), " is not a PNG or JPEG image") : bytes.error().message;
            folder_.warn(concat(source_, ": a texture is left out: ", cause));
            return -1;
        }
        appearance_.images.push_back(std::move(*made));
        return entry->second = static_cast<int>(appearance_.images.size() - 1);
    }

    Surface surface(const aiMaterial& material) {
        Surface made{.name = material.GetName().C_Str()};
        made.base_colour_image = image(material, aiTextureType_DIFFUSE);
        made.normal_image = image(material, aiTextureType_NORMALS);
        // STL and PLY have no materials, whatever assimp makes up for them.
        if (format_ == "stl" || format_ == "ply" || made.name == AI_DEFAULT_MATERIAL_NAME) {
            made.name = "default";
        } else {
            aiColor3D colour(0.8F);
            float opacity = 1, shininess = 0;
            material.Get(AI_MATKEY_COLOR_DIFFUSE, colour);
            material.Get(AI_MATKEY_OPACITY, opacity);
            material.Get(AI_MATKEY_SHININESS, shininess);
            // Exporters often write an opacity of 0 for what they mean to be opaque.
            made.base_colour = {colour.r, colour.g, colour.b, opacity > 0 ? opacity : 1};
            if (shininess > 0)
                made.roughness = std::max(0.05F, 1 - std::sqrt(shininess / (format_ == "obj" ? 1000.F : 100.F)));
        }
        // In these formats a texture stands in for the colour; in glTF the two multiply.
        if (made.base_colour_image >= 0) made.base_colour = {1, 1, 1, made.base_colour[3]};
        return made;
    }

    Mesh part(const aiMesh& given) const {
        Mesh mesh;
        for (unsigned i = 0; i < given.mNumVertices; ++i) {
            mesh.positions.push_back({given.mVertices[i].x, given.mVertices[i].y, given.mVertices[i].z});
            // An STL's normals are those of its facets, and are often zero or wrong.
            if (given.HasNormals() && format_ != "stl") {
                mesh.normals.push_back(
                    normalized(Vec3f{given.mNormals[i].x, given.mNormals[i].y, given.mNormals[i].z}));
            }
            for (unsigned set = 0; set < 2; ++set) {
                if (!given.HasTextureCoords(set)) continue;
                const aiVector3D& uv = given.mTextureCoords[set][i];
                (set == 0 ? mesh.uvs : mesh.second_uvs).push_back({uv.x, 1 - uv.y});
            }
            if (given.HasVertexColors(0)) {
                const aiColor4D& colour = given.mColors[0][i];
                mesh.colours.push_back({colour.r, colour.g, colour.b, colour.a});
            }
        }
        for (const aiFace& face : std::span(given.mFaces, given.mNumFaces)) {
            if (face.mNumIndices != 3) continue;
            mesh.triangles.push_back({{face.mIndices[0], face.mIndices[1], face.mIndices[2]}, given.mMaterialIndex});
        }
        return mesh;
    }

    const aiScene& scene_;
    std::string_view format_;
    const std::string& source_;
    const ModelFolder& folder_;
    Appearance appearance_;
    std::map<std::string, int> images_;
};

} // namespace

Mesh read_with_assimp(std::string_view bytes, std::string_view format, const std::string& source,
                      const ModelFolder& folder) {
    const std::string name = concat("model.", format);
    std::map<std::string, std::string> files;
    if (format == "obj") {
        CheckedObj obj = checked_obj(bytes, source, folder);
        files[name] = std::move(obj.geometry);
        files[CheckedObj::library_name] = std::move(obj.library);
    } else if (format == "stl") {
        files[name] = checked_stl(bytes, source);
    } else if (format == "ply") {
        files[name] = checked_ply(bytes, source);
    } else {
        files[name] = checked_fbx(bytes, source);
    }

    Assimp::Importer importer;
    importer.SetIOHandler(new PreparedFiles(files));
    // FBX alone states its unit, which the global scale turns into metres.
    const aiScene* scene =
        importer.ReadFile(name, format == "fbx" ? aiProcess_GlobalScale | aiProcess_ValidateDataStructure : 0);
    if (scene != nullptr && scene->mRootNode != nullptr) {
        check_size(*scene, source);
        scene = importer.ApplyPostProcessing(aiProcess_Triangulate);
    }
    if (scene == nullptr || scene->mRootNode == nullptr) {
        std::string cause = importer.GetErrorString();
        if (cause.find("No suitable reader") != std::string::npos) cause = "byte 0: it does not start as one";
        refuse(source, ": not a valid ", format == "fbx" ? "FBX" : format, " file: ", in_quotes(cause));
    }
    Mesh mesh = Converter(*scene, format, source, folder).convert();
    if (mesh.triangles.empty()) refuse(source, ": the file has no faces");
    return mesh;
}

} // namespace spall

// OBJ, STL, PLY and FBX. Each input goes to every reader.
#include "targets.h"

#include "core/algebra.h"
#include "io/models/model_readers.h"
#include "text/bad_input.h"

#include <algorithm>

namespace spall::fuzz {

void insist_on_a_sound_mesh(const Mesh& mesh) {
    const std::size_t count = mesh.positions.size();
    insist(std::ranges::all_of(mesh.positions, [](Vec3 p) { return is_finite(p); }), "a position is not finite");
    for (const std::size_t size : {mesh.normals.size(), mesh.uvs.size(), mesh.tangents.size(), mesh.colours.size()}) {
        insist(size == 0 || size == count, "the vertex arrays differ in length");
    }
    const std::size_t surfaces = mesh.appearance ? mesh.appearance->surfaces.size() : 0;
    for (const Triangle& triangle : mesh.triangles) {
        insist(std::ranges::max(triangle.corners) < count, "a triangle names a missing vertex");
        insist(surfaces == 0 || triangle.surface < surfaces, "a triangle names a missing surface");
    }
}

namespace {

Status read_as_each_format(Input input) {
    Status outcome = Error{"no reader takes it"};
    for (const auto read : {read_obj, read_stl, read_ply, read_fbx}) {
        const auto mesh =
            guarded<Result<Mesh>>([&] { return read(text_of(input), "model", ModelFolder({}, {})).mesh; });
        if (mesh) insist_on_a_sound_mesh(*mesh);
        if (mesh || refusal(mesh.error())) outcome = {};
    }
    return outcome;
}

Inputs sound_models() {
    return {bytes_of("v 0 0 0 1 0 0\nv 1 0 0\nv 2 1 0\nv 1 2 0\nv 0 1 1\nvt 0 1\nvn 0 0 1\nusemtl a\nf 1/1/1 2//1 3 4 "
                     "-1\n#MRGB ff102030\n"),
            bytes_of("solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
                     "0\nendloop\nendfacet\nendsolid\n"),
            bytes_of("ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 3\nproperty float x\nproperty "
                     "float y\nproperty float z\n"
                     "property uchar red\nelement face 1\nproperty list uchar int vertex_indices\nproperty list uchar "
                     "float texcoord\n"
                     "property uchar red\nelement tristrips 1\nproperty list int int vertex_indices\nend_header\n"
                     "0 0 0 9\n1 0 0 9\n0 1 0 9\n3 0 1 2 6 0 0 1 0 0 1 7\n4 0 2 1 -1\n"),
            bytes_of(R"(GlobalSettings: { Properties70: { P: "UpAxis","int","","",1 } }
Objects: { Model: 1, "Model::a", "Mesh" { Properties70: { P: "Lcl Rotation","","","",1,2,3 P: "InheritType","","","",0 } }
Geometry: 2, "Geometry::", "Mesh" { Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 } PolygonVertexIndex: *3 { a: 0,1,-3 }
 LayerElementUV: 0 { MappingInformationType: "ByPolygonVertex" UV: *2 { a: 0,1 } UVIndex: *3 { a: 0,0,0 } } }
Deformer: 3, "", "Skin" {} Deformer: 4, "", "Cluster" { Indexes: *1 { a: 0 } Weights: *1 { a: 1 } Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 } }
Deformer: 5, "", "BlendShape" {} Deformer: 6, "", "BlendShapeChannel" { DeformPercent: 50 FullWeights: *1 { a: 100 } }
Geometry: 7, "", "Shape" { Indexes: *1 { a: 1 } Vertices: *3 { a: 0,0,1 } } Material: 8, "Material::m", "" {}
Texture: 9, "", "" { FileName: "a.png" } Video: 10, "", "" { Filename: "a.png" Content: , "iVBORw0KGgoAAAAA" } }
Connections: { C: "OO",1,0 C: "OO",2,1 C: "OO",3,2 C: "OO",4,3 C: "OO",1,4 C: "OO",5,2 C: "OO",6,5 C: "OO",7,6 C: "OO",8,1
 C: "OP",9,8,"DiffuseColor" C: "OO",10,9 })")};
}

} // namespace

const Target model{read_as_each_format, sound_models};

} // namespace spall::fuzz

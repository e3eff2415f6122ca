#include "engine/io/assimp/assimp_scene.hpp"

#include <cmath>
#include <new>
#include <span>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <assimp/Importer.hpp>

#include "engine/io/mesh/polygon.hpp"
#include "engine/io/obj/mtl_factors.hpp"

namespace equilux {

namespace {

Transform to_transform(const aiMatrix4x4& m) {
    return {{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, {m.a4, m.b4, m.c4}};
}

template <typename Value>
Value stated(const aiScene& scene, const std::string& key, Value absent) {
    if (scene.mMetaData != nullptr) scene.mMetaData->Get(key, absent);
    return absent;
}

/// An FBX file names its axes and its unit, which is in centimetres. Only some versions of Assimp apply them.
Transform fbx_axes(const aiScene& scene) {
    const double unit =
        stated(scene, "UnitScaleFactor", static_cast<float>(stated(scene, "UnitScaleFactor", 1.0)));
    std::array<Vec3, 3> images{};
    for (const auto& [name, axis, image] :
         {std::tuple{"CoordAxis", 0, Vec3{1, 0, 0}}, {"UpAxis", 1, {0, 1, 0}}, {"FrontAxis", 2, {0, 0, 1}}}) {
        const int sign = stated(scene, std::string(name) + "Sign", 1);
        images[static_cast<unsigned>(stated(scene, name, axis)) % 3] =
            image * ((sign < 0 ? -unit : unit) / 100);
    }
    const Transform axes{images[0], images[1], images[2], {}};
    return axes.is_invertible() ? axes : Transform{};
}

Polygons polygons_of(const aiMesh& mesh, std::vector<std::string>& warnings) {
    Polygons faces;
    for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
        faces.positions.push_back({mesh.mVertices[i].x, mesh.mVertices[i].y, mesh.mVertices[i].z});
        if (mesh.HasNormals())
            faces.normals.push_back({mesh.mNormals[i].x, mesh.mNormals[i].y, mesh.mNormals[i].z});
        if (mesh.HasTextureCoords(0))
            faces.uvs.push_back({mesh.mTextureCoords[0][i].x, 1 - mesh.mTextureCoords[0][i].y});
        if (mesh.HasVertexColors(0))
            faces.colours.push_back({mesh.mColors[0][i].r, mesh.mColors[0][i].g, mesh.mColors[0][i].b, 1});
    }
    bool has_lines = false;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        has_lines = has_lines || face.mNumIndices < 3;
        if (face.mNumIndices < 3) continue;
        if (face.mNumIndices > polygon_corner_limit)
            throw std::runtime_error("a face has more corners than the limit of 10000");
        faces.position_indices.insert(faces.position_indices.end(), face.mIndices,
                                      face.mIndices + face.mNumIndices);
        faces.corner_counts.push_back(static_cast<std::uint16_t>(face.mNumIndices));
    }
    if (has_lines) warnings.emplace_back("points and lines have no surface, and are left out");
    if (mesh.HasNormals()) faces.normal_indices = faces.position_indices;
    if (mesh.HasTextureCoords(0)) faces.uv_indices = faces.position_indices;
    faces.materials.assign(faces.corner_counts.size(), mesh.mMaterialIndex);
    return faces;
}

std::string map_name(const aiScene& scene, const aiMaterial& material,
                     std::initializer_list<aiTextureType> types) {
    for (const aiTextureType type : types) {
        aiString name;
        if (material.GetTexture(type, 0, &name) != aiReturn_SUCCESS) continue;
        const int embedded = scene.GetEmbeddedTextureAndIndex(name.C_Str()).second;
        return embedded >= 0 ? "*" + std::to_string(embedded) : name.C_Str();
    }
    return {};
}

void add_material(const aiScene& scene, const aiMaterial& source, const std::string& ending,
                  AssimpScene& result) {
    AssimpScene::Material& material = result.materials.emplace_back();
    aiColor4D colour(0.7F, 0.7F, 0.7F, 1), emission(0, 0, 0, 1);
    source.Get(AI_MATKEY_COLOR_DIFFUSE, colour);
    source.Get(AI_MATKEY_COLOR_EMISSIVE, emission);
    material.colour = {colour.r, colour.g, colour.b};
    material.emission = {emission.r, emission.g, emission.b};
    source.Get(AI_MATKEY_OPACITY, material.opacity);
    if (float exponent = 0; source.Get(AI_MATKEY_SHININESS, exponent) == aiReturn_SUCCESS && exponent > 0)
        material.roughness = phong_roughness(exponent);
    source.Get(AI_MATKEY_ROUGHNESS_FACTOR, material.roughness);
    source.Get(AI_MATKEY_METALLIC_FACTOR, material.metallic);
    // Blender writes its metalness into FBX's reflection factor.
    if (ending == "fbx" &&
        std::string(stated(scene, AI_METADATA_SOURCE_GENERATOR, aiString()).C_Str()).starts_with("Blender"))
        source.Get(AI_MATKEY_REFLECTIVITY, material.metallic);

    result.material_names.emplace_back(source.GetName().C_Str());
    result.map_names.insert(
        result.map_names.end(),
        {map_name(scene, source, {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE}),
         map_name(scene, source, {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE}),
         map_name(scene, source, {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA, aiTextureType_HEIGHT}),
         map_name(scene, source, {aiTextureType_DIFFUSE_ROUGHNESS}),
         map_name(scene, source, {aiTextureType_METALNESS})});
}

void add_instances(const aiNode& root, const Transform& root_transform, std::vector<Instance>& instances) {
    std::vector<std::pair<const aiNode*, Transform>> pending{{&root, root_transform}};
    for (std::size_t next = 0; next < pending.size(); ++next) {
        const auto [node, transform] = pending[next];
        for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes))
            instances.push_back({mesh, transform});
        for (const aiNode* child : std::span(node->mChildren, node->mNumChildren))
            pending.emplace_back(child, transform * to_transform(child->mTransformation));
    }
}

}  // namespace

AssimpScene decode_with_assimp(std::string_view bytes, const std::string& ending) {
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, ending.c_str());
    if (scene == nullptr || scene->mRootNode == nullptr) {
        std::string cause = importer.GetErrorString();
        if (cause.find("bad_alloc") != std::string::npos) throw std::bad_alloc();
        // The name that Assimp gives to bytes in memory would mean nothing to the user.
        if (cause.find("$$$") != std::string::npos) cause = "its content is not of that format";
        throw std::runtime_error(cause);
    }
    AssimpScene result;
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
        result.meshes.push_back(polygons_of(*mesh, result.warnings));
        result.mesh_names.emplace_back(mesh->mName.C_Str());
        if (ending == "fbx") decode_srgb_colours(result.meshes.back().colours);
    }
    for (const aiMaterial* material : std::span(scene->mMaterials, scene->mNumMaterials))
        add_material(*scene, *material, ending, result);
    // An image that is still encoded has no height, and its width is its count of bytes.
    for (const aiTexture* image : std::span(scene->mTextures, scene->mNumTextures))
        result.images.emplace_back(reinterpret_cast<const char*>(image->pcData),
                                   image->mHeight == 0 ? image->mWidth : 0);
    if (scene->HasCameras() || scene->HasLights())
        result.warnings.emplace_back("its cameras and lamps are left out; export it as glTF to keep them");

    const Transform root =
        ending == "fbx" ? fbx_axes(*scene) : to_transform(scene->mRootNode->mTransformation);
    result.has_z_up = root.z.y > 0.9 * length(root.z) ? 1 : 0;
    add_instances(*scene->mRootNode, root, result.instances);
    return result;
}

}  // namespace equilux

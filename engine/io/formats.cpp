#include "engine/io/formats.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "engine/base/text.hpp"
#include "engine/io/model_readers.hpp"

namespace equilux {

namespace {

using namespace std::string_view_literals;

/// How a kind of file is known. Either list may be empty.
struct Marks {
    std::string_view endings;     ///< Each is followed by a space.
    std::string_view signatures;  ///< Its possible first bytes, separated by |.

    bool match_name(const std::filesystem::path& path) const {
        return path.has_extension() && endings.find(ending_of(path) + ' ') != std::string_view::npos;
    }

    bool match_content(std::string_view start) const {
        for (std::string_view rest = signatures; !rest.empty();) {
            const std::string_view signature = rest.substr(0, rest.find('|'));
            if (start.starts_with(signature)) return true;
            rest.remove_prefix(std::min(signature.size() + 1, rest.size()));
        }
        return false;
    }
};

struct ModelFormat {
    Marks marks;
    ModelReader reader;
};

constexpr std::array<ModelFormat, 11> model_formats{
    {{{".glb .gltf .vrm ", "glTF\2\0\0\0|glTF\1\0\0\0"sv}, read_gltf},
     {{".obj "}, read_obj},
     {{".stl "}, read_stl},
     {{".ply ", "ply\nformat|ply\r\nformat"}, read_ply},
     {{".fbx ", "Kaydara FBX Binary"}, read_fbx},
     {{".dae .zae "}, read_collada},
     {{".3mf "}, read_3mf},
     {{".vdb ", " BDV\0\0\0\0"sv}, read_volume},
     {{".blend .blend1 ", "BLENDER"}, read_blend},
     {{".usd .usda .usdc .usdz ", "#usda|PXR-USDC"}, read_usd},
     {{".abc ", "Ogawa"}, read_alembic}}};

struct ForeignFormat {
    Marks marks;
    std::string_view what;
    std::string_view advice = "open it in Blender or in the program that made it, and export glTF (.glb)";
};

constexpr std::string_view mesh_it = "export it from a CAD program, such as FreeCAD, as glTF, STL or 3MF";

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {{"", "version https://git-lfs"},
     "a Git LFS pointer, not the model itself",
     "fetch the model with git lfs pull"},
    {{".html .htm ", "<!DOCTYPE html|<!doctype html|<html"},
     "a web page",
     "download the model itself, not its page"},
    {{".xyz .pts .ptx .pcd .las .laz .e57 .splat .spz ", "LASF|ASTM-E57|# .PCD"},
     "a point cloud",
     "make a surface from it first, as with MeshLab's Poisson reconstruction"},
    {{".step .stp ", "ISO-10303-21"}, "a STEP model of exact surfaces", mesh_it},
    {{".iges .igs "}, "an IGES model of exact surfaces", mesh_it},
    {{".dxf .dwg "}, "an AutoCAD drawing", mesh_it},
    {{".sldprt .sldasm .ipt .iam .f3d .fcstd .catpart .3dxml .3dm .scad .brep .x_t .jt .rvt .ifc "},
     "a CAD program's own file",
     mesh_it},
    {{".3ds .max "}, "a 3ds Max file"},
    {{".ma .mb ", "//Maya"}, "a Maya scene"},
    {{".c4d "}, "a Cinema 4D scene"},
    {{".skp "}, "a SketchUp model"},
    {{".wrl .vrml .x3d ", "#VRML"}, "a VRML or X3D scene"},
    {{".off ", "OFF\n|OFF\r|COFF"}, "an OFF mesh", "convert it to PLY, as with MeshLab"},
    {{".lwo .lws .x .md2 .md3 .ctm .amf .vtk .vtp .msh .vox .binvox .ztl "},
     "a model in a format that is not read"},
    {{".nvdb ", "NanoVDB"}, "a NanoVDB volume", "convert it to .vdb with nanovdb_convert"},
    {{".drc ", "DRACO"}, "a bare Draco mesh", "convert it to PLY or OBJ with draco_decoder"},
    {{".pbrt "}, "a pbrt scene", "its PLY meshes can be named in a .scn file"},
    {{".mtl "}, "the material library of an OBJ model", "name the .obj file instead"},
    {{".bin "}, "data, such as a glTF model's buffer", "name the .gltf file instead"},
    {{".hdr .exr ", "#?RADIANCE|#?RGBE|\x76\x2F\x31\x01"},
     "a high dynamic range image",
     "to light a model with it, give it to --environment"},
    {{".png .jpg .jpeg .webp .pfm ", "\x89PNG|\xFF\xD8\xFF"},
     "an image",
     "a picture to be written goes after -o"},
    {{".zip .rar .7z .gz .tgz .bz2 .xz .tar ", "PK\3\4|Rar!|7z\xBC\xAF|\x1F\x8B"},
     "an archive",
     "unpack it, and name the model in it"},
});

/// Nothing for a pipe, whose bytes can be read only once.
std::string first_bytes(const std::filesystem::path& path) {
    std::error_code unreachable;
    if (!std::filesystem::is_regular_file(path, unreachable)) return {};
    std::string start(64, '\0');
    start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
    return start.erase(0, start.find_first_not_of("\r\n"));
}

}  // namespace

ModelReader model_reader(const std::filesystem::path& path) {
    const std::string start = first_bytes(path);
    for (const bool by_name : {false, true}) {
        for (const auto& [marks, reader] : model_formats) {
            if (by_name ? marks.match_name(path) : marks.match_content(start)) return reader;
        }
    }
    return nullptr;
}

std::optional<std::string> describe_foreign_file(const std::filesystem::path& path) {
    const std::string start = first_bytes(path);
    const bool is_zip_by_nature = Marks{".3mf .zae .usdz "}.match_name(path) && start.starts_with("PK");
    const bool is_gzip_by_nature = Marks{".blend .blend1 "}.match_name(path) && start.starts_with("\x1F\x8B");
    if (start.empty() || is_zip_by_nature || is_gzip_by_nature) return std::nullopt;
    // The name goes first, since many formats are archives within.
    for (const bool by_name : {true, false}) {
        for (const auto& [marks, what, advice] : foreign_formats) {
            if (by_name ? marks.match_name(path) : marks.match_content(start))
                return fmt::format("{}: this is {}, which cannot be rendered; {}", path.string(), what,
                                   advice);
        }
    }
    return std::nullopt;
}

}  // namespace equilux
